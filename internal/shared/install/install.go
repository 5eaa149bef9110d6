// Package install tells whether two commits install a release alike.
package install

import (
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// Comparer compares the installs of base and head. It is safe for concurrent use.
type Comparer struct {
	base, head fs.FS
	delta      *source.Delta
	edited     memo.Map[string, bool]
}

// NewComparer returns a Comparer for the change that delta describes.
func NewComparer(base, head fs.FS, delta *source.Delta) *Comparer {
	return &Comparer{base: base, head: head, delta: delta}
}

// Differs reports whether Helm gets anything else from head's install than from base's.
func (c *Comparer) Differs(before, after *release.Install) bool {
	return !Equal(before, after) || c.ChartEdited(before, after)
}

// Equal reports whether two installs name the same chart and give it the same values,
// wherever those are written.
func Equal(a, b *release.Install) bool {
	x, y := *a, *b
	for _, install := range []*release.Install{&x, &y} {
		install.Sources, install.Bump, install.Nested, install.ChartPath = nil, release.Location{}, false, source.Unversioned(install.ChartPath)
		install.ValuesFiles = slices.Clone(install.ValuesFiles)
		for i, name := range install.ValuesFiles {
			install.ValuesFiles[i] = source.Unversioned(name)
		}
	}
	return reflect.DeepEqual(x, y)
}

// ChartEdited reports whether the change edits a chart that is in a folder, or its values files.
func (c *Comparer) ChartEdited(before, after *release.Install) bool {
	was, is := source.FetchedDirOf(before.ChartPath), source.FetchedDirOf(after.ChartPath)
	if was == is || was == "" || is == "" {
		return after.ChartPath != "" && (c.Edited(after.ChartPath) || slices.ContainsFunc(after.ValuesFiles, c.delta.Differs))
	}
	return slices.ContainsFunc(slices.Concat(ChartPaths(c.head, after.ChartPath), after.ValuesFiles), func(name string) bool {
		return source.ID(c.base, strings.Replace(name, is, was, 1)) != source.ID(c.head, name)
	})
}

// Edited reports whether the change edits anything that the chart at a path is made of.
func (c *Comparer) Edited(chart string) bool {
	return c.edited.Get(chart, func() bool {
		// Base's chart is made of the same paths, unless one of these differs.
		return slices.ContainsFunc(ChartPaths(c.head, chart), func(name string) bool { return source.ID(c.base, name) != source.ID(c.head, name) })
	})
}
