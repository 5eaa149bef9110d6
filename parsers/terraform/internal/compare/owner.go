package compare

import (
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// imported returns the import block that brings a release of head into the state.
func (inst *instance) imported() *deploy.Import {
	if inst.diff.baseOwners[inst.headOwner] {
		return nil
	}
	return inst.diff.Head.Imports[inst.headOwner]
}

// adopts reports whether a release of head takes over one that is running.
func (inst *instance) adopts() bool {
	if inst.planned != nil {
		return inst.UpgradeInstall || inst.planned.Change.Importing != nil
	}
	return inst.UpgradeInstall || inst.imported() != nil
}

// handover states what happens when a release keeps its identity and changes its address.
func handover(before, after *instance) *release.Effect {
	d := after.diff
	effect := &release.Effect{Cause: ownerCause(before, after)}
	switch {
	case before.forgotten && after.adopts():
		return nil
	case before.forgotten:
		effect.Outcome = release.Fails
		effect.Detail = "Terraform forgets the old address and installs under the new one. The install fails because the name is in use, and the release runs unmanaged."
		effect.Remedy = fmt.Sprintf("Add an import block with `to = %s` and the id NAMESPACE/NAME.", after.Owner)
		effect.Fixes = fix("import the release at "+after.Owner, importEdit(d, &after.Resource, after.Namespace, after.Name))
		return effect
	case before.diff != d:
		effect.Remedy = fmt.Sprintf("In %s, add a removed block for %s with `destroy = false`. In %s, import it at %s.",
			before.side().Root.Dir, before.headAddress.Blocks(), after.side().Root.Dir, after.Owner)
		edits := []*release.Edit{forgetEdit(before.diff, before.headAddress, nil)}
		if !after.adopts() {
			edits = append(edits, importEdit(d, &after.Resource, after.Namespace, after.Name))
		}
		effect.Fixes = fix("hand the release over with removed and import blocks", edits...)
	case d.baseOwners[after.headOwner] || d.Head.Has(before.headAddress):
		effect.Remedy = "Keep the order of the list, or change count to for_each with a moved block for each instance."
	default:
		effect.Remedy = movedRemedy(before.headAddress.String(), after.Owner)
		effect.Fixes = movedFix(d, before.headAddress, &after.Resource)
	}
	switch {
	case before.diff.protects(before.headAddress):
		effect.Outcome, effect.Detail = release.Fails, "Terraform would destroy the old instance, which prevent_destroy forbids, so the plan fails."
	case d.baseOwners[after.headOwner]:
		effect.Outcome = release.Reinstalled
		effect.Detail = "The release shifts to another index. Terraform uninstalls it and installs it again."
	default:
		effect.Outcome = release.Missing
		effect.Detail = "Terraform uninstalls the release at its old address and installs it at the new one, in no set order. " +
			"The install usually fails, so the release is gone."
	}
	return effect
}

// badImport states that a new import cannot match its release.
func (inst *instance) badImport(change *release.Change) *release.Effect {
	d, imported := inst.diff, inst.imported()
	effect := &release.Effect{
		Outcome: release.Reinstalled, Cause: inst.declared(),
		Detail: "Terraform imports the running release, finds that the resource has another namespace or name, and uninstalls it to install a new one.",
		Remedy: "Give the resource the namespace and name of the running release, and the import the id NAMESPACE/NAME.",
	}
	if block := d.Head.Imports[inst.headOwner]; block != nil {
		effect.Cause = config.Location(block.At)
	}
	if d.plan != nil {
		if inst.planned.Change.Importing == nil || !inst.planned.Replaced() || !change.Differs.Has(nameFields) {
			return nil
		}
		return effect
	}
	if imported == nil {
		return nil
	}
	id, slash := d.comparable(imported.ID, false), release.Known("/")
	text, known := id.Text()
	switch {
	case id == release.Join(inst.namespace, slash, inst.name):
		return nil
	case known && strings.Count(text, "/") != 1, id == inst.name:
		effect.Outcome, effect.Detail = release.Fails, "The provider wants an id of the form NAMESPACE/NAME, so the plan fails."
	case id == release.Join(inst.name, slash, inst.namespace):
		effect.Outcome, effect.Detail = release.Fails, "The id has the name before the namespace. The provider finds no such release, so the plan fails."
	case !inst.contradicts(id):
		return nil
	}
	return effect
}

// contradicts reports whether an import's id certainly differs from the release
// in an argument that is not ignored.
func (inst *instance) contradicts(id release.Value) bool {
	ignoresNamespace, ignoresName := inst.Lifecycle.Ignores("namespace"), inst.Lifecycle.Ignores("name")
	if text, known := id.Text(); known {
		namespace, name, _ := strings.Cut(text, "/")
		return !ignoresNamespace && release.Known(namespace).Compare(inst.namespace) == release.Different ||
			!ignoresName && release.Known(name).Compare(inst.name) == release.Different
	}
	return !ignoresNamespace && !ignoresName && id.Compare(release.Join(inst.namespace, release.Known("/"), inst.name)) == release.Different
}
