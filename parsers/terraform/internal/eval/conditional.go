package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

func (e Env) condition(expr hclsyntax.Expression) value.Value {
	return required(e.Eval(expr), cty.Bool, "a condition")
}

// branch is one result of a conditional.
type branch struct {
	expr hclsyntax.Expression
	*value.Entry
}

// conditional mirrors ConditionalExpr.Value of HCL 2.24: the result has the common type of both
// branches. The one that is not taken is evaluated only where its type matters.
func (e Env) conditional(expr *hclsyntax.ConditionalExpr) value.Value {
	condition := e.condition(expr.Condition)
	if condition.Failed() {
		return condition
	}
	var branches [2]branch
	for i, result := range []hclsyntax.Expression{expr.TrueResult, expr.FalseResult} {
		branches[i] = branch{result, value.Lazy(nil, func() value.Value { return e.Eval(result) })}
	}
	truth, known := condition.AsBool()
	if e.strict {
		if e.unifyBranches(branches).Conflict {
			return value.Fail("the results of the conditional have no common type").From(condition)
		}
		for _, one := range branches {
			e.doubtType(one.expr, one.Value())
		}
	}
	result := func(taken branch) value.Value {
		return e.Later(taken.Value(), func() value.Value { return e.unifyBranches(branches).Convert(taken.Value()) })
	}
	switch {
	case !known:
		return e.Choose(condition, result(branches[0]), result(branches[1]))
	case truth:
		return result(branches[0]).From(condition)
	default:
		return result(branches[1]).From(condition)
	}
}

// unifyBranches leaves out a branch that has no type.
func (e Env) unifyBranches(branches [2]branch) value.Unification {
	for i, one := range branches {
		switch other := branches[1-i].Value(); {
		case one.Value().Failed() && failsUntyped(one.expr):
			return e.Unify(other)
		case one.Value().IsUntypedNull():
			return value.Unification{Convert: func(v value.Value) value.Value {
				if !v.IsUntypedNull() || other.Failed() && failsUntyped(branches[1-i].expr) {
					return v
				}
				if t, known := e.TypeOf(other); known {
					return v.Typed(t)
				}
				return e.Loosen(v)
			}}
		}
	}
	return e.Unify(branches[0].Value(), branches[1].Value())
}

// doubtType is for a failure that is passed over. It may still have a type, which does not fit.
func (e Env) doubtType(expr hclsyntax.Expression, v value.Value) {
	if v.Failed() && !failsUntyped(expr) {
		e.Doubts++
	}
}

// failsUntyped reports whether HCL gives an expression no type when it fails. A template, for one, is still a string.
func failsUntyped(expr hclsyntax.Expression) bool {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.FunctionCallExpr:
		return true
	case *hclsyntax.ParenthesesExpr:
		return failsUntyped(expr.Expression)
	case *hclsyntax.RelativeTraversalExpr:
		return failsUntyped(expr.Source)
	case *hclsyntax.IndexExpr:
		return failsUntyped(expr.Collection)
	default:
		return false
	}
}
