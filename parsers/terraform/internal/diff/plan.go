package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/planfile"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// planned is a plan, with its changes at hand.
type planned struct {
	*planfile.Plan
	// replaced holds the resources that are deleted and created.
	replaced []*planfile.Resource
	targets  map[string]*deploy.Target
	secrets  []string
}

// Follow makes a plan decide what happens in the step. The configuration still
// gives the lines, and the changed contexts and drivers that no plan shows.
func (s *Step) Follow(plan *planfile.Plan) {
	s.plan = &planned{Plan: plan, targets: map[string]*deploy.Target{}, secrets: plan.Secrets()}
	s.Assumes = ""
	for _, resource := range plan.Changes {
		if resource.Replaced() {
			s.plan.replaced = append(s.plan.replaced, resource)
		}
	}
}

// Secrets returns the values that the step has seen marked as sensitive.
func (s *Step) Secrets() []string {
	secrets := slices.Concat(s.Base.Secrets, s.Head.Secrets)
	if s.plan != nil {
		secrets = append(secrets, s.plan.secrets...)
	}
	return secrets
}

// adoptPlan puts the plan's releases in the place of the configuration's.
func (s *Step) adoptPlan() {
	inBase, inHead := map[string]*deploy.Release{}, byOwner(s.Head)
	for _, it := range s.before {
		inBase[it.owner] = it.Release
	}
	vanished := map[string]*planfile.Resource{}
	for _, drift := range s.plan.Drift {
		if drift.Does("delete") {
			vanished[drift.Name] = drift
		}
	}
	s.before, s.after, s.inBase = nil, nil, map[string]bool{}
	for _, resource := range s.plan.Changes {
		if resource.Type != "helm_release" {
			continue
		}
		// The old identity of a release that the refresh did not find is only in the drift.
		state, owner := resource, resource.Address.String()
		if !state.Change.Before.Present && resource.Change.After.Present {
			state = cmp.Or(vanished[resource.Name], state)
		}
		var after *item
		if resource.Change.After.Present {
			after = s.plannedItem(resource, resource, inHead[owner], false)
			s.after = append(s.after, after)
		}
		if state.Change.Before.Present && (resource.Change.Importing == nil || resource.Replaced()) {
			before := s.plannedItem(resource, state, inBase[owner], true)
			s.reconcile(before, after, inBase[owner] != nil && inHead[owner] != nil, state != resource)
			s.before, s.inBase[owner] = append(s.before, before), true
		}
	}
}

// reconcile lets the two sides of one address differ only in what the apply changes.
func (s *Step) reconcile(before, after *item, declared, vanished bool) {
	if after == nil {
		return
	}
	if !declared {
		before.Target = after.Target
	}
	before.Name.Secret, before.Namespace.Secret = before.Name.Secret || after.Name.Secret, before.Namespace.Secret || after.Namespace.Secret
	s.plan.conceal(before.Name, before.Namespace)
	if vanished && s.relateTargets(before.Target, after.Target) != release.Different && len(s.plan.replaced) == 0 {
		// It was uninstalled by hand, so there is nothing left to lose.
		before.Name, before.Namespace, before.name, before.namespace = after.Name, after.Namespace, after.name, after.namespace
	}
}

// plannedItem returns one side of a change. Declared, which may be nil, is the
// release in the configuration.
func (s *Step) plannedItem(resource, state *planfile.Resource, declared *deploy.Release, inBase bool) *item {
	side, address, values, sensitive := s.Head, resource.Address, state.Change.After, state.Change.AfterSensitive
	if inBase {
		side, address, values, sensitive = s.Base, resource.Previous, state.Change.Before, state.Change.BeforeSensitive
	}
	var r deploy.Release
	if declared != nil {
		r = *declared
	} else {
		r.Instance, r.Target = side.Nearest(address), s.plan.targetOf(resource.Address, side)
		r.Name.Trace, r.Namespace.Trace = side.Argument(r.Instance, "name").Trace, side.Argument(r.Instance, "namespace").Trace
	}
	r.Address, r.Owner, r.Presence, r.Protected = address, address.String(), eval.Present, false
	r.CreatesFirst, r.Upgrades = resource.Replaced() && resource.Change.Actions[0] == "create", values.UpgradeInstall.True
	r.Name = s.plan.field(r.Name, values.Name, sensitive.Marked || sensitive.Name.True, r.Owner+".name")
	r.Namespace = s.plan.field(r.Namespace, values.Namespace, sensitive.Marked || sensitive.Namespace.True, r.Owner+".namespace")
	if declared == nil {
		values.Chart.Text = path.Base(values.Chart.Text)
		r.Chart = s.plan.field(r.Chart, values.Chart, sensitive.Marked || sensitive.Chart.True, r.Owner+".chart")
	}
	it := s.newItem(&r, inBase)
	it.now, it.owner, it.planned, it.forgotten = resource.Address, resource.Address.String(), resource, resource.Does("forget")
	return it
}

// field returns the plan's value with the configuration's lines. Where the plan
// does not know it, the configuration may, as for the id of a new Namespace.
func (p *planned) field(declared deploy.Field, leaf planfile.Leaf, sensitive bool, what string) deploy.Field {
	field := deploy.Field{Text: value.Literal(leaf.Text), Trace: declared.Trace, Set: true, Secret: sensitive || declared.Secret}
	if _, known := declared.Text.Known(); !leaf.IsText && known && declared.Set && fromNamespaceOnly(declared) {
		field.Text = declared.Text
	} else if !leaf.IsText {
		field.Text = value.Text{{Symbol: &value.Symbol{Key: what, Label: "known after apply"}}}
	}
	p.conceal(field)
	return field
}

func fromNamespaceOnly(field deploy.Field) bool {
	refs := field.Trace.Refs()
	return len(refs) > 0 && !slices.ContainsFunc(refs, func(ref value.Ref) bool {
		address, ok := addr.Parse(ref.Address)
		return !ok || !eval.IsNamespaceType(address.Last().Type())
	})
}

func (p *planned) conceal(fields ...deploy.Field) {
	for _, field := range fields {
		if text, known := field.Text.Known(); known && field.Secret && text != "" {
			p.secrets = append(p.secrets, text)
		}
	}
}

// targetOf returns the provider of a release that the configuration does not show.
func (p *planned) targetOf(address addr.Address, side *deploy.Snapshot) *deploy.Target {
	key, _ := p.ProviderOf(address)
	if key = cmp.Or(key, "helm"); p.targets[key] == nil {
		p.targets[key] = side.RootTarget(key)
	}
	return p.targets[key]
}

// replacedFeeder returns the replaced resource behind a release's provider, or nil.
func (p *planned) replacedFeeder(after *item) *planfile.Resource {
	if len(p.replaced) == 0 {
		return nil
	}
	feeders := slices.Clone(after.Target.Feeders)
	if after.Target.Cluster != nil {
		feeders = append(feeders, after.Target.Cluster.Owner)
	}
	if after.Target.Block == nil {
		_, feeders = p.ProviderOf(after.Address)
	}
	var unlisted *planfile.Resource
	for _, resource := range p.replaced {
		_, listed := catalog.Clusters[resource.Type]
		for _, feeder := range feeders {
			direct := resource.Name == feeder || after.Target.Block == nil && resource.Address.Blocks().String() == feeder
			// Of a module that was not read, only its cluster counts.
			if listed && (direct || strings.HasPrefix(resource.Name, feeder+".")) {
				return resource
			} else if direct && !strings.HasPrefix(resource.Type, "local_") {
				unlisted = cmp.Or(unlisted, resource)
			}
		}
	}
	return unlisted
}

func (s *Step) plannedClusterLoss(after *item) (*release.Effect, bool) {
	cluster := s.plan.replacedFeeder(after)
	if cluster == nil {
		return s.plannedClusterSwap(after)
	}
	if after.planned.Triggered() {
		return nil, true
	}
	effect := &release.Effect{
		Outcome: release.Missing, Cause: cmp.Or(s.plannedCause(cluster), after.declared()),
		Detail: "The plan replaces " + cluster.Name + " and leaves the release in the state, so it is not installed on the new cluster.",
		Remedy: fmt.Sprintf(twoApplies, shellWord(cluster.Name)),
	}
	if _, listed := catalog.Clusters[cluster.Type]; !listed {
		effect.Outcome = release.UnknownOutcome
		effect.Detail = "The plan replaces " + cluster.Name + ", which feeds the provider. If that is a new cluster, the release's data is lost; if not, its install may fail."
	} else if after.planned.Does("create") {
		effect.Outcome = release.Reinstalled
		effect.Detail = "The plan replaces " + cluster.Name + ", and installs the release on the new cluster without its data."
	}
	if managed := after.Target.Cluster; managed != nil && managed.Owner == cluster.Name && after.Instance != nil {
		if _, _, helps := clusterOutcome(after.Target, untied); helps {
			effect.Remedy, effect.Fixes = s.triggerRemedy(after, managed)
		}
	}
	return effect, true
}

// plannedClusterSwap finds a cluster that is deleted at one address and created at another.
func (s *Step) plannedClusterSwap(after *item) (*release.Effect, bool) {
	cluster := after.Target.Cluster
	if cluster == nil || s.Base.Has(cluster.Address) {
		return nil, false
	}
	var created, deleted *planfile.Resource
	for _, resource := range s.plan.Changes {
		if resource.Name == cluster.Owner && resource.Does("create") {
			created = resource
		} else if resource.Type == cluster.Address.Last().Type() && resource.Does("delete") {
			deleted = resource
		}
	}
	if created == nil || deleted == nil {
		return nil, false
	}
	effect := &release.Effect{
		Outcome: release.Missing, Cause: deploy.Location(cluster.Declared()),
		Detail: "The plan deletes " + deleted.Name + " and creates " + created.Name + ". The release's data is lost.",
		Remedy: fmt.Sprintf("Add `moved { from = %s  to = %s }`.", deleted.Name, created.Name),
		Fixes:  movedFix(s, deleted.Address, &cluster.Resource),
	}
	if after.planned.Does("create") {
		effect.Outcome = release.Reinstalled
	}
	return effect, true
}

// plannedCause returns the edit for which a plan replaces a resource, or else its block.
func (s *Step) plannedCause(resource *planfile.Resource) release.Location {
	before, after := s.Base.Nearest(resource.Previous), s.Head.Nearest(resource.Address)
	for _, name := range resource.ReplacedBy() {
		if at := s.edit(s.Base.Argument(before, name), s.Head.Argument(after, name)); at.Path != "" {
			return at
		}
	}
	return deploy.Location((&deploy.Resource{Instance: after}).Declared())
}

func (s *Step) findPlannedNamespaces() {
	// The configuration knows the successor of a deleted resource, and so the remedy.
	s.findLostNamespaces()
	declared := s.lostNamespaces
	s.lostNamespaces = map[release.Value][]*lostNamespace{}
	targets := map[string]*deploy.Target{}
	for _, namespace := range s.Base.Namespaces {
		targets[namespace.Owner] = namespace.Target
	}
	for _, resource := range s.plan.Changes {
		if !eval.IsNamespaceType(resource.Type) || !resource.Does("delete") {
			continue
		}
		name := release.Known(resource.Change.Before.Name.Text)
		lost := &lostNamespace{target: targets[resource.Previous.String()], effect: release.Effect{
			Outcome: release.Missing, Cause: s.plannedCause(resource),
			Detail: "The plan deletes " + resource.Name + ". " + namespaceGone,
			Remedy: "Plan again without deleting or replacing the Namespace.",
		}}
		if known := declared[name]; len(known) > 0 && known[0].effect.Outcome == release.Missing {
			lost.effect, lost.effect.Assumes = known[0].effect, ""
		}
		if resource.Replaced() {
			lost.replaced = resource.Name
		}
		s.lostNamespaces[name] = append(s.lostNamespaces[name], lost)
	}
}

// Likeness rates how well a plan fits a root. It is 0 if they share no block.
func Likeness(plan *planfile.Plan, root *deploy.Snapshot) int {
	module := root.Top()
	if module == nil {
		return 0
	}
	planned, shared, declared := plan.Blocks(), 0, 0
	for _, name := range planned {
		if module.Blocks[name] != nil {
			shared++
		}
	}
	for _, block := range module.Blocks {
		if block.Type == "resource" || block.Type == "data" || block.Type == "module" {
			declared++
		}
	}
	if shared == 0 && len(planned)+declared > 0 {
		return 0
	}
	const weight = 1 << 20
	return weight*(1+1000*(2*shared+1)/(len(planned)+declared+1)) + agreement(plan, root)
}

// agreement counts the values that a plan and a root share, less those in which they differ.
func agreement(plan *planfile.Plan, root *deploy.Snapshot) (score int) {
	rate := func(field deploy.Field, agrees func(string) bool) {
		if text, known := field.Text.Known(); known && field.Set && agrees(text) {
			score++
		} else if known && field.Set {
			score--
		}
	}
	for name, variable := range plan.Variables {
		var given planfile.Leaf
		if json.Unmarshal(variable.Value, &given) == nil && given.IsText {
			rate(root.Variable(name), func(text string) bool { return text == given.Text })
		}
	}
	releases, constants := byOwner(root), plan.Constants()
	for _, resource := range plan.Changes {
		if r := releases[resource.Name]; r != nil {
			rate(r.Name, func(text string) bool { return text == resource.Change.After.Name.Text })
			rate(r.Namespace, func(text string) bool { return text == resource.Change.After.Namespace.Text })
			rate(r.Target.Context, func(text string) bool { return slices.Contains(constants, text) })
		}
	}
	return score
}
