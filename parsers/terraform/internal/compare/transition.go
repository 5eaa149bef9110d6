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

const named = release.Name | release.Namespace

// transition states what the apply does to a release that stays.
func transition(before, after *item) release.Change {
	s := after.step
	var change release.Change
	change.Differs, change.Unresolved = s.differences(before, after)
	if (change.Differs | change.Unresolved).Has(release.IdentityFields) {
		change.Causes = s.causes(before, after, change.Differs, change.Unresolved)
	}
	if change.Differs.Has(release.IdentityFields) {
		change.Move = s.move(before, after, change.Differs)
		change.Move.Cause = change.Causes[change.Differs.Each()[0]]
	} else if change.Unresolved.Has(release.IdentityFields) {
		change.Doubt = s.doubt(before, after, change.Unresolved)
		change.Doubt.Cause = change.Causes[change.Unresolved.Each()[0]]
	}
	if before.step != s || !mayBeOne(before.now, after.now) {
		change.Differs |= release.Owner
		if change.Handover = handover(before, after); change.Handover != nil && change.Unresolved.Has(named) {
			change.Handover.Assumes = "the new namespace and name, which cannot be known, equal the old ones"
		}
	}
	if before.step == s && !change.Differs.Has(release.Cluster) {
		var clusterLost bool
		change.ClusterLoss, clusterLost = s.clusterLoss(before, after)
		if !clusterLost && !(change.Differs | change.Unresolved).Has(release.Namespace) {
			change.NamespaceLoss = s.namespaceLoss(before, after)
		}
		if !clusterLost && !(change.Differs | change.Unresolved).Has(named|release.Owner) {
			change.Replacement = s.replacement(after)
		}
	}
	return change
}

// differences compares each field, as the provider would.
func (s *Step) differences(before, after *item) (differs, unresolved release.Field) {
	if before.step != s {
		return 0, 0
	}
	relations := s.relations(before.Release, after.Release)
	if s.plan == nil {
		s.settleInIsolation(before, after, relations)
	}
	for field, relation := range relations {
		switch {
		case relation == release.Different && before.now.Symbolic() == after.now.Symbolic():
			differs |= field
		case relation != release.Same && field != release.Chart:
			unresolved |= field
		}
	}
	if s.plan == nil {
		differs |= s.regenerated(after)
		unresolved &^= differs
		// An ignored argument takes its new value only when another replaces the release.
		var ignored release.Field
		for field, argument := range map[release.Field]string{release.Name: "name", release.Namespace: "namespace"} {
			if after.Lifecycle.Ignores(argument) {
				ignored |= field
			}
		}
		if !(differs &^ ignored).Has(named) {
			differs, unresolved = differs&^ignored, unresolved&^ignored
		}
	}
	return withStorage(differs), withStorage(unresolved)
}

func withStorage(fields release.Field) release.Field {
	if fields.Has(release.Namespace) {
		return fields | release.StorageNamespace
	}
	return fields
}

func (s *Step) relations(before, after *deploy.Release) map[release.Field]release.Relation {
	relations := map[release.Field]release.Relation{
		release.Cluster:       s.relateTargets(before.Target, after.Target),
		release.Namespace:     s.relate(before.Namespace, after.Namespace),
		release.Name:          s.relate(before.Name, after.Name),
		release.StorageDriver: s.relate(before.Target.Driver, after.Target.Driver),
		release.Chart:         s.relate(before.Chart, after.Chart),
	}
	// An expression that failed installed nothing, so its repair changes nothing.
	if before.Name.Text.Failed() {
		relations[release.Name] = release.Same
	}
	if before.Namespace.Text.Failed() {
		relations[release.Namespace] = release.Same
	}
	for _, field := range []release.Field{release.Cluster, release.StorageDriver} {
		if s.plan != nil && relations[field] == release.Unresolved {
			relations[field] = release.Same
		}
	}
	return relations
}

// settleInIsolation compares again with the outputs of other roots unknown. That
// keeps an unchanged expression silent when only one side can tell which root it
// reads from, or when a required variable gains a default. And it finds the
// fields that read an output which is unknown and altered.
func (s *Step) settleInIsolation(before, after *item, relations map[release.Field]release.Relation) {
	for field, relation := range relations {
		if relation == release.Different || relation == release.Same && len(s.altered) == 0 {
			continue
		}
		if s.isolated == nil {
			s.isolated = &[2]map[string]*deploy.Release{byOwner(s.Base.Isolated(nil, nil)), byOwner(s.Head.Isolated(s.newlyOptional(), s.altered))}
		}
		old, now := s.isolated[0][before.Owner], s.isolated[1][after.Owner]
		if old == nil || now == nil {
			continue
		}
		if relations[field] = release.Same; s.relations(old, now)[field] != release.Same {
			relations[field] = release.Unresolved
		}
	}
}

// alteredOutputs returns the outputs of other roots that are not known on both
// sides, and that change in an environment which both have.
func (s *Step) alteredOutputs() map[eval.Output]bool {
	altered := map[eval.Output]bool{}
	for output, now := range s.Head.Outputs {
		was := s.Base.Outputs[output]
		for environment, key := range was.Keys {
			if other, stays := now.Keys[environment]; stays && other != key && (!was.Known || !now.Known) {
				altered[output] = true
			}
		}
	}
	return altered
}

// newlyOptional returns the root variables that gain a default. Whoever applied
// base had to supply them, and still does.
func (s *Step) newlyOptional() map[string]bool {
	names := map[string]bool{}
	for name, block := range s.Head.Top().Blocks {
		if block.Type == "variable" && config.Attr(block, "default") != nil && config.Attr(s.Base.Top().Blocks[name], "default") == nil {
			names[block.Labels[0]] = true
		}
	}
	return names
}

func byOwner(snapshot *deploy.Snapshot) map[string]*deploy.Release {
	releases := make(map[string]*deploy.Release, len(snapshot.Releases))
	for _, r := range snapshot.Releases {
		releases[r.Owner] = r
	}
	return releases
}

// replacedFeeder returns both sides of a replaced resource that computes a field.
func (s *Step) replacedFeeder(field deploy.Field) (before, after *deploy.Feeder) {
	for _, ref := range field.Trace.Refs() {
		before, after = s.Base.Feeders[s.previous[ref.Address]], s.Head.Feeders[ref.Address]
		if ref.Computed && before != nil && after != nil && s.relate(before.Replace, after.Replace) == release.Different && after.Lifecycle.Block == nil {
			return before, after
		}
	}
	return nil, nil
}

// regenerated returns the unknown fields that a replaced resource computes anew.
func (s *Step) regenerated(after *item) (fields release.Field) {
	for field, argument := range map[release.Field]deploy.Field{release.Name: after.Name, release.Namespace: after.Namespace} {
		if _, known := argument.Text.Known(); !known {
			if feeder, _ := s.replacedFeeder(argument); feeder != nil {
				fields |= field
			}
		}
	}
	return fields
}

func (s *Step) move(before, after *item, differs release.Field) *release.Effect {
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
	case after.Protected:
		return &release.Effect{
			Outcome: release.Fails,
			Detail:  "This replaces the release, which prevent_destroy forbids, so the plan fails.",
			Remedy:  "Restore the old value.",
		}
	}
	effect := &release.Effect{
		Outcome:       release.Reinstalled,
		Detail:        "Terraform uninstalls the release and installs a new one. Volumes that the chart made are deleted.",
		Remedy:        "Restore the old value: Helm cannot rename or move a release. To keep the data, install the new one beside it and copy the data over.",
		InstallsFirst: after.CreatesFirst,
	}
	if effect.InstallsFirst {
		effect.Detail = "Terraform installs a new release and then uninstalls the old one, with the volumes that its chart made. " +
			"create_before_destroy only changes the order, and the install fails if the chart has a cluster-scoped object."
	}
	if s.lostNamespaceOf(before) != nil {
		effect.Pruned = []release.Object{prunedNamespace(before)}
	}
	return effect
}

func (s *Step) doubt(before, after *item, unresolved release.Field) *release.Effect {
	effect := &release.Effect{
		Outcome: release.UnknownOutcome,
		Detail:  "If the value differs, Terraform uninstalls the release and installs a new one.",
	}
	if !unresolved.Has(named) {
		effect.Detail = "If the provider now reaches another cluster or backend, Terraform installs the release there and leaves the old one running."
	}
	if s.plan != nil {
		effect.Detail = "The plan cannot know the value before the apply, and so uninstalls the release and installs a new one."
		effect.Remedy = "Use a value that is known when Terraform plans, such as a resource's configured name in place of its id."
		return effect
	}
	var unknowns []string
	old, now := before.side().Model(before.Release), after.side().Model(after.Release)
	for _, field := range (unresolved & (named | release.StorageDriver)).Each() {
		for _, v := range []release.Value{old.Get(field), now.Get(field)} {
			if !v.IsSecret() {
				unknowns = append(unknowns, v.Unknowns()...)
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
func (s *Step) replacement(after *item) *release.Effect {
	effect := &release.Effect{
		Outcome: release.Reinstalled, InstallsFirst: after.CreatesFirst,
		Detail: "Terraform uninstalls the release and installs it again. Volumes that the chart made are deleted.",
	}
	if s.plan != nil {
		if !after.planned.Replaced() {
			return nil
		}
		effect.Remedy, effect.Cause = cmp.Or(replaceRemedies[after.planned.Reason], computedRemedy), after.declared()
		if after.planned.Triggered() && len(after.Lifecycle.Triggers) > 0 {
			effect.Cause = cmp.Or(deploy.Location(after.Lifecycle.Triggers[0].Range()), effect.Cause)
		}
	} else {
		old, now := s.replacedFeeder(deploy.Field{Trace: value.Join(after.Name.Trace, after.Namespace.Trace)})
		if old == nil || after.Lifecycle.Ignores("name") || after.Lifecycle.Ignores("namespace") {
			return nil
		}
		effect.Remedy, effect.Cause = computedRemedy, cmp.Or(s.edit(old.Replace, now.Replace), after.declared())
	}
	switch {
	case after.CreatesFirst && after.Upgrades:
		effect.Outcome = release.Missing
		effect.Detail = "With create_before_destroy and upgrade_install, Terraform upgrades the release and then uninstalls it. The apply succeeds, and the release is gone."
	case after.CreatesFirst:
		effect.Outcome, effect.Detail = release.Fails, "With create_before_destroy, the install comes first and fails, because the name is in use."
	case after.Protected:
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
