package kustomize

import (
	"cmp"

	"sigs.k8s.io/kustomize/api/filters/namespace"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// Most identity builds do nothing but set a namespace. kustomize's filter for that is
// then run alone, since setting up a run of kustomize costs twenty times as much.

// onlySetsNamespace reports whether that is so for an expansion.
func (x *expansion) onlySetsNamespace() bool {
	for _, l := range x.leaves {
		if l.doc == nil && (l.node.component || !l.node.rewritten.onlySetsNamespace()) {
			return false
		}
		if l.doc != nil && (l.doc.JSONErr != nil || l.doc.Get("metadata", "annotations", konfig.IgnoredByKustomizeAnnotation).Node != nil) {
			return false
		}
	}
	return true
}

func (r *rewritten) onlySetsNamespace() bool {
	k := &r.fields
	return !r.crossObject && !r.affectsParents && k.NamePrefix+k.NameSuffix == "" &&
		len(r.patches)+len(k.Transformers)+len(k.Labels)+len(k.CommonAnnotations)+len(k.ConfigMapGenerator)+len(k.SecretGenerator) == 0
}

// namespaceFields is kustomize's default for the kinds of an identity build.
var namespaceFields = types.FsSlice{{Gvk: resid.Gvk{Kind: "Namespace"}, Path: types.MetadataNamePath, CreateIfNotPresent: true}}

func (x *expansion) setNamespaces() *Output {
	defer holdSchema(false)()
	output := &Output{}
	for _, l := range x.leaves {
		if l.doc == nil {
			continue
		}
		node, target := x.profile.withoutBody(l.doc), ""
		object := &Object{Doc: l.doc, Path: l.path, Inclusion: l.inclusion, lacksBody: node != l.doc.Node, valuesPath: x.profile.valuesPath(l.doc.Meta)}
		for inclusion := l.inclusion; inclusion != nil; inclusion = inclusion.Parent {
			target = cmp.Or(inclusion.Kustomization.fields.Namespace, target)
		}
		if target != "" {
			metadata := yamlnode.Node{Node: yaml.CopyYNode(node.Get("metadata").Node)}
			node = node.With(metadata, "metadata")
			if _, err := (namespace.Filter{Namespace: target, FsSlice: namespaceFields}).Filter([]*yaml.RNode{yaml.NewRNode(node.Node)}); err != nil {
				return &Output{Err: &source.Error{Reason: x.profile.kustomizeSays(err.Error())}}
			}
		}
		object.Node, object.Meta = node, manifest.MetaOf(node)
		output.Objects = append(output.Objects, object)
	}
	return output
}
