package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// releaseChanges states what the apply does to each release of the roots. Unchanged yields the other
// roots of head; it is called only if a release may collide with one of theirs.
func releaseChanges(diffs []*rootDiff, unchanged func() []*deploy.Snapshot) []release.Change {
	var before, after []*instance
	for _, d := range diffs {
		d.prepare()
		if d.plan != nil {
			d.readPlanReleases()
		}
		before, after = append(before, d.before...), append(after, d.after...)
	}
	pairs := pairReleases(before, after)
	holders := collisions(pairs, unchanged)
	var changes, examples []release.Change
	for _, p := range pairs {
		if turnedOff(p) {
			p.After = nil
		}
		subject := cmp.Or(p.After, p.Before)
		if subject.diff.takenByPlan[subject.headOwner] {
			continue
		}
		change := changeOf(p, holders[p.After])
		if p.Before != nil && (p.After != nil || change.Removal != nil) {
			p.Before.addLostObjects(&change)
		}
		subject.blameBumps(&change)
		subject.diff.blameUnit(&change)
		if staysInPlace(p, &change) {
			p.After.diff.staying = append(p.After.diff.staying, p)
		}
		switch facts := change.Effects(); {
		case len(facts) == 0 && (p.Before != nil || subject.side().Root.Example):
		case subject.side().Root.Example:
			examples = append(examples, describe(p, change))
		default:
			changes = append(changes, describe(p, change))
		}
	}
	return append(changes, withoutRepeats(examples, changes)...)
}

// turnedOff reports whether all that a library does is to switch a release off by default.
func turnedOff(p releasePair) bool {
	return keepsName(p) && p.Before.headOwner == p.After.headOwner && p.Before.Presence != eval.Disabled && p.After.Presence == eval.Disabled
}

// keepsName reports whether both sides have the release, with one namespace and name.
func keepsName(p releasePair) bool {
	return p.Before != nil && p.After != nil && p.Before.namespace == p.After.namespace && p.Before.name == p.After.name
}

// describe adds the releases to a change, and what their root means for its facts.
func describe(p releasePair, change release.Change) release.Change {
	facts, subject := change.Effects(), cmp.Or(p.After, p.Before)
	root, planned := subject.side().Root, subject.diff.plan != nil
	for _, effect := range facts {
		effect.Assumes = cmp.Or(effect.Assumes, subject.diff.Assumes)
		switch {
		case planned:
		case root.Example && (len(subject.Address) > 1 || effect == change.Removal):
			effect.Harmless = true
		case root.Library && subject.diff.Head.Exists() && subject.Presence == eval.Disabled:
			effect.Detail += " That holds for every user of this module who turns the release on."
		}
	}
	if p.Before != nil {
		change.Before = p.Before.model(facts)
	}
	if p.After != nil {
		change.After = p.After.model(facts)
	}
	return change
}

// withoutRepeats drops the changes of examples whose line already has a finding.
func withoutRepeats(examples, others []release.Change) []release.Change {
	reported := map[string]bool{}
	for i := 0; i < len(others) && len(examples) > 0; i++ {
		if facts := others[i].Effects(); len(facts) > 0 {
			reported[facts[0].Cause.String()] = true
		}
	}
	return slices.DeleteFunc(examples, func(change release.Change) bool { return reported[change.Effects()[0].Cause.String()] })
}

func (inst *instance) model(facts []*release.Effect) *release.Release {
	model := inst.Model(inst.side().Root)
	if inst.diff.plan != nil {
		model.Confidence = release.Declared
	}
	trace := value.Join(value.Join(inst.Name.Trace, inst.Namespace.Trace), value.Join(inst.Route, inst.Target.Trace()))
	ranges := trace.Ranges(true)
	if inst.inBase {
		inputs := inst.side().Inputs(inst.Release)
		model.Install, ranges = inst.side().Install(inputs), append(ranges, inputs.Ranges()...)
		model.Custody.ToForget = fmt.Sprintf("Replace the Terraform block by a removed block with `from = %s` and `lifecycle { destroy = false }`, "+
			"so that Terraform forgets the release and leaves it running.", inst.Address.Blocks())
	} else {
		model.Custody.Adopts, model.Custody.TakesObjects = inst.adopts(), inst.TakeOwnership
		model.Custody.ToTakeObjects = "Set `take_ownership = true` on the release, which needs version 3.1 of the Helm provider."
		model.Custody.ToAdopt = fmt.Sprintf("Add an import block with `to = %s` and `id = %s`, so that Terraform takes the release over.", inst.Owner, importID(model.Identity))
	}
	model.Files = []string{inst.side().Root.Dir}
	if unit := inst.side().Unit(); unit != nil {
		model.Files = append(model.Files, unit.Files...)
	}
	for _, at := range ranges {
		model.Files = append(model.Files, at.Filename)
	}
	for _, in := range inst.Chain() {
		model.Files = append(model.Files, cmp.Or(in.Block.TypeRange.Filename, model.Declared.Path))
	}
	for _, effect := range facts {
		model.Files = append(model.Files, cmp.Or(effect.Cause.Path, model.Declared.Path))
	}
	slices.Sort(model.Files)
	model.Files = slices.Clone(slices.Compact(model.Files))
	return &model
}

// importID returns the id of an import as a string of HCL, with a word in capitals for what is not known.
func importID(id release.Identity) []byte {
	namespace, _ := id.Namespace.Text()
	name, _ := id.Name.Text()
	return hclwrite.TokensForValue(cty.StringVal(cmp.Or(namespace, "NAMESPACE") + "/" + cmp.Or(name, "NAME"))).Bytes()
}
