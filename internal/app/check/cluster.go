package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/release"
)

// clusterMatcher tells from names whether two roots have one cluster.
type clusterMatcher struct {
	roots     []release.Root
	fluxPaths map[string][]string
	changes   []release.Change
}

// site is a root, and the cluster that it reaches.
type site struct {
	tool    release.Tool
	root    string
	cluster release.Value
}

func (m clusterMatcher) relate(a, b site) release.Relation {
	if b.tool == release.Flux {
		a, b = b, a
	}
	if a.tool == release.Flux {
		return m.relateToFlux(a.root, b)
	}
	x, y := a.clusterName(), b.clusterName()
	apart := layout.OtherStages(a.words(), b.words()) || a.tool == b.tool && m.folderOf(a) == m.folderOf(b)
	switch distinct := x != "" && !commonName.MatchString(x); {
	case x == y && distinct && a.cluster == b.cluster && !apart:
		return release.Same
	case x == y && distinct:
		return release.Unresolved
	case apart, x != y && x != "" && y != "" && isHost(x) == isHost(y):
		return release.Different
	case a.cluster.Unknowns() != nil && a.cluster.Compare(b.cluster) == release.Different:
		return release.Different
	default:
		return release.Unresolved
	}
}

// relateToFlux tells whether another tool reaches the cluster of one of Flux's roots.
func (m clusterMatcher) relateToFlux(root string, other site) release.Relation {
	var bootstraps []string
	if other.tool == release.Terraform {
		bootstraps = m.fluxPaths[other.root]
	}
	name, words := other.clusterName(), other.words()
	bootstrapped := m.fluxRoots(func(flux release.Root) bool { return slices.Contains(bootstraps, flux.Path) })
	named := m.fluxRoots(func(flux release.Root) bool { return name == path.Base(flux.Name) && !commonName.MatchString(name) })
	hinted := m.fluxRoots(func(flux release.Root) bool {
		return !slices.ContainsFunc(layout.Words(flux.Name), func(w string) bool { return !slices.Contains(words, w) })
	})
	// The strongest evidence says which roots it may be.
	apart := layout.OtherStages(layout.Words(root), layout.Words(other.root))
	possible, certain := !layout.OtherStages(layout.Words(root), words), false
	switch {
	case bootstraps != nil:
		possible, certain = bootstrapped[root], len(bootstraps) == 1
	case len(named) > 0:
		possible, certain = named[root], len(named) == 1 && !apart
	case len(hinted) > 0:
		possible = hinted[root]
	}
	switch {
	case !possible:
		return release.Different
	case certain:
		return release.Same
	default:
		return release.Unresolved
	}
}

// fluxRoots returns the names of Flux's roots that pass a test.
func (m clusterMatcher) fluxRoots(is func(release.Root) bool) map[string]bool {
	names := map[string]bool{}
	for _, root := range m.roots {
		if root.Tool == release.Flux && is(root) {
			names[root.Name] = true
		}
	}
	return names
}

func (m clusterMatcher) folderOf(s site) string {
	if i := slices.IndexFunc(m.roots, func(root release.Root) bool { return root.Tool == s.tool && root.Name == s.root }); i >= 0 {
		return m.roots[i].Path
	}
	// Terraform lists no root without a release, and names an environment after its folder.
	folder, _, _ := strings.Cut(s.root, " (")
	return folder
}

var (
	// contextPrefix is what EKS, GKE, kubeadm, Talos, kind and k3d put before a cluster's name in its context.
	contextPrefix = regexp.MustCompile(`^(arn:.*:cluster/|gke_[^_]+_[^_]+_|[^@]*@|kind-|k3d-)`)
	// commonName matches the names that many unrelated clusters have.
	commonName = regexp.MustCompile(`^(default|kubernetes|cluster|local|manifests|kind|k3s-default|minikube|microk8s|docker-desktop|(localhost|127\.0\.0\.1|kubernetes\.default\.svc)\b.*)$`)
	kubeconfig = regexp.MustCompile(`^[~./]|config\b|\.ya?ml$`)
)

// clusterName returns the name in a context, and "" where it is not known or is a kubeconfig's path.
func clusterName(cluster release.Value) string {
	text, _ := cluster.Text()
	if text = contextPrefix.ReplaceAllString(text, ""); kubeconfig.MatchString(text) {
		return ""
	}
	return text
}

// clusterName is "" for the cluster that Argo CD runs in, which only has the name of its root.
func (s site) clusterName() string {
	if s.tool == release.ArgoCD && (s.cluster == release.Known("in-cluster") || s.cluster == release.Known(s.root)) {
		return ""
	}
	return clusterName(s.cluster)
}

func isHost(name string) bool { return strings.ContainsAny(name, ".:") }

func (s site) words() []string { return layout.Words(s.root + " " + s.clusterName()) }
