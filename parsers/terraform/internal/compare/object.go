package compare

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// lostObject is a claim or a CRD of base that the apply deletes, or would if the plan did not fail.
type lostObject struct {
	*deploy.Object
	effect release.Effect
}

var nouns = map[string]string{kube.Claim: release.KindNoun(kube.Claim), kube.CRD: release.KindNoun(kube.CRD)}

func (d *rootDiff) findLostObjects() []*lostObject {
	if !d.Head.Exists() || d.Head.Contents().Err != nil {
		return nil
	}
	type objectKey struct {
		kind            string
		namespace, name release.Value
	}
	keyOf := func(object *deploy.Object, inBase bool) objectKey {
		return objectKey{object.Kind, d.comparable(object.Namespace, inBase), d.comparable(object.Name, inBase)}
	}
	byOwner, byName := map[string]*deploy.Object{}, map[objectKey]*deploy.Object{}
	for _, object := range d.Head.Contents().Objects {
		if byOwner[object.Owner] = object; !d.Base.Has(object.Address) {
			byName[keyOf(object, false)] = object
		}
	}
	var lost []*lostObject
	for _, before := range d.Base.Contents().Objects {
		var effect *release.Effect
		moved := d.moved(before.Address)
		if after := byOwner[moved.String()]; after != nil {
			effect = d.editedObject(before, after)
		} else if !d.Head.Has(moved) && d.destroys(&before.Resource, moved) {
			effect = d.droppedObject(before, moved, byName[keyOf(before, true)])
		}
		if effect != nil {
			effect.Outcome = cmp.Or(effect.Outcome, release.DataDeleted)
			lost = append(lost, &lostObject{before, *effect})
		}
	}
	return lost
}

func (d *rootDiff) droppedObject(before *deploy.Object, moved addr.Address, successor *deploy.Object) *release.Effect {
	switch noun := nouns[before.Kind]; {
	case successor == nil:
		return d.dropped(noun, &before.Resource, moved, nil)
	case deploy.IsClaimType(successor.Address.Last().Type()):
		return d.dropped(noun, &before.Resource, moved, &successor.Resource, successor.Namespace, successor.Name)
	default:
		return d.dropped(noun, &before.Resource, moved, &successor.Resource)
	}
}

func (d *rootDiff) editedObject(before, after *deploy.Object) *release.Effect {
	noun := nouns[before.Kind]
	switch {
	case before.Address.Last().Type() != after.Address.Last().Type():
		return d.retyped(noun, &before.Resource)
	case before.Presence == eval.Present && after.Presence == eval.Disabled:
		return d.droppedObject(before, after.Address, nil)
	case d.relateTargets(before.Target, after.Target) == release.Different:
		// The provider no longer reaches the old object, and makes another.
		return nil
	}
	var effect *release.Effect
	for i, argument := range after.Forcing {
		impact := d.forcingImpact(before.Forcing[i].Field, argument)
		if impact == cloud.Keeps || after.Lifecycle.Ignores(argument.Path) || effect != nil && impact == cloud.MayReplace {
			continue
		}
		effect = &release.Effect{
			Cause:  cmp.Or(d.fieldCause(before.Forcing[i].Field, argument.Field), after.Declared()),
			Detail: "Terraform deletes the " + noun + " and makes a new one, because " + argument.Path + " cannot change in place.",
			Remedy: "Restore the line, and declare the other " + noun + " as a second resource.",
		}
		if impact == cloud.Replaces {
			break
		}
		effect.Assumes = "the edit does not just restate the " + noun + "'s present " + argument.Path
	}
	switch {
	case effect == nil:
	case after.PreventDestroy:
		effect.Outcome, effect.Detail = release.Fails, "prevent_destroy forbids replacing the "+noun+", so the plan fails."
	case after.SkipDestroy && (d.relate(before.Name, after.Name) != release.Same || d.relate(before.Namespace, after.Namespace) != release.Same):
		return nil
	case after.SkipDestroy:
		effect.Outcome, effect.Detail = release.Fails, "With `destroy = false` the old "+noun+" stays, so the new one cannot be made under its name."
	case before.Presence == eval.Possible:
		effect.Assumes = cmp.Or(effect.Assumes, mayExist(&before.Resource))
	}
	return effect
}

func (d *rootDiff) forcingImpact(before deploy.Field, after deploy.Forcing) cloud.Impact {
	relation := d.relate(before, after.Field)
	switch {
	case relation == release.Same, after.When == deploy.Never, after.When == deploy.DiffersIfSet && len(after.Text) == 0, before.Text.Failed():
		return cloud.Keeps
	case after.When == deploy.QuantityDiffers || after.When == deploy.QuantityShrinks:
		growth, _ := kube.Growth(before.Text.Shown().String(), after.Text.Shown().String())
		if growth < 0 || growth > 0 && after.When == deploy.QuantityDiffers {
			return cloud.Replaces
		}
		return cloud.Keeps
	case relation == release.Unresolved && (len(d.newlyOptional()) > 0 || d.fieldCause(before, after.Field).Path == ""):
		// The expression is the same, and only more or less of it is known.
		return cloud.Keeps
	case relation == release.Unresolved, after.When == deploy.DiffersIfSet && len(before.Text) == 0:
		return cloud.MayReplace
	default:
		return cloud.Replaces
	}
}

// findPlannedObjects takes from the configuration what a manifest holds, and the cause and the remedy.
func (d *rootDiff) findPlannedObjects() []*lostObject {
	declared := map[string]*lostObject{}
	for _, object := range d.Base.Contents().Objects {
		declared[object.Owner] = &lostObject{Object: object}
	}
	for _, lost := range d.findLostObjects() {
		declared[lost.Owner] = lost
	}
	var found []*lostObject
	for _, resource := range d.plan.Changes {
		known, isClaim := declared[resource.Previous.String()], deploy.IsClaimType(resource.Type)
		if !resource.Does("delete") || known == nil && !isClaim {
			continue
		}
		object := deploy.Object{Resource: deploy.Resource{Address: resource.Previous, Owner: resource.Previous.String()}, Kind: kube.Claim}
		effect := release.Effect{Outcome: release.DataDeleted, Cause: d.plannedCause(resource), Detail: "The plan deletes " + resource.Name + "."}
		if known != nil {
			object = *known.Object
		}
		if effect.Remedy = "Plan again without deleting or replacing the " + nouns[object.Kind] + "."; known != nil && known.effect.Outcome == release.DataDeleted {
			effect, effect.Assumes = known.effect, ""
		}
		if state, marks := resource.Change.Before, resource.Change.BeforeSensitive; isClaim {
			object.Name = deploy.Field{Text: value.Literal(state.Name.Text), Set: true, Secret: marks.Marked || marks.Name.True || object.Name.Secret}
			object.Namespace = deploy.Field{Text: value.Literal(state.Namespace.Text), Set: true, Secret: marks.Marked || marks.Namespace.True || object.Namespace.Secret}
		}
		found = append(found, &lostObject{&object, effect})
	}
	return found
}

// lostObjectsOf returns the lost objects that a release of base uses, the certain ones first.
func (d *rootDiff) lostObjectsOf(before *instance) []*lostObject {
	if d.usedLost == nil {
		find := d.findLostObjects
		if d.usedLost = (map[*instance][]*lostObject{}); d.plan != nil {
			find = d.findPlannedObjects
		}
		lost := find()
		slices.SortStableFunc(lost, func(a, b *lostObject) int { return min(len(a.effect.Assumes), 1) - min(len(b.effect.Assumes), 1) })
		for _, object := range lost {
			for _, user := range d.usersOf(object.Object) {
				d.usedLost[user] = append(d.usedLost[user], object)
			}
		}
	}
	return d.usedLost[before]
}

// usersOf returns the releases whose values name an object. Failing those, it returns the
// releases that depend on it, and then the one release of its module and namespace.
func (d *rootDiff) usersOf(object *deploy.Object) []*instance {
	within, namespace := &rootDiff{Base: d.Base, Head: d.Base}, d.comparable(object.Namespace, true)
	var named, dependent, beside []*instance
	for _, r := range d.before {
		if object.Target != nil && within.relateTargets(object.Target, r.Target) == release.Different {
			continue
		}
		inputs, near := d.Base.Inputs(r.Release), object.Kind == kube.CRD || r.namespace == namespace
		switch {
		case inputs.RefersTo(object.Owner), near && object.Kind == kube.Claim && inputs.Names(object):
			named = append(named, r)
		case near && d.Base.DependsOn(r.Release, object.Owner):
			dependent = append(dependent, r)
		case near && slices.Equal(r.Address.Parent(), object.Address.Parent()):
			beside = append(beside, r)
		}
	}
	switch {
	case named != nil:
		return named
	case dependent != nil || len(beside) != 1:
		return dependent
	default:
		return beside
	}
}

func (o *lostObject) pruned() release.Object {
	size, _ := o.Size.Shown().Text()
	return release.Object{Kind: o.Kind, Namespace: o.Namespace.Shown().String(), Name: o.Name.Shown().String(), Size: size, Fate: release.Pruned}
}

// addLostObjects states what is deleted beside a release: in the fact that takes the
// release away, or else as a fact of its own.
func (inst *instance) addLostObjects(change *release.Change) {
	lost := inst.diff.lostObjectsOf(inst)
	if len(lost) == 0 {
		return
	}
	first := lost[0].effect
	for i, object := range lost {
		if object.effect.Outcome == release.DataDeleted && (object.effect.Assumes == "") == (first.Assumes == "") {
			if first.Pruned = append(first.Pruned, object.pruned()); i > 0 && object.effect.Cause != first.Cause {
				first.Related = append(first.Related, release.Related{Location: object.effect.Cause, Label: object.Owner + " is deleted too"})
			}
		}
	}
	taken := false
	for _, fact := range []*release.Effect{change.BadImport, change.Move, change.Handover, change.ClusterLoss, change.NamespaceLoss, change.Replacement, change.Removal} {
		// A release that is forgotten keeps running, and needs its claims.
		if fact == nil || fact.Policy != "" || fact.Assumes != "" && first.Assumes == "" && fact != change.Removal {
			continue
		}
		if taken = true; fact.Outcome != release.Fails && first.Assumes == "" {
			fact.Pruned = append(fact.Pruned, first.Pruned...)
		}
	}
	if !taken && (change.Doubt == nil || first.Assumes == "") {
		change.DataLoss = &first
	}
}
