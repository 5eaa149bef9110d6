// Package kube states rules of Kubernetes and Helm that hold for every tool.
package kube

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// The kinds whose deletion loses data.
const (
	Claim     = "PersistentVolumeClaim"
	CRD       = "CustomResourceDefinition"
	Namespace = "Namespace"
)

// clusterKinds are Kubernetes' own cluster-scoped kinds, and those of widely used extensions.
var clusterKinds = []string{
	"APIService", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding", "ClusterTrustBundle",
	"CSIDriver", "CSINode", "CustomResourceDefinition", "DeviceClass", "FlowSchema", "IngressClass",
	"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration", "Namespace",
	"Node", "PersistentVolume", "PodSecurityPolicy", "PriorityClass", "PriorityLevelConfiguration",
	"RuntimeClass", "ServiceCIDR", "StorageClass", "ValidatingAdmissionPolicy",
	"ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration", "VolumeAttributesClass",

	"CiliumClusterwideNetworkPolicy", "ClusterExternalSecret", "ClusterIssuer", "ClusterPolicy",
	"ClusterSecretStore", "EC2NodeClass", "GatewayClass", "IngressClassParams", "NodePool",
	"SecurityContextConstraints", "VolumeSnapshotClass",
}

// ClusterScoped reports whether objects of a kind are known to have no namespace.
func ClusterScoped(kind string) bool {
	return slices.Contains(clusterKinds, kind)
}

// Blocks reports whether an object of the old release keeps the new one from
// being installed beside it: Helm refuses an object that another release owns.
// A name that holds a part of the identity which changes is taken to change too.
func Blocks(object release.Object, before, after release.Identity) bool {
	if !ClusterScoped(object.Kind) || before.Cluster.Compare(after.Cluster) == release.Different {
		return false
	}
	return !follows(object.Name, before.Name, after.Name) && !follows(object.Name, before.Namespace, after.Namespace)
}

func follows(name string, before, after release.Value) bool {
	return before.Compare(after) != release.Same && strings.Contains(name, before.String())
}

// ResourcePolicy is Helm's annotation, whose value keep spares an object in an uninstall.
const ResourcePolicy = "helm.sh/resource-policy"

// Undeletable reports whether the API server refuses to delete a namespace.
func Undeletable(namespace string) bool {
	return namespace == "default" || namespace == "kube-system" || namespace == "kube-public"
}

// OfStatefulSet reports whether a claim stands for those of all replicas.
func OfStatefulSet(claim release.Object) bool { return strings.HasSuffix(claim.Name, "*") }

// Uninstalls reports whether an outcome takes away a release with all that its chart made.
func Uninstalls(outcome release.Outcome) bool {
	return outcome == release.Reinstalled || outcome == release.Missing || outcome == release.Uninstalled
}
