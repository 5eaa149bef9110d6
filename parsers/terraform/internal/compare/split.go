package compare

import (
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// clusterAcrossRoots says whether the releases of two roots are in one cluster. It is Unresolved where
// the cluster's name is one expression in both, which each root may give another value.
func clusterAcrossRoots(before, after *instance) release.Relation {
	was, is := before.side(), after.side()
	if before.diff.Standalone || was.Root.Confidence() != release.Declared || is.Root.Confidence() != release.Declared {
		return release.Different
	}
	if old, now := before.storageKey(), after.storageKey(); old.diff == nil && now.diff == nil && old.cluster == now.cluster {
		return release.Same
	}
	old, now := was.ClusterName(before.Target), is.ClusterName(after.Target)
	// Two roots that each make a cluster of one name make two clusters.
	bothMade := before.Target.Managed && after.Target.Managed
	if old.Type == "" || old.Type != now.Type || bothMade || inOtherStages(was, is) || was.Root.Dir == is.Root.Dir {
		return release.Different
	}
	apart := func(a, b deploy.Field) bool {
		return a.Set && b.Set && a.Shown().Compare(b.Shown()) == release.Different
	}
	for i := range old.Scope {
		if apart(old.Scope[i], now.Scope[i]) {
			return release.Different
		}
	}
	switch {
	case old.Name.Shown() != now.Name.Shown():
		return release.Different
	case old.Name.Known():
		return release.Same
	default:
		return release.Unresolved
	}
}

// acrossRoots rates a release that one root gives up and another takes, as when a root is split.
func acrossRoots(before, after *instance) float64 {
	if before.diff == after.diff {
		return 0
	}
	return map[release.Relation]float64{release.Same: 2, release.Unresolved: 1}[clusterAcrossRoots(before, after)]
}

// differencesAcrossRoots compares only what is known, since the unknowns of two roots are unrelated.
func differencesAcrossRoots(before, after *instance) (differs release.Field) {
	for field, values := range map[release.Field][2]release.Value{release.Name: {before.name, after.name}, release.Namespace: {before.namespace, after.namespace}} {
		if values[0].Compare(values[1]) == release.Different {
			differs |= field
		}
	}
	return withStorage(differs)
}
