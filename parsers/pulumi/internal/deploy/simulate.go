package deploy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// Plan returns the steps that `pulumi up` takes from a deployed base to head.
// It mirrors Pulumi's step generator and the Kubernetes provider's diffs.
func Plan(base, head *Stack) *plan.Plan {
	p := &plan.Plan{Stack: head.Name, OldDefault: base.Default, NewDefault: head.Default, Others: map[plan.URN]plan.Other{}}
	s := simulation{base: base, head: head, plan: p, old: map[*resource]*resource{}, steps: map[*resource]*plan.Step{}}
	unmatched := map[string]*resource{}
	for _, old := range base.resources {
		unmatched[old.state.URN.Local()] = old
	}
	for _, now := range head.resources {
		s.old[now] = takeOld(unmatched, now, head)
	}
	s.addClusters()
	for _, now := range head.resources {
		old := s.old[now]
		switch {
		case now.kind == plan.ChartType:
			if old == nil {
				p.Created = append(p.Created, &plan.Object{
					Owner: now.state.URN, Provider: now.state.Provider,
					Name: now.state.Name.Value.String(), Namespace: now.state.Namespace.Value.String(),
				})
			}
		case old == nil:
			p.Steps = append(p.Steps, create(now))
		default:
			p.Steps = append(p.Steps, s.stepOf(now))
		}
	}
	for _, old := range base.resources {
		if unmatched[old.state.URN.Local()] != nil && old.kind != plan.ChartType {
			p.Steps = append(p.Steps, &plan.Step{Op: plan.Delete, Old: old.state})
		}
	}
	return p
}

// takeOld removes and returns the old resource that has a new one's URN, or one of its aliases.
func takeOld(unmatched map[string]*resource, now *resource, head *Stack) *resource {
	for i, local := range append([]string{now.state.URN.Local()}, now.aliases...) {
		inHead := head.evaluator.byURN[local] != nil
		if old := unmatched[local]; old != nil && old.kind == now.kind && (i == 0 || !inHead) {
			delete(unmatched, local)
			return old
		}
	}
	return nil
}

func create(now *resource) *plan.Step {
	state := *now.state
	// An import keeps what it finds for the inputs that it ignores.
	if found := plan.ImportedAs(state.ImportID); found.Name.Set && now.kind == plan.ReleaseType {
		if now.ignores("name") {
			state.Name = found.Name
		}
		if now.ignores("namespace") && found.Namespace.Set {
			state.Namespace = found.Namespace
		}
	}
	return &plan.Step{Op: plan.Create, New: &state, Imports: state.ImportID != ""}
}

func (r *resource) ignores(paths ...string) bool {
	return slices.ContainsFunc(r.ignoreChanges, func(ignored string) bool { return ignored == "*" || slices.Contains(paths, ignored) })
}

// providerOf returns the settings of a resource's provider.
func (s *Stack) providerOf(state *plan.State) *plan.Settings {
	settings := s.Default
	settings.Version = state.Provider.DefaultVersion()
	return cmp.Or(s.providers[state.Provider], &settings)
}

type simulation struct {
	base, head *Stack
	plan       *plan.Plan
	// old holds what each relevant resource of head was in base, and steps what happens to it.
	old   map[*resource]*resource
	steps map[*resource]*plan.Step
}

// stepOf returns nil for a resource that is new, or of no relevant type.
func (s simulation) stepOf(now *resource) *plan.Step {
	if _, begun := s.steps[now]; !begun && s.old[now] != nil {
		// The entry ends a cycle of replaceWith.
		s.steps[now] = nil
		s.steps[now] = s.step(s.old[now], now)
	}
	return s.steps[now]
}

func (s simulation) step(old, now *resource) *plan.Step {
	goal := *now.state
	step := &plan.Step{Op: plan.Same, Old: old.state, New: &goal, DeleteFirst: now.deleteFirst}
	changed := changedProperties(old, now)
	if len(changed) > 0 {
		step.Op = plan.Update
	}
	switch now.kind {
	case plan.ProviderType:
		replaceFor(step, s.replacesProvider(old.state.Settings, goal.Settings, goal.URN))
		return step
	case plan.NamespaceType:
		if now.ignores("metadata", "metadata.name") || goal.Name.Generated {
			goal.Name = old.state.Name
		}
		if plan.Relate(old.state.Name, goal.Name) != release.Same {
			step.Op = plan.Replace
		}
	case plan.ClaimType, plan.CRDType:
		diffData(step, now)
	default:
		s.diffIdentity(step, now)
		goal.Helm = s.upgrade(old, now)
	}
	for _, path := range goal.ReplaceOnChanges {
		if triggers(path, changed, old, now) {
			step.Op, step.ReplaceReasons = plan.Replace, append(step.ReplaceReasons, path)
		}
	}
	// The provider deletes a named object before it creates it again.
	if step.Op == plan.Replace && goal.URN.DataKind() != "" && !goal.Name.Generated {
		step.DeleteFirst = step.DeleteFirst || goal.Name.Value == old.state.Name.Value && goal.Namespace.Value == old.state.Namespace.Value
	}
	s.applyOptions(step, old, now)
	replaceFor(step, s.replacesProvider(s.base.providerOf(old.state), s.head.providerOf(&goal), goal.Provider))
	if step.Op == plan.Replace && now.kind == plan.ReleaseType && now.state.Name.Generated {
		goal.Name = now.state.Name
	}
	return step
}

func replaceFor(step *plan.Step, provider release.Relation) {
	if provider != release.Same {
		step.Op, step.ReplaceReasons, step.Unsure = plan.Replace, append(step.ReplaceReasons, plan.ForProvider), provider == release.Unresolved
	}
}

// diffIdentity settles a release's name and namespace, and what a change of them is planned as.
func (s simulation) diffIdentity(step *plan.Step, now *resource) {
	old, goal := step.Old, step.New
	pinned := old.Name.Generated && old.URN.Generates(goal.Name.Value.String())
	if goal.Name.Generated || pinned || now.ignores("name") {
		goal.Name = old.Name
	}
	if now.ignores("namespace") {
		goal.Namespace = old.Namespace
	}
	for _, input := range []struct {
		name     string
		old, now plan.Input
	}{{"namespace", old.Namespace, goal.Namespace}, {"name", old.Name, goal.Name}} {
		if plan.Relate(input.old, input.now) == release.Same {
			continue
		}
		asked := slices.Contains(goal.ReplaceOnChanges, input.name) || slices.Contains(goal.ReplaceOnChanges, "*")
		if asked || !s.head.providerOf(goal).OlderThan(plan.ReplacingVersion) {
			step.Op, step.ReplaceReasons = plan.Replace, append(step.ReplaceReasons, input.name)
		} else {
			step.Op = max(step.Op, plan.Update)
		}
	}
}

// changedProperties returns the top-level inputs that differ and are not ignored.
// A release's name and namespace are compared by their effective values instead.
func changedProperties(old, now *resource) []string {
	var changed []string
	for _, side := range []*resource{old, now} {
		for name := range side.properties.fields {
			effective := now.kind == plan.ReleaseType && (name == "name" || name == "namespace")
			if !effective && !now.ignores(name) && !slices.Contains(changed, name) && differ(old, now, name) {
				changed = append(changed, name)
			}
		}
	}
	return changed
}

func differ(old, now *resource, path ...string) bool {
	return old.properties.get(path...).canonical() != now.properties.get(path...).canonical()
}

// triggers reports whether a changed input lies under a path of replaceOnChanges.
func triggers(path string, changed []string, old, now *resource) bool {
	fixed, _, _ := strings.Cut(path, "*")
	keys := splitPath(fixed)
	if len(keys) == 0 {
		return len(changed) > 0
	}
	return slices.Contains(changed, keys[0]) && differ(old, now, keys...)
}
