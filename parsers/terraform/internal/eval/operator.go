package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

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
	for _, pair := range [][2]value.Value{{left, right}, {right, left}} {
		one, other := pair[0], pair[1]
		switch expr.Op {
		case hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr:
			if truth, known := one.AsBool(); known {
				if truth == (expr.Op == hclsyntax.OpLogicalOr) {
					return one.With(value.Bool(truth).Shape).From(other)
				}
				return other.From(one)
			}
		case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
			if isBlank(one) && certainlyNotBlank(other, one) {
				return value.Bool(expr.Op == hclsyntax.OpNotEqual).From(left, right)
			}
		}
	}
	return e.operate(expr.Op, left, right)
}

func isBlank(v value.Value) bool {
	s, known := v.AsString()
	return v.IsNull() || known && s == ""
}

// certainlyNotBlank reports whether a partly unknown value differs from a blank one.
func certainlyNotBlank(v, blank value.Value) bool {
	switch shape := v.Shape.(type) {
	case value.List, *value.Map, value.Object:
		return true
	case value.Text:
		return blank.IsNull() || slices.ContainsFunc(shape, func(part value.Part) bool { return part.Symbol == nil })
	default:
		return false
	}
}

func (e Env) operate(operation *hclsyntax.Operation, operands ...value.Value) value.Value {
	return e.callLibrary(operators[operation], operation.Impl, operands)
}
