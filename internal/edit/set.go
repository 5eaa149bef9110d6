package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/helmguard/helmguard/internal/source"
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
	if !fs.ValidPath(name) || slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, ".git") }) {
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

// Diff returns the change in unified form, as UTF-8. It shows no unchanged line
// of a file that may hold secrets.
func (f File) Diff() string {
	from, to := diffName("a/"+f.Path), diffName("b/"+f.Path)
	if f.Created {
		from = "/dev/null"
	}
	// A UTF-8 byte order mark stays, so that git can apply the diff.
	text := func(data []byte) string {
		if mark, _ := encodingOf(data); mark == "\uFEFF" {
			return string(data)
		}
		return string(source.Text(data))
	}
	before, after := text(f.Old), text(f.New)
	if !source.MayHoldSecret(before) {
		return udiff.Unified(from, to, before, after)
	}
	// The library miscounts the lines of a hunk that has no context.
	change := source.DiffLines(slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after)))
	diff := fmt.Sprintf("--- %s\n+++ %s\n", from, to)
	for _, h := range change.Hunks {
		diff += fmt.Sprintf("@@ -%s +%s @@\n", span(h.BaseStart, h.BaseEnd), span(h.HeadStart, h.HeadEnd)) +
			marked("-", change.Base[h.BaseStart:h.BaseEnd]) + marked("+", change.Head[h.HeadStart:h.HeadEnd])
	}
	return diff
}

// span names an empty range by the line before it.
func span(start, end int) string { return fmt.Sprintf("%d,%d", min(start+1, end), end-start) }

func marked(sign string, lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		if text.WriteString(sign + line); !strings.HasSuffix(line, "\n") {
			text.WriteString("\n\\ No newline at end of file\n")
		}
	}
	return text.String()
}

// diffName writes a path as git does in a diff's header.
func diffName(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return fmt.Sprintf("%q", name)
	}
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}
