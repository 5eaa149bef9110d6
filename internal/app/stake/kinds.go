package stake

import (
	"slices"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/release"
)

// statelessKinds can be made again from the chart with nothing lost. Any other
// kind may stand for data, as a database operator's Cluster does.
var statelessKinds = []string{
	"APIService", "ClusterRole", "ClusterRoleBinding", "ConfigMap", "CronJob", "CSIDriver", "DaemonSet", "Deployment",
	"Endpoints", "EndpointSlice", "FlowSchema", "HorizontalPodAutoscaler", "Ingress", "IngressClass", "Job", "Lease",
	"LimitRange", "MutatingWebhookConfiguration", "NetworkPolicy", "Pod", "PodDisruptionBudget", "PodSecurityPolicy",
	"PriorityClass", "PriorityLevelConfiguration", "ReplicaSet", "ResourceQuota", "Role", "RoleBinding", "RuntimeClass",
	"Secret", "Service", "ServiceAccount", "StatefulSet", "StorageClass", "ValidatingAdmissionPolicy",
	"ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",

	"AuthorizationPolicy", "BackendConfig", "BackendTLSPolicy", "Certificate", "CiliumNetworkPolicy", "ClusterIssuer",
	"DestinationRule", "ExternalSecret", "GrafanaDashboard", "GRPCRoute", "HTTPRoute", "IngressRoute", "Issuer",
	"Middleware", "PeerAuthentication", "PodMonitor", "Probe", "PrometheusRule", "ReferenceGrant", "Route", "ScaledJob",
	"ScaledObject", "SealedSecret", "SecretProviderClass", "ServiceEntry", "ServiceMonitor", "TCPRoute", "TLSRoute",
	"TriggerAuthentication", "UDPRoute", "VerticalPodAutoscaler", "VirtualService",
}

// holdsState reports whether deleting an object may lose data or an address.
func holdsState(object chart.Object) bool {
	return object.LoadBalancer || !slices.Contains(statelessKinds, object.Kind)
}

// worstKinds are named first.
var worstKinds = []string{kube.Claim, "PersistentVolume", kube.Namespace, kube.CRD}

func kindRank(kind string) int {
	if i := slices.Index(worstKinds, kind); i >= 0 {
		return i
	}
	return len(worstKinds)
}

func noun(object chart.Object) string {
	if object.LoadBalancer {
		return "LoadBalancer"
	}
	return release.KindNoun(object.Kind)
}
