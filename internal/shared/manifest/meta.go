package manifest

import (
	"strings"

	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// Meta is what names a Kubernetes object. It hides the YAML node's own Kind.
type Meta struct {
	APIVersion, Kind, Namespace, Name string
	// Role is what the object means to Flux.
	Role Role
}

// Role is a kind of object that bears on releases. Other objects have none.
type Role string

// The roles. Those of sources are the kinds by which objects refer to them.
const (
	HelmRelease       Role = "HelmRelease"
	OperatorRelease   Role = "HelmRelease.helm.fluxcd.io"
	Kustomization     Role = "Kustomization"
	GitRepository     Role = "GitRepository"
	OCIRepository     Role = "OCIRepository"
	HelmRepository    Role = "HelmRepository"
	HelmChart         Role = "HelmChart"
	ArtifactGenerator Role = "ArtifactGenerator"
	FluxInstance      Role = "FluxInstance"
	ResourceSet       Role = "ResourceSet"
	InputProvider     Role = "ResourceSetInputProvider"
	Namespace         Role = "Namespace"
	ConfigMap         Role = "ConfigMap"
	Secret            Role = "Secret"
	PVC               Role = "PersistentVolumeClaim"
	// Controller is the Deployment of helm-controller, which tells Flux's version.
	Controller Role = "Deployment"
)

// MetaOf reads the name of an object.
func MetaOf(object yamlnode.Node) Meta {
	metadata := object.Get("metadata")
	meta := Meta{
		APIVersion: object.Text("apiVersion"), Kind: object.Text("kind"),
		Namespace: metadata.Text("namespace"), Name: metadata.Text("name"),
	}
	group, _, _ := strings.Cut(meta.APIVersion, "/")
	switch group + " " + meta.Kind {
	case "helm.fluxcd.io HelmRelease":
		meta.Role = OperatorRelease
	case "apps Deployment":
		if meta.Name == "helm-controller" {
			meta.Role = Controller
		}
	case "helm.toolkit.fluxcd.io HelmRelease", "kustomize.toolkit.fluxcd.io Kustomization",
		"source.toolkit.fluxcd.io GitRepository", "source.toolkit.fluxcd.io OCIRepository",
		"source.toolkit.fluxcd.io HelmRepository", "source.toolkit.fluxcd.io HelmChart",
		"source.extensions.fluxcd.io ArtifactGenerator", "fluxcd.controlplane.io FluxInstance",
		"fluxcd.controlplane.io ResourceSet", "fluxcd.controlplane.io ResourceSetInputProvider",
		"v1 Namespace", "v1 ConfigMap", "v1 Secret", "v1 PersistentVolumeClaim":
		meta.Role = Role(meta.Kind)
	}
	return meta
}

// IsRelease reports whether the role declares a Helm release.
func (r Role) IsRelease() bool { return r == HelmRelease || r == OperatorRelease }

// IsFlux reports whether the role is one of Flux's own kinds.
func (r Role) IsFlux() bool {
	switch r {
	case "", Namespace, ConfigMap, Secret, PVC, Controller:
		return false
	default:
		return true
	}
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

// HasLabelOrAnnotation reports whether an object has a label or an annotation with a value.
func HasLabelOrAnnotation(object yamlnode.Node, key, value string) bool {
	return MetadataHas(object.Get("metadata"), key, value)
}

// MetadataHas is Marked for the metadata itself.
func MetadataHas(n yamlnode.Node, key, value string) bool {
	return strings.EqualFold(n.Text("annotations", key), value) || strings.EqualFold(n.Text("labels", key), value)
}

// IsEncrypted reports whether text is a value that SOPS has encrypted.
func IsEncrypted(text string) bool { return strings.HasPrefix(text, "ENC[") }

// IsYAML reports whether Flux takes a file for a manifest when it scans a folder.
func IsYAML(name string) bool {
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml")
}

// KustomizationNames are the files that make a folder a kustomization.
var KustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
