package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// Set holds edits that can be made together. The zero Set is empty.
type Set struct {
	byPath map[string][]release.Edit
	held   map[string]bool
	// removed holds each line that an edit removes, and whether it is that edit's first.
	removed  map[release.Location]bool
	inserted map[release.Location]bool
}

// Key returns a text that is equal for equal edits.
func Key(edits ...release.Edit) string {
	var key strings.Builder
	for _, e := range edits {
		fmt.Fprintf(&key, "%q %d %d %q\n", e.Path, e.Line, e.Remove, e.Insert)
	}
	return key.String()
}

// Add adds all of the edits, or none if one overlaps another edit of the set.
// An edit that the set holds already, as for another cluster, is made once.
func (s *Set) Add(edits ...release.Edit) bool {
	if s.byPath == nil {
		*s = Set{map[string][]release.Edit{}, map[string]bool{}, map[release.Location]bool{}, map[release.Location]bool{}}
	}
	if slices.ContainsFunc(edits, func(e release.Edit) bool { return !s.held[Key(e)] && s.overlaps(e) }) {
		return false
	}
	for _, e := range edits {
		if s.held[Key(e)] {
			continue
		}
		s.held[Key(e)] = true
		s.byPath[e.Path] = append(s.byPath[e.Path], e)
		if e.Remove == 0 {
			s.inserted[release.Location{Path: e.Path, Line: e.Line}] = true
		}
		for i := range e.Remove {
			s.removed[release.Location{Path: e.Path, Line: e.Line + i}] = i == 0
		}
	}
	return true
}

func (s *Set) overlaps(e release.Edit) bool {
	if e.Remove == 0 {
		first, removed := s.removed[release.Location{Path: e.Path, Line: e.Line}]
		return removed && !first
	}
	for i := range e.Remove {
		line := release.Location{Path: e.Path, Line: e.Line + i}
		if _, removed := s.removed[line]; removed || i > 0 && s.inserted[line] {
			return true
		}
	}
	return false
}

// File is one file before and after its edits.
type File struct {
	// Path has no symlinks in it.
	Path     string
	Old, New []byte
	// Created is set when there was no such file.
	Created bool
}

// Files returns, sorted, the files of a tree that the edits change.
func (s *Set) Files(tree fs.FS) ([]File, error) {
	var files []File
	for _, name := range slices.Sorted(maps.Keys(s.byPath)) {
		file, err := read(tree, name)
		if err == nil {
			file.New, err = Apply(file.Old, s.byPath[name])
		}
		if err != nil {
			return nil, fmt.Errorf("cannot edit %s: %w", name, err)
		}
		if !slices.Equal(file.Old, file.New) {
			files = append(files, file)
		}
	}
	return files, nil
}

// read refuses symlinks: locations have none, so one can only lead somewhere
// that was not checked.
func read(tree fs.FS, name string) (File, error) {
	parts := strings.Split(name, "/")
	if !source.ValidPath(name) || slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, ".git") }) {
		return File{}, errors.New("the path is not among the repository's files")
	}
	for i := range parts {
		prefix := strings.Join(parts[:i+1], "/")
		info, err := fs.Lstat(tree, prefix)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return File{Path: name, Created: true}, nil
		case err != nil:
			return File{}, err
		case info.Mode()&fs.ModeSymlink != 0:
			return File{}, fmt.Errorf("%s is a symlink", prefix)
		}
	}
	data, err := fs.ReadFile(tree, name)
	return File{Path: name, Old: data}, err
}
