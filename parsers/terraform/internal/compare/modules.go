package compare

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// Modules states what the step does to the calls of modules that were not read,
// or of which one copy or a stand-in serves both sides. It follows [Changes].
func (s *Step) Modules() release.Comparison {
	m := &modules{Step: s}
	if s.plan != nil || s.Head.Root.Sample || s.Base.LocksOutHelm() && (!s.Head.Exists() || s.Head.LocksOutHelm()) {
		return m.Comparison
	}
	for _, p := range m.pairs() {
		switch {
		case p.After == nil:
			m.removed(p.Before)
		case p.Before == nil:
			m.added(p.After)
		default:
			m.kept(p.Before, p.After)
		}
	}
	return m.Comparison
}

type modules struct {
	*Step
	release.Comparison
}

const unreadReason = "The module is not in the repository, and was not read. It may make Helm releases."

// pairs goes by address after moves, and then by source.
func (m *modules) pairs() []pair.Pair[*deploy.Call] {
	calls := func(side *deploy.Snapshot) (calls []*deploy.Call) {
		for _, address := range slices.Sorted(maps.Keys(side.Calls)) {
			calls = append(calls, side.Calls[address])
		}
		return calls
	}
	type step = pair.Criterion[*deploy.Call, string]
	return pair.Match(calls(m.Base), calls(m.Head),
		step{Key: func(c *deploy.Call) (string, bool) { return m.addressOf(c), true }},
		step{Score: m.sharedInputs, Key: func(c *deploy.Call) (string, bool) { return c.Source, c.Unread() }},
	)
}

func (m *modules) addressOf(call *deploy.Call) string {
	if m.Base.Calls[call.Owner] == call && m.Base != m.Head {
		return m.moved(call.Address).String()
	}
	return call.Owner
}

// sharedInputs rates two calls of one module. Those that name other releases are two.
func (m *modules) sharedInputs(before, after *deploy.Call) float64 {
	if len(m.differing(before.Naming, after.Naming)) > 0 {
		return 0
	}
	return 1 / float64(1+len(m.differing(before.Inputs, after.Inputs)))
}

// differing returns, sorted, the keys whose fields are not the same.
func (m *modules) differing(before, after map[string]deploy.Field) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return m.relate(before[name], after[name]) == release.Same })
}

func (m *modules) note(call *deploy.Call, at release.Location, edit, reason, remedy string) {
	name := call.Address.Blocks().String()
	if call.Feeds {
		reason += " A release takes its identity from one of its outputs."
	}
	m.Unread = append(m.Unread, release.Unread{
		Tool: release.Terraform, Owner: name, Edit: name + edit, Reason: reason, Remedy: remedy,
		Location: cmp.Or(at, deploy.Location(call.Declared())), Files: []string{m.Head.Root.Dir},
	})
}

func (m *modules) removed(call *deploy.Call) {
	now := m.moved(call.Address)
	_, forgets := m.Head.Forgets(now)
	if call.Unread() && !call.Unlikely && !forgets && !m.unreadAt(now) && m.Head.Skipped[call.Declared().Filename] == nil &&
		(call.Presence != eval.Disabled || !m.Head.Declares(now)) {
		m.note(call, m.removalCause(&call.Resource, now), " is removed", unreadReason+" They go with it.", unreadRemedy)
	}
}

// added notes a call only where something hints at Helm, since a new one can do no more than collide.
func (m *modules) added(call *deploy.Call) {
	if call.Unread() && !call.Unlikely && call.Presence != eval.Disabled && (call.MakesReleases() || catalog.MentionsKubernetes(call.Source) || m.Head.MentionsHelm()) {
		m.note(call, m.addressCause(&deploy.Resource{}, nil, &call.Resource), " is added", unreadReason, unreadRemedy)
	}
}

func (m *modules) kept(before, after *deploy.Call) {
	// Of a module that is unlikely to make a release, only another version is worth a note.
	likely := !before.Unlikely || !after.Unlikely
	if now := m.moved(before.Address); likely && !mayBeOne(now, after.Address) {
		m.relabelled(before, after, now)
	}
	if (before.Source != after.Source || before.Version != after.Version) && (m.mayDiffer(before, m.Base) || m.mayDiffer(after, m.Head)) {
		m.bumped(before, after)
	}
	if likely && before.Unread() && after.Unread() {
		m.Base.ReadInputs(before)
		m.Head.ReadInputs(after)
		m.compareInputs(before, after)
	}
}

// mayDiffer reports whether another version of a call's module could deploy otherwise than was evaluated.
func (m *modules) mayDiffer(call *deploy.Call, side *deploy.Snapshot) bool {
	if call.Module == nil {
		return call.Unread()
	}
	if inner := call.Instance.Inner(); inner.Editable() || !call.Instance.Scope.Editable() {
		return false
	}
	inside := func(address string) bool { return strings.HasPrefix(address, call.Owner+".") }
	return slices.ContainsFunc(side.Releases, func(r *deploy.Release) bool {
		return inside(r.Owner) || r.Target.Cluster != nil && inside(r.Target.Cluster.Owner)
	}) || !call.Instance.Inner().IsStandIn() && !catalog.Unrelated(call.Source)
}

func (m *modules) bumped(before, after *deploy.Call) {
	from, to := cmp.Or(before.Version, "unpinned"), cmp.Or(after.Version, "unpinned")
	argument := config.Attr(after.Instance.Block, "source")
	if before.Source != after.Source {
		from, to = strings.TrimSpace(before.Source+" "+before.Version), strings.TrimSpace(after.Source+" "+after.Version)
	} else {
		argument = cmp.Or(config.Attr(after.Instance.Block, "version"), argument)
	}
	var at release.Location
	if argument != nil {
		at = deploy.Location(argument.Range())
	}
	reason, remedy := unreadReason, "Pass a plan with --terraform-plan."
	switch {
	case discover.IsLocal(after.Source) && after.Version != "":
		reason = fmt.Sprintf("The module is in a git submodule, at %s, and was not read. It may make Helm releases.", path.Join(after.Instance.Scope.Module.Dir, after.Source))
	case after.Module == nil || after.Instance.Inner().Editable():
	case after.Instance.Inner().IsStandIn():
		reason = "helmguard knows one version of this module, which stands for both sides."
	default:
		reason = "The one copy in .terraform/modules stands for both sides."
	}
	m.note(after, at, fmt.Sprintf(" %s -> %s", from, to), reason, remedy)
}

func (m *modules) relabelled(before, after *deploy.Call, now addr.Address) {
	if _, forgets := m.Head.Forgets(now); forgets {
		m.added(after)
		return
	}
	cause, remedy := m.addressCause(&before.Resource, now, &after.Resource), movedRemedy(now.String(), after.Owner)
	if !before.MakesReleases() && !after.MakesReleases() {
		m.note(before, cause, " becomes "+after.Owner+" without a moved block", unreadReason+" They are destroyed and made again.", remedy)
		return
	}
	m.Changes = append(m.Changes, release.Change{
		Before: m.releasesOf(before, m.Base), After: m.releasesOf(after, m.Head), PairedBy: "same module source", Differs: release.Owner,
		Handover: &release.Effect{
			Outcome: release.Missing, Cause: cause, Remedy: remedy, Fixes: movedFix(m.Step, now, &after.Resource),
			Assumes: "the module, which was not read, makes a Helm release",
			Detail: "Terraform destroys all that the module holds and makes it again, in no set order. " +
				"A release's install then usually fails, so it and the volumes that its chart made are gone.",
		},
	})
}

// releasesOf returns one release that stands for all those of an unread module.
func (m *modules) releasesOf(call *deploy.Call, side *deploy.Snapshot) *release.Release {
	id := release.Identity{Namespace: release.Unknown("namespace"), Name: release.Unknown("name")}
	if call.Target != nil {
		id.Cluster = call.Target.Shown()
	}
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(call.Naming))) {
		if strings.Contains(strings.ToLower(key), "namespace") {
			id.Namespace = call.Naming[key].Shown()
		} else {
			id.Name = call.Naming[key].Shown()
		}
	}
	id.StorageNamespace = id.Namespace
	return &release.Release{
		Identity: id, Tool: release.Terraform, Root: side.Root.Name(), Owner: call.Owner, Chart: release.Unknown("chart"),
		Declared: deploy.Location(call.Declared()), Via: []string{side.Root.Name()}, Files: []string{side.Root.Dir},
		Install: &release.Install{Unknown: []string{"the chart and values, which are in a module that was not read"}},
	}
}

func (m *modules) compareInputs(before, after *deploy.Call) {
	if fault := cmp.Or(after.Fault, before.Fault); fault != nil {
		if i := slices.IndexFunc(m.Head.Files(), func(name string) bool { return len(m.Delta.File(name).Hunks) > 0 }); i >= 0 {
			m.note(after, release.Location{}, ", whose inputs may change", fmt.Sprintf("They cannot be evaluated: %s.", fault), unreadRemedy)
		}
		return
	}
	inputs := m.differing(before.Inputs, after.Inputs)
	for _, key := range m.differing(before.Naming, after.Naming) {
		was, is := before.Naming[key], after.Naming[key]
		input, _, _ := strings.Cut(key, ".")
		inputs = slices.DeleteFunc(inputs, func(name string) bool { return name == input })
		m.warn(after, m.edit(was, is), fmt.Sprintf("gets %s as its %s, in place of %s", shownInput(is), key, shownInput(was)),
			"If that names a release or its namespace, Terraform uninstalls the release and installs a new one.")
	}
	if m.relateTargets(before.Target, after.Target) != release.Same {
		at := m.editIn(value.Join(before.Route, before.Target.Trace()), value.Join(after.Route, after.Target.Trace()), "", false)
		if after.MakesReleases() {
			m.warn(after, at, "gets a Helm provider that may reach another cluster", "Its releases are then installed there, and the old ones keep running.")
		} else if before.Target.Block != nil {
			m.note(after, at, " gets another Helm provider", unreadReason, unreadRemedy)
		}
	}
	if len(inputs) > 0 {
		// An input may be a secret, so only its name is given.
		m.note(after, m.edit(before.Inputs[inputs[0]], after.Inputs[inputs[0]]), " gets another "+strings.Join(inputs, ", "), unreadReason, unreadRemedy)
	}
}

func shownInput(field deploy.Field) string {
	if !field.Set {
		return "its default"
	}
	return field.Shown().String()
}

func (m *modules) warn(call *deploy.Call, at release.Location, what, effect string) {
	m.Blind = append(m.Blind, release.Problem{
		Tool: release.Terraform, Owner: call.Owner, Location: cmp.Or(at, deploy.Location(call.Declared())),
		Message: fmt.Sprintf("%s, which was not read, %s. %s", call.Owner, what, effect), Remedy: unreadRemedy,
	})
}
