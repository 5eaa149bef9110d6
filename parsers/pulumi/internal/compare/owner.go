package compare

import (
	"cmp"
	"fmt"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// compareSuccessor states the facts of a deleted release and the new resource that succeeds it.
func (s *stackDiff) compareSuccessor(change *release.Change, old *plan.State, step *plan.Step) {
	now := step.New
	if change.BadImport = badImport(step); change.BadImport != nil {
		return
	}
	compareNames(change, old, now)
	cluster := s.sameCluster(old, now, false)
	if cluster == release.Different || sameProvider(old, now) && s.providerChangesCluster(&releaseState{old, step}) {
		change.Differs |= release.Cluster
	}
	goal := *now
	goal.Protect, goal.ImportID = true, ""
	asReplace := &plan.Step{Op: plan.Replace, Old: old, New: &goal}
	switch {
	case change.Differs != 0:
		change.Move = s.replaced(asReplace, change.Differs.Has(release.Cluster) && !s.sameServer(asReplace))
		change.Move.Detail = "The resource has a new URN too. " + change.Move.Detail
		if change.Move.Outcome == release.Reinstalled || change.Move.Remedy == "" {
			change.Move.Remedy = "Keep the old identity. " + aliasRemedy("Release")
		}
		return
	case step.Imports && old.Retain && !old.Protect:
		change.NamespaceLoss = s.namespaceLoss(&plan.Step{Op: plan.Same, Old: old, New: now})
		return
	case step.Imports && !old.Protect:
		change.Handover = &release.Effect{
			Outcome: release.Missing,
			Detail:  "The new resource imports the release, and Pulumi then uninstalls it as the old resource. `pulumi up` succeeds.",
		}
	default:
		change.Handover = s.replaced(asReplace, false)
		change.Handover.Detail = "The URN changes, so this is another resource to Pulumi. " + change.Handover.Detail
	}
	change.Handover.Remedy = aliasRemedy("Release")
	if now.Alias != nil {
		change.Handover.Fixes = now.Alias(old.URN)
	}
	if cluster == release.Unresolved {
		change.Handover.Assumes = "the old provider and the new mean one cluster"
	}
}

// badImport returns why a new import cannot work, or nil.
func badImport(step *plan.Step) *release.Effect {
	if !step.Imports {
		return nil
	}
	found := cmp.Or(step.Found, plan.ImportedAs(step.New.ImportID))
	differs := func(found, declared plan.Input) bool {
		return !declared.Generated && plan.Relate(found, declared) == release.Different
	}
	switch {
	case differs(found.Namespace, step.New.Namespace) || differs(found.Name, step.New.Name):
		return refused("The import id names another namespace or name than the program does. "+
			"That takes a replacement, which a preview only warns of and `pulumi up` refuses.",
			"Make `namespace` and `name` match the id NAMESPACE/NAME. Move the release in a later change, without the `import` option.")
	case len(step.ReplaceReasons) > 0:
		return refused(fmt.Sprintf("The import takes a replacement for %s, which a preview only warns of and `pulumi up` refuses.", quoted(step.ReplaceReasons)),
			"Import the release as it is, without `replaceOnChanges`, and change it later without the `import` option.")
	case step.ImportRefused:
		return refused("A CLI before 3.174.0 refuses an import whose inputs differ from what Helm recorded, "+
			"and Helm records neither `repositoryOpts` nor options such as `skipAwait`.",
			"Use CLI 3.174.0 or later, which imports and then upgrades, or list the inputs that the preview's warning names in `ignoreChanges`.")
	default:
		return nil
	}
}

// remaining returns the old releases that are still there while new ones are installed.
func (s *stackDiff) remaining() []*releaseState {
	var states []*releaseState
	for _, step := range s.releases {
		if step.Op == plan.Delete || step.Op == plan.Replace && (!step.DeleteFirst || step.Old.Retain) {
			states = append(states, &releaseState{step.Old, step})
		}
	}
	return states
}

// collide states that a release takes the Helm identity of another.
func (s *stackDiff) collide(change *release.Change, newcomer, holder *releaseState) {
	if holder.step == newcomer.step {
		return
	}
	effect := &release.Effect{
		Outcome: release.Fails,
		Detail:  "Another resource of the stack holds that name in that namespace, so Helm refuses the install.",
		Remedy:  "Give the release another name or namespace.",
		Related: s.related(holder.step, "the other owner, "+holder.URN.Name()),
	}
	if holder.isOld() {
		effect.Detail = "Pulumi deletes last, so the release that gives up this name is still there, and Helm refuses the install."
		effect.Remedy = "Free the name in an earlier `pulumi up`, or use another."
	}
	if newcomer.step.Imports {
		effect.Outcome = release.UnknownOutcome
		effect.Detail = "Another resource of the stack manages the imported release. They overwrite each other, and deleting either uninstalls it."
		effect.Remedy = "Keep one of the two resources."
	}
	change.Collision = effect
	if move := change.Move; move != nil && move.Outcome == release.Reinstalled && move.InstallsFirst {
		move.Outcome, move.Detail, move.Remedy, move.Policy = effect.Outcome, effect.Detail, effect.Remedy, ""
	}
}

func aliasRemedy(kind string) string {
	return "Give the new " + kind + " its old URN in the `aliases` option."
}
