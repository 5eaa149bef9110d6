// Package artifact shows a repository as a Flux source hands it to a
// Kustomization: without ignored files and symlinks, and perhaps re-rooted.
package artifact

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/source"
)

// Kind is what a path of an artifact is.
type Kind int

// The kinds of paths. Only File and Folder are in the artifact.
const (
	Absent Kind = iota
	File
	Folder
	Ignored
	Symlink
	// Foreign content comes from another repository.
	Foreign
)

// Entry is one path of an artifact.
type Entry struct {
	Kind Kind
	// Path is the place in the repository, and ID the content there.
	Path, ID string
}

// View is the content of an artifact. Names are clean and relative to its top.
type View interface {
	Stat(name string) Entry
	// List returns the sorted names in a folder; Stat tells which are in the artifact.
	List(dir string) []string
}

// Source is the artifact of a GitRepository or OCIRepository.
type Source struct {
	Tree fs.FS
	// Prefix is the folder that the artifact is made from.
	Prefix string
	// Ignore may be nil.
	Ignore *Matcher
	// Sparse lists the only folders that are checked out, if any.
	Sparse []string
	// Included lists the folders that other repositories fill.
	Included []string
}

// Stat implements [View].
func (s *Source) Stat(name string) Entry {
	entry := Entry{Path: path.Join(s.Prefix, name)}
	info, err := fs.Lstat(s.Tree, entry.Path)
	switch {
	case errors.Is(err, source.ErrSubmodule) || slices.ContainsFunc(s.Included, func(dir string) bool { return source.Under(name, dir) }):
		entry.Kind = Foreign
	case err != nil:
		entry.Kind = Absent
	case info.Mode()&fs.ModeSymlink != 0:
		entry.Kind = Symlink
	case !s.checkedOut(name):
		entry.Kind = Ignored
	case info.IsDir():
		entry.Kind = s.folderKind(name)
	case s.Ignore.matches(name, false):
		entry.Kind = Ignored
	default:
		entry.Kind, entry.ID = File, source.ID(s.Tree, entry.Path)
	}
	return entry
}

func (s *Source) checkedOut(name string) bool {
	return len(s.Sparse) == 0 || slices.ContainsFunc(s.Sparse, func(dir string) bool {
		return source.Under(name, dir) || source.Under(dir, name)
	})
}

// folderKind keeps an ignored folder in which a later pattern brings a file back.
func (s *Source) folderKind(name string) Kind {
	if _, err := fs.Lstat(s.Tree, path.Join(s.Prefix, name, ".git")); errors.Is(err, source.ErrSubmodule) {
		return Foreign
	}
	if name == "." || !s.Ignore.matches(name, true) {
		return Folder
	}
	for _, child := range s.List(name) {
		if kind := s.Stat(path.Join(name, child)).Kind; kind == File || kind == Folder {
			return Folder
		}
	}
	return Ignored
}

// List implements [View].
func (s *Source) List(dir string) []string {
	entries, _ := fs.ReadDir(s.Tree, path.Join(s.Prefix, dir))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// Clean turns a spec.path into a name. Like Flux, it clamps .. at the top.
func Clean(name string) string {
	if name = strings.TrimPrefix(path.Clean("/"+name), "/"); name != "" {
		return name
	}
	return "."
}

// Files returns every file at or below a name.
func Files(view View, name string) []string {
	switch view.Stat(name).Kind {
	case File:
		return []string{name}
	case Folder:
		var files []string
		for _, child := range view.List(name) {
			files = append(files, Files(view, path.Join(name, child))...)
		}
		return files
	default:
		return nil
	}
}
