package kustomize

import (
	"errors"
	"io/fs"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// PathType is what a path of a view is.
type PathType int

// The types of paths. Only File and Folder can be built.
const (
	Absent PathType = iota
	File
	Folder
	Ignored
	Symlink
	// Foreign content comes from another repository.
	Foreign
)

// PathInfo is one path of a view.
type PathInfo struct {
	Type PathType
	// Tree is the repository that holds the content, Path is its path there, and ID its content id.
	Tree     fs.FS
	Path, ID string
	// merged are the YAML files that are laid over this one.
	merged []PathInfo
}

// View is the files that a tool hands to kustomize. Names are clean and relative to its top.
type View interface {
	Stat(name string) PathInfo
	// List returns the sorted names in a folder; Stat tells which can be built.
	List(dir string) []string
}

// Checkout is a View of a whole tree: nothing is ignored, and symlinks count.
type Checkout struct{ Tree fs.FS }

// Stat implements [View].
func (v Checkout) Stat(name string) PathInfo {
	resolved, err := source.Resolve(v.Tree, name)
	if errors.Is(err, source.ErrSubmodule) || err == nil && source.IsSubmodule(v.Tree, resolved) {
		return PathInfo{Type: Foreign, Path: name}
	}
	stat, errStat := fs.Lstat(v.Tree, resolved)
	if err != nil || errStat != nil {
		return PathInfo{Path: name}
	}
	info := PathInfo{Type: File, Tree: v.Tree, Path: resolved, ID: source.ID(v.Tree, resolved)}
	if stat.IsDir() {
		info.Type = Folder
	}
	return info
}

// List implements [View].
func (v Checkout) List(dir string) []string {
	entries, _ := fs.ReadDir(v.Tree, dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
