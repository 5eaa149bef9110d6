package deploy

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// Trigger is one resource that replace_triggered_by watches.
type Trigger struct {
	Address string
	// Attribute is empty where the whole resource is watched.
	Attribute string
	// Computed is set when the provider gives the attribute.
	Computed bool
}

func (s *Snapshot) triggers(r *Resource) (triggers []Trigger) {
	for _, expr := range r.Lifecycle.Triggers {
		triggers = append(triggers, s.watchedBy(r.Instance, expr)...)
	}
	return triggers
}

func (s *Snapshot) watchedBy(in *eval.Instance, expr hclsyntax.Expression) []Trigger {
	variables := expr.Variables()
	if len(variables) == 0 {
		return nil
	}
	block, _ := addr.FromTraversal(variables[0][:min(2, len(variables[0]))])
	if block == nil || in.Scope.Module.Blocks[block.String()] == nil || block.Last().IsModule() || block.Last().Type() == "var" {
		return nil
	}
	var triggers []Trigger
	add := func(trigger Trigger) {
		if watched := s.ev.Instance(trigger.Address); watched != nil && watched.Scope == in.Scope && watched.Address.Last().Block == block.String() {
			triggers = append(triggers, trigger)
		}
	}
	v := in.Env.Eval(expr)
	for _, ref := range v.Trace.Refs() {
		add(Trigger{ref.Address, lastName(expr), ref.Computed})
	}
	if triggers == nil {
		s.ev.Walk(v, func(inner value.Value) {
			if object, ok := inner.Shape.(value.Object); ok {
				add(Trigger{Address: object.Label})
			}
		})
	}
	return triggers
}

// lastName returns the attribute that ends a reference.
func lastName(expr hclsyntax.Expression) string {
	var traversal hcl.Traversal
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		traversal = expr.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		traversal = expr.Traversal
	}
	for _, traverser := range slices.Backward(traversal) {
		if attr, ok := traverser.(hcl.TraverseAttr); ok {
			return attr.Name
		}
	}
	return "?"
}
