// Package shortcut tells, from the changed files alone, that a change cannot
// bear on any Flux release or build. It says so only when that is certain.
package shortcut

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
)

// Past these, a change is simply built, which parses only what is applied.
const (
	maxChanged = 200
	// maxParsed is in bytes, for all changed files.
	maxParsed = 2 << 20
)

// Judge judges the files that differ between two trees.
type Judge struct {
	loader     *deploy.Loader
	base, head fs.FS
	// files and index are head's. Whatever they rest on is the same in base, or
	// else the file that differs is not harmless.
	files []discover.File
	index func() *discover.Index
}

// New returns a Judge that shares the loader's caches.
func New(loader *deploy.Loader, base, head fs.FS) *Judge {
	j := &Judge{loader: loader, base: base, head: head, files: loader.Surveys.Survey(head)}
	j.index = sync.OnceValue(func() *discover.Index { return loader.Surveys.Index(head, j.files, &loader.Builder.Files) })
	return j
}

// Harmless reports whether both trees deploy the same, and build alike.
func (j *Judge) Harmless() bool {
	changed := source.Changed(j.base, j.head)
	if len(changed) == 0 {
		return false
	}
	if surveys, parsed := &j.loader.Surveys, &j.loader.Builder.Files; !surveys.HasFlux(j.head, j.files, parsed) {
		return !surveys.HasFlux(j.base, surveys.Survey(j.base), parsed)
	}
	if len(changed) > maxChanged {
		return false
	}
	size := 0
	for _, name := range changed {
		size += j.size(name)
	}
	return size <= maxParsed && !slices.ContainsFunc(changed, j.Bears)
}

// Bears reports whether the change of one file may bear on a release or a build.
func (j *Judge) Bears(name string) bool { return j.size(name) > maxParsed || !j.harmless(name) }

// size is how much of a file would be parsed.
func (j *Judge) size(name string) int {
	if !discover.Wanted(path.Base(name)) {
		return 0
	}
	return j.loader.Surveys.File(j.base, name).Size + j.loader.Surveys.File(j.head, name).Size
}

func (j *Judge) harmless(name string) bool {
	before, errBefore := fs.Lstat(j.base, name)
	after, errAfter := fs.Lstat(j.head, name)
	edited := errBefore == nil && errAfter == nil
	if edited && !(before.Mode() | after.Mode()).IsRegular() {
		return false
	}
	if !discover.Wanted(path.Base(name)) {
		return !j.Named(name) && (edited || j.keepsFolder(name))
	}
	if !edited {
		return false
	}
	was, is := j.loader.Surveys.File(j.base, name), j.loader.Surveys.File(j.head, name)
	if was.Marks != is.Marks || is.Has(discover.Layer|discover.Ignore|discover.Components) || !j.loader.Surveys.SameUses(j.base, j.head, name, &j.loader.Builder.Files) {
		return false
	}
	return j.harmlessEdit(name, j.loader.Builder.Files.ReadID(j.base, name, was.ID), j.loader.Builder.Files.ReadID(j.head, name, is.ID))
}

// Named reports whether a kustomization or a plugin may name a file.
func (j *Judge) Named(name string) bool { return j.index().Named[path.Base(name)] }

// keepsFolder reports whether a file's coming or going leaves every path as it
// was. A folder that is gone, or wholly ignored, fails the Kustomization that names it.
func (j *Judge) keepsFolder(name string) bool {
	for _, tree := range []fs.FS{j.base, j.head} {
		if info, err := fs.Lstat(tree, path.Dir(name)); err != nil || !info.IsDir() {
			return false
		}
		if info, err := fs.Lstat(tree, name); err == nil && !info.Mode().IsRegular() {
			return false
		}
	}
	return path.Ext(name) != ".tgz" && !slices.ContainsFunc(j.files, func(file discover.File) bool { return file.Has(discover.Ignore | discover.Excludes) })
}

func (j *Judge) harmlessEdit(name string, before, after *manifest.File) bool {
	if path.Base(name) == "Chart.yaml" && chartName(before) != chartName(after) {
		return false
	}
	if isNoManifest(before) && isNoManifest(after) {
		// It fails a build that scans it, on both sides; but it may be a patch, or values.
		return !j.Named(name) && !j.loader.Surveys.File(j.head, name).Has(discover.Flux)
	}
	// Where a generator takes a manifest as text, even comments count.
	if before.Err != nil || after.Err != nil || len(before.Docs) != len(after.Docs) || j.index().Embedded[path.Base(name)] {
		return false
	}
	for i, doc := range after.Docs {
		if doc.Meta != before.Docs[i].Meta || doc.Invalid() != "" || (doc.Odd == nil) != (before.Docs[i].Odd == nil) ||
			!j.sameButForIdleValues(doc, nil, before.Docs[i].Node, doc.Node) {
			return false
		}
	}
	return true
}

func chartName(file *manifest.File) string {
	if len(file.Docs) == 0 {
		return ""
	}
	return file.Docs[0].Text("name")
}

func isNoManifest(file *manifest.File) bool {
	if file.Err != nil && file.Err.Limit {
		return false
	}
	return file.Err != nil && file.Locked == "" || slices.ContainsFunc(file.Docs, func(doc *manifest.Doc) bool { return doc.Invalid() != "" })
}

// sameButForIdleValues reports whether two nodes have one shape, and differ only in scalars that nothing reads.
func (j *Judge) sameButForIdleValues(doc *manifest.Doc, steps []string, before, after yamlnode.Node) bool {
	if before.Kind != after.Kind || len(before.Content) != len(after.Content) || before.Exists() != after.Exists() {
		return false
	}
	if after.IsScalar() {
		return before.Value == after.Value && before.Tag == after.Tag && before.Style == after.Style || j.isIdle(doc, steps, before.Value, after.Value)
	}
	for i := range after.Content {
		step := "-"
		if after.IsMapping() {
			if step = after.Content[i&^1].Value; before.Content[i&^1].Value != step || before.Content[i&^1].Tag != after.Content[i&^1].Tag {
				return false
			}
		}
		if !j.sameButForIdleValues(doc, append(steps, step), yamlnode.Node{Node: before.Content[i]}, yamlnode.Node{Node: after.Content[i]}) {
			return false
		}
	}
	return true
}

// mergeKeys are those by which Kubernetes' schema merges lists, and kustomize's own directive.
var mergeKeys = []string{"name", "key", "type", "uid", "ip", "port", "containerPort", "protocol", "mountPath", "devicePath", "topologyKey", "$patch"}

func (j *Judge) isIdle(doc *manifest.Doc, steps []string, before, after string) bool {
	if len(steps) == 0 || strings.Contains(before, "${") || strings.Contains(after, "${") || slices.Contains(mergeKeys, steps[len(steps)-1]) {
		return false
	}
	if slices.ContainsFunc(j.index().Reads, func(field discover.Field) bool { return field.Covers(steps) }) {
		return false
	}
	under := func(prefix ...string) bool {
		return len(steps) >= len(prefix) && slices.Equal(steps[:len(prefix)], prefix)
	}
	switch doc.Role {
	case manifest.HelmRelease, manifest.OperatorRelease:
		return under("spec", "values") && !under("spec", "values", "instance") ||
			under("spec", "chart", "spec", "version") || under("spec", "chart", "version") || under("spec", "interval") || under("spec", "timeout")
	case manifest.OCIRepository:
		// The tag of a chart bears on no identity, and that of manifests on any.
		return under("spec", "ref") && !j.index().Applies(doc.Name) || under("spec", "interval")
	case manifest.HelmChart:
		return under("spec", "version")
	case "":
		// With a target, a patch of any kind can be merged into an object of Flux.
		return doc.APIVersion != "builtin" && !under("metadata") && !under("data") && !under("stringData") && len(steps) > 1 &&
			(!under("spec") || !slices.Contains(fluxFields, steps[1])) && !under("instance")
	default:
		return false
	}
}

// fluxFields are the fields of Flux's objects that bear on releases or builds.
var fluxFields = strings.Fields(`artifacts chart chartRef commonMetadata components defaultValues deletionPolicy distribution
	helmVersion ignore ignoreMissingComponents include inputs inputsFrom inputStrategy install kubeConfig kustomize namePrefix
	nameSuffix patches patchesJson6902 patchesStrategicMerge path pathPattern postBuild prune ref releaseName resources
	resourcesTemplate sourceRef sources sparseCheckout steps storageNamespace suspend sync targetNamespace type uninstall upgrade url values`)
