package compare

import (
	"fmt"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// succeeded judges a deleted release together with the new resource that takes its place.
func (s *Stack) succeeded(change *release.Change, old *plan.State, step *plan.Step) {
	now := step.New
	if change.BadImport = badImport(step); change.BadImport != nil {
		return
	}
	compareNames(change, old, now)
	cluster := s.sameCluster(old, now, false)
	if cluster == release.Different || sameProvider(old, now) && s.movesAway(&end{old, step}) {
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
	found := step.Found
	if found == nil {
		found = importedAs(step.New.ImportID)
	}
	differs := func(found, declared plan.Input) bool {
		return !declared.Generated && plan.Relate(found, declared) == release.Different
	}
	switch {
	case differs(found.Namespace, step.New.Namespace) || differs(found.Name, step.New.Name):
		return &release.Effect{
			Outcome: release.Fails,
			Detail: "The import id names another namespace or name than the program does. " +
				"That takes a replacement, which a preview only warns of and `pulumi up` refuses.",
			Remedy: "Make `namespace` and `name` match the id NAMESPACE/NAME. Move the release in a later change, without the `import` option.",
		}
	case len(step.Reasons) > 0:
		return &release.Effect{
			Outcome: release.Fails,
			Detail:  fmt.Sprintf("The import takes a replacement for %s, which a preview only warns of and `pulumi up` refuses.", quoted(step.Reasons)),
			Remedy:  "Import the release as it is, without `replaceOnChanges`, and change it later without the `import` option.",
		}
	case step.ImportRefused:
		return &release.Effect{
			Outcome: release.Fails,
			Detail: "A CLI before 3.174.0 refuses an import whose inputs differ from what Helm recorded, " +
				"and Helm records neither `repositoryOpts` nor options such as `skipAwait`.",
			Remedy: "Use CLI 3.174.0 or later, which imports and then upgrades, or list the inputs that the preview's warning names in `ignoreChanges`.",
		}
	default:
		return nil
	}
}

// importedAs returns what an id says of a release. Without a namespace, all are searched.
func importedAs(id string) *plan.State {
	var state plan.State
	namespace, name := plan.SplitID(id)
	if name != "" {
		state.Name = plan.Text(name)
	}
	if namespace != "" {
		state.Namespace = plan.Text(namespace)
	}
	return &state
}

// removed judges a deleted release that no other release succeeds.
func (s *Stack) removed(change *release.Change, old *plan.State) {
	effect := &release.Effect{
		Outcome: release.Uninstalled,
		Detail:  "Pulumi uninstalls it, with the volumes that its chart made.",
		Remedy:  "To keep it running, set `retainOnDelete: true` and run `pulumi up` before you remove it.",
		Pruned:  s.prunedWith(old),
	}
	heir, inherited := s.objectHeir(old)
	upserts := inherited && s.upserts(&plan.State{Provider: heir.Provider})
	switch {
	case old.Protect:
		effect = protected()
	case inherited && (!upserts || !old.Retain):
		change.After, change.Handover = &release.Release{Owner: string(heir.Owner)}, toObjects(upserts)
		change.Handover.Cause = s.gone(old)
		return
	case old.Retain && effect.Pruned != nil:
		effect.Detail = "`retainOnDelete` skips the uninstall, but Pulumi deletes the Namespace with the release in it."
		effect.Remedy = "To keep it running, set `retainOnDelete: true` on the Namespace too, in an earlier `pulumi up`."
	case old.Retain:
		effect = &release.Effect{Outcome: release.Orphaned, Detail: "It keeps running, and Pulumi no longer manages it.", Policy: "retainOnDelete"}
	}
	effect.Cause = s.gone(old)
	change.Removal = effect
}

// objectHeir returns a new plain object or chart that the old release already has.
func (s *Stack) objectHeir(old *plan.State) (plan.Object, bool) {
	wanted := []release.Object{{Name: old.Name.Value.String(), Namespace: old.Namespace.Value.String()}}
	if old.Install != nil {
		wanted = append(wanted, old.Install.Objects...)
	}
	for _, object := range wanted {
		for _, heir := range s.created[object.Name] {
			sameNamespace := object.Namespace == "" || heir.Namespace == "" || heir.Namespace == object.Namespace ||
				old.Namespace.Secret && heir.Namespace == old.Namespace.Value.String()
			if heir.Kind == object.Kind && sameNamespace && s.sameCluster(old, &plan.State{Provider: heir.Provider}, false) != release.Different {
				return *heir, true
			}
		}
	}
	return plan.Object{}, false
}

// toObjects is the fate of a release whose objects pass to a Chart or to plain resources.
func toObjects(upserts bool) *release.Effect {
	effect := &release.Effect{
		Outcome: release.Fails,
		Detail:  "Pulumi creates the release's objects as resources of their own while they are still there, which fails with \"already exists\".",
		Remedy: "Set `retainOnDelete: true` on the Release and run `pulumi up`. Then make this change with the provider's " +
			"`upsertExistingObjects` on: the objects are kept, and only Helm's record is left behind.",
	}
	if upserts {
		effect.Outcome = release.Missing
		effect.Detail = "The new resources adopt the release's objects, and the uninstall then deletes them, volumes and all. `pulumi up` succeeds."
	}
	return effect
}
