package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// addRemote notes whether the change needs the remote module of a call. If it does and reading failed, that is
// the reason of the call's unread edits, which start at an index.
func (d *callDiff) addRemote(p pair.Pair[*deploy.Call], noted int) {
	var contents remote.Pair
	if p.Before != nil {
		contents.Before = p.Before.Remote
	}
	if p.After != nil {
		contents.After = p.After.Remote
	}
	failure := cmp.Or(contents.After.Failure(), contents.Before.Failure())
	contents.Needed = (failure != nil || contents.Pending()) && (len(d.Unread) > noted || d.needs(p.Before, p.After))
	if d.remotes = append(d.remotes, contents); failure == nil || !contents.Needed {
		return
	}
	call := cmp.Or(p.After, p.Before)
	if len(d.Unread) == noted {
		d.addUnread(call, d.editOf(p.Before, p.After), ", which the change reaches", "", "")
	}
	if outer := callInRepository(call); outer != call.Instance {
		// A module may call another many times, and nobody here has written those calls.
		name := outer.Address.Blocks().String()
		text := fmt.Sprintf("%s, which calls %s", name, strings.TrimSpace(call.Source+" "+call.Version))
		d.Unread = d.Unread[:noted+1]
		if d.Unread[noted].Owner, d.Unread[noted].Edit = name, text; slices.ContainsFunc(d.Unread[:noted], func(u release.Unread) bool { return u.Edit == text }) {
			d.Unread = d.Unread[:noted]
		}
	}
	for i := noted; i < len(d.Unread); i++ {
		edit := &d.Unread[i]
		edit.Requested, edit.Reason, edit.Remedy = true, fmt.Sprintf("The module could not be read: %s.", failure), remote.FailureRemedy
	}
}

// callInRepository returns the call of this repository that is, or leads to, a call.
func callInRepository(call *deploy.Call) *eval.Instance {
	in := call.Instance
	for !in.Scope.InRepository() {
		if in.Scope.Call == nil {
			return in.Scope.Unit.Source
		}
		in = in.Scope.Call
	}
	return in
}

// needs reports whether the change may alter what a module deploys. One call may be nil.
func (d *callDiff) needs(before, after *deploy.Call) bool {
	for address := range d.noted {
		// The stand-in of a cluster module could not judge an input.
		if after != nil && strings.HasPrefix(address, after.Owner+".") {
			return true
		}
	}
	if call := cmp.Or(after, before); !call.Matters() || call.UnlikelyHelm && (before == nil || after == nil) {
		return false
	}
	if before == nil || after == nil || before.Source != after.Source || before.Version != after.Version {
		return true
	}
	if before.UnlikelyHelm && after.UnlikelyHelm {
		return false
	}
	if !mayBeSameInstance(d.moved(before.Address), after.Address) || before.Presence != after.Presence || len(d.allLostNamespaces()) > 0 {
		return true
	}
	d.Base.ReadInputs(before)
	if d.Head.ReadInputs(after); before.Err != nil || after.Err != nil {
		return true
	}
	was, is := before.Target.Cluster, after.Target.Cluster
	return len(d.differing(before.Inputs, after.Inputs)) > 0 || d.relateTargets(before.Target, after.Target) != release.Same ||
		was != nil && is != nil && d.lostCluster(was, is) != nil || d.Head.Names(after, d.Delta.Differs)
}

// editOf returns the edited line of a call, or the zero Location.
func (d *callDiff) editOf(before, after *deploy.Call) release.Location {
	switch {
	case after == nil:
		return d.removalCause(&before.Resource, d.moved(before.Address))
	case before == nil:
		return release.Location{}
	}
	if inputs := d.differing(before.Inputs, after.Inputs); len(inputs) > 0 {
		return d.fieldCause(before.Inputs[inputs[0]], after.Inputs[inputs[0]])
	}
	return release.Location{}
}

// inRepository returns a location, unless that is in no file of the repository. Then it is the line that gives a call above another version, or the call.
func (d *rootDiff) inRepository(at release.Location, call *deploy.Call) release.Location {
	if at.Path != "" && (call.Instance.Scope.InRepository() || d.Delta.Touched(at)) {
		return at
	}
	if bump := d.bumpAbove(call.Address); bump.Path != "" || at.Path == "" {
		return cmp.Or(bump, call.Declared())
	}
	return at
}

// bumpAbove returns the line by which a call that leads to an address reads another version of its module, or the zero Location.
func (d *rootDiff) bumpAbove(address addr.Address) release.Location {
	if d.bumps == nil {
		d.bumps = map[string]release.Location{}
		for _, before := range d.Base.Calls {
			after := d.Head.Calls[d.moved(before.Address).String()]
			if after == nil || !after.Instance.Scope.InRepository() || before.Module == nil || after.Module == nil {
				continue
			}
			if before.Module.Dir != after.Module.Dir && (source.IsFetched(before.Module.Dir) || source.IsFetched(after.Module.Dir)) {
				d.bumps[before.Owner] = d.versionLocation(before, after)
				d.bumps[after.Owner] = d.bumps[before.Owner]
			}
		}
	}
	if at, found := d.bumps[eval.SourceBlock]; found {
		return at
	}
	for n := 1; n <= len(address) && len(d.bumps) > 0; n++ {
		if at, found := d.bumps[address[:n].String()]; found {
			return at
		}
	}
	return release.Location{}
}

// blameBumps puts each fact that no edited line explains on the line that bumps the module of the release, or of what it lost.
func (inst *instance) blameBumps(change *release.Change) {
	d := inst.diff
	blame := func(at release.Location) release.Location {
		if at.Path != "" && d.Delta.Touched(at) {
			return at
		}
		return cmp.Or(d.bumpAbove(inst.Address), d.bumpAt(at), at)
	}
	for field, at := range change.Causes {
		change.Causes[field] = blame(at)
	}
	for _, effect := range change.Effects() {
		if effect.Cause.Path != "" || len(change.Causes) == 0 {
			effect.Cause = blame(effect.Cause)
		}
	}
}

// bumpAt returns the bump of the call whose header is at a location, or the zero Location.
func (d *rootDiff) bumpAt(at release.Location) release.Location {
	for _, owner := range slices.Sorted(maps.Keys(d.bumps)) {
		if call := d.Head.Calls[owner]; call != nil && call.Declared().String() == at.String() {
			return d.bumps[owner]
		}
	}
	return release.Location{}
}
