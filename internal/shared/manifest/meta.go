package manifest

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// Meta is what names a Kubernetes object. It hides the YAML node's own Kind.
type Meta struct {
	APIVersion, Kind, Namespace, Name string
}

// MetaOf reads the name of an object.
func MetaOf(object yamlnode.Node) Meta {
	metadata := object.Get("metadata")
	return Meta{
		APIVersion: object.Text("apiVersion"), Kind: object.Text("kind"),
		Namespace: metadata.Text("namespace"), Name: metadata.Text("name"),
	}
}

// IsCore reports whether the object is of one of the given kinds of Kubernetes' core group.
func (m Meta) IsCore(kinds ...string) bool {
	return m.APIVersion == "v1" && slices.Contains(kinds, m.Kind)
}

// Invalid says why kustomize does not take a document for an object, or is "".
func (m Meta) Invalid() string {
	switch {
	case m.Kind == "":
		return "it is not a Kubernetes object (it has no kind)"
	case m.Name == "" && !strings.HasSuffix(m.Kind, "List"):
		return "an object has no metadata.name"
	default:
		return ""
	}
}

// HasLabelOrAnnotation reports whether an object's metadata has either with a value, in any case.
func HasLabelOrAnnotation(metadata yamlnode.Node, key, value string) bool {
	return strings.EqualFold(metadata.Text("annotations", key), value) || strings.EqualFold(metadata.Text("labels", key), value)
}

// IsEncrypted reports whether text is a value that SOPS has encrypted.
func IsEncrypted(text string) bool { return strings.HasPrefix(text, "ENC[") }

// IsYAML reports whether a file is taken for a manifest when a folder is scanned.
func IsYAML(name string) bool {
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml")
}

// KustomizationNames are the files that make a folder a kustomization.
var KustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
