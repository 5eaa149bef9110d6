package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// maxDepth bounds expressions and the chains of references between them.
const maxDepth = 5000

// Env is a module instance with the names that are bound inside one of its blocks.
type Env struct {
	*Scope
	bound *binding
	// boundOnly is set in a template file, which sees only what is bound.
	boundOnly bool
	// strict is set inside try and can, where a failure decides the result. Elsewhere it fails the
	// plan, so there the part that fails spoils nothing else, and what is not read is not evaluated.
	strict bool
	// forDecoder is set for a call of file that is the argument of yamldecode or jsondecode.
	forDecoder bool
}

type binding struct {
	name  string
	value value.Value
	next  *binding
}

// splatItem is the name under which a splat binds its element.
const splatItem = "*"

func (e Env) with(name string, v value.Value) Env {
	e.bound = &binding{name, v, e.bound}
	return e
}

func (e Env) lookup(name string) (value.Value, bool) {
	for b := e.bound; b != nil; b = b.next {
		if b.name == name {
			return b.value, true
		}
	}
	return value.Value{}, false
}

// Eval evaluates an expression. A nil expression is null.
func (e Env) Eval(expr hclsyntax.Expression) value.Value {
	if expr == nil {
		return value.Value{}
	}
	at, outer, doubts := expr.Range(), e.at, e.Doubts
	e.enter(at)
	e.Spend(1)
	if e.depth++; e.depth > maxDepth {
		panic(&value.Abort{Err: source.Limit("expressions and references nest deeper than the limit of %d", maxDepth)})
	}
	v := e.evaluate(expr)
	if from := e.generated[expr]; from != nil {
		v = from.complete(e, v)
	}
	v.Trace = value.At(at, v.Trace)
	e.depth--
	if e.at = outer; !e.strict {
		e.Doubts = doubts
	}
	return v
}

func (e Env) evaluate(expr hclsyntax.Expression) value.Value {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.FromCty(expr.Val, nil)
	case *evaluated:
		return expr.entry.Value()
	case *hclsyntax.ParenthesesExpr:
		return e.Eval(expr.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return e.Eval(expr.Wrapped)
	case *hclsyntax.TemplateExpr:
		if expr.IsStringLiteral() {
			return e.evaluate(expr.Parts[0])
		}
		return e.Concat(e.all(expr.Parts)...)
	case *hclsyntax.TemplateJoinExpr:
		return e.Function("join", value.String(""), e.Eval(expr.Tuple))
	case *hclsyntax.ScopeTraversalExpr:
		return e.traverse(e.reference(expr.Traversal))
	case *hclsyntax.RelativeTraversalExpr:
		return e.traverse(e.Eval(expr.Source), expr.Traversal)
	case *hclsyntax.IndexExpr:
		return e.Index(e.Eval(expr.Collection), e.Eval(expr.Key))
	case *hclsyntax.SplatExpr:
		return e.whole(e.splat(e.Eval(expr.Source), expr.Each))
	case *hclsyntax.AnonSymbolExpr:
		item, _ := e.lookup(splatItem)
		return item
	case *hclsyntax.TupleConsExpr:
		return e.whole(value.ListOf(e.all(expr.Exprs)...))
	case *hclsyntax.ObjectConsExpr:
		return e.whole(e.object(expr))
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(expr.Wrapped); name != "" && !expr.ForceNonLiteral {
			return value.String(name)
		}
		return e.Eval(expr.Wrapped)
	case *hclsyntax.ConditionalExpr:
		return e.conditional(expr)
	case *hclsyntax.ForExpr:
		return e.whole(e.comprehension(expr))
	case *hclsyntax.UnaryOpExpr:
		return e.operate(expr.Op, e.Eval(expr.Val))
	case *hclsyntax.BinaryOpExpr:
		return e.binary(expr)
	case *hclsyntax.FunctionCallExpr:
		return e.call(expr)
	default:
		return value.Fail("the expression is not valid")
	}
}

// whole returns a new collection, or inside try the first of its elements that fails.
func (e Env) whole(collection value.Value) value.Value {
	if e.strict && collection.IsCollection() {
		elements, _ := e.Elements(collection)
		if i := slices.IndexFunc(elements, func(element value.Element) bool { return element.Value.Failed() }); i >= 0 {
			return elements[i].Value
		}
	}
	return collection
}

func (e Env) all(exprs []hclsyntax.Expression) []value.Value {
	values := make([]value.Value, len(exprs))
	for i, expr := range exprs {
		values[i] = e.Eval(expr)
	}
	return values
}

func (e Env) traverse(v value.Value, traversal hcl.Traversal) value.Value {
	for _, traverser := range traversal {
		switch traverser := traverser.(type) {
		case hcl.TraverseAttr:
			v = e.Attr(v, traverser.Name)
		case hcl.TraverseIndex:
			v = e.Index(v, e.FromCty(traverser.Key, nil))
		}
	}
	return v
}

// splat mirrors SplatExpr.Value of HCL 2.24.
func (e Env) splat(source value.Value, each hclsyntax.Expression) value.Value {
	items, isList := []value.Value{source}, source.Type.IsListType() || source.Type.IsSetType()
	switch shape := source.Shape.(type) {
	case nil:
		if items = nil; isList || source.Type.IsTupleType() {
			return value.Fail("a null list has no elements").From(source)
		}
	case value.Failure:
		return source
	case value.List:
		items = shape.Items
	case *value.Symbol, *value.Choice:
		elements, _ := e.Elements(source)
		one := e.with(splatItem, elements[0].Value).Eval(each)
		return e.Sampled(e.UnknownCall("splat", one), elements[0].Key, one)
	}
	var results []value.Value
	if traversal := plainTraversal(each); traversal != nil && len(items) > 1 {
		results = e.column(items, traversal)
	} else {
		for _, item := range items {
			results = append(results, e.with(splatItem, item).Eval(each))
		}
	}
	result := source.With(value.List{Items: results})
	if result.Loose = source.Loose && source.IsList(); isList {
		result.Type = anyList
	}
	if isList && len(items) == 0 {
		return e.emptySplat(result, source.Type.ElementType(), each)
	}
	return result
}

// emptySplat gives an empty list the type that its elements would have.
func (e Env) emptySplat(result value.Value, element cty.Type, each hclsyntax.Expression) value.Value {
	t, known := e.TypeOf(e.with(splatItem, value.Unknown("element").Typed(element)).Eval(each))
	if known {
		return result.Typed(cty.List(t))
	}
	// The elements' type may lack the attribute.
	e.Doubts++
	return e.Loosen(result)
}

// plainTraversal returns the traversal of a splat that evaluates nothing else.
func plainTraversal(each hclsyntax.Expression) hcl.Traversal {
	if relative, ok := each.(*hclsyntax.RelativeTraversalExpr); ok {
		if _, direct := relative.Source.(*hclsyntax.AnonSymbolExpr); direct {
			return relative.Traversal
		}
	}
	return nil
}

type columnKey struct {
	first     *value.Value
	count     int
	traversal string
}

// column follows the same traversal from each item. Every instance of a block tends
// to ask for the same column, so it is kept.
func (e Env) column(items []value.Value, traversal hcl.Traversal) []value.Value {
	key := columnKey{first: &items[0], count: len(items)}
	for _, traverser := range traversal {
		switch traverser := traverser.(type) {
		case hcl.TraverseAttr:
			key.traversal += "." + traverser.Name
		case hcl.TraverseIndex:
			key.traversal += addr.KeyOf(traverser.Key)
		}
	}
	if e.columns[key] == nil {
		for _, item := range items {
			e.columns[key] = append(e.columns[key], e.traverse(item, traversal))
		}
	}
	return e.columns[key]
}

func (e Env) object(expr *hclsyntax.ObjectConsExpr) value.Value {
	built := &value.Map{Entries: make(map[string]*value.Entry, len(expr.Items))}
	var unnamed []value.Value
	secret := false
	for _, item := range expr.Items {
		key := e.Eval(item.KeyExpr)
		secret = secret || key.Secret
		if name, known := key.AsString(); known {
			if earlier := built.Entries[name]; earlier != nil && e.strict && earlier.Value().Failed() {
				return earlier.Value()
			}
			built.Entries[name] = value.Lazy(key.Trace, func() value.Value { return e.Eval(item.ValueExpr) })
		} else if key = required(key, cty.String, "a key"); key.Failed() {
			return key
		} else {
			unnamed = append(unnamed, key, e.Eval(item.ValueExpr))
		}
	}
	if unnamed != nil {
		rest := e.Sampled(e.UnknownCall("map", unnamed...), unnamed[0], unnamed[1])
		built.Rest, secret = e.Symbol(rest), secret || rest.Secret
	}
	return value.Value{Shape: built, Secret: secret}
}

// required returns a failure for a value that is null, or certainly not of a primitive type.
func required(v value.Value, primitive cty.Type, what string) value.Value {
	_, isScalar := v.Shape.(value.Scalar)
	if _, fits := v.As(primitive); v.IsNull() || v.IsCollection() || isScalar && !fits {
		return value.Fail("%s must be a %s", what, primitive.FriendlyName()).From(v)
	}
	return v
}
