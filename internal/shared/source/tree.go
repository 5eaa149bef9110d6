// Package source holds what every parser needs of a tree of files: content
// ids, decoded text, and the lines that a change edited.
package source

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
)

// MaxFileSize is the largest file that is read from a tree.
const MaxFileSize = 32 << 20

// ErrTooLarge is returned for a file over MaxFileSize.
var ErrTooLarge = Limit("the file is larger than the limit of %d MiB", MaxFileSize>>20)

// ErrSubmodule is returned for a path inside a git submodule, whose content is
// another repository.
var ErrSubmodule = errors.New("the path is in a git submodule")

// ErrAbsent is returned for a file whose content the clone lacks, and cannot fetch.
var ErrAbsent = errors.New("its content is missing from this clone")

// maxLinks is as many symlinks as Linux follows in one path.
const maxLinks = 40

// Identified is a tree that knows its content ids without reading.
type Identified interface {
	// ID returns the id of the entry itself, not of a symlink's target, and ""
	// where there is none.
	ID(name string) string
}

// Preloader is a tree that reads many files at once faster than one by one.
type Preloader interface {
	// Preload reads ahead the folders at and below dir, and in them the files whose names are wanted.
	Preload(dir string, wanted func(name string) bool)
}

// Searcher is a tree that can look into a file which is too large to read.
type Searcher interface {
	Contains(name, word string) bool
}

// ValidPath is [fs.ValidPath] for git, whose names need not be UTF-8.
func ValidPath(name string) bool { return fs.ValidPath(strings.ToValidUTF8(name, "_")) }

// IsSubmodule reports whether a path is a git submodule, or lies in one.
func IsSubmodule(tree fs.FS, name string) bool {
	_, err := fs.Lstat(tree, path.Join(name, ".git"))
	return errors.Is(err, ErrSubmodule)
}

// SubmoduleOf returns the submodule that is or holds a path, or "". Its [ID] is its commit.
func SubmoduleOf(tree fs.FS, name string) string {
	found := ""
	for ; name != "." && IsSubmodule(tree, name); name = path.Dir(name) {
		found = name
	}
	return found
}

// ID returns a key that is equal for equal content, of a file or of a whole
// folder, and "" where there is none. It does not follow a final symlink.
func ID(tree fs.FS, name string) string {
	if identified, ok := tree.(Identified); ok {
		return identified.ID(name)
	}
	info, err := fs.Lstat(tree, name)
	if err != nil {
		return ""
	}
	sum := sha256.New()
	switch {
	case info.IsDir():
		entries, _ := fs.ReadDir(tree, name)
		for _, entry := range entries {
			sum.Write([]byte(entry.Name() + "\x00" + ID(tree, path.Join(name, entry.Name()))))
		}
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := fs.ReadLink(tree, name)
		sum.Write([]byte("link " + target))
	default:
		data, _ := fs.ReadFile(tree, name)
		sum.Write([]byte("file "))
		sum.Write(data)
	}
	return string(sum.Sum(nil))
}

// Changed returns, sorted, the files, symlinks and submodules that differ between two trees.
func Changed(base, head fs.FS) []string {
	var changed []string
	var visit func(dir string)
	visit = func(dir string) {
		type sides struct{ dir, file bool }
		found := map[string]sides{}
		for _, tree := range []fs.FS{base, head} {
			if info, err := fs.Lstat(tree, dir); err != nil || !info.IsDir() {
				continue
			}
			entries, _ := fs.ReadDir(tree, dir)
			for _, entry := range entries {
				was := found[entry.Name()]
				found[entry.Name()] = sides{was.dir || entry.IsDir(), was.file || !entry.IsDir()}
			}
		}
		for name, kind := range found {
			name = path.Join(dir, name)
			if ID(base, name) == ID(head, name) {
				continue
			}
			if kind.file || IsSubmodule(base, name) || IsSubmodule(head, name) {
				changed = append(changed, name)
			}
			if kind.dir {
				visit(name)
			}
		}
	}
	visit(".")
	slices.Sort(changed)
	return changed
}

// Resolve returns name with every symlink followed. It fails with
// fs.ErrNotExist for a link that dangles, loops or leaves its repository.
func Resolve(tree fs.FS, name string) (string, error) {
	top, inner := CutFetched(name)
	resolved, rest := cmp.Or(top, "."), strings.Split(inner, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		if !ValidPath(next) || FetchedDirOf(next) != top {
			return "", &fs.PathError{Op: "resolve", Path: name, Err: fs.ErrNotExist}
		}
		info, err := fs.Lstat(tree, next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		target, err := fs.ReadLink(tree, next)
		if links++; err != nil || links > maxLinks || path.IsAbs(target) {
			return "", &fs.PathError{Op: "resolve", Path: name, Err: fs.ErrNotExist}
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved, nil
}

// Under reports whether name is dir or lies below it.
func Under(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir) && name[len(dir)] == '/'
}

// IsBinary reports whether decoded text holds what no text file does.
func IsBinary(text []byte) bool {
	return bytes.IndexByte(text[:min(len(text), 8000)], 0) >= 0
}

// Folders yields the folders above a path, from the nearest to the top.
func Folders(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name != "." {
			if name = path.Dir(name); !yield(name) {
				return
			}
		}
	}
}
