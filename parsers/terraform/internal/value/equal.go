package value

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Differ reports whether two values are unequal, whatever their unknown and loose parts turn out to be.
func (m *Meter) Differ(a, b Value) bool {
	m.Spend(1)
	switch {
	case a.Failed() || b.Failed():
		return false
	case a.IsNull() || b.IsNull():
		return a.hasValue() || b.hasValue()
	case a.kind() != "" && b.kind() != "" && a.kind() != b.kind():
		return a.hasValue() || b.hasValue()
	case a.Opaque() || b.Opaque():
		return a.IsObject() && b.IsBlank() || b.IsObject() && a.IsBlank()
	case a.IsList() != b.IsList() || is[*Map](a) != is[*Map](b):
		return true
	case a.IsList():
		return m.listsDiffer(a, b)
	case is[*Map](a):
		x, y := a.Shape.(*Map), b.Shape.(*Map)
		return x.Rest == nil && y.Rest == nil && (!slices.Equal(x.Keys(), y.Keys()) ||
			slices.ContainsFunc(x.Keys(), func(name string) bool { return m.Differ(x.Entries[name].Value(), y.Entries[name].Value()) }))
	}
	x, knownX := a.AsString()
	y, knownY := b.AsString()
	if knownX && knownY {
		return x != y && (a.IsString() && b.IsString() || !sameNumber(a, b))
	}
	return a.IsBlank() && b.HasLiteral() || b.IsBlank() && a.HasLiteral()
}

func sameNumber(a, b Value) bool {
	x, okX := a.As(cty.Number)
	y, okY := b.As(cty.Number)
	return okX && okY && x.Equals(y).True()
}

func (m *Meter) listsDiffer(a, b Value) bool {
	if a.Type.IsSetType() || b.Type.IsSetType() {
		return a.isEmpty() != b.isEmpty()
	}
	return !slices.EqualFunc(a.Items(), b.Items(), func(x, y Value) bool { return !m.Differ(x, y) })
}

// hasValue reports whether v is certainly not null.
func (v Value) hasValue() bool { return !v.IsNull() && (!v.Opaque() || v.IsObject()) }

// IsBlank reports whether v is null or the empty string.
func (v Value) IsBlank() bool {
	s, known := v.AsString()
	return v.IsNull() || known && s == ""
}

// HasLiteral reports whether v is a partly unknown string that cannot be empty.
func (v Value) HasLiteral() bool {
	text, _ := v.Shape.(Text)
	return slices.ContainsFunc(text, func(part Part) bool { return part.Symbol == nil })
}

// kind names the type of v without that of its elements, and is empty if even that is not known.
func (v Value) kind() string {
	scalar, isScalar := v.Shape.(Scalar)
	switch t := v.Type; {
	case v.IsString():
		return "string"
	case t.IsListType():
		return "list"
	case t.IsMapType():
		return "map"
	case v.Loose:
		return ""
	case t.IsSetType():
		return "set"
	case isScalar:
		return scalar.Type().FriendlyName()
	case t == cty.Number || t == cty.Bool:
		return t.FriendlyName()
	case v.IsList() || t.IsTupleType():
		return "tuple"
	case is[*Map](v) || t.IsObjectType():
		return "object"
	default:
		return ""
	}
}
