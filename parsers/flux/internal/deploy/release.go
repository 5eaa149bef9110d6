package deploy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/parsers/flux/internal/subst"
	"github.com/helmguard/helmguard/release"
)

// The longest names that Helm and Kubernetes take.
const (
	maxReleaseName = 53
	maxNamespace   = 63
)

// Release is one HelmRelease in one cluster.
type Release struct {
	*AppliedObject
	Cluster *Cluster
	ID      release.Identity
	// KubeConfig is the chain of kubeConfigs that leads to the release's own cluster.
	KubeConfig string
	Chart      Chart
	// Refused says why the API server does not take the object.
	Refused string
	// Shortened is set where the default name is too long, and so ends in a hash.
	Shortened bool

	namespace, name, storage string
}

// Spec returns the object's spec, perhaps without its values.
func (r *Release) Spec() yamlnode.Node { return r.Node.Get("spec") }

// Suspended reports whether the controller leaves the release alone, even when the object is deleted.
func (r *Release) Suspended() bool { return r.Kind == kinds.HelmRelease && r.Spec().True("suspend") }

// IsOperator reports whether the release is one of the retired helm-operator.
func (r *Release) IsOperator() bool { return r.Kind == kinds.OperatorRelease }

// Comparable returns the identity and the chart. The cluster is given by its
// kubeConfigs alone, since an entry point may be renamed.
func (r *Release) Comparable() *release.Release {
	id := r.ID
	id.Cluster = token.Value(r.KubeConfig)
	return &release.Release{Identity: id, Chart: r.Chart.Name}
}

// Value returns one field of [Release.Comparable].
func (r *Release) Value(field release.Field) release.Value { return r.Comparable().Get(field) }

// Text returns one field as the cluster's objects spell it: secrets in clear,
// and unknowns as tokens. It is for matching, never for output.
func (r *Release) Text(field release.Field) string {
	switch field {
	case release.Cluster:
		return r.KubeConfig
	case release.Namespace:
		return r.namespace
	case release.Name:
		return r.name
	case release.StorageNamespace:
		return r.storage
	default:
		return r.Value(field).String()
	}
}

// Model returns the release in the shared model.
func (r *Release) Model() release.Release {
	model := release.Release{
		Identity: r.ID, Tool: release.Flux, Root: r.Cluster.Root.Name, Confidence: r.Applier().Confidence(), Owner: "HelmRelease/" + r.Ref.String(),
		Chart: r.Chart.Name, Declared: r.Cluster.InRepository(r.Applier(), r.Location()), Refused: r.Refused,
	}
	if source.IsFetched(r.Path) {
		model.Remote = r.Location()
	}
	if token.In(r.Ref.Namespace) && r.Namespace == "" {
		model.Owner = "HelmRelease/" + token.Show(r.Name)
	}
	for applier := r.Applier(); applier != nil; applier = applier.Parent {
		switch {
		case applier.Object != nil:
			model.Via = append(model.Via, applier.Object.Ref.String())
		case applier.Rendering != nil:
			model.Via = append(model.Via, applier.Rendering.Dir)
		case r.Cluster.Root.Kind != Loose:
			model.Via = append(model.Via, applier.Plan.Dir)
		}
	}
	slices.Reverse(model.Via)
	for _, ref := range r.OwnerNamespaces() {
		if ref.KubeConfig == "" {
			model.OwnerNamespaces = append(model.OwnerNamespaces, ref.String())
		}
	}
	return model
}

// OwnerNamespaces returns the Namespaces whose deletion takes the HelmRelease: its own,
// and those of the Kustomizations above it that then prune it.
func (r *Release) OwnerNamespaces() []Ref {
	var refs []Ref
	for at := r.AppliedObject; at != nil; at = at.Applier().Object {
		if ref := (Ref{KubeConfig: at.Ref.KubeConfig, Kind: kinds.Namespace, Name: at.Ref.Namespace}); !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
		if applier := at.Applier(); !applier.Prunes() || applier.Object == at {
			break
		}
	}
	return refs
}

func (c *Cluster) findReleases() {
	for _, object := range c.Objects {
		if !object.Kind.IsRelease() || object.Applier().Failure() != nil {
			continue
		}
		r := c.newRelease(object)
		// One is the fragment of a patch that nothing lists, and the other lacks a value that has no default.
		isFragment := c.Root.Kind == Loose && !r.Spec().Get("chart").Exists() && !r.Spec().Get("chartRef").Exists()
		if isFragment || c.Root.HasDefaults() && r.Refused != "" {
			continue
		}
		r.Applier().Releases++
		c.Releases = append(c.Releases, r)
	}
}

func (c *Cluster) newRelease(object *AppliedObject) *Release {
	r := &Release{AppliedObject: object, Cluster: c, KubeConfig: kubeConfigOf(object.Ref, object.Node.Get("spec"))}
	r.identify()
	r.Refused, r.Chart = r.refusal(), c.chartOf(object)
	return r
}

// identify mirrors the getters of helm-controller's and helm-operator's HelmRelease types.
func (r *Release) identify() {
	spec := r.Spec()
	field := func(name, otherwise string) string {
		if node := spec.Get(name); node.Node != nil && node.Value == subst.Emptied {
			return ""
		}
		return cmp.Or(unknownIfEncrypted(name, spec.Text(name)), otherwise)
	}
	home, target, name := r.Ref.Namespace, field("targetNamespace", ""), r.Name
	if target != "" && (target != home || !r.IsOperator()) {
		name = target + "-" + name
	}
	r.namespace, r.name, r.storage = field("targetNamespace", home), field("releaseName", name), field("storageNamespace", home)
	if r.IsOperator() {
		r.name, r.storage = field("releaseName", home+"-"+name), r.namespace
		if spec.Text("helmVersion") == "v2" {
			r.ID.StorageDriver = release.Known("Tiller")
		}
	}
	r.ID.Cluster, r.ID.Namespace, r.ID.Name, r.ID.StorageNamespace = release.Known(r.Cluster.Root.Name), r.value(r.namespace), r.value(r.name), r.value(r.storage)
	if r.KubeConfig != "" {
		r.ID.Cluster = r.value(r.Cluster.Root.Name + " (" + r.KubeConfig + ")")
	}
	if !r.IsOperator() && spec.Text("releaseName") == "" && len(name) > maxReleaseName && !token.In(name) {
		r.name, r.Shortened = fmt.Sprintf("%s-%.6x", name[:40], sha256.Sum256([]byte(name))), true
		if short := release.Known(r.name); r.ID.Name.IsSecret() {
			r.ID.Name = release.Secret(short)
		} else {
			r.ID.Name = short
		}
	}
}

func (r *Release) value(text string) release.Value {
	if slices.ContainsFunc(r.Cluster.Secrets, func(secret string) bool { return containsSecret(text, secret) }) {
		return release.Secret(token.Value(text))
	}
	return token.Value(text)
}

// containsSecret reports whether a secret is part of a name. A short one must stand
// between separators, as it may be in other words by chance.
func containsSecret(name, secret string) bool {
	const short = 6
	if len(secret) >= short {
		return strings.Contains(name, secret)
	}
	return secret != "" && strings.Contains("-"+strings.ReplaceAll(name, ".", "-")+"-", "-"+secret+"-")
}

// refusal mirrors what the API server checks, which is little more than lengths.
func (r *Release) refusal() string {
	switch {
	case r.Ref.Namespace == "":
		return "the object has no namespace, and Flux does not fall back to default"
	case !token.In(r.Ref.Namespace) && len(content.IsDNS1123Label(r.Ref.Namespace)) > 0:
		return "the API server refuses the object's namespace"
	case !token.In(r.Name) && len(content.IsDNS1123Subdomain(r.Name)) > 0:
		return "the API server refuses the object's name"
	case r.Kind == kinds.OperatorRelease:
		return ""
	}
	for _, field := range []string{"releaseName", "targetNamespace", "storageNamespace"} {
		node, limit := r.Spec().Get(field), maxNamespace
		if field == "releaseName" {
			limit = maxReleaseName
		}
		switch {
		case node.Node == nil || token.In(node.Value) || manifest.IsEncrypted(node.Value):
		case node.Value == subst.Emptied || node.Exists() && node.Value == "":
			return fmt.Sprintf("the API server refuses an empty %s", field)
		case node.Tag == "!!int" || node.Tag == "!!bool" || node.Tag == "!!float":
			return fmt.Sprintf("the API server refuses a %s that is not a string", field)
		case len(node.Value) > limit:
			return fmt.Sprintf("the API server refuses a %s of more than %d characters", field, limit)
		}
	}
	return ""
}
