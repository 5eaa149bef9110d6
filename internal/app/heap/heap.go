// Package heap tunes the garbage collector for a program that is gone within a
// second, and stops the program before an input takes the machine's memory.
package heap

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/helmguard/helmguard/internal/app/heap/ballast"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
)

const (
	// headroom is how much garbage may gather, however small the live heap is.
	// With Go's default, collecting takes a fifth of a typical check.
	headroom     = 48 << 20
	longHeadroom = 256 << 20
	maxPercent   = 1000

	// defaultLimit is the memory that the process may take, unless GOMEMLIMIT says more.
	defaultLimit = 900 << 20
	perFile      = 48 << 10
)

// files counts the YAML and HCL files under check. It is called only once the heap is large.
var files atomic.Pointer[func() int]

// relaxed is the headroom that a long run has asked for.
var relaxed atomic.Int64

// Relax lets more garbage gather, for a run that keeps large caches for a long time.
func Relax() { relaxed.Store(longHeadroom) }

// SetTrees raises the default limit by the size of the trees under check. The limit is
// there for small inputs that expand without end, not for repositories that are just large.
func SetTrees(trees ...fs.FS) {
	files.Store(new(sync.OnceValue(func() int { return countSources(trees) })))
}

func countSources(trees []fs.FS) int {
	contents := map[string]bool{}
	for _, tree := range trees {
		_ = fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, _ error) error {
			if manifest.IsYAML(name) || slices.Contains([]string{".tf", ".tofu", ".hcl"}, path.Ext(name)) {
				contents[source.ID(tree, name)] = true
			}
			return nil
		})
	}
	return len(contents)
}

// limitAt returns the default limit, given the live heap.
func limitAt(live int64) int64 {
	if count := files.Load(); count != nil && live > defaultLimit/4 {
		return defaultLimit + int64((*count)())*perFile
	}
	return defaultLimit
}

// Watch starts the tuning. It calls exceeded, with the limit, once the live heap
// leaves the collector no room.
func Watch(exceeded func(limit int64)) {
	ballast.Drop()
	chosen := debug.SetMemoryLimit(-1)
	tune := os.Getenv("GOGC") == ""
	var afterCollection func(struct{})
	afterCollection = func(struct{}) {
		live := memo.HeapInUse()
		limit := limitAt(live)
		if chosen == math.MaxInt64 {
			debug.SetMemoryLimit(limit)
		} else {
			limit = max(limit, chosen)
		}
		if live > limit/10*9 {
			exceeded(limit)
			return
		}
		if tune {
			debug.SetGCPercent(int(min(maxPercent, max(100, 100*max(headroom, relaxed.Load())/max(live, 1)))))
		}
		// The next collection finds this object unreachable.
		runtime.AddCleanup(new(*int), afterCollection, struct{}{})
	}
	afterCollection(struct{}{})
}
