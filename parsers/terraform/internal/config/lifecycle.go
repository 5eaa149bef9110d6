package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Lifecycle is the lifecycle block of a resource.
type Lifecycle struct {
	// Block is nil where there is none.
	Block    *Block
	ignored  []string
	Triggers []hclsyntax.Expression
}

// LifecycleOf reads the lifecycle block of a resource.
func LifecycleOf(resource *Block) Lifecycle {
	lifecycle := Lifecycle{Block: Nested(resource, "lifecycle")}
	for _, item := range listed(Attr(lifecycle.Block, "ignore_changes")) {
		if text, _ := Literal(item); text == "*" {
			lifecycle.ignored = append(lifecycle.ignored, "all")
		} else {
			lifecycle.ignored = append(lifecycle.ignored, Dotted(item))
		}
	}
	for _, item := range listed(Attr(lifecycle.Block, "replace_triggered_by")) {
		lifecycle.Triggers = append(lifecycle.Triggers, Unquote(item))
	}
	return lifecycle
}

func listed(expr hclsyntax.Expression) []hclsyntax.Expression {
	switch expr := expr.(type) {
	case nil:
		return nil
	case *hclsyntax.TupleConsExpr:
		return expr.Exprs
	default:
		return []hclsyntax.Expression{expr}
	}
}

// Ignores reports whether ignore_changes covers a dotted attribute path.
func (l Lifecycle) Ignores(attribute string) bool {
	return slices.ContainsFunc(l.ignored, func(ignored string) bool {
		return ignored == "all" || ignored == attribute || strings.HasPrefix(attribute, ignored+".")
	})
}
