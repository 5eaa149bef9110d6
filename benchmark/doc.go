// Package benchmark measures the whole program against its speed targets. It
// holds only benchmarks; docs/performance.md says how to run them.
package benchmark
