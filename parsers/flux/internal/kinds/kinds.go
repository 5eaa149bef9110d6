// Package kinds lists the kinds of objects that can affect a Flux release.
package kinds

import (
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
)

// Kind is such a kind, as objects write it to refer to each other. Other objects have the empty Kind.
type Kind string

// The kinds.
const (
	HelmRelease       Kind = "HelmRelease"
	OperatorRelease   Kind = "HelmRelease.helm.fluxcd.io"
	Kustomization     Kind = "Kustomization"
	GitRepository     Kind = "GitRepository"
	OCIRepository     Kind = "OCIRepository"
	Bucket            Kind = "Bucket"
	HelmRepository    Kind = "HelmRepository"
	HelmChart         Kind = "HelmChart"
	ArtifactGenerator Kind = "ArtifactGenerator"
	FluxInstance      Kind = "FluxInstance"
	ResourceSet       Kind = "ResourceSet"
	InputProvider     Kind = "ResourceSetInputProvider"
	Namespace         Kind = "Namespace"
	ConfigMap         Kind = "ConfigMap"
	Secret            Kind = "Secret"
	PVC               Kind = "PersistentVolumeClaim"
	// Controller is the Deployment of helm-controller, which tells Flux's version.
	Controller Kind = "Deployment"
	// ExternalArtifact is only referred to: an ArtifactGenerator makes it in the cluster.
	ExternalArtifact Kind = "ExternalArtifact"
)

const operatorAPI, sourceAPI, controlPlaneAPI = "helm.fluxcd.io", "source.toolkit.fluxcd.io", "fluxcd.controlplane.io"

var identityFields = [][]string{
	{"$patch"}, {"metadata", "name"}, {"metadata", "namespace"}, {"spec", "releaseName"}, {"spec", "targetNamespace"},
	{"spec", "storageNamespace"}, {"spec", "kubeConfig"}, {"spec", "path"}, {"spec", "sourceRef"}, {"spec", "postBuild"},
}

// Profile is what Flux needs of a kustomize build.
var Profile = &kustomize.Profile{
	Tool: "Flux", Command: "flux build kustomization",
	Kinds: []kustomize.Kind{
		{API: "helm.toolkit.fluxcd.io", Kind: string(HelmRelease), Own: true, Release: true, IdentityFields: identityFields},
		{API: operatorAPI, Kind: string(HelmRelease), Own: true, Release: true},
		{API: "kustomize.toolkit.fluxcd.io", Kind: string(Kustomization), Own: true, IdentityFields: identityFields},
		{API: sourceAPI, Kind: string(GitRepository), Own: true},
		{API: sourceAPI, Kind: string(OCIRepository), Own: true},
		{API: sourceAPI, Kind: string(Bucket), Own: true},
		{API: sourceAPI, Kind: string(HelmRepository), Own: true},
		{API: sourceAPI, Kind: string(HelmChart), Own: true},
		{API: "source.extensions.fluxcd.io", Kind: string(ArtifactGenerator), Own: true},
		{API: controlPlaneAPI, Kind: string(FluxInstance), Own: true},
		{API: controlPlaneAPI, Kind: string(ResourceSet), Own: true},
		{API: controlPlaneAPI, Kind: string(InputProvider), Own: true},
		{API: "v1", Kind: string(Namespace)},
		{API: "v1", Kind: string(ConfigMap)},
		{API: "v1", Kind: string(Secret)},
		{API: "v1", Kind: string(PVC)},
		{API: "apps", Kind: string(Controller), Name: "helm-controller"},
	},
	ValuesKey: "values",
	ReleaseFields: map[string][]string{
		"chart": nil, "chartRef": nil, "dependsOn": nil, "helmVersion": nil, "kubeConfig": nil, "releaseName": nil,
		"storageNamespace": nil, "suspend": nil, "targetNamespace": nil,
		"install": {"createNamespace", "disableTakeOwnership", "replace"}, "upgrade": {"chartNameChangeStrategy"}, "uninstall": {"keepHistory"},
	},
}

// Of returns the kind of an object.
func Of(meta manifest.Meta) Kind {
	found := Profile.KindOf(meta)
	if found.API == operatorAPI {
		return OperatorRelease
	}
	return Kind(found.Kind)
}

// IsRelease reports whether the kind declares a Helm release.
func (k Kind) IsRelease() bool { return k == HelmRelease || k == OperatorRelease }

// IsFlux reports whether an object is of one of Flux's own kinds.
func IsFlux(meta manifest.Meta) bool { return Profile.KindOf(meta).Own }
