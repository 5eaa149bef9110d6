package compare

import (
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// collisions maps each release that gets a new storage key to the one that already has it.
// Unchanged yields the roots that no rootDiff covers.
func collisions(pairs []releasePair, unchanged func() []*deploy.Snapshot) map[*instance]*instance {
	shared := slices.ContainsFunc(pairs, func(p releasePair) bool {
		return p.After != nil && p.After.storageKey().diff == nil && (p.Before == nil || p.Before.storageKey() != p.After.storageKey())
	})
	all := make([]releasePair, 0, len(pairs))
	if shared {
		for _, snapshot := range unchanged() {
			diff := &rootDiff{Base: snapshot, Head: snapshot}
			for _, r := range snapshot.Releases {
				inst := diff.newInstance(r, false)
				all = append(all, releasePair{Before: inst, After: inst})
			}
		}
	}
	for _, p := range pairs {
		// Another spelling of the same cluster gives no release a new key.
		if keepsName(p) && p.Before.Presence == p.After.Presence && p.Before.diff.relateTargets(p.Before.Target, p.After.Target) != release.Different {
			p.Before = p.After
		}
		all = append(all, p)
	}
	return pair.Collisions(all, nil, func(inst *instance) (storageKey, bool) {
		return inst.storageKey(), inst.Presence == eval.Present && !inst.Name.Text.Unreliable() && !inst.Namespace.Text.Unreliable()
	})
}

func (inst *instance) collision(holder, before *instance) *release.Effect {
	effect := &release.Effect{
		Outcome: release.Fails, Cause: inst.addedCause(inst.Name),
		Detail:  "The install fails, because the name is in use.",
		Remedy:  "Give the new release another name or namespace.",
		Related: []release.Related{{Location: holder.declared(), Label: holder.Owner + " has that name"}},
	}
	if before == nil && inst.adopts() {
		effect.Outcome, effect.Detail = release.UnknownOutcome, "It takes the release over, and the two overwrite each other at every apply."
	}
	return effect
}

// storageKey is where Helm stores a release.
type storageKey struct {
	// diff is nil for a cluster that every root knows by the same name.
	diff                    *rootDiff
	cluster                 string
	namespace, name, driver release.Value
}

func (inst *instance) storageKey() storageKey {
	d, t := inst.diff, inst.Target
	key := storageKey{diff: d, namespace: inst.namespace, name: inst.name, driver: d.comparable(t.Driver, inst.inBase)}
	switch {
	case t.Managed && inst.inBase:
		key.cluster = d.moved(t.Cluster.Address).String()
	case t.Managed:
		key.cluster = t.Cluster.Owner
	case t.Block == nil:
		key.cluster = t.Provider
	default:
		fields := []deploy.Field{t.Context, t.ContextCluster, t.Kubeconfig}
		if t.Host.Set {
			fields = []deploy.Field{t.Host}
		}
		for _, field := range fields {
			key.cluster += "\x00" + d.comparable(field, inst.inBase).String()
		}
		if inst.hasSharedKey(fields) {
			key.diff = nil
		}
	}
	return key
}

// hasSharedKey reports whether other roots can name the release in the same way.
func (inst *instance) hasSharedKey(cluster []deploy.Field) bool {
	t, root := inst.Target, inst.side().Root
	kubeconfig, _ := t.Kubeconfig.Text.Known()
	ownKubeconfig := t.Kubeconfig.Set && !strings.HasPrefix(kubeconfig, "~") && !path.IsAbs(kubeconfig)
	namesCluster := t.Host.Set || !ownKubeconfig && (t.Context.Set || t.ContextCluster.Set)
	apart := root.Confidence() != release.Declared || inst.diff.Standalone
	partlyUnknown := func(field deploy.Field) bool { return !field.Known() }
	return namesCluster && !apart && !slices.ContainsFunc(append(cluster, inst.Name, inst.Namespace), partlyUnknown)
}
