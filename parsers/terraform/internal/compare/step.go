// Package compare pairs the releases of base and head, and states what an apply
// does to each.
package compare

import (
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/planfile"
	"github.com/helmguard/helmguard/release"
)

// Step is one root in base and in head. A side that lacks it is [deploy.Empty].
type Step struct {
	Base, Head *deploy.Snapshot
	Delta      *source.Delta
	// Assumes is set where it is a guess that both sides have one state.
	Assumes string
	// Apart is set for a further plan, whose releases share no known cluster with others.
	Apart bool

	// plan is nil unless a plan decides what happens.
	plan *planned
	// settled holds the addresses that another step takes from a plan.
	settled        map[string]bool
	before, after  []*item
	inBase         map[string]bool
	renamed        map[string]string
	previous       map[string]string
	lostClusters   map[[2]*deploy.Cluster]*lostCluster
	lostNamespaces map[release.Value][]*lostNamespace
	altered        map[eval.Output]bool
	isolated       *[2]map[string]*deploy.Release
	unread         []*deploy.Call
}

// item is a release on one side of a step.
type item struct {
	*deploy.Release
	step *Step
	// now is the address after head's moves, and owner its text.
	now   addr.Address
	owner string
	// forgotten is set when the apply drops a release of base from the state and
	// leaves it running.
	forgotten bool
	inBase    bool

	namespace, name release.Value
	// planned is what a plan does at this address.
	planned *planfile.Resource
}

// prepare lists the releases of both sides, with head's moves applied.
func (s *Step) prepare() {
	s.inBase, s.renamed, s.previous = map[string]bool{}, map[string]string{}, map[string]string{}
	s.altered = s.alteredOutputs()
	s.lostClusters = map[[2]*deploy.Cluster]*lostCluster{}
	for _, r := range s.Base.Releases {
		it := s.newItem(r, true)
		it.now = s.moved(r.Address)
		it.owner = it.now.String()
		_, forgets := s.Head.Forgets(it.now)
		it.forgotten = !s.Head.Exists() || forgets && !s.Head.Has(it.now)
		s.before, s.inBase[it.owner] = append(s.before, it), true
	}
	for _, r := range s.Head.Releases {
		s.after = append(s.after, s.newItem(r, false))
	}
	for address, feeder := range s.Base.Feeders {
		s.previous[s.moved(feeder.Address).String()] = address
	}
}

func (s *Step) newItem(r *deploy.Release, inBase bool) *item {
	return &item{
		Release: r, step: s, now: r.Address, owner: r.Owner, inBase: inBase,
		namespace: s.comparable(r.Namespace, inBase), name: s.comparable(r.Name, inBase),
	}
}

// moved returns where an instance of base is after head's moved blocks and the
// moves that need none.
func (s *Step) moved(address addr.Address) addr.Address {
	now, used := s.Head.Moves.Apply(address)
	if len(used) > 0 {
		// Terraform does not move onto an instance that stays in the state, and a
		// block that base has, too, has been applied already.
		_, onward := s.Head.Moves.Apply(now)
		if s.Base.Has(now) && len(onward) == 0 || s.Base.Moves[used[0].From.String()] != nil && s.Head.Has(address) {
			now = address
		}
	}
	now = slices.Clone(now)
	for i := range now {
		at := now[:i+1]
		if now[i].IsModule() && !s.Head.Tofu || now[i].Key != "" && now[i].Key != addr.First || s.Head.Has(at) {
			continue
		}
		other := addr.First
		if now[i].Key == addr.First {
			other = ""
		}
		if s.Head.Has(at.WithKey(other)) {
			now[i].Key = other
		}
	}
	return now
}

// comparable returns a field in a form that is equal on both sides for equal values.
func (s *Step) comparable(field deploy.Field, inBase bool) release.Value {
	return field.Text.Comparable(func(text string) string {
		if inBase {
			if s.renamed[text] == "" {
				s.renamed[text] = text
				if address, ok := addr.Parse(text); ok {
					s.renamed[text] = s.moved(address).String()
				}
			}
			text = s.renamed[text]
		}
		// A resource keeps its state when it gains or loses count = 1.
		return strings.ReplaceAll(text, addr.First, "")
	})
}

func (s *Step) relate(before, after deploy.Field) release.Relation {
	return s.comparable(before, true).Compare(s.comparable(after, false))
}

// relateTargets says whether two provider configurations reach one cluster.
func (s *Step) relateTargets(before, after *deploy.Target) release.Relation {
	switch {
	case before == after || s.Base.Root.Library != s.Head.Root.Library:
		return release.Same
	case before.Managed && after.Managed:
		now := s.moved(before.Cluster.Address)
		// A cluster that gives way to a new one is replaced, which is another fact.
		return relation(now.String() == after.Cluster.Owner || !s.Head.Has(now) && !s.Base.Has(after.Cluster.Address))
	case before.Lookup.Set && after.Lookup.Set && before.LookupType == after.LookupType:
		if names := s.relate(before.Lookup, after.Lookup); names != release.Same || s.relate(before.Host, after.Host) == release.Same {
			return names
		}
		return release.Unresolved
	case before.Host.Set && after.Host.Set:
		return s.relate(before.Host, after.Host)
	case before.Host.Set || after.Host.Set:
		return release.Unresolved
	default:
		return s.relateContexts(before, after)
	}
}

func (s *Step) relateContexts(before, after *deploy.Target) release.Relation {
	old, now := before.Context, after.Context
	if before.ContextCluster.Set || after.ContextCluster.Set {
		old, now = before.ContextCluster, after.ContextCluster
	}
	switch contexts := s.relate(old, now); {
	case old.Set != now.Set:
		return release.Unresolved
	case contexts != release.Same:
		return contexts
	case s.relate(before.Kubeconfig, after.Kubeconfig) != release.Same:
		return release.Unresolved
	case before.Server.Set && after.Server.Set && s.relate(before.Server, after.Server) != release.Same:
		return release.Unresolved
	case before.Block == nil && after.Block == nil && before.Provider != after.Provider:
		return release.Unresolved
	default:
		return release.Same
	}
}

func relation(same bool) release.Relation {
	if same {
		return release.Same
	}
	return release.Different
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

func (it *item) side() *deploy.Snapshot {
	if it.inBase {
		return it.step.Base
	}
	return it.step.Head
}
