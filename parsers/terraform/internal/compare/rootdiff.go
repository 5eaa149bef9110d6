package compare

import (
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/planfile"
	"github.com/helmguard/helmguard/release"
)

// rootDiff is one root in base and in head. A side that lacks it is [deploy.Empty].
type rootDiff struct {
	Base, Head *deploy.Snapshot
	Delta      *source.Delta
	// Assumes is a clause that every effect assumes, such as that both sides have one state.
	Assumes string
	// Standalone is set where the releases are neither paired nor collide with those of other roots.
	Standalone bool

	// state says whether head has the state of base. Only a unit's is looked at, since Terraform itself offers to migrate.
	state release.Relation
	// plan is nil unless a plan decides what happens.
	plan *planState
	// takenByPlan holds the addresses that another rootDiff takes from a partial plan.
	takenByPlan   map[string]bool
	before, after []*instance
	// staying holds the pairs whose release the apply leaves in place.
	staying []releasePair
	// baseOwners holds the headOwner of each release of base.
	baseOwners map[string]bool
	// baseAddresses maps the address of a dependency in head to that in base.
	baseAddresses map[string]string
	altered       map[eval.Output]bool
	// unlisted holds the edits that no table can judge, and noted the resources that they are about.
	unlisted []release.Unread
	noted    map[string]bool

	// The rest is computed when it is first needed.
	movedText                  memo.Map[string, string]
	lostClusters               memo.Map[[2]*deploy.Cluster, *lostCluster]
	edits                      map[string][]argumentEdit
	lostNamespaces             map[release.Value][]*lostNamespace
	usedLost                   map[*instance][]*lostObject
	isolatedBase, isolatedHead map[string]*deploy.Release
	addedUnreadCalls           func() []*deploy.Call
	// bumps holds the line that gives a call another version of a fetched module, by the call's address.
	bumps map[string]release.Location
}

// instance is a release on one side of a [rootDiff].
type instance struct {
	*deploy.Release
	diff *rootDiff
	// headAddress is the address after head's moves, and headOwner its text.
	headAddress addr.Address
	headOwner   string
	// forgotten is set when the apply drops a release of base from the state and
	// leaves it running.
	forgotten bool
	inBase    bool

	namespace, name release.Value
	// planned is what a plan does at this address.
	planned *planfile.Resource
	// image is nil until pairing needs it.
	image *string
}

// prepare lists the releases of both sides, with head's moves applied.
func (d *rootDiff) prepare() {
	d.readContents()
	d.baseOwners, d.baseAddresses = map[string]bool{}, map[string]string{}
	d.edits, d.noted = map[string][]argumentEdit{}, map[string]bool{}
	d.altered, d.addedUnreadCalls = d.alteredOutputs(), sync.OnceValue(d.newUnreadCalls)
	for _, r := range d.Base.Releases {
		inst := d.newInstance(r, true)
		inst.headAddress = d.moved(r.Address)
		inst.headOwner = inst.headAddress.String()
		inst.forgotten = !d.Head.Exists() || d.forgets(&r.Resource, inst.headAddress) && !d.Head.Has(inst.headAddress)
		inst.forgotten = inst.forgotten || d.losesState()
		d.before, d.baseOwners[inst.headOwner] = append(d.before, inst), !d.losesState()
	}
	for _, r := range d.Head.Releases {
		d.after = append(d.after, d.newInstance(r, false))
	}
	for address, dependency := range d.Base.Dependencies {
		d.baseAddresses[d.moved(dependency.Address).String()] = address
	}
}

// readContents comes before any question about addresses, since it brings more of them to light.
func (d *rootDiff) readContents() {
	if len(d.Base.Releases) > 0 {
		d.Base.Contents()
		d.Head.Contents()
	}
}

func (d *rootDiff) newInstance(r *deploy.Release, inBase bool) *instance {
	return &instance{
		Release: r, diff: d, headAddress: r.Address, headOwner: r.Owner, inBase: inBase,
		namespace: d.comparable(r.Namespace, inBase), name: d.comparable(r.Name, inBase),
	}
}

// impliedMoves are the changes of key that need no moved block. Only OpenTofu makes them for modules.
var impliedMoves = map[string]string{"": addr.First, addr.First: ""}

// moved returns where an instance of base is after head's moved blocks and the
// moves that need none.
func (d *rootDiff) moved(address addr.Address) addr.Address {
	moved, used := d.Head.Moves.Apply(address)
	if len(used) > 0 {
		// Terraform does not move onto an instance that stays in the state, and a
		// block that base has, too, has been applied already.
		_, onward := d.Head.Moves.Apply(moved)
		occupied := d.Base.Has(moved) && len(onward) == 0
		applied := d.Base.Moves[used[0].From.String()] != nil && d.Head.Has(address)
		if occupied || applied {
			moved = address
		}
	}
	moved = slices.Clone(moved)
	for i := range moved {
		at := moved[:i+1]
		other, implied := impliedMoves[moved[i].Key]
		if implied && (d.Head.Tofu || !moved[i].IsModule()) && !d.Head.Has(at) && d.Head.Has(at.WithKey(other)) {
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

// unreadCallAbove returns the call of head that leads to an address and whose module cannot be read, or nil.
func (d *rootDiff) unreadCallAbove(address addr.Address) *deploy.Call {
	if call := d.Head.Source(); call != nil && call.Module == nil && address[0].Block != eval.SourceBlock {
		return call
	}
	for n := 1; n < len(address); n++ {
		if call := d.Head.Calls[address[:n].String()]; call != nil && call.Module == nil {
			return call
		}
	}
	return nil
}

// destroys reports whether the apply deletes a resource of base that head does not show
// at its moved address. Head may instead forget it, or have it where it cannot be read.
func (d *rootDiff) destroys(before *deploy.Resource, moved addr.Address) bool {
	return !d.forgets(before, moved) && d.unreadCallAbove(moved) == nil && d.Head.Skipped[before.Declared().Path] == nil
}

// staysOff reports whether a resource that a library turns off by default still has its block in head.
func (d *rootDiff) staysOff(before *deploy.Resource, moved addr.Address) bool {
	return before.Presence == eval.Disabled && d.Head.Declares(moved)
}
