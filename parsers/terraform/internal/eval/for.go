package eval

import (
	"maps"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// stepsPerIteration reflects what binding and keeping one element allocates.
const stepsPerIteration = 8

func (e Env) comprehension(expr *hclsyntax.ForExpr) value.Value {
	collection := e.Eval(expr.CollExpr)
	return e.eachBranch(collection, func(collection value.Value) value.Value {
		elements, ok := e.Elements(collection)
		if !ok {
			return value.Fail("a for expression needs a collection").From(collection)
		}
		if e.strict && expr.CondExpr != nil {
			// HCL tries the condition before it looks at any element.
			element := value.Unknown("element")
			if condition := e.with(expr.KeyVar, element).with(expr.ValVar, element).condition(expr.CondExpr); condition.Failed() {
				return condition
			}
		}
		e.Spend(len(elements) * stepsPerIteration)
		result := comprehension{expr: expr, entries: map[string]*value.Entry{}, origin: collection}
		for _, element := range elements {
			result.add(e.with(expr.KeyVar, element.Key).with(expr.ValVar, element.Value), element)
		}
		return result.value(e)
	})
}

// comprehension gathers the results of a for expression.
type comprehension struct {
	expr    *hclsyntax.ForExpr
	origin  value.Value
	items   []value.Value
	entries map[string]*value.Entry
	// unsure holds the key, value and condition of each element whose key or
	// presence is unknown.
	unsure []value.Value
	// conditions holds their conditions alone.
	conditions []value.Value
	// possible holds those of them whose key is known.
	possible map[string]*value.Entry
	// failure is that of a key or a condition inside try.
	failure value.Value
}

func (c *comprehension) add(e Env, element value.Element) {
	condition := value.Bool(true)
	if c.expr.CondExpr != nil {
		condition = e.condition(c.expr.CondExpr)
	}
	included, known := condition.AsBool()
	if known && !included {
		c.origin = c.origin.From(condition)
		return
	}
	key := element.Key
	if c.expr.KeyExpr != nil {
		key = required(e.Eval(c.expr.KeyExpr), cty.String, "a key")
	}
	result := value.Lazy(value.Join(key.Trace, condition.Trace), func() value.Value { return e.Eval(c.expr.ValExpr) })
	name, named := key.AsString()
	switch {
	case e.strict && condition.Failed():
		c.failure = condition
	case e.strict && known && !element.Sample && key.Failed():
		c.failure = key
	case !known || element.Sample || c.expr.KeyExpr != nil && !named:
		c.unsure, c.conditions = append(c.unsure, key, result.Value(), condition), append(c.conditions, condition)
		if named && !element.Sample {
			if c.possible == nil {
				c.possible = map[string]*value.Entry{}
			}
			c.possible[name] = result
		}
	case c.expr.KeyExpr == nil:
		c.items = append(c.items, result.Value().From(condition))
	case c.expr.Group:
		var group []value.Value
		if earlier := c.entries[name]; earlier != nil {
			group = earlier.Value().Items()
		}
		c.entries[name] = value.Ready(value.ListOf(append(group, result.Value())...))
		if e.strict && result.Value().Failed() {
			c.failure = result.Value()
		}
	case e.strict && c.entries[name] != nil:
		c.failure = value.Fail("two elements have the same key").From(key)
	default:
		c.entries[name] = result
	}
	c.origin.Secret = c.origin.Secret || key.Secret
}

func (c *comprehension) value(e Env) value.Value {
	if c.failure.Failed() {
		return c.failure
	}
	sure := c.origin.With(&value.Map{Entries: c.entries})
	if c.expr.KeyExpr == nil {
		sure = c.origin.With(value.List{Items: c.items})
	}
	if c.unsure == nil {
		return sure
	}
	if c.expr.KeyExpr == nil {
		return e.Sampled(e.UnknownCall("for", append(c.unsure, sure)...), c.unsure[0], c.unsure[1])
	}
	if len(c.possible) < len(c.conditions) {
		rest := e.Sampled(e.UnknownCall("for", c.unsure...), c.unsure[0], c.unsure[1])
		return sure.With(&value.Map{Entries: c.entries, Rest: e.Symbol(rest)}).From(rest)
	}
	// Every key is known, and only the filter is not.
	maps.Copy(c.possible, c.entries)
	return e.Choose(e.UnknownCall("filter", c.conditions...), c.origin.With(&value.Map{Entries: c.possible}), sure)
}
