package kustomize

import "io/fs"

// PathType is what a path of an artifact is.
type PathType int

// The kinds of paths. Only File and Folder are in the artifact.
const (
	Absent PathType = iota
	File
	Folder
	Ignored
	Symlink
	// Foreign content comes from another repository.
	Foreign
)

// PathInfo is one path of an artifact.
type PathInfo struct {
	Type PathType
	// Tree is the repository that holds the content, Path is its path there, and ID its content id.
	Tree     fs.FS
	Path, ID string
}

// View is the content of an artifact. Names are clean and relative to its top.
type View interface {
	Stat(name string) PathInfo
	// List returns the sorted names in a folder; Stat tells which are in the artifact.
	List(dir string) []string
}
