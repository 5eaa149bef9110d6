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

// collisions maps each newcomer to the release that already has its place.
// Unchanged yields the roots that no step covers.
func collisions(pairs []matched, unchanged func() []*deploy.Snapshot) map[*item]*item {
	shared := slices.ContainsFunc(pairs, func(p matched) bool {
		return p.After != nil && p.After.place().step == nil && (p.Before == nil || p.Before.place() != p.After.place())
	})
	all := make([]matched, 0, len(pairs))
	if shared {
		for _, snapshot := range unchanged() {
			step := &Step{Base: snapshot, Head: snapshot}
			for _, r := range snapshot.Releases {
				it := step.newItem(r, false)
				all = append(all, matched{Before: it, After: it})
			}
		}
	}
	for _, p := range pairs {
		// A respelled cluster leaves every release where it was.
		if p.Before != nil && p.After != nil && p.Before.namespace == p.After.namespace && p.Before.name == p.After.name &&
			p.Before.Presence == p.After.Presence && p.Before.step.relateTargets(p.Before.Target, p.After.Target) != release.Different {
			p.Before = p.After
		}
		all = append(all, p)
	}
	return pair.Collisions(all, nil, func(it *item) (place, bool) {
		return it.place(), it.Presence == eval.Present && !it.Name.Text.Unreliable() && !it.Namespace.Text.Unreliable()
	})
}

func (it *item) collision(rival, before *item) *release.Effect {
	effect := &release.Effect{
		Outcome: release.Fails, Cause: it.written(it.Name),
		Detail:  "The install fails, because the name is in use.",
		Remedy:  "Give the new release another name or namespace.",
		Related: []release.Related{{Location: rival.declared(), Label: rival.Owner + " has that name"}},
	}
	if before == nil && it.adopts() {
		effect.Outcome, effect.Detail = release.UnknownOutcome, "It takes the release over, and the two overwrite each other at every apply."
	}
	return effect
}

// place is where Helm stores a release.
type place struct {
	// step is nil for a cluster that every root knows by the same name.
	step                    *Step
	cluster                 string
	namespace, name, driver release.Value
}

func (it *item) place() place {
	s, t := it.step, it.Target
	p := place{step: s, namespace: it.namespace, name: it.name, driver: s.comparable(t.Driver, it.inBase)}
	fields := []deploy.Field{t.Context, t.ContextCluster, t.Kubeconfig}
	switch {
	case t.Managed && it.inBase:
		p.cluster = s.moved(t.Cluster.Address).String()
		return p
	case t.Managed:
		p.cluster = t.Cluster.Owner
		return p
	case t.Block == nil:
		p.cluster = t.Provider
		return p
	case t.Host.Set:
		fields = []deploy.Field{t.Host}
	}
	for _, field := range fields {
		p.cluster += "\x00" + s.comparable(field, it.inBase).String()
	}
	if it.shared(fields) {
		p.step = nil
	}
	return p
}

// shared reports whether other roots can name the release in the same way.
func (it *item) shared(cluster []deploy.Field) bool {
	t, root := it.Target, it.side().Root
	if kubeconfig, _ := t.Kubeconfig.Text.Known(); !t.Host.Set && t.Kubeconfig.Set && !strings.HasPrefix(kubeconfig, "~") && !path.IsAbs(kubeconfig) {
		return false
	}
	return (t.Host.Set || t.Context.Set || t.ContextCluster.Set) && !root.Library && !root.Sample && !it.step.Apart &&
		!slices.ContainsFunc(append(cluster, it.Name, it.Namespace), func(field deploy.Field) bool {
			_, known := field.Text.Known()
			return !known
		})
}
