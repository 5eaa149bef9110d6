package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

var operators = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr: "or", hclsyntax.OpLogicalAnd: "and", hclsyntax.OpLogicalNot: "not",
	hclsyntax.OpEqual: "equal", hclsyntax.OpNotEqual: "unequal",
	hclsyntax.OpGreaterThan: "more", hclsyntax.OpGreaterThanOrEqual: "atleast",
	hclsyntax.OpLessThan: "less", hclsyntax.OpLessThanOrEqual: "atmost",
	hclsyntax.OpAdd: "add", hclsyntax.OpSubtract: "subtract", hclsyntax.OpMultiply: "multiply",
	hclsyntax.OpDivide: "divide", hclsyntax.OpModulo: "modulo", hclsyntax.OpNegate: "negate",
}

func (e Env) binary(expr *hclsyntax.BinaryOpExpr) value.Value {
	left, right := e.Eval(expr.LHS), e.Eval(expr.RHS)
	switch expr.Op {
	case hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr:
		e.doubtOperand(expr.LHS, left)
		e.doubtOperand(expr.RHS, right)
		return e.logical(expr.Op, left, right)
	case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
		equal, known := e.equal(left, right)
		if result := value.Bool(equal == (expr.Op == hclsyntax.OpEqual)); known && (left.IsBlank() || right.IsBlank()) {
			return result.From(left, right)
		} else if known {
			return result.From(e.Origins(left, right))
		}
	}
	return e.operate(expr.Op, left, right)
}

// doubtOperand is doubtType for && and ||, to which a comparison that fails is still a bool.
func (e Env) doubtOperand(expr hclsyntax.Expression, v value.Value) {
	if _, isOperation := expr.(*hclsyntax.BinaryOpExpr); !isOperation {
		e.doubtType(expr, v)
	}
}

// equal compares as == does: values of two types are never equal, unless both are null.
func (e Env) equal(a, b value.Value) (equal, known bool) {
	if a.IsNull() && b.IsNull() {
		return true, true
	} else if e.Differ(a, b) {
		return false, true
	}
	var operands [2]cty.Value
	for i, v := range []value.Value{a, b} {
		operands[i], known = e.Cty(v)
		if loose, _ := e.Looseness(v); loose || !known {
			return false, e.Differ(a.Settled(), b.Settled())
		}
	}
	result := operands[0].Equals(operands[1])
	return result.RawEquals(cty.True), result.IsKnown()
}

// logical mirrors the ShortCircuit of && and || in HCL 2.24, which Terraform has from 1.12:
// one operand decides although the other fails, and to && a null is false.
func (e Env) logical(operation *hclsyntax.Operation, left, right value.Value) value.Value {
	decisive := operation == hclsyntax.OpLogicalOr
	for _, operand := range []value.Value{left, right} {
		if e.strict && e.Refuses(operand, cty.Bool, nil) {
			return value.Fail("an operand must be a bool").From(operand)
		}
	}
	pairs := [][2]value.Value{{left, right}, {right, left}}
	for _, pair := range pairs {
		if truth, known := pair[0].AsBool(); known && truth == decisive || pair[0].IsNull() && !decisive {
			return pair[0].With(value.Bool(decisive).Shape).From(pair[1])
		}
	}
	for _, pair := range pairs {
		_, known := pair[0].AsBool()
		if known && !pair[1].IsNull() {
			return e.Convert(pair[1], cty.Bool, nil).From(pair[0])
		}
		if !known && pair[1].Failed() && !pair[0].Failed() && !pair[0].IsNull() && !e.Refuses(pair[0], cty.Bool, nil) {
			// The plan succeeds only where the unknown operand decides.
			e.Doubts++
			return pair[0].With(value.Bool(decisive).Shape)
		}
	}
	return e.operate(operation, left, right)
}

func (e Env) operate(operation *hclsyntax.Operation, operands ...value.Value) value.Value {
	result := e.callLibrary(operators[operation], operation.Impl, operands)
	if result.Opaque() {
		result.Type = operation.Type
	}
	return result
}
