// Package install tells whether two commits install a release alike.
package install

import (
	"io/fs"
	"reflect"
	"slices"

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
	return !Equal(before, after) || c.ChartEdited(after)
}

// Equal reports whether two installs name the same chart and give it the same values,
// wherever those are written.
func Equal(a, b *release.Install) bool {
	x, y := *a, *b
	x.Sources, y.Sources = nil, nil
	return reflect.DeepEqual(x, y)
}

// ChartEdited reports whether the change edits a chart of the repository, or its values files.
func (c *Comparer) ChartEdited(install *release.Install) bool {
	return install.ChartPath != "" && (c.Edited(install.ChartPath) || slices.ContainsFunc(install.ValuesFiles, c.delta.Differs))
}

// Edited reports whether the change edits anything that the chart at a path is made of.
func (c *Comparer) Edited(chart string) bool {
	return c.edited.Get(chart, func() bool {
		// Base's chart is made of the same paths, unless one of these differs.
		return slices.ContainsFunc(ChartPaths(c.head, chart), func(name string) bool { return source.ID(c.base, name) != source.ID(c.head, name) })
	})
}
