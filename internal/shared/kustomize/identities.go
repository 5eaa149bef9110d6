package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// An identity build leaves out what cannot affect an identity: objects that the profile
// does not list, the values of releases, and patches that touch nothing else. It gives the
// same identities as the complete build, but may succeed where that fails. Clusters that
// differ only in values share one run of kustomize.

// canOmit reports whether nothing in the build lets one object or field affect another.
func (x *expansion) canOmit() bool {
	for _, r := range x.rewrites {
		if r.crossObject || r.affectsParents {
			return false
		}
	}
	return !x.patched.copiesOrChangesKind
}

// reduceTargeted returns the text of a patch that has a target, or "" if an identity build does not need it.
func (x *expansion) reduceTargeted(target *types.Selector, file *manifest.File) string {
	if !slices.ContainsFunc(x.profile.Kinds, func(k Kind) bool { return k.patched() && selects(target.Kind, k.Kind) }) {
		return ""
	}
	isRelease := slices.ContainsFunc(x.profile.Kinds, func(k Kind) bool { return k.Release && k.Kind == target.Kind })
	if !isRelease || len(file.Docs) != 1 {
		return file.Text
	}
	doc := file.Docs[0]
	if doc.IsMapping() {
		return x.withIdentityFields(doc)
	}
	if slices.ContainsFunc(doc.Items(), func(operation yamlnode.Node) bool {
		return !strings.HasPrefix(operation.Text("path")+"/", "/spec/"+x.profile.ValuesKey+"/")
	}) {
		return file.Text
	}
	x.lacksFields = true
	return ""
}

// reduceUntargeted is reduceTargeted for a patch that names its own target.
func (x *expansion) reduceUntargeted(doc *manifest.Doc) string {
	switch kind := x.profile.KindOf(doc.Meta); {
	case kind.Release:
		return x.withIdentityFields(doc)
	case !kind.patched():
		return ""
	default:
		return doc.Flow()
	}
}

// withIdentityFields returns a merge patch for a release with only the fields that
// the tool reads, or "" if it has none.
func (x *expansion) withIdentityFields(doc *manifest.Doc) string {
	rest, spec := doc.Node, doc.Get("spec")
	if spec.IsMapping() {
		rest = rest.With(yamlnode.Node{}, "spec")
	}
	for key, value := range spec.Entries() {
		if x.profile.reads(key, value) {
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

// reads reports whether the tool reads what a merge patch sets under a key of a release's spec.
func (p *Profile) reads(key string, value yamlnode.Node) bool {
	inner, listed := p.ReleaseFields[key]
	if !listed || inner == nil || !value.IsMapping() {
		return listed || key == directive
	}
	sets := func(name string) bool { return value.Get(name).Node != nil }
	return sets(directive) || slices.ContainsFunc(inner, sets)
}

// directive is the key by which a merge patch deletes or replaces a mapping.
const directive = "$patch"
