package compare

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// headLifecycle reports whether head has the block of an instance of base, with a setting in its lifecycle.
func (d *rootDiff) headLifecycle(moved addr.Address, name string, wanted cty.Value) bool {
	if !d.Head.Declares(moved) {
		return false
	}
	module := d.Head.RootModule()
	if len(moved) > 1 {
		module = d.Head.Calls[moved.Parent().String()].Module
	}
	setting, ok := config.Attr(config.Nested(module.Blocks[moved.Last().Block], "lifecycle"), name).(*hclsyntax.LiteralValueExpr)
	return ok && setting.Val.RawEquals(wanted)
}

// protects reports whether prevent_destroy guards an instance of base, which it
// does only while head has the block.
func (d *rootDiff) protects(moved addr.Address) bool {
	return d.headLifecycle(moved, "prevent_destroy", cty.True)
}

// forgets reports whether an instance of base that head lacks leaves the state and keeps running. It mirrors
// managedResourceExecute of OpenTofu 1.12, which keeps `destroy = false` in the state. Terraform 1.16 needs the block.
func (d *rootDiff) forgets(before *deploy.Resource, moved addr.Address) bool {
	if d.losesState() {
		return true
	}
	if removed := d.Head.RemovedAt(moved); removed != (deploy.Removed{}) {
		return removed.Forgets
	}
	for n := 1; n < len(moved) && before.SkipDestroy; n++ {
		if d.Head.Declares(moved[:n]) && !d.Head.Has(moved[:n]) {
			return true
		}
	}
	return before.SkipDestroy && d.Head.Tofu || d.headLifecycle(moved, "destroy", cty.False)
}

// assumesTerraform returns the assumption under which an instance of base with `destroy = false` is destroyed, or "".
func (d *rootDiff) assumesTerraform(before *deploy.Resource, moved addr.Address) string {
	if !before.SkipDestroy || d.Head.RemovedAt(moved) != (deploy.Removed{}) {
		return ""
	}
	return "the root is applied by Terraform, and not by OpenTofu, which remembers `destroy = false`"
}

func mayExist(r *deploy.Resource) string {
	return r.Owner + " exists, which depends on its count or for_each"
}

// retyped states that a moved block gives the resource of a Kubernetes object another type.
func (d *rootDiff) retyped(noun string, before *deploy.Resource) *release.Effect {
	_, used := d.Head.Moves.Apply(before.Address)
	return &release.Effect{
		Outcome: release.Fails, Cause: config.Location(used[len(used)-1].At),
		Detail: "The provider cannot move a " + noun + " to another resource type, so the plan fails.",
		Remedy: "Replace the moved block by a removed block with `destroy = false` and an import block.",
	}
}

// dropped states that the resource of a Kubernetes object is destroyed, and is nil where it may stay.
// Its successor, which may be nil, declares the same object at another address, and imports it by id.
// The outcome is set only if the plan fails.
func (d *rootDiff) dropped(noun string, before *deploy.Resource, moved addr.Address, successor *deploy.Resource, id ...deploy.Field) *release.Effect {
	effect := &release.Effect{
		Cause: d.removalCause(before, moved), Assumes: d.assumesTerraform(before, moved),
		Detail: "Terraform deletes the " + noun + ", because its resource is gone.",
		Remedy: fmt.Sprintf("Keep the %s: add a removed block for %s with `destroy = false`.", noun, moved.Blocks()),
	}
	switch {
	case successor != nil && mayBeSameInstance(moved, successor.Address), d.staysOff(before, moved):
		return nil
	case successor == nil:
		if moved.Symbolic() && d.Head.Declares(moved) || d.Head.Has(moved.WithKey(addr.AnyKey)) {
			return nil
		}
		effect.Fixes = fix("keep the "+noun+" with a removed block", forgetEdit(d, moved, nil))
	case successor.Address.Last().Type() == moved.Last().Type():
		effect.Remedy = movedRemedy(moved.String(), successor.Owner)
		effect.Fixes = movedFix(d, moved, successor)
	default:
		effect.Remedy += fmt.Sprintf(" Then import it at %s. A moved block cannot change the type.", successor.Owner)
		edits := []*release.Edit{forgetEdit(d, moved, successor)}
		if d.Head.Imports[successor.Owner] == nil {
			edits = append(edits, importEdit(d, successor, id...))
		}
		effect.Fixes = fix("hand the "+noun+" over with removed and import blocks", edits...)
	}
	if successor != nil {
		effect.Cause = d.addressCause(before, moved, successor)
		effect.Detail = "Terraform deletes the " + noun + " at its old address, while the plan shows no change for the release."
	}
	if before.Presence == eval.Possible && successor == nil {
		effect.Assumes = mayExist(before)
	}
	if d.protects(moved) {
		effect.Outcome, effect.Detail = release.Fails, "prevent_destroy forbids deleting the "+noun+", so the plan fails."
	}
	return effect
}
