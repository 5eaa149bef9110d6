package discover

import (
	"io/fs"
	"maps"

	"github.com/hashicorp/hcl/v2"

	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/release"
)

// DataFile is a file as yamldecode or jsondecode reads it.
type DataFile struct {
	// Path has no symlinks.
	Path   string
	IsYAML bool
}

// DataString is a string of such a file that an evaluation has read.
type DataString struct {
	File DataFile
	Path config.DataPath
	Text string
	At   hcl.Range
}

// NoteString adds to [Reader.Strings].
func (r *Reader) NoteString(read DataString) { r.strings = append(r.strings, read) }

// Strings returns those that have been read, in that order.
func (r *Reader) Strings() []DataString { return r.strings }

// Versions is a ReadSet that leaves open the versions of charts in data files.
type Versions struct {
	rest  ReadSet
	files map[DataFile]*versionFile
}

type versionFile struct {
	outline *config.Outline
	// names holds the paths by which it is read.
	names []string
	// open holds the strings that may differ, each with the releases whose version it is.
	open map[config.DataPath][]release.Location
}

// Versions returns what has been read, given the releases whose version is a string that nothing else has read.
// Left open are those strings, and the ones under the same key that nothing has read at all.
func (r *Reader) Versions(releases map[DataString][]release.Location) *Versions {
	v := &Versions{rest: r.ReadSet(), files: map[DataFile]*versionFile{}}
	keys := map[config.DataPath]bool{}
	for read := range releases {
		if outline := r.tree.outline(read.File); outline != nil {
			keys[read.Path.Last()], v.files[read.File] = true, &versionFile{outline: outline, open: map[config.DataPath][]release.Location{}}
		}
	}
	for data, file := range v.files {
		for at := range file.outline.Strings {
			if keys[at.Last()] {
				file.open[at] = nil
			}
		}
		for _, read := range r.strings {
			if _, open := file.open[read.Path]; read.File.Path != data.Path || !open {
				continue
			}
			if file.open[read.Path] = releases[read]; releases[read] == nil {
				delete(file.open, read.Path)
			}
		}
		maps.DeleteFunc(v.rest, func(in input, _ string) bool {
			isFile := in.kind == aDataFile && r.tree.resolve(in.path).path == data.Path
			if isFile {
				file.names = append(file.names, in.path)
			}
			return isFile
		})
	}
	return v
}

// HoldIn reports whether an evaluation would read the same in another tree, but for versions. The Versions may be nil.
func (v *Versions) HoldIn(t *Tree) bool {
	if v == nil || !v.rest.SameIn(t) {
		return false
	}
	for data, file := range v.files {
		other := t.outline(data)
		if other == nil || other.Rest != file.outline.Rest {
			return false
		}
		for _, name := range file.names {
			if t.resolve(name).path != data.Path {
				return false
			}
		}
		for at, text := range file.outline.Strings {
			// An empty version is another kind of value, which coalesce passes over.
			if now := other.Strings[at]; now != text && (now == "" || !file.isOpen(at)) {
				return false
			}
		}
	}
	return true
}

func (f *versionFile) isOpen(at config.DataPath) bool {
	_, open := f.open[at]
	return open
}

// Bumped returns the releases whose version differs between two trees in which the Versions hold.
func (v *Versions) Bumped(base, head *Tree) (releases []release.Location) {
	for data, file := range v.files {
		was, is := base.outline(data), head.outline(data)
		for at, declared := range file.open {
			if was.Strings[at] != is.Strings[at] {
				releases = append(releases, declared...)
			}
		}
	}
	return releases
}

// outline returns nil for a file that is not decoded as it is.
func (t *Tree) outline(file DataFile) *config.Outline {
	return t.cache.outlines.Get(dataKey{file.IsYAML, t.resolve(file.Path).id}, func() *config.Outline {
		text, err := fs.ReadFile(t.FS, file.Path)
		if err != nil || len(text) > config.MaxFileSize {
			return nil
		}
		return config.NewOutline(t.data(file.IsYAML, string(text)))
	})
}
