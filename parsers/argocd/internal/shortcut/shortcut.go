// Package shortcut tells, from the changed files alone, that a change cannot affect any Argo CD release.
package shortcut

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
	"github.com/helmguard/helmguard/parsers/argocd/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// maxChanged is the number of files past which a change is simply evaluated.
const maxChanged = 200

// Change is the files that differ between two trees.
type Change struct {
	*deploy.Evaluator
	trees release.Trees
	files []discover.File
	// references is the text of all that may name a file: Applications, kustomizations, and values that make Applications.
	references func() string
	// skipped holds the charts whose upgrade would need a download.
	skipped map[string]bool
}

// New returns a Change that shares the evaluator's caches.
func New(evaluator *deploy.Evaluator, trees release.Trees) *Change {
	c := &Change{Evaluator: evaluator, trees: trees, files: evaluator.Scans.Scan(trees.Head), skipped: map[string]bool{}}
	c.references = sync.OnceValue(func() string {
		var text strings.Builder
		for _, file := range c.files {
			if file.Has(discover.AppsChart) {
				file.Path = path.Join(path.Dir(file.Path), "values.yaml")
			}
			data, _ := fs.ReadFile(trees.Head, file.Path)
			text.Write(source.Text(data))
		}
		return text.String()
	})
	return c
}

// HasArgoCD reports whether either side may declare an Application.
func (c *Change) HasArgoCD() bool {
	return discover.HasArgoCD(c.files) || discover.HasArgoCD(c.Scans.Scan(c.trees.Base))
}

// Harmless reports whether both trees deploy the same, and render alike.
func (c *Change) Harmless() bool {
	changed := source.Changed(c.trees.Base, c.trees.Head)
	return len(changed) > 0 && len(changed) <= maxChanged && !slices.ContainsFunc(changed, func(name string) bool { return !c.isHarmless(name) })
}

// SkippedUpdates counts the upgrades that [Change.Harmless] has left out.
func (c *Change) SkippedUpdates() int { return len(c.skipped) }

// Matters reports whether the change of one file may affect an object, in a folder that a plugin or Jsonnet renders too.
func (c *Change) Matters(name string) bool {
	return !c.isHarmless(name) || !manifest.IsYAML(name) && !isProse(name)
}

func isProse(name string) bool {
	return slices.Contains([]string{".md", ".rst", ".png", ".jpg", ".svg"}, path.Ext(name)) || strings.HasPrefix(path.Base(name), "LICENSE")
}

// rendered are the endings of the files that a source may render without naming them.
var rendered = []string{".json", ".jsonnet", ".libsonnet", ".tpl", ".tgz", ".lock"}

func (c *Change) isHarmless(name string) bool {
	before, errBefore := fs.Lstat(c.trees.Base, name)
	after, errAfter := fs.Lstat(c.trees.Head, name)
	if errBefore == nil && !before.Mode().IsRegular() || errAfter == nil && !after.Mode().IsRegular() {
		return false
	}
	edited, base := errBefore == nil && errAfter == nil, path.Base(name)
	switch chart := install.OutermostChart(c.trees.Head, name); {
	case manifest.IsYAML(name) || slices.Contains(manifest.KustomizationNames, base):
		return edited && c.bumpsOnlyImages(name, chart)
	case !edited && !c.keepsFolder(name), slices.Contains(rendered, path.Ext(name)), c.isNamed(base):
		return false
	case chart != "":
		return isProse(name) && path.Dir(name) == chart
	default:
		// A plugin may read any file.
		return isProse(name) || !strings.Contains(c.references(), "plugin")
	}
}

// keepsFolder reports whether a file's coming or going leaves every folder as it was, for the generators that list them.
func (c *Change) keepsFolder(name string) bool {
	return source.ID(c.trees.Base, path.Dir(name)) != "" && source.ID(c.trees.Head, path.Dir(name)) != ""
}

func (c *Change) isNamed(base string) bool {
	return strings.Contains(c.references(), base) || path.Ext(base) != "" && strings.Contains(c.references(), "*"+path.Ext(base))
}
