package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// argumentEdit is one reason for which the apply changes a dependency.
type argumentEdit struct {
	// path is that of the argument, and empty for a trigger.
	path   string
	impact cloud.Impact
	// changes says how certain it is that the argument gets another value.
	changes cloud.Impact
	// reason is a clause, and first that of the edit at the start of a chain of references.
	reason, first string
	cause         release.Location
}

func worstEdit(edits []argumentEdit) (worst argumentEdit) {
	for _, edit := range edits {
		if edit.impact > worst.impact {
			worst = edit
		}
	}
	return worst
}

// baseDependency returns what a dependency of head was in base, where nothing may
// have depended on it yet. It returns nil for a new resource.
func (d *rootDiff) baseDependency(after *deploy.Dependency) *deploy.Dependency {
	if was := d.Base.Dependencies[d.baseAddresses[after.Owner]]; was != nil {
		return was
	}
	return d.Base.Counterpart(after)
}

// editsOf returns what the apply changes in a dependency that both sides have, by its address in head.
func (d *rootDiff) editsOf(address string) []argumentEdit {
	edits, known := d.edits[address]
	if after := d.Head.Dependencies[address]; !known && after != nil {
		// The entry ends a cycle of references.
		d.edits[address] = nil
		if before := d.baseDependency(after); before != nil && before.Instance.Type() == after.Instance.Type() {
			edits = (&dependencyDiff{d, before, after}).edits()
			d.edits[address] = edits
		}
	}
	return edits
}

// dependencyDiff is one dependency in base and in head.
type dependencyDiff struct {
	*rootDiff
	before, after *deploy.Dependency
}

func (d *dependencyDiff) edits() (edits []argumentEdit) {
	if err := cmp.Or(d.after.Err, d.before.Err); err != nil {
		reason := fmt.Sprintf("%s cannot be evaluated: %s", d.after.Owner, err)
		return []argumentEdit{{impact: cloud.Unlisted, changes: cloud.Unlisted, reason: reason, first: reason, cause: d.after.Declared()}}
	}
	for _, path := range pair.Keys(d.before.Arguments, d.after.Arguments) {
		if edit := d.edit(path); edit.changes != cloud.Keeps {
			edits = append(edits, edit)
		}
	}
	for _, name := range d.differing(d.before.Unlisted, d.after.Unlisted) {
		reason := fmt.Sprintf("%s of %s changes", name, d.after.Address.Parent())
		cause := cmp.Or(d.fieldCause(d.before.Unlisted[name], d.after.Unlisted[name]), d.after.Declared())
		edits = append(edits, argumentEdit{impact: cloud.Unlisted, changes: cloud.Unlisted, reason: reason, first: reason, cause: cause})
	}
	if fired := d.firing(d.after.Triggers); fired.impact != cloud.Keeps {
		fired.reason = fmt.Sprintf("replace_triggered_by of %s fires, since %s", d.after.Owner, fired.first)
		edits = append(edits, fired)
	}
	return edits
}

func (d *dependencyDiff) edit(path string) argumentEdit {
	before, after := d.values(path)
	edit := cloud.Edit{
		Type: d.after.Instance.Type(), Path: deploy.WithoutIndexes(path),
		Older: func(version string) bool { return config.HeldBelow(d.after.Versions, version) },
		Other: func(other string) (string, string) { return d.texts(d.values(other)) },
	}
	if d.after.Lifecycle.Ignores(edit.Path) || before.Text.Failed() || !d.bothShow(before, after) {
		return argumentEdit{}
	}
	name := strings.TrimSuffix(edit.Path, ".#")
	result := argumentEdit{path: name, reason: fmt.Sprintf("%s of %s changes", name, d.after.Owner)}
	if edit.From, edit.To = d.texts(before, after); edit.From != edit.To || d.relate(before, after) != release.Same {
		result.first, result.cause = result.reason, d.fieldCause(before, after)
		result.impact, result.changes = d.judge(edit, before, after, result.cause)
		result.cause = cmp.Or(result.cause, d.after.Declared())
	}
	if origin := d.remade(after); origin.impact != cloud.Keeps && (before.Set || result.changes != cloud.Keeps) {
		if edit.To = cloud.AfterApply; edit.From == cloud.Unknown {
			edit.From = before.Text.Shown().String()
		}
		impact := min(edit.Impact(), origin.impact)
		if impact > result.impact || result.changes == cloud.Keeps {
			result.reason, result.first, result.impact = result.reason+", since "+origin.first, origin.first, impact
			result.cause = cmp.Or(origin.cause, result.cause)
		}
		result.changes = max(result.changes, origin.impact)
	}
	return result
}

// judge says what another expression does to the resource, and how certain it is that its value differs.
func (d *dependencyDiff) judge(edit cloud.Edit, before, after deploy.Field, cause release.Location) (impact, changes cloud.Impact) {
	unsure := edit.From == cloud.Unknown || edit.To == cloud.Unknown
	switch {
	case unsure && (cause.Path == "" || d.gainsDefault(before)):
		// The expression is the same, and only more or less of it is known.
		return cloud.Keeps, cloud.Keeps
	case unsure && edit.ByName() && sameResource(before.Trace, after.Trace):
		return cloud.Keeps, cloud.Keeps
	case unsure, before.Set != after.Set && edit.Type != "terraform_data":
		// What is added or removed may be the default.
		return edit.Impact(), max(edit.Impact(), cloud.MayReplace)
	default:
		return edit.Impact(), cloud.Replaces
	}
}

// bothShow is false where an installed module is compared with its stand-in, which
// sets fewer arguments, and computes some in another way.
func (d *dependencyDiff) bothShow(before, after deploy.Field) bool {
	return d.before.Instance.Scope.IsStandIn() == d.after.Instance.Scope.IsStandIn() || before.Set && after.Set && before.Known() && after.Known()
}

// values returns both sides of an argument. Where one side does not set it, the provider may.
func (d *dependencyDiff) values(path string) (before, after deploy.Field) {
	before, after = d.before.Argument(path), d.after.Argument(path)
	if inherited := d.before.Inherited[path]; !before.Set && after.Set && inherited.Set {
		before = inherited
	} else if inherited := d.after.Inherited[path]; before.Set && !after.Set && inherited.Set && path == cloud.Describe(d.after.Instance.Type()).Setting {
		after = inherited
	}
	return before, after
}

// texts returns two values as [cloud.Edit] takes them. Those that certainly differ are spelt out, with their unknown parts.
func (d *dependencyDiff) texts(before, after deploy.Field) (from, to string) {
	differ := d.relate(before, after) == release.Different
	text := func(field deploy.Field) string {
		if field.Known() || differ {
			return field.Text.Shown().String()
		}
		return cloud.Unknown
	}
	return text(before), text(after)
}

// gainsDefault reports whether a field of base depends on a root variable that only head gives a default.
func (d *rootDiff) gainsDefault(before deploy.Field) bool {
	for name := range d.newlyOptional() {
		if slices.ContainsFunc(before.Text, func(part value.Part) bool {
			return part.Symbol != nil && strings.Contains(part.Symbol.Key, "var."+name)
		}) {
			return true
		}
	}
	return false
}

func sameResource(a, b *value.Trace) bool {
	return len(a.Refs()) > 0 && slices.EqualFunc(a.Refs(), b.Refs(), func(x, y value.Ref) bool { return x.Address == y.Address })
}

// remade returns the edit for which a field of head is known only after the apply: a resource that computes it is new or replaced.
func (d *rootDiff) remade(field deploy.Field) argumentEdit {
	var edits []argumentEdit
	for _, address := range d.Head.Origins(field) {
		switch origin := d.Head.Dependencies[address]; {
		case origin == nil:
		case d.baseDependency(origin) != nil:
			edits = append(edits, worstEdit(d.editsOf(address)))
		case d.Head.Imports[address] == nil && !field.Known():
			edits = append(edits, created(origin))
		}
	}
	return worstEdit(edits)
}

func created(origin *deploy.Dependency) argumentEdit {
	edit := argumentEdit{impact: cloud.Replaces, first: origin.Owner + " is new"}
	if origin.Instance.Block.Type == "module" || cloud.Describe(origin.Instance.Type()).Predictable {
		edit.impact = cloud.MayReplace
	}
	return edit
}

// addUnlisted notes the edits of which no table tells whether they do what the reason says.
func (d *rootDiff) addUnlisted(edits []argumentEdit, owner, reason string) {
	if d.Head.Root.Example || d.noted[owner] {
		return
	}
	d.noted[owner] = true
	var seen []release.Location
	for _, edit := range edits {
		if edit.impact == cloud.Unlisted && !slices.Contains(seen, edit.cause) {
			seen, d.unlisted = append(seen, edit.cause), append(d.unlisted, release.Unread{
				Tool: release.Terraform, Owner: owner, Edit: edit.first, Location: edit.cause, Files: []string{d.Head.Root.Dir},
				Reason: reason, Remedy: "Pass a plan with --terraform-plan.",
			})
		}
	}
}
