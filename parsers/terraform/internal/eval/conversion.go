package eval

import (
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

var (
	anyList = cty.List(cty.DynamicPseudoType)
	anySet  = cty.Set(cty.DynamicPseudoType)
	anyMap  = cty.Map(cty.DynamicPseudoType)
)

// convert is [value.Meter.Convert] for a function, which fails as a whole inside try.
func (e Env) convert(v value.Value, t cty.Type, defaults *typeexpr.Defaults) value.Value {
	_, isMap := v.Shape.(*value.Map)
	misfit := isMap && !t.IsMapType() && !t.IsObjectType() || v.IsList() && !t.IsListType() && !t.IsSetType() && !t.IsTupleType()
	if v.IsNull() && v.Loose {
		// A null of another type is refused.
		e.Doubts++
	}
	if misfit && t != cty.DynamicPseudoType || (e.strict || v.IsNull()) && e.Refuses(v, t, defaults) {
		return value.Fail("the value is not of type %s", t.FriendlyNameForConstraint()).From(v)
	}
	return e.Convert(v, t, defaults)
}

// conversion returns a function such as tolist.
func conversion(t cty.Type) nativeCall {
	return func(e Env, args []value.Value) (value.Value, bool) { return e.convert(args[0], t, nil), true }
}
