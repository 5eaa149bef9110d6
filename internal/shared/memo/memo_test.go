package memo_test

import (
	"sync/atomic"
	"testing"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/parallel"
)

func TestAValueIsComputedOnceWhileItIsUsed(t *testing.T) {
	var m memo.Map[string, int64]
	var calls atomic.Int64
	get := func(key string) int64 { return m.Get(key, func() int64 { return calls.Add(1) }) }
	parallel.Each(100, func(int) { get("used") })
	get("unused")
	for range 2 {
		m.Age()
		get("used")
	}
	if m.Peek("used") != 1 || m.Peek("unused") != 0 {
		t.Errorf("Peek gives %d and %d, want 1 and 0", m.Peek("used"), m.Peek("unused"))
	}
	if used, unused := get("used"), get("unused"); used != 1 || unused != 3 {
		t.Errorf("got the results of calls %d and %d, want 1 and 3", used, unused)
	}
}
