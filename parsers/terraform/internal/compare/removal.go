package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// removal states what happens to a release that head does not declare. It is nil
// where that cannot be known, or where nothing was there.
func (inst *instance) removal() *release.Effect {
	d := inst.diff
	if d.plan == nil && inst.absenceIsUncertain() {
		return nil
	}
	effect := &release.Effect{
		Outcome: release.Uninstalled, Cause: d.removalCause(&inst.Resource, inst.headAddress),
		Detail: "Terraform uninstalls it.",
		Remedy: "Restore it. To leave it running, add a removed block with `destroy = false`. If it only has a new address, add a moved block.",
	}
	switch {
	case !d.Head.Exists() && d.plan == nil:
		d.rootRemoval(effect)
	case d.losesState():
		effect.Outcome, effect.Detail, effect.Remedy = release.Orphaned, "Its unit starts with an empty state, so it keeps running, and nothing manages it.", d.toKeepState()
	case inst.forgotten && inst.SkipDestroy && d.Head.RemovedAt(inst.headAddress) == (deploy.Removed{}):
		effect.Outcome, effect.Policy = release.Orphaned, "destroy = false"
		effect.Detail, effect.Remedy = "Terraform forgets it, and it keeps running.", "To uninstall it, drop `destroy = false` in an earlier apply."
	case inst.forgotten:
		effect.Outcome, effect.Policy, effect.Cause = release.Orphaned, "a removed block that forgets it", cmp.Or(config.Location(d.Head.RemovedAt(inst.headAddress).At), effect.Cause)
		effect.Detail, effect.Remedy = "Terraform forgets it, and it keeps running.", "To uninstall it, set `destroy = true` in the removed block."
	case d.plan != nil:
	case d.protects(inst.headAddress):
		effect.Outcome, effect.Detail = release.Fails, "prevent_destroy forbids the uninstall, so the plan fails."
		effect.Remedy = "Restore the instance, or drop prevent_destroy."
	case inst.lostProvider():
		effect.Outcome, effect.Detail = release.Fails, "Its provider configuration is removed with it. Terraform needs that to uninstall it, so the plan fails."
		effect.Remedy = "Keep the provider block until the removal has been applied."
	default:
		effect.Assumes = d.assumesTerraform(&inst.Resource, inst.headAddress)
		inst.intoUnreadModule(effect)
		if inst.Presence == eval.Possible && (inst.Name.Text.Failed() || inst.Namespace.Text.Failed()) {
			effect.Assumes = cmp.Or(effect.Assumes, "an earlier commit installed it, since it does not evaluate in base")
		}
	}
	if effect.Outcome == release.Uninstalled {
		effect.Pruned = d.pruned(inst)
	}
	effect.StillDeclared = !inst.forgotten && inst.stillDeclared()
	return effect
}

func (d *rootDiff) rootRemoval(effect *release.Effect) {
	if d.Base.Root.Library {
		effect.Outcome, effect.Detail = release.UnknownOutcome, "Its module is gone, and nothing in this repository called it."
		effect.Remedy = "Tell the module's users, or restore the folder."
		return
	}
	effect.Outcome, effect.Detail = release.Orphaned, "Its root is gone, so nobody applies the removal. It keeps running, and nothing manages it."
	effect.Remedy = "Run `terraform destroy` there before you delete the root. If the root only moved, keep its backend settings."
	if d.isUnit() {
		effect.Cause = d.Delta.InHead(d.Base.UnitLocation())
		effect.Detail = "Its unit is gone, so nobody applies the removal. It keeps running, and nothing manages it, unless a run with a git filter has --filter-allow-destroy."
		effect.Remedy = "Run `terragrunt destroy` there before you delete the unit."
	}
	if files := d.Base.Root.VarFiles; len(files) > 0 && d.Delta.File(files[len(files)-1]).Deleted && !d.Delta.File(effect.Cause.Path).Deleted {
		effect.Cause = release.Location{Path: files[len(files)-1], Line: 1, InBase: true}
	}
}

// absenceIsUncertain reports whether a release of base is absent only because head cannot
// be read there, or was itself only a possibility.
func (inst *instance) absenceIsUncertain() bool {
	d := inst.diff
	if d.staysOff(&inst.Resource, inst.headAddress) || d.Head.Skipped[inst.Declared().Path] != nil {
		return true
	}
	for n := 0; n < len(inst.headAddress) && n < len(inst.Address); n++ {
		was, call := d.Base.Calls[inst.Address[:n].String()], d.Head.Calls[inst.headAddress[:n].String()]
		if n == 0 {
			was, call = d.Base.Source(), d.Head.Source()
		}
		if call != nil && call.Module == nil && call.Remote.Failure() != nil {
			return true
		}
		if was != nil && call != nil && was.Source == call.Source && (call.Module == nil || was.Instance.Inner().IsStandIn() != call.Instance.Inner().IsStandIn()) {
			return true
		}
	}
	return false
}

// lostProvider reports whether head lacks the provider block that made a release.
func (inst *instance) lostProvider() bool {
	block, d := inst.Target.Block, inst.diff
	if block == nil {
		return false
	}
	name, isAlias := block.Address.Last().Block, inst.Target.Provider != "helm"
	if block.Scope.Call == nil {
		return isAlias && d.Head.RootModule().Blocks[name] == nil
	}
	call := d.Head.Calls[block.Scope.Call.Name]
	if call == nil {
		return !d.Head.Has(d.moved(block.Scope.Address()))
	}
	return isAlias && call.Module != nil && call.Module.Blocks[name] == nil
}

// intoUnreadModule notes that a module which cannot be read may now hold a release.
func (inst *instance) intoUnreadModule(effect *release.Effect) {
	d := inst.diff
	if call := d.unreadCallAbove(inst.headAddress); call != nil {
		effect.Outcome, effect.Detail = release.UnknownOutcome, "It is kept only if the module has a release at that address, with the same namespace and name."
		effect.Assumes, effect.Remedy = call.Owner+", which cannot be read, does not keep it", unreadRemedy
		if call == d.Head.Source() {
			effect.Cause = call.Declared()
		}
	} else if call := inst.successorCall(); call != nil {
		effect.Assumes = call.Owner + ", which is new and cannot be read, installs it again"
		effect.Related = []release.Related{{Location: call.Declared(), Label: "the module that was not read"}}
		effect.Remedy = "If the module takes the release over, add a moved block into it. " + unreadRemedy
	}
}

const unreadRemedy = "Run with --fetch, run `terraform init` before the check, or pass a plan with --terraform-plan."

// newUnreadCalls returns the modules that head adds and that cannot be read.
func (d *rootDiff) newUnreadCalls() []*deploy.Call {
	known := map[string]bool{}
	for _, call := range d.Base.Calls {
		known[d.moved(call.Address).Blocks().String()] = true
	}
	return slices.DeleteFunc(d.Head.SortedCalls(), func(call *deploy.Call) bool {
		return call.Module != nil || known[call.Address.Blocks().String()] || catalog.Unrelated(call.Source)
	})
}

// successorCall returns a new module that cannot be read, and that shows a sign of taking a release over, or nil.
// Its call names the release or its chart; or else it makes releases, and names no other.
func (inst *instance) successorCall() *deploy.Call {
	var likely *deploy.Call
	for _, call := range inst.diff.addedUnreadCalls() {
		text := "-" + strings.Join(layout.Words(call.Source+" "+strings.Join(inst.diff.blockText(call.Instance.Block, false), " ")), "-") + "-"
		for _, field := range []deploy.Field{inst.Name, inst.Chart} {
			words, _ := field.Text.Known()
			if words = strings.Join(layout.Words(words), "-"); words != "" && !call.UnlikelyHelm && strings.Contains(text, "-"+words+"-") {
				return call
			}
		}
		name, isNamed := call.NameInputs["name"]
		if likely == nil && (call.GivenHelm || catalog.MentionsKubernetes(call.Source)) && (!isNamed || inst.diff.relate(inst.Name, name) != release.Different) {
			likely = call
		}
	}
	return likely
}
