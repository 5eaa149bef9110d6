// Package artifact shows a repository as a Flux source hands it to a
// Kustomization: without ignored files and symlinks, and perhaps re-rooted.
package artifact

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// Source is the artifact of a GitRepository or OCIRepository.
type Source struct {
	Tree fs.FS
	// Prefix is the folder that the artifact is made from.
	Prefix string
	// Ignore may be nil.
	Ignore *Matcher
	// Sparse lists the only folders that are checked out, if any.
	Sparse []string
	// Key is equal for the sources that differ only in their Tree. Those share their folders through Listings.
	Key      string
	Listings *Listings

	folders memo.Map[string, *listing]
}

// Listings remembers folders by their source, name and content.
type Listings = memo.Map[[3]string, *listing]

type listing struct {
	names   []string
	entries map[string]kustomize.PathInfo
	// otherwise is the type of every other name.
	otherwise kustomize.PathType
}

// Stat implements [kustomize.View].
func (s *Source) Stat(name string) kustomize.PathInfo {
	if name == "." {
		return s.stat(name)
	}
	dir, base := ".", name
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		dir, base = name[:i], name[i+1:]
	}
	folder := s.folder(dir)
	if info, ok := folder.entries[base]; ok {
		// A listing may come from another tree with an equal folder.
		info.Tree = s.Tree
		return info
	}
	return kustomize.PathInfo{Type: folder.otherwise, Path: path.Join(s.Prefix, name)}
}

// List implements [kustomize.View].
func (s *Source) List(dir string) []string { return s.folder(dir).names }

func (s *Source) folder(dir string) *listing {
	return s.folders.Get(dir, func() *listing {
		self := s.Stat(dir)
		if self.Type == kustomize.Foreign || self.Type == kustomize.Symlink {
			return &listing{otherwise: self.Type}
		}
		if self.Type == kustomize.Absent || self.Type == kustomize.File {
			return &listing{}
		}
		return s.Listings.Get([3]string{s.Key, dir, self.ID}, func() *listing {
			l := &listing{names: s.names(dir), entries: map[string]kustomize.PathInfo{}}
			for _, name := range l.names {
				l.entries[name] = s.stat(path.Join(dir, name))
			}
			return l
		})
	})
}

func (s *Source) stat(name string) kustomize.PathInfo {
	info := kustomize.PathInfo{Path: path.Join(s.Prefix, name)}
	stat, err := fs.Lstat(s.Tree, info.Path)
	switch info.ID = source.ID(s.Tree, info.Path); {
	case errors.Is(err, source.ErrSubmodule):
		info.Type = kustomize.Foreign
	case err != nil:
		info.Type = kustomize.Absent
	case stat.Mode()&fs.ModeSymlink != 0:
		info.Type = kustomize.Symlink
	case !s.checkedOut(name):
		info.Type = kustomize.Ignored
	case stat.IsDir():
		info.Type = s.folderType(name)
	case s.Ignore.matches(name, false):
		info.Type = kustomize.Ignored
	default:
		info.Type = kustomize.File
	}
	return info
}

func (s *Source) checkedOut(name string) bool {
	return len(s.Sparse) == 0 || slices.ContainsFunc(s.Sparse, func(dir string) bool {
		return source.Under(name, dir) || source.Under(dir, name)
	})
}

// folderType keeps an ignored folder in which a later pattern brings a file back.
func (s *Source) folderType(name string) kustomize.PathType {
	if source.IsSubmodule(s.Tree, path.Join(s.Prefix, name)) {
		return kustomize.Foreign
	}
	if name == "." || !s.Ignore.matches(name, true) {
		return kustomize.Folder
	}
	for _, child := range s.names(name) {
		if kind := s.stat(path.Join(name, child)).Type; kind == kustomize.File || kind == kustomize.Folder {
			return kustomize.Folder
		}
	}
	return kustomize.Ignored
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
func Files(view kustomize.View, name string) []string {
	switch view.Stat(name).Type {
	case kustomize.File:
		return []string{name}
	case kustomize.Folder:
		var files []string
		for _, child := range view.List(name) {
			files = append(files, Files(view, path.Join(name, child))...)
		}
		return files
	default:
		return nil
	}
}

// Glob returns the files and folders that a pattern matches. As for [fs.Glob], ** is one level.
func Glob(view kustomize.View, pattern string) []string {
	names := []string{"."}
	for segment := range strings.SplitSeq(path.Clean(pattern), "/") {
		var below []string
		for _, dir := range names {
			for _, child := range view.List(dir) {
				name := path.Join(dir, child)
				if matches, _ := path.Match(segment, child); matches && slices.Contains(present, view.Stat(name).Type) {
					below = append(below, name)
				}
			}
		}
		names = below
	}
	return names
}

var present = []kustomize.PathType{kustomize.File, kustomize.Folder, kustomize.Foreign}
