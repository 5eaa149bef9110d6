package plan

import (
	"regexp"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
)

// URN names a resource: urn:pulumi:STACK::PROJECT::[PARENTTYPE$]TYPE::NAME.
type URN string

// The types that affect a release.
const (
	ReleaseType   = "kubernetes:helm.sh/v3:Release"
	NamespaceType = "kubernetes:core/v1:Namespace"
	ClaimType     = "kubernetes:core/v1:PersistentVolumeClaim"
	CRDType       = "kubernetes:apiextensions.k8s.io/v1:CustomResourceDefinition"
	ProviderType  = "pulumi:providers:kubernetes"
	ChartType     = "kubernetes:helm.sh/v4:Chart"
	StackType     = "pulumi:pulumi:Stack"
)

const urnPrefix = "urn:pulumi:"

// NewURN joins the parts of a URN. Types is the chain of parent types and the own.
func NewURN(stack, project, types, name string) URN {
	return URN(urnPrefix + stack + "::" + project + "::" + types + "::" + name)
}

func (u URN) part(index int) string {
	rest := strings.TrimPrefix(string(u), urnPrefix)
	for range index {
		_, rest, _ = strings.Cut(rest, "::")
	}
	if index == 3 {
		return rest
	}
	part, _, _ := strings.Cut(rest, "::")
	return part
}

// Valid reports whether the URN has all its parts.
func (u URN) Valid() bool {
	return strings.HasPrefix(string(u), urnPrefix) && strings.Count(string(u), "::") >= 3
}

// Stack returns the name of the stack.
func (u URN) Stack() string { return u.part(0) }

// Project returns the name of the project.
func (u URN) Project() string { return u.part(1) }

// Types returns the parents' types and the resource's own, joined by $.
func (u URN) Types() string { return u.part(2) }

// Name returns the logical name.
func (u URN) Name() string { return u.part(3) }

// Type returns the resource's own type.
func (u URN) Type() string {
	types := u.Types()
	return types[strings.LastIndexByte(types, '$')+1:]
}

// DataKind returns the kind of a Namespace, a claim or a CRD, and "" for any other resource.
func (u URN) DataKind() string {
	switch u.Type() {
	case NamespaceType:
		return kube.Namespace
	case ClaimType:
		return kube.Claim
	case CRDType:
		return kube.CRD
	default:
		return ""
	}
}

// InChart reports whether the resource is an object of a Chart.
func (u URN) InChart() bool { return strings.Contains(u.Types(), ":Chart$") }

// Local returns what identifies the resource within its stack.
func (u URN) Local() string { return u.Types() + "::" + u.Name() }

var defaultName = regexp.MustCompile(`^default(_\d+_\d+_\d+.*)?$`)

// IsDefault reports whether a provider is one that Pulumi makes for resources which name none.
func (u URN) IsDefault() bool { return u == "" || defaultName.MatchString(u.Name()) }

// DefaultVersion returns the version that a default provider carries in its name.
func (u URN) DefaultVersion() string {
	parts := strings.Split(u.Name(), "_")
	if len(parts) < 4 {
		return ""
	}
	return strings.Join(parts[1:4], ".")
}

// Generates reports whether a name is one that Pulumi generates for this resource.
func (u URN) Generates(name string) bool {
	suffix, ok := strings.CutPrefix(name, u.Name()+"-")
	return ok && len(suffix) == 8 && strings.Trim(suffix, "0123456789abcdef") == ""
}

// clusterType matches the types of managed Kubernetes clusters, and not those of
// database or container clusters.
var clusterType = regexp.MustCompile(`(?i)^(eks|kind|k3d|minikube|rke|rancher2):[^:]*:Cluster(V2)?$` +
	`|:(eks|container|containerservice|containerengine|k8s|kubernetes|cce|tke)(/[^:]*)?:(Managed)?Cluster$` +
	`|:(\w*Kubernetes\w*Cluster|K8sCluster|(Lke|Sks|Ske)Cluster|ContainerVpcCluster|ManagedKubernetes|Kubernetes|Kube)$`)

// IsCluster reports whether the resource is a Kubernetes cluster.
func (u URN) IsCluster() bool { return clusterType.MatchString(u.Type()) }

// SplitID returns the parts of [NAMESPACE/]NAME.
func SplitID(id string) (namespace, name string) {
	if namespace, name, ok := strings.Cut(id, "/"); ok {
		return namespace, name
	}
	return "", id
}
