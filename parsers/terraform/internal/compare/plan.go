package compare

import (
	"cmp"
	"path"
	"slices"

	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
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

// Beside returns a step that follows a partial plan. The receiver goes on to
// judge the releases that the plan leaves out.
func (s *Step) Beside(plan *planfile.Plan) *Step {
	if s.settled == nil {
		s.settled = map[string]bool{}
	}
	for _, resource := range plan.Changes {
		s.settled[resource.Address.String()] = true
	}
	beside := &Step{Base: s.Base, Head: s.Head, Delta: s.Delta, Apart: true}
	beside.Follow(plan)
	return beside
}

// Planned reports whether a plan decides what happens in the step.
func (s *Step) Planned() bool { return s.plan != nil }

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
	r.Address, r.Owner, r.Presence, r.Protected = address, address.String(), eval.Present, r.Protected && s.plan.Errored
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
