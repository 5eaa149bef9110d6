package build

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/parsers/flux/internal/manifest"
)

// A sketch is a build without what cannot bear on a release: objects that have no
// role, the values of releases, and the patches to either. It gives the same
// objects as the whole build, but may succeed where that fails. Clusters that
// differ only in values share one sketch.

// sketchedKinds are the kinds whose patches a sketch keeps.
var sketchedKinds = []manifest.Role{
	manifest.HelmRelease, manifest.Kustomization, manifest.GitRepository, manifest.OCIRepository, manifest.HelmRepository,
	manifest.HelmChart, manifest.ArtifactGenerator, manifest.FluxInstance, manifest.ResourceSet, manifest.InputProvider,
	manifest.Namespace, manifest.ConfigMap, manifest.Secret, manifest.Claim,
}

// sketchable reports whether nothing in the build lets one object or field affect another.
func (x *expansion) sketchable() bool {
	for _, r := range x.recipe {
		if r.entangled || r.global {
			return false
		}
	}
	return !x.reach.reshapes
}

// sketchOfTargeted returns the text of a patch that has a target, or "" if a sketch does not need it.
func (x *expansion) sketchOfTargeted(target *types.Selector, file *manifest.File) string {
	if !slices.ContainsFunc(sketchedKinds, func(kind manifest.Role) bool { return selects(target.Kind, string(kind)) }) {
		return ""
	}
	if target.Kind != string(manifest.HelmRelease) || len(file.Docs) != 1 {
		return file.Text
	}
	doc := file.Docs[0]
	if doc.IsMapping() {
		return x.withoutValues(doc)
	}
	if slices.ContainsFunc(doc.Items(), func(operation manifest.Node) bool {
		return !strings.HasPrefix(operation.Text("path")+"/", "/spec/values/")
	}) {
		return file.Text
	}
	x.lacksValues = true
	return ""
}

// sketchOfNaming is sketchOfTargeted for a patch that names its own target.
func (x *expansion) sketchOfNaming(doc *manifest.Doc) string {
	switch {
	case doc.Role.IsRelease():
		return x.withoutValues(doc)
	case doc.Role == "" || doc.Role == manifest.Controller:
		return ""
	default:
		return doc.Flow()
	}
}

func (x *expansion) withoutValues(doc *manifest.Doc) string {
	if doc.Get(valuesPath...).Node == nil {
		return doc.Flow()
	}
	x.lacksValues = true
	rest := doc.With(manifest.Node{}, valuesPath...)
	for key, value := range rest.Entries() {
		for inner := range value.Entries() {
			if key != "metadata" || inner != "name" && inner != "namespace" {
				return rest.Flow()
			}
		}
		if key == "$patch" {
			return rest.Flow()
		}
	}
	return ""
}
