// Package parallel spreads work over the processors.
package parallel

import (
	"runtime"
	"sync"
)

// Each calls work for 0 to n-1, side by side. A panic is raised again in the caller.
func Each(n int, work func(i int)) {
	if n == 1 {
		work(0)
		return
	}
	next := make(chan int, n)
	for i := range n {
		next <- i
	}
	close(next)
	panics := make(chan any, n)
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panics <- cause
				}
			}()
			for i := range next {
				work(i)
			}
		})
	}
	workers.Wait()
	if len(panics) > 0 {
		panic(<-panics)
	}
}
