// Package conformance checks helmguard's answers against the real tools. Its
// tests need the build tag conformance; the script run installs the tools and
// starts them. Every server that they use is their own, on loopback.
package conformance
