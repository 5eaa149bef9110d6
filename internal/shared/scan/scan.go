// Package scan finds the files of a tree that may matter to a tool, by their text alone.
// Each folder and each content is looked at once, however many commits share it.
package scan

import (
	"bytes"
	"io/fs"
	"path"
	"sync"
	"sync/atomic"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// Scanner lists the files for which Describe has something to say. It is safe for concurrent use.
type Scanner[F any] struct {
	// Reads reports whether a file of this name is looked at.
	Reads func(name string) bool
	// Describe returns false for a file that does not matter. It may depend on the path and the content alone.
	Describe func(tree fs.FS, name string) (F, bool)

	folders memo.Map[[2]string, []F]
	scans   atomic.Int64
	first   sync.Once
}

// scansRemembered is after how many scans the folders that none of them met
// are forgotten. Every commit makes a new list for the top folder.
const scansRemembered = 64

// Scan lists a tree's files, in the order of a walk.
func (s *Scanner[F]) Scan(tree fs.FS) []F {
	if preloader, ok := tree.(source.Preloader); ok {
		// Later trees share nearly everything with the first.
		s.first.Do(func() { preloader.Preload(".", s.Reads) })
	}
	if s.scans.Add(1)%scansRemembered == 0 {
		s.folders.Age()
	}
	return s.Folder(tree, ".")
}

// Folder is [Scanner.Scan] for one folder.
func (s *Scanner[F]) Folder(tree fs.FS, dir string) []F {
	return s.folders.Get([2]string{dir, source.ID(tree, dir)}, func() []F {
		var files []F
		entries, _ := fs.ReadDir(tree, dir)
		for _, entry := range entries {
			if entry.IsDir() {
				files = append(files, s.Folder(tree, path.Join(dir, entry.Name()))...)
			} else if entry.Type().IsRegular() && s.Reads(entry.Name()) {
				if file, matters := s.Describe(tree, path.Join(dir, entry.Name())); matters {
					files = append(files, file)
				}
			}
		}
		return files
	})
}

// MayContain reports whether a file that is too large to read may hold a word.
func MayContain(tree fs.FS, name, word string) bool {
	searcher, ok := tree.(source.Searcher)
	return !ok || searcher.Contains(name, word)
}

// HasKey reports whether text may hold a key: a word of its own before a colon.
func HasKey(text []byte, key string) bool {
	for {
		before, rest, found := bytes.Cut(text, []byte(key))
		if !found {
			return false
		}
		// In text inside text, a line may start after \n.
		starts := len(before) == 0 || bytes.ContainsAny(before[len(before)-1:], " \t\r\n\"'{,") || bytes.HasSuffix(before, []byte(`\n`))
		if starts && bytes.HasPrefix(bytes.TrimLeft(rest, "\\\"' \t"), []byte(":")) {
			return true
		}
		text = rest
	}
}
