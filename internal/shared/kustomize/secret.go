package kustomize

import (
	"strings"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// shortestPart is the length from which a part of a secret is one too.
const shortestPart = 4

// copiedSecrets returns what a replacement or a var may have taken from a Secret
// into the objects that are named in reports.
func (x *expansion) copiedSecrets(objects []*Object) []string {
	if !x.patched.readsSecrets {
		return nil
	}
	// A Secret that is local configuration is not among the built objects.
	var values []string
	for _, l := range x.leaves {
		if l.doc != nil && l.doc.IsCore("Secret") {
			values = append(values, manifest.SecretValues(l.doc.Node)...)
		}
	}
	for _, object := range objects {
		if object.IsCore("Secret") {
			values = append(values, manifest.SecretValues(object.Node)...)
		}
	}
	var copied []string
	for _, object := range objects {
		if object.Doc == nil || !x.profile.needs(object.Meta) || object.IsCore("Secret") {
			continue
		}
		written := map[string]bool{}
		object.Doc.Walk(func(_ string, scalar yamlnode.Node) { written[scalar.Value] = true })
		for inclusion := object.Inclusion; inclusion != nil; inclusion = inclusion.Parent {
			written[inclusion.Kustomization.fields.Namespace] = true
		}
		object.Node.Walk(func(_ string, scalar yamlnode.Node) {
			for i := 0; i < len(values) && !written[scalar.Value]; i++ {
				if strings.Contains(scalar.Value, values[i]) {
					copied = append(copied, values[i])
				} else if len(scalar.Value) >= shortestPart && strings.Contains(values[i], scalar.Value) {
					copied = append(copied, scalar.Value)
				}
			}
		})
	}
	return copied
}
