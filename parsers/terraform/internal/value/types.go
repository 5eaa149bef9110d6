package value

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// maxTypeSize bounds the parts of the types that are unified, which takes cty quadratic time.
// Larger values are left loose.
const maxTypeSize = 256

// Typed returns v as a null, an unknown or a collection of that type.
func (v Value) Typed(t cty.Type) Value {
	v.Type = t
	return v
}

// IsString reports whether v certainly has the type string. It may be null or unknown.
func (v Value) IsString() bool {
	scalar, isScalar := v.Shape.(Scalar)
	return !v.Loose && (isScalar && scalar.Type() == cty.String || v.Type == cty.String || v.Type == cty.NilType && is[Text](v))
}

// IsSet reports whether v is certainly a set.
func (v Value) IsSet() bool { return v.Type.IsSetType() && !v.Loose }

// IsUntypedNull reports whether v is a null that nothing has given a type.
func (v Value) IsUntypedNull() bool {
	return v.IsNull() && !v.Loose && (v.Type == cty.NilType || v.Type == cty.DynamicPseudoType)
}

// TypeOf returns the type of v, and false if that is not known or too large.
func (m *Meter) TypeOf(v Value) (cty.Type, bool) { return m.typeOf(v, new(int)) }

func (m *Meter) typeOf(v Value, size *int) (cty.Type, bool) {
	m.Spend(1)
	if v = v.Settled(); v.Loose || *size > maxTypeSize {
		return cty.NilType, false
	}
	*size++
	switch {
	case v.IsString():
		return cty.String, true
	case v.IsUntypedNull():
		return cty.DynamicPseudoType, true
	case v.Type != cty.NilType && (v.IsNull() || v.isEmpty() || !v.Type.HasDynamicTypes()):
		return v.Type.WithoutOptionalAttributesDeep(), true
	}
	switch shape := v.Shape.(type) {
	case Scalar:
		return shape.Type(), true
	case List:
		return m.typeOfList(v, size)
	case *Map:
		return m.typeOfMap(shape, v.Type.IsMapType(), size)
	default:
		return cty.NilType, false
	}
}

func (m *Meter) typeOfList(list Value, size *int) (t cty.Type, known bool) {
	var types []cty.Type
	for _, item := range list.Items() {
		switch t, known = m.typeOf(item, size); {
		case !known:
			return cty.NilType, false
		case t == cty.DynamicPseudoType && list.Type.IsCollectionType() && len(list.Items()) > 1:
			// A null takes the type of the others.
			return cty.NilType, false
		case list.Type.IsListType():
			return cty.List(t), true
		case list.Type.IsSetType():
			return cty.Set(t), true
		}
		types = append(types, t)
	}
	return cty.Tuple(types), true
}

func (m *Meter) typeOfMap(table *Map, isMap bool, size *int) (cty.Type, bool) {
	types := map[string]cty.Type{}
	for _, name := range table.Keys() {
		t, known := m.typeOf(table.Entries[name].Value(), size)
		if !known || isMap && t == cty.DynamicPseudoType && len(table.Entries) > 1 {
			return cty.NilType, false
		} else if isMap {
			return cty.Map(t), true
		}
		types[name] = t
	}
	return cty.Object(types), table.Rest == nil
}

func (v Value) isEmpty() bool {
	if table, ok := v.Shape.(*Map); ok {
		return len(table.Entries) == 0 && table.Rest == nil
	}
	return v.IsList() && len(v.Items()) == 0
}

// collectionKey tells one list or map from another.
type collectionKey struct {
	table *Map
	first *Value
	count int
}

// Loosen returns v as it is after a conversion to a type that is not known.
func (m *Meter) Loosen(v Value) Value {
	m.Spend(1)
	v.Loose = !v.IsString()
	switch shape := v.Shape.(type) {
	case *Choice:
		v.Shape = &Choice{shape.If, m.Loosen(shape.Then), m.Loosen(shape.Else)}
	case *Map:
		v.Shape = m.loosenOnce(collectionKey{table: shape}, func() Shape { return m.MapValues(shape, m.Loosen) })
	case List:
		if items := shape.Items; len(items) > 0 {
			v.Shape = m.loosenOnce(collectionKey{first: &items[0], count: len(items)}, func() Shape { return List{mapItems(items, m.Loosen)} })
		}
	}
	return v
}

// loosenOnce keeps its result, since every instance of a block tends to ask for the same collection.
func (m *Meter) loosenOnce(key collectionKey, loosen func() Shape) Shape {
	if m.loosened == nil {
		m.loosened = map[collectionKey]Shape{}
	}
	if m.loosened[key] == nil {
		m.loosened[key] = loosen()
	}
	return m.loosened[key]
}

func mapItems(items []Value, f func(Value) Value) []Value {
	mapped := make([]Value, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// Looseness reports whether anything inside v is loose, and whether a number or a bool is.
func (m *Meter) Looseness(v Value) (loose, scalar bool) {
	m.Walk(v, func(inner Value) {
		if inner.Settled().Loose {
			loose, scalar = true, scalar || is[Scalar](inner)
		}
	})
	return loose, scalar
}

// Unification is the conversion of several values to the one type that they can all take.
type Unification struct {
	// Convert converts one of the values.
	Convert func(Value) Value
	// Conflict is set if there is no such type. Convert then leaves the values loose.
	Conflict bool
}

// Unify finds the common type of the elements of a collection, or of the results of a conditional.
func (m *Meter) Unify(values ...Value) Unification {
	unchanged := Unification{Convert: func(v Value) Value { return v }}
	if len(values) < 2 {
		return unchanged
	}
	var types []cty.Type
	total := 0
	for _, v := range values {
		size := 0
		t, known := m.typeOf(v, &size)
		if known && !slices.ContainsFunc(types, t.Equals) {
			types, total = append(types, t), total+size
		}
		if !known || total > maxTypeSize {
			isPrimitive := func(v Value) bool { return is[Scalar](v) || is[Text](v) }
			conflict := slices.ContainsFunc(values, Value.IsCollection) && slices.ContainsFunc(values, isPrimitive) && !slices.ContainsFunc(values, Value.IsNull)
			return Unification{Convert: m.unifyLoosely(values), Conflict: conflict}
		}
	}
	if len(types) == 1 {
		return unchanged
	}
	m.Spend(total * total / maxTypeSize)
	common, _ := convert.UnifyUnsafe(types)
	if common == cty.NilType {
		return Unification{Convert: m.Loosen, Conflict: true}
	}
	return Unification{Convert: func(v Value) Value { return m.Convert(v, common, nil) }}
}

// unifyLoosely is for values of which some have no known type. One string still makes strings
// of all, and a set makes sets of tuples.
func (m *Meter) unifyLoosely(values []Value) func(Value) Value {
	hasString := slices.ContainsFunc(values, Value.IsString)
	hasSet := slices.ContainsFunc(values, Value.IsSet) && !slices.ContainsFunc(values, func(v Value) bool { return v.Type.IsListType() })
	return func(v Value) Value {
		if hasString {
			v = m.Convert(v, cty.String, nil)
		} else if hasSet && v.IsList() {
			v = m.Convert(v, cty.Set(cty.DynamicPseudoType), nil)
		}
		return m.Loosen(v)
	}
}

// Later returns v after a conversion that needs other values. A string stays what it is, so
// whoever reads only strings, also out of maps, evaluates nothing else.
func (m *Meter) Later(v Value, converted func() Value) Value {
	if v.IsString() || v.Failed() {
		return v
	}
	switch shape := v.Shape.(type) {
	case *Symbol, Object:
		return m.Loosen(v)
	case *Map:
		m.Spend(len(shape.Entries))
		table := &Map{Entries: make(map[string]*Entry, len(shape.Entries)), Rest: shape.Rest, settled: Lazy(nil, converted)}
		for name, entry := range shape.Entries {
			table.Entries[name] = Lazy(entry.KeyTrace, func() Value {
				return m.Later(entry.Value(), func() Value { return m.Attr(Value{Shape: table.settled.Value().Shape}, name) })
			})
		}
		v.Shape, v.Loose = table, true
		return v
	default:
		return converted()
	}
}

// Settled returns a map of [Meter.Later] with its final type, and any other value as it is.
func (v Value) Settled() Value {
	if table, ok := v.Shape.(*Map); ok && table.settled != nil {
		settled := table.settled.Value().Settled()
		v.Shape, v.Type, v.Loose = settled.Shape, settled.Type, settled.Loose
	}
	return v
}
