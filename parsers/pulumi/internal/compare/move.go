package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// updated returns the effect on a release whose name or namespace changes in an update.
func (s *stackDiff) updated(step *plan.Step, differs release.Field) *release.Effect {
	const reason = "A Kubernetes provider before " + plan.ReplacingVersion + " plans this as an update"
	effect := &release.Effect{
		Outcome: release.Orphaned,
		Detail:  reason + ": it upgrades the release in the old namespace, and records the new one, where nothing is installed.",
		Remedy: "Restore the line. To move the release, use provider " + plan.ReplacingVersion +
			" or later, or add `replaceOnChanges: [\"namespace\", \"name\"]`.",
	}
	if differs.Has(release.Name) {
		effect.Outcome, effect.Detail = release.Fails, reason+", and Helm refuses it with \"has no deployed releases\"."
	} else if effect.Pruned = s.prunedNamespace(step.Old); effect.Pruned != nil {
		effect.Outcome = release.Missing
		effect.Detail = reason + " and installs nothing in the new namespace. The old Namespace is deleted with the release in it, " +
			"`pulumi up` succeeds, and the next preview shows no change."
	}
	return effect
}

// moved returns the effect on a release that is replaced under another identity.
func (s *stackDiff) moved(step *plan.Step, differs release.Field, forProvider bool) *release.Effect {
	effect := s.replaced(step, forProvider && !s.sameServer(step))
	switch {
	case effect.Outcome == release.Fails && effect.Remedy != "":
	case effect.Outcome == release.Fails:
		effect.Detail = "The provider is replaced, although its server is the same. " + effect.Detail
		effect.Remedy = "Give the provider a `clusterIdentifier` and run `pulumi up` before you change its kubeconfig."
	case effect.Outcome != release.Reinstalled:
	case differs.Has(release.Cluster) && !forProvider:
		effect.Outcome = release.Orphaned
		effect.Detail = "Pulumi installs the release in the new cluster, and looks for the old one there too, so it keeps running in the old cluster."
		effect.Remedy = "Restore the context. To move the release, first give its provider a `kubeconfig` for the old cluster."
	case differs.Has(release.Cluster):
		effect.Detail = "The provider points at another cluster. " + effect.Detail
		effect.Remedy = "Restore the provider's settings, or move the data first."
		if cluster := s.replacedCluster(step.New.Provider); s.Others[cluster].Edit.What != "" {
			effect.Detail = fmt.Sprintf("Pulumi makes the cluster %s anew, since %s. %s", cluster.Name(), s.Others[cluster].Edit.What, effect.Detail)
			effect.Remedy = "Restore the line, or move the data first."
		}
	default:
		effect.Policy = s.policy(step, differs)
		effect.Remedy = "Restore the line, or move the data and declare the move with `replaceOnChanges: [" + quoted(inputNames(differs)) + "]`."
		if s.Streamed {
			effect.Remedy += " Streamed events do not show that option: use the `--json` document, or a `helmguard:replace` comment."
		} else if s.previewed {
			effect.Remedy += " Previews show that option from CLI 3.163.0; with an older one, use a `helmguard:replace` comment."
		}
	}
	return effect
}

// replaced returns the effect on any replaced release. It has no remedy where the
// replacement works, or fails only because the name is in use.
func (s *stackDiff) replaced(step *plan.Step, otherCluster bool) *release.Effect {
	old, now := step.Old, step.New
	effect := &release.Effect{Outcome: release.Fails, InstallsFirst: !step.DeleteFirst && !otherCluster, Pruned: s.prunedNamespace(old)}
	overlaps := !otherCluster && (effect.InstallsFirst || old.Retain)
	sameKey := !now.Name.Generated && old.Name.Value == now.Name.Value && old.Namespace.Value == now.Namespace.Value
	blocking := s.blockingKinds(step)
	switch {
	// Pulumi lets one update both unprotect and replace.
	case old.Protect && (now.Protect || slices.Contains(s.Errors, now.URN)):
		return protected()
	case now.ImportID != "" && !step.Imports:
		effect.InstallsFirst, effect.Pruned = false, nil
		effect.Detail = "Pulumi refuses to replace a resource that still has the `import` option."
		effect.Remedy = "Restore the line, or remove the `import` option."
	case overlaps && sameKey:
		effect.Detail = "Pulumi installs the new release while the old one is there, and Helm refuses the name as in use."
	case overlaps && len(blocking) > 0:
		effect.Detail = "Pulumi installs the new release while the old one owns cluster-scoped objects (" + strings.Join(blocking, ", ") +
			"), and Helm refuses with \"invalid ownership metadata\"."
		effect.Remedy = "Restore the line. To move the release, add `deleteBeforeReplace: true` as well as `replaceOnChanges`."
	case old.Retain && effect.Pruned == nil:
		effect.Outcome = release.Orphaned
		effect.Detail = "Pulumi installs the new release, and `retainOnDelete` leaves the old one running beside it, unmanaged."
		effect.Remedy = "Restore the line, or drop `retainOnDelete` in an earlier `pulumi up`."
	case step.DeleteFirst:
		effect.Outcome = release.Reinstalled
		effect.Detail = "Pulumi uninstalls the old release, and then installs the new one."
	default:
		effect.Outcome = release.Reinstalled
		effect.Detail = "Pulumi installs a new release, and then uninstalls the old one."
	}
	return effect
}

func protected() *release.Effect {
	return refused("The release has `protect` set, so Pulumi refuses to delete it.",
		"Undo the change, or set `protect: false` and run `pulumi up` first.")
}

// blockingKinds returns the kinds of the old release's objects that the new one cannot take.
func (s *stackDiff) blockingKinds(step *plan.Step) []string {
	if step.Old.Install == nil {
		return nil
	}
	before := release.Identity{Namespace: step.Old.Namespace.Shown(), Name: step.Old.Name.Shown()}
	after := release.Identity{Namespace: step.New.Namespace.Shown(), Name: step.New.Name.Shown()}
	var kinds []string
	for _, object := range step.Old.Install.Objects {
		if kube.Blocks(object, before, after) && !slices.Contains(kinds, object.Kind) {
			kinds = append(kinds, object.Kind)
		}
	}
	return kinds
}

// policy names the setting that asks for a replacement, if it covers every changed field.
func (s *stackDiff) policy(step *plan.Step, differs release.Field) string {
	covers := func(list []string) bool {
		return !slices.ContainsFunc(inputNames(differs), func(name string) bool { return !slices.Contains(list, name) })
	}
	written := step.New.ReplaceOnChanges
	if slices.Contains(written, "*") || covers(written) {
		return "replaceOnChanges"
	}
	// An old CLI does not show the option, but an old provider never replaces by itself.
	settings := s.provider(step.New, false)
	oldProvider := settings != nil && settings.OlderThan(plan.ReplacingVersion)
	if s.previewed && len(written) == 0 && oldProvider && covers(step.ReplaceReasons) {
		return "replaceOnChanges (inferred: this provider does not replace by itself)"
	}
	return ""
}

func inputNames(fields release.Field) []string {
	var names []string
	if fields.Has(release.Namespace) {
		names = append(names, "namespace")
	}
	if fields.Has(release.Name) {
		names = append(names, "name")
	}
	return names
}

func quoted(names []string) string { return `"` + strings.Join(names, `", "`) + `"` }

// replacedInPlace returns the effect on a release that is replaced under the same identity.
func (s *stackDiff) replacedInPlace(step *plan.Step) *release.Effect {
	if step.Imports {
		if step.Old.Retain {
			return nil
		}
		return &release.Effect{
			Outcome: release.Missing,
			Detail:  "The `import` id is not the one in the stack, so Pulumi imports the release again and then uninstalls it as the old resource.",
			Remedy:  "Remove the `import` option.",
		}
	}
	effect := s.replaced(step, false)
	effect.Cause, effect.Assumes = s.editCause(step.Edit), step.Assumes
	reasons := slices.Compact(slices.Sorted(slices.Values(step.ReplaceReasons)))
	remedy := "Take the input out of `replaceOnChanges`, so that Helm upgrades the release in place."
	switch {
	case len(reasons) == 0 || reasons[0] == plan.ForTrigger:
		// A preview gives no reason for a trigger.
		remedy = "Drop its `replacementTrigger`, or whatever else asks for the replacement."
	case reasons[0] == plan.ForOther || reasons[0] == plan.ForOwner:
		effect.Detail = "Its `replaceWith` or `deletedWith` names a resource that is replaced. " + effect.Detail
		remedy = "Take that resource out of the option."
	default:
		effect.Detail = fmt.Sprintf("A change of %s forces the replacement. %s", quoted(reasons), effect.Detail)
	}
	if step.Edit.What != "" {
		effect.Detail = "The cause is that " + step.Edit.What + ". " + effect.Detail
	}
	if effect.Remedy == "" {
		effect.Remedy = remedy
		if effect.Outcome == release.Fails {
			effect.Remedy += " To reinstall it, add `deleteBeforeReplace: true`."
		}
	}
	return effect
}
