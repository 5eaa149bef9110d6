package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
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
	if d.lostNamespaces == nil {
		d.lostNamespaces = map[release.Value][]*lostNamespace{}
		if d.plan != nil {
			d.findPlannedNamespaces()
		} else if d.Head.Exists() {
			d.findLostNamespaces()
		}
	}
	within := &rootDiff{Base: d.Base, Head: d.Base}
	for _, lost := range d.lostNamespaces[before.namespace] {
		if lost.resource != nil && !enabledTogether(lost.resource, before) {
			continue
		}
		if lost.target == nil || within.relateTargets(lost.target, before.Target) != release.Different {
			return lost
		}
	}
	return nil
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
	if d.lostNamespaceOf(before) == nil {
		return nil
	}
	return []release.Object{{Kind: "Namespace", Name: before.Namespace.Shown().String(), Fate: release.Pruned}}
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
		_, used := d.Head.Moves.Apply(before.Address)
		return &release.Effect{
			Outcome: release.Fails, Cause: config.Location(used[len(used)-1].At),
			Detail: "The provider cannot move a Namespace to another resource type, so the plan fails.",
			Remedy: "Replace the moved block by a removed block with `destroy = false` and an import block.",
		}
	case before.Presence == eval.Present && after.Presence == eval.Disabled:
		return d.droppedNamespace(before, after.Address, nil)
	case d.relate(before.Name, after.Name) != release.Different || after.Lifecycle.Ignores("metadata.name"):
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
func (d *rootDiff) droppedNamespace(before *deploy.Namespace, moved addr.Address, successor *deploy.Namespace) *release.Effect {
	effect := &release.Effect{
		Outcome: release.Missing, Cause: d.removalCause(&before.Resource, moved),
		Detail: "Terraform deletes the Namespace, because its resource is gone. " + namespaceGone,
		Remedy: fmt.Sprintf("Keep the Namespace: add a removed block for %s with `destroy = false`.", moved.Blocks()),
	}
	switch {
	case successor != nil && mayBeSameInstance(moved, successor.Address), d.staysOff(&before.Resource, moved):
		return nil
	case successor == nil:
		if moved.Symbolic() && d.Head.Declares(moved) || d.Head.Has(moved.WithKey(addr.AnyKey)) {
			return nil
		}
		effect.Fixes = fix("keep the Namespace with a removed block", forgetEdit(d, moved, nil))
	case successor.Address.Last().Type() == moved.Last().Type():
		effect.Remedy = movedRemedy(moved.String(), successor.Owner)
		effect.Fixes = movedFix(d, moved, &successor.Resource)
	default:
		effect.Remedy += fmt.Sprintf(" Then import it at %s. A moved block cannot change the type.", successor.Owner)
		edits := []*release.Edit{forgetEdit(d, moved, &successor.Resource)}
		if d.Head.Imports[successor.Owner] == nil {
			edits = append(edits, importEdit(d, &successor.Resource, successor.Name))
		}
		effect.Fixes = fix("hand the Namespace over with removed and import blocks", edits...)
	}
	if successor != nil {
		effect.Cause = d.addressCause(&before.Resource, moved, &successor.Resource)
		effect.Detail = "Terraform deletes the Namespace at its old address, while the plan shows no change for the release. " + namespaceGone
	}
	if before.Presence == eval.Possible && successor == nil {
		effect.Assumes = before.Owner + " exists, which depends on its count or for_each"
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
	if effect.Outcome != release.Fails {
		effect.Pruned = d.pruned(before)
	}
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
