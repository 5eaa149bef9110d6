// Package discover finds the files of a tree that may matter to Argo CD, by their text alone.
package discover

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/scan"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// Hint says what a file may hold. Hints combine with |.
type Hint uint8

// The hints. Each may be set in error, and is never missing in error.
const (
	// Application is an Application or an ApplicationSet, or a template of one.
	Application Hint = 1 << iota
	ClusterSecret
	// AppsChart is a Chart.yaml that depends on argocd-apps, and LocalDependency one that depends on another folder.
	AppsChart
	LocalDependency
	// KustomizationFile has one of the names that kustomize looks for.
	KustomizationFile
)

const (
	// Group is that of Argo's kinds.
	Group = "argoproj.io"
	// SecretType is the label of the Secrets that Argo CD reads.
	SecretType = "argocd.argoproj.io/secret-type"
	// AppsChartName is the chart that makes Applications of its values.
	AppsChartName = "argocd-apps"
)

// File is a file with its hints.
type File struct {
	Path  string
	Hints Hint
}

// Has reports whether the file has any of the hints.
func (f File) Has(hints Hint) bool { return f.Hints&hints != 0 }

// Cache remembers folders and contents.
type Cache struct {
	scan.Scanner[File]
	contents memo.Map[string, Hint]
}

// NewCache returns an empty Cache, whose scans list the files that have a hint.
func NewCache() *Cache {
	c := &Cache{}
	c.Reads = func(name string) bool {
		return manifest.IsYAML(name) || isKustomization(name) || install.IsPartial(name)
	}
	c.Describe = func(tree fs.FS, name string) (File, bool) {
		file := c.File(tree, name)
		return file, file.Hints != 0
	}
	return c
}

// Age forgets the contents that have not been scanned since the call before.
func (c *Cache) Age() { c.contents.Age() }

func isKustomization(name string) bool { return slices.Contains(manifest.KustomizationNames, name) }

// File scans one file.
func (c *Cache) File(tree fs.FS, name string) File {
	base := path.Base(name)
	if isKustomization(base) {
		return File{name, KustomizationFile}
	}
	hints := c.contents.Get(source.ID(tree, name), func() Hint {
		data, err := fs.ReadFile(tree, name)
		if errors.Is(err, source.ErrTooLarge) && scan.MayContain(tree, name, Group+"/v1alpha1") {
			return Application
		}
		return hintsOf(source.Text(data))
	})
	if base != install.ChartFile && base != "requirements.yaml" {
		hints &^= AppsChart | LocalDependency
	}
	return File{name, hints}
}

// HasArgoCD reports whether scanned files may declare an Application.
func HasArgoCD(files []File) bool {
	return slices.ContainsFunc(files, func(file File) bool { return file.Has(Application | AppsChart) })
}

var applicationKind = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`kind["']?\s*:\s*(?:[&!]\S+\s+)*["']?Application(?:Set)?\b`)
})

func hintsOf(text []byte) (hints Hint) {
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	// A search is quickest for a word that starts with a rare letter.
	if has("j.io/") {
		if has(Group+"/v1alpha1") && applicationKind().Match(text) {
			hints |= Application
		}
		if has(SecretType) && has("cluster") {
			hints |= ClusterSecret
		}
	}
	if len(text) < 1<<16 && has("dependencies") {
		if has(AppsChartName) {
			hints |= AppsChart
		}
		if has("file://") {
			hints |= LocalDependency
		}
	}
	return hints
}
