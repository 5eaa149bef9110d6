// Package parallel spreads work over the processors.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for 0 to n-1, side by side. A panic is raised again in the caller.
func Each(n int, work func(i int)) {
	if n == 1 {
		work(0)
		return
	}
	var next atomic.Int64
	panics := make(chan any, n)
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panics <- cause
				}
			}()
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				work(i - 1)
			}
		})
	}
	workers.Wait()
	if len(panics) > 0 {
		panic(<-panics)
	}
}
