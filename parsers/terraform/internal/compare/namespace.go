package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// lostNamespace is a Namespace that the apply deletes.
type lostNamespace struct {
	// target is nil where the cluster is not known.
	target *deploy.Target
	// replaced is the address of a resource that is made again in the same apply.
	replaced string
	// resource is nil for a plan's.
	resource *deploy.Namespace
	effect   release.Effect
}

// lostNamespaceOf returns the deleted Namespace that holds a release of base, or nil.
func (d *rootDiff) lostNamespaceOf(before *instance) *lostNamespace {
	if name, _ := before.namespace.Text(); kube.Undeletable(name) {
		return nil
	}
	within := &rootDiff{Base: d.Base, Head: d.Base}
	for _, lost := range d.allLostNamespaces()[before.namespace] {
		if lost.resource != nil && !enabledTogether(lost.resource, before) {
			continue
		}
		if lost.target == nil || within.relateTargets(lost.target, before.Target) != release.Different {
			return lost
		}
	}
	return nil
}

func (d *rootDiff) allLostNamespaces() map[release.Value][]*lostNamespace {
	if d.lostNamespaces == nil {
		d.lostNamespaces = map[release.Value][]*lostNamespace{}
		if d.plan != nil {
			d.findPlannedNamespaces()
		} else if d.Head.Exists() {
			d.findLostNamespaces()
		}
	}
	return d.lostNamespaces
}

// deletedNamespaces returns those that may hold the releases of others. Nothing here applies a library or a sample.
func (d *rootDiff) deletedNamespaces() []release.DeletedNamespace {
	root := d.Head.Root
	if d.plan == nil && root.Confidence() != release.Declared {
		return nil
	}
	var deleted []release.DeletedNamespace
	for key, all := range d.allLostNamespaces() {
		name, known := key.Text()
		for _, lost := range all {
			if known && !kube.Undeletable(name) && lost.effect.Outcome != release.Fails {
				target, effect := cmp.Or(lost.target, d.Base.RootTarget("kubernetes")), lost.effect
				effect.Assumes = cmp.Or(effect.Assumes, d.Assumes)
				deleted = append(deleted, release.DeletedNamespace{Name: name, Tool: release.Terraform, Root: root.Name(), Cluster: target.Shown(), Effect: effect})
			}
		}
	}
	slices.SortStableFunc(deleted, func(a, b release.DeletedNamespace) int { return cmp.Compare(a.Name, b.Name) })
	return deleted
}

// enabledTogether reports whether whoever has a release also has a Namespace resource,
// which a library may leave off by default.
func enabledTogether(namespace *deploy.Namespace, r *instance) bool {
	for _, in := range slices.Backward(namespace.Chain()) {
		if in.Off {
			refers := func(ref value.Ref) bool { return ref.Address == namespace.Owner }
			return strings.HasPrefix(r.Owner, in.Name+".") || slices.ContainsFunc(r.Namespace.Trace.Refs(), refers)
		}
	}
	return true
}

// pruned returns the Namespace of a release of base if the apply deletes it.
func (d *rootDiff) pruned(before *instance) []release.Object {
	if lost := d.lostNamespaceOf(before); lost == nil || lost.effect.Outcome == release.Fails {
		return nil
	}
	return []release.Object{{Kind: kube.Namespace, Name: before.Namespace.Shown().String(), Fate: release.Pruned}}
}

const namespaceGone = "The release is deleted with it, with all its volumes, and Terraform does not install it again in that apply."

func (d *rootDiff) findLostNamespaces() {
	byOwner, byName := map[string]*deploy.Namespace{}, map[release.Value]*deploy.Namespace{}
	for _, namespace := range d.Head.Namespaces {
		byOwner[namespace.Owner] = namespace
		if !d.Base.Has(namespace.Address) {
			byName[d.comparable(namespace.Name, false)] = namespace
		}
	}
	for _, before := range d.Base.Namespaces {
		name, moved := d.comparable(before.Name, true), d.moved(before.Address)
		var effect *release.Effect
		if after := byOwner[moved.String()]; after != nil {
			effect = d.editedNamespace(before, after)
		} else if d.destroys(&before.Resource, moved) {
			effect = d.droppedNamespace(before, moved, byName[name])
		}
		if effect != nil {
			d.lostNamespaces[name] = append(d.lostNamespaces[name], &lostNamespace{target: before.Target, resource: before, effect: *effect})
		}
	}
}

func (d *rootDiff) editedNamespace(before, after *deploy.Namespace) *release.Effect {
	switch {
	case before.Address.Last().Type() != after.Address.Last().Type():
		return d.retyped(kube.Namespace, &before.Resource)
	case before.Presence == eval.Present && after.Presence == eval.Disabled:
		return d.droppedNamespace(before, after.Address, nil)
	case d.relate(before.Name, after.Name) != release.Different || after.Lifecycle.Ignores("metadata.name") || after.SkipDestroy:
		return nil
	}
	effect := &release.Effect{
		Outcome: release.Missing, Cause: cmp.Or(d.fieldCause(before.Name, after.Name), after.Declared()),
		Detail: "Terraform replaces the Namespace to rename it. " + namespaceGone,
		Remedy: "Restore the name, and declare the other Namespace as a second resource.",
	}
	if after.PreventDestroy {
		effect.Outcome, effect.Detail = release.Fails, "prevent_destroy forbids replacing the Namespace, so the plan fails."
	}
	return effect
}

// droppedNamespace states the deletion of a resource. Its successor, which may be
// nil, declares the same Namespace at another address.
func (d *rootDiff) droppedNamespace(before *deploy.Namespace, moved addr.Address, successor *deploy.Namespace) (effect *release.Effect) {
	if successor == nil {
		effect = d.dropped(kube.Namespace, &before.Resource, moved, nil)
	} else {
		effect = d.dropped(kube.Namespace, &before.Resource, moved, &successor.Resource, successor.Name)
	}
	if effect != nil && effect.Outcome != release.Fails {
		effect.Outcome, effect.Detail = release.Missing, effect.Detail+" "+namespaceGone
	}
	return effect
}

// namespaceLoss states that the Namespace of a release that stays is deleted.
func (d *rootDiff) namespaceLoss(before, after *instance) *release.Effect {
	lost := d.lostNamespaceOf(before)
	if lost == nil {
		return nil
	}
	effect := lost.effect
	effect.Pruned = d.pruned(before)
	if lost.replaced != "" && after.planned.Replaced() {
		effect.Outcome = release.Reinstalled
		effect.Detail = "Terraform replaces " + lost.replaced + ", and the release with it. All volumes in the Namespace are deleted."
	}
	return &effect
}

func (d *rootDiff) findPlannedNamespaces() {
	// The configuration knows the successor of a deleted resource, and so the remedy.
	d.findLostNamespaces()
	declared := d.lostNamespaces
	d.lostNamespaces = map[release.Value][]*lostNamespace{}
	targets := map[string]*deploy.Target{}
	for _, namespace := range d.Base.Namespaces {
		targets[namespace.Owner] = namespace.Target
	}
	for _, resource := range d.plan.Changes {
		if !eval.IsNamespaceType(resource.Type) || !resource.Does("delete") {
			continue
		}
		name := release.Known(resource.Change.Before.Name.Text)
		lost := &lostNamespace{target: targets[resource.Previous.String()], effect: release.Effect{
			Outcome: release.Missing, Cause: d.plannedCause(resource),
			Detail: "The plan deletes " + resource.Name + ". " + namespaceGone,
			Remedy: "Plan again without deleting or replacing the Namespace.",
		}}
		if known := declared[name]; len(known) > 0 && known[0].effect.Outcome == release.Missing {
			lost.effect, lost.effect.Assumes = known[0].effect, ""
		}
		if resource.Replaced() {
			lost.replaced = resource.Name
		}
		d.lostNamespaces[name] = append(d.lostNamespaces[name], lost)
	}
}
