package kustomize

import "io/fs"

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
