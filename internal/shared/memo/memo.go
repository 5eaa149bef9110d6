// Package memo remembers results between the sides of a check and the commits
// of a history, and forgets those that are no longer asked for.
package memo

import (
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// Map computes each value once, also under concurrent use. The zero Map is empty.
type Map[K comparable, V any] struct {
	mu          sync.Mutex
	recent, old map[K]*cell[V]
}

type cell[V any] struct {
	once  sync.Once
	done  atomic.Bool
	value V
}

// Get returns the value for a key. Compute must not ask for the same key.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	m.mu.Lock()
	c := m.recent[key]
	if c == nil {
		if c = m.old[key]; c == nil {
			c = &cell[V]{}
		}
		if m.recent == nil {
			m.recent = map[K]*cell[V]{}
		}
		m.recent[key] = c
	}
	m.mu.Unlock()
	c.once.Do(func() {
		c.value = compute()
		c.done.Store(true)
	})
	return c.value
}

// Peek returns the value for a key if it is ready and has been asked for since the
// last [Map.Age], and else the zero V.
func (m *Map[K, V]) Peek(key K) (value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c := m.recent[key]; c != nil && c.done.Load() {
		return c.value
	}
	return value
}

// Age forgets what has not been asked for since the call before.
func (m *Map[K, V]) Age() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.old, m.recent = m.recent, nil
}

// HeapInUse returns the bytes that the last garbage collection found in use. It tells when to age a Map early.
func HeapInUse() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
