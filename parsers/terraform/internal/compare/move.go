package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

func (d *rootDiff) move(before, after *instance, differs release.Field) *release.Effect {
	switch {
	case differs.Has(release.Cluster):
		return &release.Effect{
			Outcome: release.Orphaned,
			Detail: "Terraform does not find the release on the other cluster and installs it there. " +
				"The old one keeps running, and nothing manages it.",
			Remedy: "Restore the provider's settings. To move the release, remove it in one apply and add it with the other provider in the next.",
		}
	case differs.Has(release.StorageDriver):
		return &release.Effect{
			Outcome: release.Orphaned,
			Detail:  "Terraform no longer finds the Helm record, and installs revision 1 over the live objects. The old record and its history stay behind.",
			Remedy:  "Restore helm_driver, or copy the Helm records to the new backend before you apply.",
		}
	case after.PreventDestroy:
		return &release.Effect{
			Outcome: release.Fails,
			Detail:  "This replaces the release, which prevent_destroy forbids, so the plan fails.",
			Remedy:  "Restore the old value.",
		}
	}
	effect := &release.Effect{
		Outcome:       release.Reinstalled,
		Detail:        "Terraform uninstalls the release and installs a new one.",
		Remedy:        "Restore the old value: Helm cannot rename or move a release. To keep the data, install the new one beside it and copy the data over.",
		InstallsFirst: after.CreateBeforeDestroy,
		Pruned:        d.pruned(before),
	}
	if effect.InstallsFirst {
		effect.Detail = "Terraform installs a new release and then uninstalls the old one. " +
			"create_before_destroy only changes the order, and the install fails if the chart has a cluster-scoped object."
	}
	return effect
}

// moveToNewAddress corrects a move for a release whose old instance is destroyed, and not replaced.
func moveToNewAddress(before *instance, move *release.Effect) {
	move.InstallsFirst = false
	move.Remedy = "Restore the old value, since Helm cannot rename or move a release, and keep the old address or add a moved block."
	switch d := before.diff; {
	case before.forgotten:
		move.Outcome, move.Detail = release.Orphaned, "Terraform installs a new release. The old one keeps running, and nothing manages it."
	case d.protects(before.headAddress):
		move.Outcome, move.Detail = release.Fails, "Terraform would destroy the old instance, which prevent_destroy forbids, so the plan fails."
	default:
		move.Outcome, move.Detail = release.Reinstalled, "Terraform uninstalls the release at its old address, and installs a new one."
		move.Pruned = d.pruned(before)
	}
	if before.Presence == eval.Possible {
		move.Assumes = mayExist(&before.Resource)
	}
}

func (d *rootDiff) doubt(before, after *instance, unresolved release.Field) *release.Effect {
	effect := &release.Effect{
		Outcome: release.UnknownOutcome,
		Detail:  "If the value differs, Terraform uninstalls the release and installs a new one.",
	}
	if !unresolved.Has(nameFields) {
		effect.Detail = "If the provider now reaches another cluster or backend, Terraform installs the release there and leaves the old one running."
	}
	if d.plan != nil {
		effect.Detail = "The plan cannot know the value before the apply, and so uninstalls the release and installs a new one."
		effect.Remedy = "Use a value that is known when Terraform plans, such as a resource's configured name in place of its id."
		return effect
	}
	var unknowns []string
	old, now := before.Model(before.side().Root), after.Model(after.side().Root)
	for _, field := range (unresolved & (nameFields | release.StorageDriver)).Each() {
		for _, v := range []release.Value{old.Get(field), now.Get(field)} {
			if !v.IsSecret() {
				unknowns = append(unknowns, v.Short().Unknowns()...)
			}
		}
	}
	if first := unresolved.Each()[0]; old.Get(first) == now.Get(first) {
		effect.Detail = "The expression reads the same, but what it looks up has changed. " + effect.Detail
	}
	if after.Name.Text.Failed() || after.Namespace.Text.Failed() {
		effect.Detail, effect.Remedy = "The expression fails, and so will the plan wherever the release is turned on.", "Correct the expression."
		return effect
	}
	slices.Sort(unknowns)
	effect.Remedy = "Pass a plan with --terraform-plan to settle it."
	if unknowns = slices.Compact(unknowns); len(unknowns) > 0 {
		effect.Remedy = "It depends on " + strings.Join(unknowns, " and ") + ". " + effect.Remedy
	}
	if strings.Contains(effect.Remedy, "var.") {
		effect.Remedy += " Variables can also be given in a file, under terraform.roots in the configuration."
	}
	return effect
}

// replacement states that a release is replaced though its identity stays.
func (d *rootDiff) replacement(after *instance) *release.Effect {
	effect := &release.Effect{
		Outcome: release.Reinstalled, InstallsFirst: after.CreateBeforeDestroy,
		Detail: "Terraform uninstalls the release and installs it again.",
	}
	if d.plan != nil {
		if !after.planned.Replaced() {
			return nil
		}
		effect.Remedy, effect.Cause = cmp.Or(replaceRemedies[after.planned.Reason], computedRemedy), after.declared()
		if after.planned.Triggered() && len(after.Lifecycle.Triggers) > 0 {
			effect.Cause = cmp.Or(config.Location(after.Lifecycle.Triggers[0].Range()), effect.Cause)
		}
	} else {
		old, now := d.replacedDependency(deploy.Field{Trace: value.Join(after.Name.Trace, after.Namespace.Trace)})
		if old == nil || after.Lifecycle.Ignores("name") || after.Lifecycle.Ignores("namespace") {
			return nil
		}
		effect.Remedy, effect.Cause = computedRemedy, cmp.Or(d.fieldCause(old.Replace, now.Replace), after.declared())
	}
	switch {
	case after.CreateBeforeDestroy && after.UpgradeInstall:
		effect.Outcome = release.Missing
		effect.Detail = "With create_before_destroy and upgrade_install, Terraform upgrades the release and then uninstalls it. The apply succeeds, and the release is gone."
	case after.CreateBeforeDestroy:
		effect.Outcome, effect.Detail = release.Fails, "With create_before_destroy, the install comes first and fails, because the name is in use."
	case after.PreventDestroy:
		effect.Outcome, effect.Detail = release.Fails, "prevent_destroy forbids the replacement, so the plan fails."
	}
	return effect
}

const computedRemedy = "Take the name and namespace from values that are known when Terraform plans, not from a resource that is being replaced."

var replaceRemedies = map[string]string{
	"replace_by_request":      "Plan again without -replace.",
	"replace_because_tainted": "Run `terraform untaint` on the release, and plan again.",
	"replace_by_triggers":     "Let replace_triggered_by name an attribute that changes only when the release is lost, such as the cluster's id.",
}
