package compare

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/planfile"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// planState is a plan, and what the comparison has derived from it.
type planState struct {
	*planfile.Plan
	// replaced holds the resources that give way to a new one.
	replaced []*planfile.Resource
	targets  memo.Map[string, *deploy.Target]
	secrets  []string
}

// usePlan makes a plan decide what happens to the root. The configuration still
// gives the lines, and the changed contexts and drivers that no plan shows.
func (d *rootDiff) usePlan(plan *planfile.Plan) {
	d.plan = &planState{Plan: plan, secrets: plan.Secrets()}
	d.Assumes = ""
	for _, resource := range plan.Changes {
		if resource.Replaced() {
			d.plan.replaced = append(d.plan.replaced, resource)
		}
	}
}

// splitForPlan returns a rootDiff that follows a partial plan. The receiver still
// compares the releases that the plan leaves out.
func (d *rootDiff) splitForPlan(plan *planfile.Plan) *rootDiff {
	if d.takenByPlan == nil {
		d.takenByPlan = map[string]bool{}
	}
	for _, resource := range plan.Changes {
		d.takenByPlan[resource.Address.String()] = true
	}
	partial := &rootDiff{Base: d.Base, Head: d.Head, Delta: d.Delta, Standalone: true}
	partial.usePlan(plan)
	return partial
}

// readPlanReleases puts the plan's releases in the place of the configuration's.
func (d *rootDiff) readPlanReleases() {
	inBase, inHead := map[string]*deploy.Release{}, byOwner(d.Head)
	for _, inst := range d.before {
		inBase[inst.headOwner] = inst.Release
	}
	vanished := map[string]*planfile.Resource{}
	for _, drift := range d.plan.Drift {
		if drift.Does("delete") {
			vanished[drift.Name] = drift
		}
	}
	d.before, d.after, d.baseOwners = nil, nil, map[string]bool{}
	for _, resource := range d.plan.Changes {
		if resource.Type != "helm_release" {
			continue
		}
		// The old identity of a release that the refresh did not find is only in the drift.
		state, owner := resource, resource.Address.String()
		if !state.Change.Before.Present && resource.Change.After.Present {
			state = cmp.Or(vanished[resource.Name], state)
		}
		var after *instance
		if resource.Change.After.Present {
			after = d.plannedInstance(resource, resource, inHead[owner], false)
			d.after = append(d.after, after)
		}
		if state.Change.Before.Present && (resource.Change.Importing == nil || resource.Replaced()) {
			before := d.plannedInstance(resource, state, inBase[owner], true)
			d.alignSides(before, after, inBase[owner] != nil && inHead[owner] != nil, state != resource)
			d.before, d.baseOwners[owner] = append(d.before, before), true
		}
	}
}

// alignSides lets the two sides of one address differ only in what the apply changes.
func (d *rootDiff) alignSides(before, after *instance, declared, vanished bool) {
	if after == nil {
		return
	}
	if !declared {
		before.Target = after.Target
	}
	before.Name.Secret, before.Namespace.Secret = before.Name.Secret || after.Name.Secret, before.Namespace.Secret || after.Namespace.Secret
	d.plan.secrets = append(d.plan.secrets, deploy.SecretsOf(before.Name, before.Namespace)...)
	if vanished && d.relateTargets(before.Target, after.Target) != release.Different && len(d.plan.replaced) == 0 {
		// It was uninstalled by hand, so there is nothing left to lose.
		before.Name, before.Namespace, before.name, before.namespace = after.Name, after.Namespace, after.name, after.namespace
	}
}

// plannedInstance returns one side of a change. Declared, which may be nil, is the
// release in the configuration.
func (d *rootDiff) plannedInstance(resource, state *planfile.Resource, declared *deploy.Release, inBase bool) *instance {
	side, address, values, sensitive := d.Head, resource.Address, state.Change.After, state.Change.AfterSensitive
	if inBase {
		side, address, values, sensitive = d.Base, resource.Previous, state.Change.Before, state.Change.BeforeSensitive
	}
	var r deploy.Release
	if declared != nil {
		r = *declared
	} else {
		r.Instance, r.Target = side.Nearest(address), d.plan.targetOf(resource.Address, side)
		r.Name.Trace, r.Namespace.Trace = side.Argument(r.Instance, "name").Trace, side.Argument(r.Instance, "namespace").Trace
	}
	r.Address, r.Owner, r.Presence, r.PreventDestroy = address, address.String(), eval.Present, r.PreventDestroy && d.plan.Errored
	r.CreateBeforeDestroy, r.UpgradeInstall = resource.Replaced() && resource.Change.Actions[0] == "create", values.UpgradeInstall.True
	r.Name = d.plan.field(r.Name, values.Name, sensitive.Marked || sensitive.Name.True, r.Owner+".name")
	r.Namespace = d.plan.field(r.Namespace, values.Namespace, sensitive.Marked || sensitive.Namespace.True, r.Owner+".namespace")
	if declared == nil {
		values.Chart.Text = kube.ChartName(values.Chart.Text)
		r.Chart = d.plan.field(r.Chart, values.Chart, sensitive.Marked || sensitive.Chart.True, r.Owner+".chart")
	}
	r.SkipDestroy = resource.Does("forget") && (r.SkipDestroy || resource.Replaced())
	inst := d.newInstance(&r, inBase)
	inst.headAddress, inst.headOwner, inst.planned, inst.forgotten = resource.Address, resource.Address.String(), resource, resource.Does("forget")
	return inst
}

// field returns the plan's value with the configuration's lines. Where the plan
// does not know it, the configuration may, as for the id of a new Namespace.
func (p *planState) field(declared deploy.Field, leaf planfile.Leaf, sensitive bool, what string) deploy.Field {
	field := deploy.Field{Text: value.Literal(leaf.Text), Trace: declared.Trace, Set: true, Secret: sensitive || declared.Secret}
	if !leaf.IsText && declared.Set && declared.Known() && fromNamespaceOnly(declared) {
		field.Text = declared.Text
	} else if !leaf.IsText {
		field.Text = value.Text{{Symbol: &value.Symbol{Key: what, Label: "known after apply"}}}
	}
	p.secrets = append(p.secrets, deploy.SecretsOf(field)...)
	return field
}

func fromNamespaceOnly(field deploy.Field) bool {
	refs := field.Trace.Refs()
	return len(refs) > 0 && !slices.ContainsFunc(refs, func(ref value.Ref) bool {
		address, ok := addr.Parse(ref.Address)
		return !ok || !eval.IsNamespaceType(address.Last().Type())
	})
}

// targetOf returns the provider of a release that the configuration does not show.
func (p *planState) targetOf(address addr.Address, side *deploy.Snapshot) *deploy.Target {
	key, _ := p.ProviderOf(address)
	key = cmp.Or(key, "helm")
	return p.targets.Get(key, func() *deploy.Target { return side.RootTarget(key) })
}
