package chart

import (
	"cmp"
	"context"
	"path"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmguard/helmguard/internal/shared/kube"
)

// kubeVersion is what charts are told of a cluster that nobody can ask. Helm's own default is 1.20.
var kubeVersion = chartutil.KubeVersion{Version: "v1.35.0", Major: "1", Minor: "35"}

// cluster answers what a template asks of the cluster, and notes each answer that is a guess.
type cluster struct {
	// live returns the release's objects before the upgrade.
	live      func() []manifest
	namespace string
	allAPIs   bool
	// absent is set for `helm template`, whose lookups certainly find nothing.
	absent bool
	// findsEmpty gives a lookup by name an object with nothing in it, in place of none.
	findsEmpty bool
	Guesses
}

// Guesses are the answers to a chart that the real cluster may give otherwise.
type Guesses struct {
	// LacksAPI is set once an API was said to be missing.
	LacksAPI bool
	// NotFound names each lookup that found nothing, as KIND NAMESPACE/NAME.
	NotFound []string
}

// capabilities is .Capabilities, with APIs that the cluster answers for.
type capabilities struct {
	*chartutil.Capabilities
	APIVersions apiVersions
}

// apiVersions stays a list, since templates range over it. Only its type can carry Has.
type apiVersions []string

// asked is the cluster of the rendering that runs. The child runs one at a time.
var asked *cluster

// Has knows the built-in APIs, with or without a kind.
func (v apiVersions) Has(api string) bool {
	group, kind := path.Split(api)
	has := asked.allAPIs || slices.Contains(v, api) || scheme.Scheme.Recognizes(schema.FromAPIVersionAndKind(path.Clean(group), kind))
	asked.LacksAPI = asked.LacksAPI || !has
	return has
}

func (c *cluster) capabilities() capabilities {
	known := chartutil.DefaultCapabilities.Copy()
	known.KubeVersion, asked = kubeVersion, c
	return capabilities{known, apiVersions(known.APIVersions)}
}

// GetClientFor serves `lookup`.
func (c *cluster) GetClientFor(_, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	return resources{cluster: c, kind: kind}, !kube.ClusterScoped(kind), nil
}

// resources are the live objects of a kind. `lookup` calls no method but those below.
type resources struct {
	dynamic.NamespaceableResourceInterface
	cluster         *cluster
	kind, namespace string
}

func (r resources) Namespace(name string) dynamic.ResourceInterface {
	r.namespace = name
	return r
}

func (r resources) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	if found := r.find(name); found != nil {
		return &found[0], nil
	}
	if r.cluster.findsEmpty {
		var empty unstructured.Unstructured
		err := empty.UnmarshalJSON([]byte(`{"kind": "Empty", "metadata": {"labels": {}, "annotations": {}}, "data": {}, "spec": {}, "status": {}}`))
		empty.SetName(name)
		return &empty, err
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{}, name)
}

func (r resources) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	if found := r.find(""); found != nil {
		return &unstructured.UnstructuredList{Items: found}, nil
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{}, "")
}

// find returns the object with a name, or all for no name.
func (r resources) find(name string) (found []unstructured.Unstructured) {
	if r.cluster.absent {
		return nil
	}
	for _, m := range r.cluster.live() {
		var object unstructured.Unstructured
		inNamespace := r.namespace == "" || r.namespace == cmp.Or(m.Metadata.Namespace, r.cluster.namespace)
		if m.Kind == r.kind && inNamespace && (name == "" || name == m.Metadata.Name) && object.UnmarshalJSON(m.json) == nil {
			found = append(found, object)
		}
	}
	if found == nil {
		r.cluster.NotFound = append(r.cluster.NotFound, r.kind+" "+path.Join(r.namespace, name))
	}
	return found
}
