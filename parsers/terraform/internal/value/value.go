// Package value holds Terraform values that may be partly unknown, and that
// remember the lines and resources they came from.
package value

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Value is the result of an expression. The zero Value is null.
type Value struct {
	Shape Shape
	Trace *Trace
	// Type is that of a list, a set or a map, and of a null or an unknown that was converted. Where
	// it says any, the elements tell. It is cty.NilType for all else, such as a tuple or an object.
	Type   cty.Type
	Secret bool
	// Loose is set if Terraform converts the value to a type that is not known offline: a number
	// or a bool may be a string, a tuple or a set a list, and an object a map.
	Loose bool
}

// Shape is a [Scalar], [Text], [*Symbol], [List], [*Map], [*Choice], [Object]
// or [Failure]. It is nil for null.
type Shape interface{ shape() }

// Scalar is a known string, number or bool.
type Scalar struct{ cty.Value }

// Symbol is a value that cannot be known offline.
type Symbol struct {
	// Key is equal for expressions that must have equal values.
	Key string
	// Label is the expression for people.
	Label string
	// Exists is set for a variable or a resource's attribute, which try cannot miss.
	Exists bool
	// Fallback is the value that the expression has where nothing overrides it, or "".
	Fallback string
	// FromEnvironment is set for a variable of the process that has a default, which is its Fallback.
	FromEnvironment bool
	// Sample, if set, yields the key and value of any one element.
	Sample func() (key, element Value)
	// Encodes, if set, is the partly known value of which this is the YAML or JSON.
	Encodes *Value
}

// List is a list, tuple or set.
type List struct{ Items []Value }

// Map is a map or object, whose entries are evaluated when they are read.
type Map struct {
	Entries map[string]*Entry
	// Rest, if set, is an unknown map that may hold further entries.
	Rest *Symbol
	keys []string
	// settled, if set, is the same map with its final type.
	settled *Entry
}

// Entry is one element of a [Map].
type Entry struct {
	// KeyTrace is where the key came from.
	KeyTrace *Trace
	compute  func() Value
	running  bool
	value    Value
}

// Choice is a conditional whose condition is unknown.
type Choice struct{ If, Then, Else Value }

// Object is a resource or module, whose attribute names are not known.
type Object struct {
	*Symbol
	Attr func(name string) Value
}

// Failure is an expression that Terraform would refuse.
type Failure struct{ Reason string }

func (Scalar) shape()  {}
func (Text) shape()    {}
func (*Symbol) shape() {}
func (List) shape()    {}
func (*Map) shape()    {}
func (*Choice) shape() {}
func (Failure) shape() {}

// String returns a known string.
func String(s string) Value { return Value{Shape: Scalar{cty.StringVal(s)}} }

// Int returns a known number.
func Int(n int) Value { return Value{Shape: Scalar{cty.NumberIntVal(int64(n))}} }

// Bool returns a known bool.
func Bool(b bool) Value { return Value{Shape: Scalar{cty.BoolVal(b)}} }

// Unknown returns a symbol that is compared by the text that people see.
func Unknown(expression string) Value {
	return Value{Shape: &Symbol{Key: expression, Label: expression, Exists: true}}
}

// Fail returns a [Failure].
func Fail(format string, args ...any) Value {
	return Value{Shape: Failure{fmt.Sprintf(format, args...)}}
}

// ListOf returns a tuple of the items.
func ListOf(items ...Value) Value { return Value{Shape: List{Items: items}} }

// MapOf returns an object of the entries.
func MapOf(entries map[string]*Entry) Value { return Value{Shape: &Map{Entries: entries}} }

// Ready returns an entry that holds v.
func Ready(v Value) *Entry { return &Entry{value: v} }

// Lazy returns an entry that is computed once, when it is first read.
func Lazy(key *Trace, compute func() Value) *Entry { return &Entry{KeyTrace: key, compute: compute} }

// Value returns the entry's value.
func (e *Entry) Value() Value {
	if e.compute != nil {
		if e.running {
			panic(&Abort{Err: errors.New("a value refers to itself in a cycle")})
		}
		e.running = true
		e.value = e.compute()
		e.compute = nil
	}
	return e.value
}

// Keys returns the known keys in Terraform's order.
func (m *Map) Keys() []string {
	if m.keys == nil {
		m.keys = slices.Sorted(maps.Keys(m.Entries))
	}
	return m.keys
}

// IsNull reports whether v is certainly null.
func (v Value) IsNull() bool { return v.Shape == nil }

// Failed reports whether v is a [Failure].
func (v Value) Failed() bool { return is[Failure](v) }

// IsList reports whether v is a [List].
func (v Value) IsList() bool { return is[List](v) }

// IsChoice reports whether v is a [Choice].
func (v Value) IsChoice() bool { return is[*Choice](v) }

// IsObject reports whether v is an [Object].
func (v Value) IsObject() bool { return is[Object](v) }

// IsCollection reports whether v is a [List] or a [Map].
func (v Value) IsCollection() bool { return is[List](v) || is[*Map](v) }

func is[S Shape](v Value) bool {
	_, ok := v.Shape.(S)
	return ok
}

// Opaque reports whether it is not even known if v is a string, a list or a map.
func (v Value) Opaque() bool { return is[*Symbol](v) || is[*Choice](v) || is[Object](v) }

// From returns v, noting that the sources had a part in it.
func (v Value) From(sources ...Value) Value {
	for _, source := range sources {
		v.Trace = Join(v.Trace, source.Trace)
		v.Secret = v.Secret || source.Secret
	}
	return v
}

// With returns another shape that has v's origins.
func (v Value) With(shape Shape) Value {
	return Value{Shape: shape, Trace: v.Trace, Secret: v.Secret}
}

// As converts a scalar by Terraform's rules.
func (v Value) As(primitive cty.Type) (cty.Value, bool) {
	scalar, ok := v.Shape.(Scalar)
	if !ok {
		return cty.NilVal, false
	}
	if scalar.Type() == primitive {
		return scalar.Value, true
	}
	converted, err := convert.Convert(scalar.Value, primitive)
	if err != nil {
		return cty.NilVal, false
	}
	CheckNumber(converted)
	return converted, true
}

// AsString returns v as a known string.
func (v Value) AsString() (string, bool) {
	if scalar, ok := v.Shape.(Scalar); ok && scalar.Type() == cty.Number {
		// cty prints every number at full precision, which is slow for an index.
		if whole, accuracy := scalar.AsBigFloat().Int64(); accuracy == big.Exact && (whole != 0 || !scalar.AsBigFloat().Signbit()) {
			return strconv.FormatInt(whole, 10), true
		}
	}
	s, ok := v.As(cty.String)
	if !ok {
		return "", false
	}
	return s.AsString(), true
}

// AsBool returns v as a known bool.
func (v Value) AsBool() (truth, known bool) {
	b, ok := v.As(cty.Bool)
	return ok && b.True(), ok
}

// IsTrue reports whether v is known to be true.
func (v Value) IsTrue() bool {
	truth, _ := v.AsBool()
	return truth
}

// AsInt returns v as a known whole number.
func (v Value) AsInt() (int, bool) {
	n, ok := v.As(cty.Number)
	if !ok || !n.AsBigFloat().IsInt() {
		return 0, false
	}
	whole, _ := n.AsBigFloat().Int64()
	return int(whole), true
}

// Items returns the elements of a list, and none for anything else.
func (v Value) Items() []Value {
	list, _ := v.Shape.(List)
	return list.Items
}
