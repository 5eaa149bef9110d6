// Package discover finds the files of a tree that may matter to Flux, by their
// text alone.
package discover

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/scan"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// Hint says what a file may hold. Hints combine with |.
type Hint uint32

// The hints. Each may be set in error, and is never missing in error.
const (
	// Flux is any object of Flux, or the values of its operator.
	Flux Hint = 1 << iota
	Kustomization
	HelmRelease
	// OperatorRelease is a release of helm-operator.
	OperatorRelease
	// FluxInstance is a FluxInstance, or the Helm values that make one.
	FluxInstance
	// GitOrOCIRepository is a GitRepository or an OCIRepository.
	GitOrOCIRepository
	// Core is a Namespace, ConfigMap or PVC.
	Core
	// KustomizationFile has one of the names that kustomize looks for.
	KustomizationFile
	// ResourceSet and ArtifactGenerator are objects of those kinds.
	ResourceSet
	ArtifactGenerator
	// TooLarge is a file of Flux that is past the limit of one file.
	TooLarge
	// PathPatch may set the path of a Flux Kustomization.
	PathPatch
	// FeatureGate sets one of the controllers' gates that change an outcome.
	FeatureGate
	// Fluxd runs Flux 1, and GarbageCollection has its switch for that.
	Fluxd
	GarbageCollection
	// GotkComponents is Flux's own manifest, whose comment names the version.
	GotkComponents
	// SourceIgnore is a .sourceignore, and IgnoreRules a source with rules of that kind.
	SourceIgnore
	IgnoreRules
	// ChartFile is a Chart.yaml, and LocalChart may take a chart from a source that holds files.
	ChartFile
	LocalChart
	// ReleaseTemplate makes a HelmRelease, if it is a chart's template.
	ReleaseTemplate
)

// The feature gates that change an outcome.
const (
	StrictSubstitution = "StrictPostBuildSubstitutions"
	RetryByDefault     = "DefaultToRetryOnFailure"
)

// File is a file with at least one hint.
type File struct {
	Path, ID string
	*Summary
}

// Summary is what the text of a file shows.
type Summary struct {
	Hints Hint
	Size  int
	// Text is kept for ignore files.
	Text string
	// Version is what the comment of GotkComponents says.
	Version string
}

// Has reports whether the file has any of the hints.
func (f *Summary) Has(hints Hint) bool { return f.Hints&hints != 0 }

// Cache remembers folders and contents.
type Cache struct {
	scan.Scanner[File]
	contents memo.Map[[2]string, *Summary]
	uses     memo.Map[string, *uses]
}

// NewCache returns an empty Cache, whose scans list the files that have a hint.
func NewCache() *Cache {
	c := &Cache{}
	c.Reads = func(name string) bool { return IsScanned(name) || install.IsPartial(name) }
	c.Describe = func(tree fs.FS, name string) (File, bool) {
		file := c.File(tree, name)
		return file, file.Hints != 0
	}
	return c
}

// Age forgets the contents that have not been scanned since the call before.
func (c *Cache) Age() {
	c.contents.Age()
	c.uses.Age()
}

// IsScanned reports whether a scan reads a file of this name.
func IsScanned(name string) bool {
	return manifest.IsYAML(name) || name == "Kustomization" || name == ".sourceignore"
}

// File scans one file.
func (c *Cache) File(tree fs.FS, name string) File {
	id, base := source.ID(tree, name), path.Base(name)
	return File{Path: name, ID: id, Summary: c.contents.Get([2]string{base, id}, func() *Summary {
		data, err := fs.ReadFile(tree, name)
		if errors.Is(err, source.ErrTooLarge) {
			summary := &Summary{Size: source.MaxFileSize}
			if scan.MayContain(tree, name, "fluxcd.") {
				summary.Hints = Flux | HelmRelease | TooLarge
			}
			return summary
		}
		return summarise(base, source.Text(data))
	})}
}

func summarise(name string, text []byte) *Summary {
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	summary := &Summary{Size: len(text)}
	hint := func(m Hint, is bool) {
		if is {
			summary.Hints |= m
		}
	}
	flux := has("fluxcd.")
	hint(ReleaseTemplate|Flux, flux && has("HelmRelease") && (has("helm.toolkit.fluxcd.io/v") || has("\nkind: HelmRelease")) && !has("openAPIV3Schema"))
	if install.IsPartial(name) {
		return summary
	}
	hint(FluxInstance, scan.HasKey(text, "sync") && (has("FluxInstance") || scan.HasKey(text, "instance")))
	hint(Flux, flux || summary.Has(FluxInstance))
	hint(Kustomization, flux && has("kustomize.toolkit.fluxcd.io/v"))
	hint(HelmRelease, flux && has("HelmRelease"))
	hint(OperatorRelease, flux && has("helm.fluxcd.io/"))
	hint(GitOrOCIRepository, flux && (has("GitRepository") || has("OCIRepository")))
	hint(Core, has("Namespace") || has("ConfigMap") || has("PersistentVolumeClaim"))
	hint(KustomizationFile, slices.Contains(manifest.KustomizationNames, name))
	hint(ResourceSet, flux && has("fluxcd.controlplane.io/v") && has("ResourceSet"))
	hint(ArtifactGenerator, flux && has("source.extensions.fluxcd.io/v"))
	hint(PathPatch, has("/spec/path") || summary.Has(KustomizationFile) && summary.Has(Kustomization))
	hint(FeatureGate, has(StrictSubstitution+"=") || has(RetryByDefault+"="))
	hint(Fluxd, has("fluxcd/flux:") || has("weaveworks/flux:"))
	hint(GarbageCollection, has("-sync-garbage-collection"))
	hint(GotkComponents, has("# Flux Version"))
	hint(SourceIgnore, name == ".sourceignore")
	hint(IgnoreRules, flux && (has("ignore:") && has("Repository") || has("ArtifactGenerator")))
	hint(ChartFile, name == "Chart.yaml")
	hint(LocalChart, has("/spec/chart") || scan.HasKey(text, "valuesFiles") || flux && (scan.HasKey(text, "chart") || has("chartRef")) && (has("GitRepository") || has("ExternalArtifact")))
	if summary.Has(SourceIgnore) {
		summary.Text = string(text)
	}
	if summary.Has(GotkComponents) {
		_, rest, _ := bytes.Cut(text, []byte("# Flux Version:"))
		version, _, _ := bytes.Cut(rest, []byte("\n"))
		summary.Version = string(version)
	}
	return summary
}
