// Package shortcut tells, from the changed files alone, that a change cannot
// bear on any Flux release or build. It says so only when that is certain.
package shortcut

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/cluster"
	"github.com/helmguard/helmguard/parsers/flux/internal/manifest"
	"github.com/helmguard/helmguard/parsers/flux/internal/survey"
)

// maxChanged is from how many files on a change is simply built.
const maxChanged = 200

// Harmless reports whether both trees deploy the same, and build alike.
func Harmless(loader *cluster.Loader, base, head fs.FS) bool {
	changed := source.Changed(base, head)
	if len(changed) == 0 {
		return false
	}
	j := judge{loader: loader, base: base, head: head, files: loader.Surveys.Survey(head)}
	hasFlux := func(file survey.File) bool { return file.Has(survey.Flux) }
	if !slices.ContainsFunc(j.files, hasFlux) {
		return !slices.ContainsFunc(loader.Surveys.Survey(base), hasFlux)
	}
	return len(changed) <= maxChanged && !slices.ContainsFunc(changed, func(name string) bool { return !j.harmless(name) })
}

type judge struct {
	loader     *cluster.Loader
	base, head fs.FS
	// files is head's survey. Whatever it rests on is the same in base, or else
	// the file that differs is not harmless.
	files []survey.File
}

func (j judge) harmless(name string) bool {
	before, errBefore := fs.Lstat(j.base, name)
	after, errAfter := fs.Lstat(j.head, name)
	edited := errBefore == nil && errAfter == nil
	if edited && !(before.Mode() | after.Mode()).IsRegular() {
		return false
	}
	if !survey.Wanted(path.Base(name)) {
		return !j.named(name) && (edited || j.keepsFolder(name))
	}
	if !edited {
		return false
	}
	was, is := j.loader.Surveys.File(j.base, name), j.loader.Surveys.File(j.head, name)
	if was.Marks != is.Marks || is.Has(survey.Layer|survey.Ignore|survey.Components) || !slices.Equal(was.Reads, is.Reads) {
		return false
	}
	return j.harmlessEdit(name, j.loader.Builder.Files.ReadID(j.base, name, was.ID), j.loader.Builder.Files.ReadID(j.head, name, is.ID))
}

// named reports whether a kustomization or a plugin may name a file.
func (j judge) named(name string) bool {
	return slices.ContainsFunc(j.files, func(file survey.File) bool {
		return file.Has(survey.Layer|survey.Plugin) && strings.Contains(file.Text, path.Base(name))
	})
}

// keepsFolder reports whether a file's coming or going leaves every path as it
// was. A folder that is gone, or wholly ignored, fails the Kustomization that names it.
func (j judge) keepsFolder(name string) bool {
	for _, tree := range []fs.FS{j.base, j.head} {
		if info, err := fs.Lstat(tree, path.Dir(name)); err != nil || !info.IsDir() {
			return false
		}
		if info, err := fs.Lstat(tree, name); err == nil && !info.Mode().IsRegular() {
			return false
		}
	}
	return path.Ext(name) != ".tgz" && !slices.ContainsFunc(j.files, func(file survey.File) bool { return file.Has(survey.Ignore | survey.Excludes) })
}

func (j judge) harmlessEdit(name string, before, after *manifest.File) bool {
	if path.Base(name) == "Chart.yaml" && chartName(before) != chartName(after) {
		return false
	}
	if isNoManifest(before) && isNoManifest(after) {
		// It fails a build that scans it, on both sides; but it may be a patch, or values.
		return !j.named(name) && !j.loader.Surveys.File(j.head, name).Has(survey.Flux)
	}
	if before.Err != nil || after.Err != nil || len(before.Docs) != len(after.Docs) || j.generatedFrom(name) {
		return false
	}
	for i, doc := range after.Docs {
		if doc.Meta != before.Docs[i].Meta || doc.Invalid() != "" || !j.sameButForIdleValues(doc, nil, before.Docs[i].Node, doc.Node) {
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
	return file.Err != nil && file.Locked == "" || slices.ContainsFunc(file.Docs, func(doc *manifest.Doc) bool { return doc.Invalid() != "" })
}

// generatedFrom reports whether a generator may take a manifest as text, where even comments count.
func (j judge) generatedFrom(name string) bool {
	return slices.ContainsFunc(j.files, func(file survey.File) bool { return file.Embeds(path.Base(name)) })
}

// sameButForIdleValues reports whether two nodes have one shape, and differ only in scalars that nothing reads.
func (j judge) sameButForIdleValues(doc *manifest.Doc, steps []string, before, after manifest.Node) bool {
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
		if !j.sameButForIdleValues(doc, append(steps, step), manifest.Node{Node: before.Content[i]}, manifest.Node{Node: after.Content[i]}) {
			return false
		}
	}
	return true
}

// mergeKeys are those by which Kubernetes' schema merges lists, and kustomize's own directive.
var mergeKeys = []string{"name", "key", "type", "uid", "ip", "port", "containerPort", "protocol", "mountPath", "devicePath", "topologyKey", "$patch"}

func (j judge) isIdle(doc *manifest.Doc, steps []string, before, after string) bool {
	if len(steps) == 0 || strings.Contains(before, "${") || strings.Contains(after, "${") || slices.Contains(mergeKeys, steps[len(steps)-1]) {
		return false
	}
	for _, file := range j.files {
		if slices.ContainsFunc(file.Reads, func(field survey.Field) bool { return field.Covers(steps) }) {
			return false
		}
	}
	under := func(prefix ...string) bool {
		return len(steps) >= len(prefix) && slices.Equal(steps[:len(prefix)], prefix)
	}
	switch doc.Role {
	case manifest.HelmRelease, manifest.OperatorRelease:
		return under("spec", "values") && !under("spec", "values", "instance") ||
			under("spec", "chart", "spec", "version") || under("spec", "chart", "version") || under("spec", "interval") || under("spec", "timeout")
	case manifest.OCIRepository:
		return under("spec", "ref") || under("spec", "interval")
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
