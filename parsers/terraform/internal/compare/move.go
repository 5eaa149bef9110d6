package compare

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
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
			Remedy:  "Restore the line.",
		}
	case after.SkipDestroy:
		return &release.Effect{
			Outcome: release.Orphaned,
			Detail:  "Terraform installs a new release. With `destroy = false` it forgets the old one, which keeps running, and nothing manages it.",
			Remedy:  "Restore the line: Helm cannot rename or move a release. If both are to run for a while, uninstall the old one by hand afterwards.",
		}
	}
	effect := &release.Effect{
		Outcome:       release.Reinstalled,
		Detail:        "Terraform uninstalls the release and installs a new one.",
		Remedy:        "Restore the line: Helm cannot rename or move a release.",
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
	move.Remedy = "Restore the line, since Helm cannot rename or move a release, and keep the old address or add a moved block."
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
