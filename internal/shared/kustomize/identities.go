package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// A sketch is a build without what cannot bear on a release: objects that have no
// role, the values of releases, and patches that touch nothing else of note. It gives
// the same identities as the whole build, but may succeed where that fails. Clusters that
// differ only in values share one sketch.

// sketchedKinds are the kinds whose patches a sketch keeps.
var sketchedKinds = []manifest.Role{
	manifest.HelmRelease, manifest.Kustomization, manifest.GitRepository, manifest.OCIRepository, manifest.HelmRepository,
	manifest.HelmChart, manifest.ArtifactGenerator, manifest.FluxInstance, manifest.ResourceSet, manifest.InputProvider,
	manifest.Namespace, manifest.ConfigMap, manifest.Secret, manifest.PVC,
}

// canOmit reports whether nothing in the build lets one object or field affect another.
func (x *expansion) canOmit() bool {
	for _, r := range x.rewrites {
		if r.crossObject || r.affectsParents {
			return false
		}
	}
	return !x.patched.copiesOrChangesKind
}

// reduceTargeted returns the text of a patch that has a target, or "" if a sketch does not need it.
func (x *expansion) reduceTargeted(target *types.Selector, file *manifest.File) string {
	if !slices.ContainsFunc(sketchedKinds, func(kind manifest.Role) bool { return selects(target.Kind, string(kind)) }) {
		return ""
	}
	if target.Kind != string(manifest.HelmRelease) || len(file.Docs) != 1 {
		return file.Text
	}
	doc := file.Docs[0]
	if doc.IsMapping() {
		return x.withIdentityFields(doc)
	}
	if slices.ContainsFunc(doc.Items(), func(operation yamlnode.Node) bool {
		return !strings.HasPrefix(operation.Text("path")+"/", "/spec/values/")
	}) {
		return file.Text
	}
	x.lacksFields = true
	return ""
}

// reduceUntargeted is sketchOfTargeted for a patch that names its own target.
func (x *expansion) reduceUntargeted(doc *manifest.Doc) string {
	switch {
	case doc.Role.IsRelease():
		return x.withIdentityFields(doc)
	case doc.Role == "" || doc.Role == manifest.Controller:
		return ""
	default:
		return doc.Flow()
	}
}

// readFields are the fields of a HelmRelease's spec that helmguard reads from a
// sketch. Of those that list fields of their own, it reads no others.
var readFields = map[string][]string{
	"chart": nil, "chartRef": nil, "dependsOn": nil, "helmVersion": nil, "kubeConfig": nil, "releaseName": nil,
	"storageNamespace": nil, "suspend": nil, "targetNamespace": nil, "$patch": nil,
	"install": {"createNamespace", "$patch"}, "upgrade": {"chartNameChangeStrategy", "$patch"},
	"uninstall": {"keepHistory", "$patch"},
}

// withIdentityFields returns a merge patch for a HelmRelease with only the fields that
// are read, or "" if it has none.
func (x *expansion) withIdentityFields(doc *manifest.Doc) string {
	rest, spec := doc.Node, doc.Get("spec")
	if spec.IsMapping() {
		rest = rest.With(yamlnode.Node{}, "spec")
	}
	for key, value := range spec.Entries() {
		inner, read := readFields[key]
		if read && (inner == nil || !value.IsMapping() || slices.ContainsFunc(inner, func(name string) bool { return value.Get(name).Node != nil })) {
			rest = rest.With(value, "spec", key)
		} else {
			x.lacksFields = true
		}
	}
	for key, value := range rest.Entries() {
		if key != "apiVersion" && key != "kind" && key != "metadata" {
			return rest.Flow()
		}
		for inner := range value.Entries() {
			if inner != "name" && inner != "namespace" {
				return rest.Flow()
			}
		}
	}
	return ""
}
