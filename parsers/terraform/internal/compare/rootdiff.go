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

// RootDiff is one root in base and in head. A side that lacks it is [deploy.Empty].
type RootDiff struct {
	Base, Head *deploy.Snapshot
	Delta      *source.Delta
	// Assumes is set where it is a guess that both sides have one state.
	Assumes string
	// Standalone is set for a further plan, whose releases share no known cluster with others.
	Standalone bool

	// plan is nil unless a plan decides what happens.
	plan *planState
	// takenByPlan holds the addresses that another step takes from a plan.
	takenByPlan    map[string]bool
	before, after  []*instance
	baseOwners     map[string]bool
	movedText      map[string]string
	baseAddresses  map[string]string
	lostClusters   map[[2]*deploy.Cluster]*lostCluster
	lostNamespaces map[release.Value][]*lostNamespace
	altered        map[eval.Output]bool
	isolated       *[2]map[string]*deploy.Release
	unread         []*deploy.Call
}

// instance is a release on one side of a step.
type instance struct {
	*deploy.Release
	diff *RootDiff
	// headAddress is the address after head's moves, and owner its text.
	headAddress addr.Address
	headOwner   string
	// forgotten is set when the apply drops a release of base from the state and
	// leaves it running.
	forgotten bool
	inBase    bool

	namespace, name release.Value
	// planned is what a plan does at this address.
	planned *planfile.Resource
}

// prepare lists the releases of both sides, with head's moves applied.
func (d *RootDiff) prepare() {
	d.baseOwners, d.movedText, d.baseAddresses = map[string]bool{}, map[string]string{}, map[string]string{}
	d.altered = d.alteredOutputs()
	d.lostClusters = map[[2]*deploy.Cluster]*lostCluster{}
	for _, r := range d.Base.Releases {
		inst := d.newInstance(r, true)
		inst.headAddress = d.moved(r.Address)
		inst.headOwner = inst.headAddress.String()
		_, forgets := d.Head.Forgets(inst.headAddress)
		inst.forgotten = !d.Head.Exists() || forgets && !d.Head.Has(inst.headAddress)
		d.before, d.baseOwners[inst.headOwner] = append(d.before, inst), true
	}
	for _, r := range d.Head.Releases {
		d.after = append(d.after, d.newInstance(r, false))
	}
	for address, dependency := range d.Base.Dependencies {
		d.baseAddresses[d.moved(dependency.Address).String()] = address
	}
}

func (d *RootDiff) newInstance(r *deploy.Release, inBase bool) *instance {
	return &instance{
		Release: r, diff: d, headAddress: r.Address, headOwner: r.Owner, inBase: inBase,
		namespace: d.comparable(r.Namespace, inBase), name: d.comparable(r.Name, inBase),
	}
}

// moved returns where an instance of base is after head's moved blocks and the
// moves that need none.
func (d *RootDiff) moved(address addr.Address) addr.Address {
	moved, used := d.Head.Moves.Apply(address)
	if len(used) > 0 {
		// Terraform does not move onto an instance that stays in the state, and a
		// block that base has, too, has been applied already.
		_, onward := d.Head.Moves.Apply(moved)
		if d.Base.Has(moved) && len(onward) == 0 || d.Base.Moves[used[0].From.String()] != nil && d.Head.Has(address) {
			moved = address
		}
	}
	moved = slices.Clone(moved)
	for i := range moved {
		at := moved[:i+1]
		if moved[i].IsModule() && !d.Head.Tofu || moved[i].Key != "" && moved[i].Key != addr.First || d.Head.Has(at) {
			continue
		}
		other := addr.First
		if moved[i].Key == addr.First {
			other = ""
		}
		if d.Head.Has(at.WithKey(other)) {
			moved[i].Key = other
		}
	}
	return moved
}

func (inst *instance) side() *deploy.Snapshot {
	if inst.inBase {
		return inst.diff.Base
	}
	return inst.diff.Head
}

func byOwner(snapshot *deploy.Snapshot) map[string]*deploy.Release {
	releases := make(map[string]*deploy.Release, len(snapshot.Releases))
	for _, r := range snapshot.Releases {
		releases[r.Owner] = r
	}
	return releases
}

// unreadAt reports whether an address lies in a module of head that cannot be read.
func (d *RootDiff) unreadAt(address addr.Address) bool {
	for n := 1; n < len(address); n++ {
		if call := d.Head.Calls[address[:n].String()]; call != nil && call.Module == nil {
			return true
		}
	}
	return false
}
