package compare

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// compareCalls states what changes in the calls of modules that were not read, or of
// which one copy or a stand-in serves both sides. It must run after [releaseChanges].
func (d *rootDiff) compareCalls() *callDiff {
	calls := &callDiff{rootDiff: d}
	withoutHelm := d.Base.LockLacksHelm() && (!d.Head.Exists() || d.Head.LockLacksHelm())
	if d.plan != nil || d.Head.Root.Example || withoutHelm {
		return calls
	}
	for _, p := range calls.pairs() {
		noted := len(calls.Unread)
		switch {
		case p.After == nil:
			calls.removed(p.Before)
		case p.Before == nil:
			calls.added(p.After)
		default:
			calls.kept(p.Before, p.After)
		}
		calls.addRemote(p, noted)
	}
	return calls
}

// callDiff gathers the result of compareCalls.
type callDiff struct {
	*rootDiff
	release.Comparison
	remotes []remote.Pair
}

const unreadReason = "The module is not in the repository, and was not read. It may make Helm releases."

// pairs goes by address after moves, and then by source.
func (d *callDiff) pairs() []pair.Pair[*deploy.Call] {
	type criterion = pair.Criterion[*deploy.Call, string]
	return pair.Match(d.Base.SortedCalls(), d.Head.SortedCalls(),
		criterion{Key: func(c *deploy.Call) (string, bool) { return d.addressOf(c), true }},
		criterion{Score: d.sharedInputs, Key: func(c *deploy.Call) (string, bool) { return c.Source, c.Unread() }},
	)
}

func (d *callDiff) addressOf(call *deploy.Call) string {
	if d.Base.Calls[call.Owner] == call && d.Base != d.Head {
		return d.moved(call.Address).String()
	}
	return call.Owner
}

// sharedInputs rates two calls of one module. Calls that name different releases are no pair.
func (d *callDiff) sharedInputs(before, after *deploy.Call) float64 {
	if len(d.differing(before.NameInputs, after.NameInputs)) > 0 {
		return 0
	}
	return 1 / float64(1+len(d.differing(before.Inputs, after.Inputs)))
}

// differing returns, sorted, the keys whose fields are not the same.
func (d *rootDiff) differing(before, after map[string]deploy.Field) []string {
	return slices.DeleteFunc(pair.Keys(before, after), func(name string) bool { return d.relate(before[name], after[name]) == release.Same })
}

func (d *callDiff) addUnread(call *deploy.Call, at release.Location, edit, reason, remedy string) {
	name := call.Address.Blocks().String()
	if name == eval.SourceBlock {
		name = "the source of " + d.Head.Root.Dir
	}
	if call.FeedsIdentity {
		reason += " A release takes its identity from one of its outputs."
	}
	d.Unread = append(d.Unread, release.Unread{
		Tool: release.Terraform, Owner: name, Edit: name + edit, Reason: reason, Remedy: remedy,
		Location: d.inRepository(at, call), Files: []string{d.Head.Root.Dir},
	})
}

func (d *callDiff) removed(call *deploy.Call) {
	moved := d.moved(call.Address)
	if call.Unread() && !call.UnlikelyHelm && d.destroys(&call.Resource, moved) && !d.staysOff(&call.Resource, moved) {
		at, effect := d.removalCause(&call.Resource, moved), " They go with it."
		if d.isUnit() && !d.Head.Exists() {
			at, effect = d.Delta.InHead(d.Base.UnitLocation()), " They keep running, and nothing manages them."
		}
		d.addUnread(call, at, " is removed", unreadReason+effect, unreadRemedy)
	}
}

// added notes a call only where something hints at Helm, since a new one can do no more than collide.
func (d *callDiff) added(call *deploy.Call) {
	hinted := call.MakesReleases() || catalog.MentionsKubernetes(call.Source) || d.Head.MentionsHelm()
	if hinted && call.Unread() && !call.UnlikelyHelm && call.Presence != eval.Disabled {
		d.addUnread(call, d.addressCause(&deploy.Resource{}, nil, &call.Resource), " is added", unreadReason, unreadRemedy)
	}
}

func (d *callDiff) kept(before, after *deploy.Call) {
	// Of a module that is unlikely to make a release, only another version is worth a note.
	likely := !before.UnlikelyHelm || !after.UnlikelyHelm
	if moved := d.moved(before.Address); likely && !mayBeSameInstance(moved, after.Address) {
		d.addressChanged(before, after, moved)
	}
	if likely && after == d.Head.Source() && after.Unread() && d.losesState() {
		d.addUnread(after, d.stateCause(), ", whose state changes", unreadReason+" They would stay in the old state, and run on unmanaged.", d.toKeepState())
	}
	if (before.Source != after.Source || before.Version != after.Version) && (d.mayDiffer(before, d.Base) || d.mayDiffer(after, d.Head)) {
		d.versionChanged(before, after)
	}
	if before.Source == after.Source && (before.Module == nil) != (after.Module == nil) && catalog.Installs(after.Source) {
		d.readOnOneSide(before, after)
	}
	if likely && before.Unread() && after.Unread() {
		d.Base.ReadInputs(before)
		d.Head.ReadInputs(after)
		d.compareInputs(before, after)
	}
}

// mayDiffer reports whether another version of a call's module could deploy otherwise than was evaluated.
func (d *callDiff) mayDiffer(call *deploy.Call, side *deploy.Snapshot) bool {
	if call.Module == nil {
		return call.Unread()
	}
	inner := call.Instance.Inner()
	if caller := call.Instance.Scope; inner.InRepository() || inner.IsFetched() || !caller.InRepository() && !caller.IsFetched() {
		return false
	}
	inside := func(address string) bool { return strings.HasPrefix(address, call.Owner+".") || call == side.Source() }
	hasRelease := slices.ContainsFunc(side.Releases, func(r *deploy.Release) bool {
		return inside(r.Owner) || r.Target.Cluster != nil && inside(r.Target.Cluster.Owner)
	})
	return hasRelease || !inner.IsStandIn() && !catalog.Unrelated(call.Source)
}

func (d *callDiff) versionChanged(before, after *deploy.Call) {
	from, to := cmp.Or(before.Version, "unpinned"), cmp.Or(after.Version, "unpinned")
	if before.Source != after.Source {
		from, to = strings.TrimSpace(before.Source+" "+before.Version), strings.TrimSpace(after.Source+" "+after.Version)
	}
	reason, remedy := unreadReason, "Run with --fetch, give a clone with --source, or pass a plan with --terraform-plan."
	switch {
	case discover.IsLocal(after.Source) && after.Version != "":
		reason = fmt.Sprintf("The module is in a git submodule, at %s, and was not read. It may make Helm releases.", path.Join(after.Instance.Scope.Module.Dir, after.Source))
		remedy = "Check the submodule out with both commits, or run with --fetch."
	case after.Module == nil || after.Instance.Inner().InRepository() || after.Instance.Inner().IsFetched():
	case after.Instance.Inner().IsStandIn() && before.Module == nil:
		reason = "helmguard knows only the new version of this module."
	case after.Instance.Inner().IsStandIn():
		reason = "helmguard knows one version of this module, which stands for both sides."
	default:
		reason = "The one copy in .terraform/modules stands for both sides."
	}
	d.addUnread(after, d.versionLocation(before, after), fmt.Sprintf(" %s -> %s", from, to), reason, remedy)
}

// versionLocation returns the argument by which a call gets another module.
func (d *rootDiff) versionLocation(before, after *deploy.Call) release.Location {
	if after == d.Head.Source() {
		// A unit's source is often made of locals.
		if at := d.fieldCause(d.Base.Argument(before.Instance, "source"), d.Head.Argument(after.Instance, "source")); at.Path != "" {
			return at
		}
	}
	argument := config.Attr(after.Instance.Block, "source")
	if before.Source == after.Source {
		argument = cmp.Or(config.Attr(after.Instance.Block, "version"), argument)
	}
	if submodule := after.Remote; submodule.Read() && submodule.Submodule != "" && before.Source == after.Source {
		return release.Location{Path: submodule.Submodule}
	}
	if argument == nil {
		return release.Location{}
	}
	return config.Location(argument.Range())
}

// readOnOneSide doubts each release of a known module that comes from, or goes to, a version which was not read.
func (d *callDiff) readOnOneSide(before, after *deploy.Call) {
	read, unread, instances := after, before, d.after
	if after.Module == nil {
		read, unread, instances = before, after, d.before
	}
	for _, inst := range instances {
		if !strings.HasPrefix(inst.Owner, read.Owner+".") || inst.Presence == eval.Disabled {
			continue
		}
		model := inst.model(nil)
		d.Changes = append(d.Changes, release.Change{Before: model, After: model, PairedBy: "same module source", Doubt: &release.Effect{
			Outcome: release.UnknownOutcome, Cause: d.inRepository(d.versionLocation(before, after), after), Remedy: "Pass a plan with --terraform-plan.",
			Detail: fmt.Sprintf("Version %s of %s was not read. If it has the release under another address, namespace or name, Terraform uninstalls it.",
				cmp.Or(unread.Version, "latest"), unread.Source),
		}})
	}
}

func (d *callDiff) addressChanged(before, after *deploy.Call, moved addr.Address) {
	if d.Head.RemovedAt(moved).Forgets {
		d.added(after)
		return
	}
	cause, remedy := d.inRepository(d.addressCause(&before.Resource, moved, &after.Resource), after), movedRemedy(moved.String(), after.Owner)
	if !before.MakesReleases() && !after.MakesReleases() {
		d.addUnread(before, cause, " becomes "+after.Owner+" without a moved block", unreadReason+" They are destroyed and made again.", remedy)
		return
	}
	d.Changes = append(d.Changes, release.Change{
		Before: d.releasesOf(before, d.Base), After: d.releasesOf(after, d.Head), PairedBy: "same module source", Differs: release.Owner,
		Handover: &release.Effect{
			Outcome: release.Missing, Cause: cause, Remedy: remedy, Fixes: movedFix(d.rootDiff, moved, &after.Resource),
			Assumes: "the module, which was not read, makes a Helm release",
			Detail: "Terraform destroys all that the module holds and makes it again, in no set order. " +
				"A release's install then usually fails, so it is gone.",
		},
	})
}

// releasesOf returns one release that stands for all those of an unread module.
func (d *callDiff) releasesOf(call *deploy.Call, side *deploy.Snapshot) *release.Release {
	id := release.Identity{Namespace: release.Unknown("namespace"), Name: release.Unknown("name")}
	if call.Target != nil {
		id.Cluster = call.Target.Shown()
	}
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(call.NameInputs))) {
		if strings.Contains(strings.ToLower(key), "namespace") {
			id.Namespace = call.NameInputs[key].Shown()
		} else {
			id.Name = call.NameInputs[key].Shown()
		}
	}
	id.StorageNamespace = id.Namespace
	return &release.Release{
		Identity: id, Tool: release.Terraform, Root: side.Root.Name(), Confidence: side.Root.Confidence(), Owner: call.Owner, Chart: release.Unknown("chart"),
		Declared: call.Declared(), Via: []string{side.Root.Name()}, Files: []string{side.Root.Dir},
		Install: &release.Install{Unknown: []string{"the chart and values, which are in a module that was not read"}},
	}
}

func (d *callDiff) compareInputs(before, after *deploy.Call) {
	if err := cmp.Or(after.Err, before.Err); err != nil {
		if i := slices.IndexFunc(d.Head.Files(), func(name string) bool { return len(d.Delta.File(name).Hunks) > 0 }); i >= 0 {
			d.addUnread(after, release.Location{}, ", whose inputs may change", fmt.Sprintf("They cannot be evaluated: %s.", err), unreadRemedy)
		}
		return
	}
	inputs := d.differing(before.Inputs, after.Inputs)
	for _, key := range d.differing(before.NameInputs, after.NameInputs) {
		was, is := before.NameInputs[key], after.NameInputs[key]
		input, _, _ := strings.Cut(key, ".")
		inputs = slices.DeleteFunc(inputs, func(name string) bool { return name == input })
		what := fmt.Sprintf("gets %s as its %s, in place of %s", shownInput(is), key, shownInput(was))
		if shownInput(is) == shownInput(was) || len(shownInput(is)+shownInput(was)) > maxShownInputs {
			what = "gets another " + key
		}
		d.addBlind(after, d.fieldCause(was, is), what,
			"If that names a release or its namespace, Terraform uninstalls the release and installs a new one.")
	}
	if d.relateTargets(before.Target, after.Target) != release.Same {
		at := d.traceCause(value.Join(before.Route, before.Target.Trace()), value.Join(after.Route, after.Target.Trace()), "", false)
		if after.MakesReleases() {
			d.addBlind(after, at, "gets a Helm provider that may reach another cluster", "Its releases are then installed there, and the old ones keep running.")
		} else if before.Target.Block != nil {
			d.addUnread(after, at, " gets another Helm provider", unreadReason, unreadRemedy)
		}
	}
	if len(inputs) > 0 {
		// An input may be a secret, so only its name is given.
		d.addUnread(after, d.fieldCause(before.Inputs[inputs[0]], after.Inputs[inputs[0]]), " gets another "+strings.Join(inputs, ", "), unreadReason, unreadRemedy)
	}
}

// maxShownInputs is as much of an old and a new input as a sentence can carry.
const maxShownInputs = 120

func shownInput(field deploy.Field) string {
	if !field.Set {
		return "its default"
	}
	return field.Shown().String()
}

func (d *callDiff) addBlind(call *deploy.Call, at release.Location, what, effect string) {
	d.Blind = append(d.Blind, release.Problem{
		Tool: release.Terraform, Owner: call.Owner, Location: d.inRepository(at, call),
		Message: fmt.Sprintf("%s, which was not read, %s. %s", call.Owner, what, effect), Remedy: unreadRemedy,
	})
}
