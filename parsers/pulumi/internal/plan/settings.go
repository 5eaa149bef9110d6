package plan

import (
	"cmp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/helmguard/helmguard/release"
)

// Settings configure a Kubernetes provider.
type Settings struct {
	// Kubeconfig is a digest: the text holds credentials, and is not kept.
	Kubeconfig                   Input
	Context, Cluster, Identifier Input
	Namespace, Driver            Input
	Upsert, ServerSideApply      Input
	Version                      string
	// Endpoint is nil unless the kubeconfig can be read.
	Endpoint *Endpoint
}

// NewSettings reads a provider's inputs, which get finds by their path. It also
// returns the credentials that it came across.
func NewSettings(get func(path ...string) Input) (Settings, []string) {
	s := Settings{
		Kubeconfig:      get("kubeconfig"),
		Context:         get("context"),
		Cluster:         get("cluster"),
		Identifier:      get("clusterIdentifier"),
		Namespace:       get("namespace"),
		Driver:          driver(get("helmReleaseSettings", "driver")),
		Upsert:          get("upsertExistingObjects"),
		ServerSideApply: get("enableServerSideApply"),
	}
	s.Version, _ = get("version").Plain()
	if !s.Kubeconfig.Set {
		return s, nil
	}
	text := s.Kubeconfig.Value.String()
	s.Kubeconfig.Value = release.Unknown("kubeconfig " + Digest(text))
	var credentials []string
	s.Endpoint, credentials = readKubeconfig(text, s.Context, s.Cluster)
	return s, credentials
}

// driver spells each of Helm's storage drivers in one way, the default as "".
func driver(in Input) Input {
	switch {
	case !in.Set || in.Is("secret") || in.Is("secrets"):
		in.Value = release.Value{}
	case in.Is("configmaps"):
		in.Value = release.Known("configmap")
	}
	return in
}

// Pending reports whether a preview does not know yet which cluster is meant.
func (s *Settings) Pending() bool {
	return s.Kubeconfig.Pending || s.Context.Pending || s.Cluster.Pending || s.Identifier.Pending
}

// Inputs returns those that choose the cluster.
func (s *Settings) Inputs() []Input {
	return []Input{s.Context, s.Cluster, s.Kubeconfig, s.Identifier}
}

// Shown names the cluster without giving away any part of a kubeconfig.
func (s *Settings) Shown() release.Value {
	switch {
	case s.Pending():
		return release.Unknown(PendingExpression)
	case s.Endpoint != nil:
		return release.Unknown("server " + Digest(s.Endpoint.Server.Value.String()))
	case s.Cluster.Set:
		return s.Cluster.Shown()
	case s.Context.Set:
		return s.Context.Shown()
	case s.Kubeconfig.Set:
		return s.Kubeconfig.Shown()
	default:
		return release.Unknown("current context")
	}
}

// PendingExpression stands for a value that a preview does not know.
const PendingExpression = "known after up"

// SameCluster tells whether two providers talk to one cluster.
func SameCluster(a, b *Settings) release.Relation {
	if a.Endpoint != nil && b.Endpoint != nil {
		return Relate(a.Endpoint.Server, b.Endpoint.Server)
	}
	if chosen := SameContext(a, b); chosen != release.Same {
		return chosen
	}
	if Relate(a.Kubeconfig, b.Kubeconfig) != release.Same {
		return release.Unresolved
	}
	return release.Same
}

// SameContext tells whether two providers choose the same entry of a kubeconfig.
func SameContext(a, b *Settings) release.Relation {
	cluster := Relate(a.Cluster, b.Cluster)
	if a.Cluster.Set && b.Cluster.Set {
		return cluster
	}
	context := Relate(a.Context, b.Context)
	if context == release.Unresolved && a.Context.Set != b.Context.Set {
		context = Relate(a.activeContext(), b.activeContext())
	}
	if context != release.Same {
		return context
	}
	return cluster
}

func (s *Settings) activeContext() Input {
	if !s.Context.Set && s.Endpoint != nil {
		return Text(s.Endpoint.Context)
	}
	return s.Context
}

// Replaces tells whether new settings make Pulumi replace what the provider
// manages. It mirrors DiffConfig of pulumi-kubernetes 4.32.
func Replaces(old, now *Settings) release.Relation {
	switch {
	case old.Identifier.Set && now.Identifier.Set:
		return Relate(old.Identifier, now.Identifier)
	case !old.Kubeconfig.Set || !now.Kubeconfig.Set:
		return release.Same
	case old.Endpoint != nil && now.Endpoint != nil:
		return Relate(old.Endpoint.Fields, now.Endpoint.Fields)
	default:
		return SameCluster(old, now)
	}
}

// Upserts reports whether creating an object silently adopts one that exists.
func (s *Settings) Upserts() bool {
	switch {
	case s.OlderThan("4.0.0"):
		return s.ServerSideApply.Is("true")
	case s.ServerSideApply.Is("false"):
		return false
	default:
		return s.OlderThan("4.29.0") || s.Upsert.Is("true")
	}
}

// OlderThan reports whether the provider is known to be older than a version.
func (s *Settings) OlderThan(version string) bool {
	core, _, _ := strings.Cut(cmp.Or(s.Version, version), "-")
	own, err := semver.NewVersion(core)
	return err == nil && own.LessThan(semver.MustParse(version))
}

// ReplacingVersion is the first provider that replaces a release for its name or namespace.
const ReplacingVersion = "4.1.0"
