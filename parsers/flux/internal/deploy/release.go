package deploy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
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
	*Placed
	In *Cluster
	ID release.Identity
	// Remote is the chain of kubeConfigs that leads to the release's own cluster.
	Remote string
	Chart  Chart
	// Refused says why the API server does not take the object.
	Refused string

	namespace, name, storage string
}

// Spec returns the object's spec, perhaps without its values.
func (r *Release) Spec() yamlnode.Node { return r.Node.Get("spec") }

// Suspended reports whether the controller leaves the release alone, even when the object is deleted.
func (r *Release) Suspended() bool { return r.Role == manifest.HelmRelease && r.Spec().True("suspend") }

// IsOperator reports whether the release is one of the retired helm-operator.
func (r *Release) IsOperator() bool { return r.Role == manifest.OperatorRelease }

// Value returns one field. The cluster is given by its kubeConfigs alone, since
// an entry point may be renamed.
func (r *Release) Value(field release.Field) release.Value {
	if field == release.Cluster {
		return subst.Value(r.Remote)
	}
	return (&release.Release{Identity: r.ID, Chart: r.Chart.Name}).Get(field)
}

// Text returns one field as the cluster's objects spell it: secrets in clear,
// and unknowns as tokens. It is for matching, never for output.
func (r *Release) Text(field release.Field) string {
	switch field {
	case release.Cluster:
		return r.Remote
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

// Describe returns the release in the shared model.
func (r *Release) Describe() release.Release {
	described := release.Release{
		Identity: r.ID, Tool: release.Flux, Root: r.In.Root.Name, Owner: "HelmRelease/" + r.Ref.String(),
		Chart: r.Chart.Name, Declared: r.Place(), Refused: r.Refused,
	}
	if subst.HasUnknown(r.Ref.Namespace) && r.Namespace == "" {
		described.Owner = "HelmRelease/" + subst.Show(r.Name)
	}
	for unit := r.Unit(); unit != nil; unit = unit.Parent {
		if unit.Object != nil {
			described.Via = append(described.Via, unit.Object.Ref.String())
		} else if r.In.Root.Kind != Loose {
			described.Via = append(described.Via, unit.Plan.Dir)
		}
	}
	slices.Reverse(described.Via)
	return described
}

func (c *Cluster) findReleases() {
	for _, object := range c.Objects {
		if !object.Role.IsRelease() || object.Unit().Failure() != nil {
			continue
		}
		r := &Release{Placed: object, In: c, Remote: remoteOf(object.Ref, object.Node.Get("spec"))}
		if c.Root.Kind == Loose && !r.Spec().Get("chart").Exists() && !r.Spec().Get("chartRef").Exists() {
			// The fragment of a patch that nothing lists.
			continue
		}
		r.identify()
		r.Refused, r.Chart = r.refusal(), c.chartOf(object)
		r.Unit().Releases++
		c.Releases = append(c.Releases, r)
	}
}

// identify mirrors the getters of helm-controller's and helm-operator's HelmRelease types.
func (r *Release) identify() {
	spec := r.Spec()
	field := func(name, otherwise string) string {
		if node := spec.Get(name); node.Node != nil && node.Value == subst.Emptied {
			return ""
		}
		return cmp.Or(readable(name, spec.Text(name)), otherwise)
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
	r.ID.Cluster, r.ID.Namespace, r.ID.Name, r.ID.StorageNamespace = release.Known(r.In.Root.Name), r.value(r.namespace), r.value(r.name), r.value(r.storage)
	if r.Remote != "" {
		r.ID.Cluster = r.value(r.In.Root.Name + " (" + r.Remote + ")")
	}
	if !r.IsOperator() && spec.Text("releaseName") == "" && len(name) > maxReleaseName && !subst.HasUnknown(name) {
		r.name = fmt.Sprintf("%s-%.6x", name[:40], sha256.Sum256([]byte(name)))
		if short := release.Known(r.name); r.ID.Name.IsSecret() {
			r.ID.Name = release.Secret(short)
		} else {
			r.ID.Name = short
		}
	}
}

func (r *Release) value(text string) release.Value {
	if slices.ContainsFunc(r.In.Secrets, func(secret string) bool { return holdsWord(text, secret) }) {
		return release.Secret(subst.Value(text))
	}
	return subst.Value(text)
}

// holdsWord reports whether a secret is part of a name. A short one must stand
// between separators, as it may be in other words by chance.
func holdsWord(name, secret string) bool {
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
	case !subst.HasUnknown(r.Ref.Namespace) && len(validation.IsDNS1123Label(r.Ref.Namespace)) > 0:
		return "the API server refuses the object's namespace"
	case !subst.HasUnknown(r.Name) && len(validation.IsDNS1123Subdomain(r.Name)) > 0:
		return "the API server refuses the object's name"
	case r.Role == manifest.OperatorRelease:
		return ""
	}
	for _, field := range []string{"releaseName", "targetNamespace", "storageNamespace"} {
		node, limit := r.Spec().Get(field), maxNamespace
		if field == "releaseName" {
			limit = maxReleaseName
		}
		switch {
		case node.Node == nil || subst.HasUnknown(node.Value) || manifest.IsEncrypted(node.Value):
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
