package compare

import (
	"cmp"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/release"
)

// replacement states that a release is replaced though its identity stays.
func (d *rootDiff) replacement(before, after *instance) *release.Effect {
	effect := &release.Effect{
		Outcome: release.Reinstalled, InstallsFirst: after.CreateBeforeDestroy,
		Detail: "Terraform uninstalls the release and installs it again.",
	}
	switch {
	case after.SkipDestroy && after.UpgradeInstall:
		return nil
	case after.SkipDestroy:
		effect.Outcome = release.Fails
		effect.Detail = "With `destroy = false` Terraform forgets the release and installs it again. That fails, because the name is in use, and the release runs unmanaged."
	case after.CreateBeforeDestroy && after.UpgradeInstall:
		effect.Outcome = release.Missing
		effect.Detail = "With create_before_destroy and upgrade_install, Terraform upgrades the release and then uninstalls it. The apply succeeds, and the release is gone."
	case after.CreateBeforeDestroy:
		effect.Outcome, effect.Detail = release.Fails, "With create_before_destroy, the install comes first and fails, because the name is in use."
	case after.PreventDestroy:
		effect.Outcome, effect.Detail = release.Fails, "prevent_destroy forbids the replacement, so the plan fails."
	}
	if d.plan != nil {
		return after.plannedReplacement(effect)
	}
	origin := d.replacedOrigin(after.Name, after.Namespace)
	if origin.impact == cloud.Replaces && !after.Lifecycle.Ignores("name") && !after.Lifecycle.Ignores("namespace") {
		effect.Remedy, effect.Cause = computedRemedy, cmp.Or(origin.cause, after.declared())
		return effect
	}
	// A trigger is there to follow a cluster that may be replaced.
	if d.lostClusterOf(before, after) != nil {
		return nil
	}
	fired := d.firing(after.Triggers)
	if fired.impact < cloud.MayReplace {
		d.addUnlisted([]argumentEdit{fired}, after.Owner, "It is not known whether that fires the replace_triggered_by of "+after.Address.Blocks().String()+", which reinstalls it.")
		return nil
	}
	effect.Detail = "Its replace_triggered_by fires, since " + fired.first + ". " + effect.Detail
	effect.Remedy, effect.Cause = replaceRemedies["replace_by_triggers"], cmp.Or(fired.cause, after.declared())
	if fired.impact == cloud.MayReplace {
		effect.Assumes = "the edit does not just restate the present value"
	}
	return effect
}

func (inst *instance) plannedReplacement(effect *release.Effect) *release.Effect {
	if !inst.planned.Replaced() {
		return nil
	}
	effect.Remedy, effect.Cause = cmp.Or(replaceRemedies[inst.planned.Reason], computedRemedy), inst.declared()
	if inst.planned.Triggered() && len(inst.Lifecycle.Triggers) > 0 {
		effect.Cause = cmp.Or(config.Location(inst.Lifecycle.Triggers[0].Range()), effect.Cause)
	}
	return effect
}

const computedRemedy = "Take the name and namespace from values that are known when Terraform plans, not from a resource that is being replaced."

var replaceRemedies = map[string]string{
	"replace_by_request":      "Plan again without -replace.",
	"replace_because_tainted": "Run `terraform untaint` on the release, and plan again.",
	"replace_by_triggers":     "Let replace_triggered_by name an attribute that changes only when the release is lost, such as the cluster's id.",
}
