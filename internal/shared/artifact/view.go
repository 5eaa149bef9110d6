// Package artifact shows a repository as a Flux source hands it to a
// Kustomization: without ignored files and symlinks, and perhaps re-rooted.
package artifact

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
)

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
	// Path is the place in the repository, and ID the content there.
	Path, ID string
}

// View is the content of an artifact. Names are clean and relative to its top.
type View interface {
	Stat(name string) PathInfo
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
	// Listings is shared by the sources that differ only in their Tree.
	Listings *Listings

	folders memo.Map[string, *listing]
}

// Listings remembers folders by their name and content.
type Listings struct{ memo.Map[[2]string, *listing] }

type listing struct {
	names   []string
	entries map[string]PathInfo
	// otherwise is the kind of every other name.
	otherwise PathType
}

// Stat implements [View].
func (s *Source) Stat(name string) PathInfo {
	if name == "." {
		return s.stat(name)
	}
	dir, base := ".", name
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		dir, base = name[:i], name[i+1:]
	}
	folder := s.folder(dir)
	if info, ok := folder.entries[base]; ok {
		return info
	}
	if s.isIncluded(name) {
		return PathInfo{Type: Foreign, Path: name}
	}
	return PathInfo{Type: folder.otherwise, Path: path.Join(s.Prefix, name)}
}

// List implements [View].
func (s *Source) List(dir string) []string { return s.folder(dir).names }

func (s *Source) folder(dir string) *listing {
	return s.folders.Get(dir, func() *listing {
		self := s.Stat(dir)
		if self.Type == Foreign || self.Type == Symlink {
			return &listing{otherwise: self.Type}
		}
		if self.Type == Absent || self.Type == File {
			return &listing{}
		}
		return s.Listings.Get([2]string{dir, self.ID}, func() *listing {
			l := &listing{names: s.names(dir), entries: map[string]PathInfo{}}
			for _, name := range l.names {
				l.entries[name] = s.stat(path.Join(dir, name))
			}
			return l
		})
	})
}

func (s *Source) isIncluded(name string) bool {
	return slices.ContainsFunc(s.Included, func(dir string) bool { return source.Under(name, dir) })
}

func (s *Source) stat(name string) PathInfo {
	info := PathInfo{Path: path.Join(s.Prefix, name)}
	stat, err := fs.Lstat(s.Tree, info.Path)
	switch info.ID = source.ID(s.Tree, info.Path); {
	case s.isIncluded(name):
		info.Type = Foreign
	case errors.Is(err, source.ErrSubmodule):
		info.Type = Foreign
	case err != nil:
		info.Type = Absent
	case stat.Mode()&fs.ModeSymlink != 0:
		info.Type = Symlink
	case !s.checkedOut(name):
		info.Type = Ignored
	case stat.IsDir():
		info.Type = s.folderType(name)
	case s.Ignore.matches(name, false):
		info.Type = Ignored
	default:
		info.Type = File
	}
	return info
}

func (s *Source) checkedOut(name string) bool {
	return len(s.Sparse) == 0 || slices.ContainsFunc(s.Sparse, func(dir string) bool {
		return source.Under(name, dir) || source.Under(dir, name)
	})
}

// folderType keeps an ignored folder in which a later pattern brings a file back.
func (s *Source) folderType(name string) PathType {
	if source.IsSubmodule(s.Tree, path.Join(s.Prefix, name)) {
		return Foreign
	}
	if name == "." || !s.Ignore.matches(name, true) {
		return Folder
	}
	for _, child := range s.names(name) {
		if kind := s.stat(path.Join(name, child)).Type; kind == File || kind == Folder {
			return Folder
		}
	}
	return Ignored
}

func (s *Source) names(dir string) []string {
	entries, _ := fs.ReadDir(s.Tree, path.Join(s.Prefix, dir))
	names := make([]string, len(entries))
	for i, info := range entries {
		names[i] = info.Name()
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
	switch view.Stat(name).Type {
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
