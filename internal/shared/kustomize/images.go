package kustomize

import (
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// OnlyImagesDiffer reports whether two kustomizations differ only in the tags and digests of their images, which no release is built with.
func OnlyImagesDiffer(before, after *manifest.File) bool {
	if before.Err != nil || after.Err != nil || len(before.Docs) != 1 || len(after.Docs) != 1 || before.Docs[0].JSONErr != nil || after.Docs[0].JSONErr != nil {
		return false
	}
	was, is := before.First(), after.First()
	old, now := was.Items("images"), is.Items("images")
	if len(now) == 0 || len(old) != len(now) || was.With(yamlnode.Node{}, "images").Flow() != is.With(yamlnode.Node{}, "images").Flow() {
		return false
	}
	for i := range now {
		if withoutVersion(old[i]).Flow() != withoutVersion(now[i]).Flow() {
			return false
		}
	}
	return true
}

// withoutVersion keeps a version that kustomize may refuse: it reads YAML 1.1, where a bare word may be a number or a boolean.
func withoutVersion(image yamlnode.Node) yamlnode.Node {
	for _, key := range []string{"newTag", "digest"} {
		var text any
		if node := image.Get(key); node.IsScalar() && node.Tag == "!!str" && (node.Style != 0 || kubeyaml.Unmarshal([]byte(node.Value), &text) == nil && text == node.Value) {
			image = image.With(yamlnode.String(""), key)
		}
	}
	return image
}
