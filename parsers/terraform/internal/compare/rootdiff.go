package compare

import (
	"slices"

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

func (it *item) side() *deploy.Snapshot {
	if it.inBase {
		return it.step.Base
	}
	return it.step.Head
}

func byOwner(snapshot *deploy.Snapshot) map[string]*deploy.Release {
	releases := make(map[string]*deploy.Release, len(snapshot.Releases))
	for _, r := range snapshot.Releases {
		releases[r.Owner] = r
	}
	return releases
}

// unreadAt reports whether an address lies in a module of head that cannot be read.
func (s *Step) unreadAt(address addr.Address) bool {
	for n := 1; n < len(address); n++ {
		if call := s.Head.Calls[address[:n].String()]; call != nil && call.Module == nil {
			return true
		}
	}
	return false
}
