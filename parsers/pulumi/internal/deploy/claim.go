package deploy

import (
	"slices"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// describeClaim fills in what is particular to a claim.
func describeClaim(r *resource, state *plan.State, provider *plan.Settings) {
	state.Namespace = namespaceOr(r.properties.get("metadata", "namespace"), state, provider)
	state.ReadSpec(func(path ...string) plan.Input {
		field := r.properties.get("spec").get(path...)
		in := field.input()
		if field.items != nil || field.fields != nil {
			in.Value, in.From = plan.WithUnknowns(field.canonical()).Value, field.origins()
		}
		return in
	})
}

// needs returns the claims and CRDs that a release's inputs or its dependsOn refer to.
func (e *evaluator) needs(r *resource) []plan.URN {
	var urns []plan.URN
	list([]value{r.properties, e.option(r, "dependsOn")}).walk(func(part value) {
		for _, other := range append([]*resource{part.resource}, part.outputOf...) {
			if other != nil && other.holdsData() {
				urns = append(urns, e.urn(other))
			}
		}
	})
	return urns
}

// diffData settles the inputs of a claim or a CRD, and whether a change of them replaces it.
func diffData(step *plan.Step, now *resource) {
	old, goal := step.Old, step.New
	keepsGenerated := old.Name.Generated && (goal.Name.Generated || old.URN.Generates(goal.Name.Value.String()))
	if keepsGenerated || now.ignoresWithin("metadata", "name") {
		goal.Name = old.Name
	}
	if now.ignoresWithin("metadata", "namespace") {
		goal.Namespace = old.Namespace
	}
	goal.Spec = slices.Clone(goal.Spec)
	for i := range goal.Spec {
		if now.ignoresWithin("spec", plan.FixedSpec[i]) {
			goal.Spec[i] = old.Spec[i]
		}
	}
	if plan.RelateFixed(old, goal) != release.Same {
		step.Op = plan.Replace
	}
}

// ignoresWithin reports whether ignoreChanges names a path, a part of it, or what holds it.
func (r *resource) ignoresWithin(path ...string) bool {
	return slices.ContainsFunc(r.ignoreChanges, func(written string) bool {
		ignored := splitPath(written)
		n := min(len(ignored), len(path))
		return slices.EqualFunc(ignored[:n], path[:n], func(a, b string) bool { return a == b || a == "*" })
	})
}
