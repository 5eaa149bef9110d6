package value

import "github.com/zclconf/go-cty/cty"

// Attr returns v.name.
func (m *Meter) Attr(v Value, name string) Value {
	if table, ok := v.Shape.(*Map); ok && table.Entries[name] != nil {
		m.Spend(1)
		return table.Entries[name].Value().From(v)
	}
	return m.Index(v, String(name))
}

// Index returns collection[key].
func (m *Meter) Index(collection, key Value) Value {
	m.Spend(1)
	if key.Failed() {
		return key
	}
	if collection.IsSet() {
		return Fail("a set has no element at an index").From(collection)
	}
	if items := collection.Items(); items != nil {
		if i, ok := key.AsInt(); ok && i >= 0 && i < len(items) {
			return items[i].From(key, collection)
		}
	}
	name, known := key.AsString()
	switch shape := collection.Shape.(type) {
	case Failure:
		return collection
	case nil, Scalar, Text:
		return Fail("the value has no element %s", m.Symbol(key).Label).From(collection, key)
	case *Choice:
		return m.Choose(shape.If, m.Index(shape.Then, key), m.Index(shape.Else, key)).From(collection)
	case *Map:
		if entry := shape.Entries[name]; known && entry != nil {
			return entry.Value().From(key, collection)
		}
		if known && shape.Rest != nil {
			return Value{Shape: shape.Rest.Attr(name)}.From(key, collection)
		}
	case Object:
		if scalar, ok := key.Shape.(Scalar); ok && scalar.Type() == cty.Number {
			// Without a schema, a block cannot be told from a list of one block.
			return collection
		}
		if known {
			return shape.Attr(name).From(key, collection)
		}
	case *Symbol:
		if known {
			return Value{Shape: shape.Attr(name), Type: elementType(collection.Type, name), Loose: collection.Loose}.From(collection, key)
		}
	}
	if known || key.IsNull() || key.IsCollection() {
		return Fail("the collection has no element %s", m.Symbol(key).Label).From(key, collection)
	}
	return m.pick(collection, key)
}

// elementType returns the type of one element or attribute, or cty.NilType.
func elementType(t cty.Type, name string) cty.Type {
	switch {
	case t.IsCollectionType():
		return t.ElementType()
	case t.IsObjectType():
		return t.AttributeTypes()[name]
	default:
		return cty.NilType
	}
}

// pick returns the element at an unknown key. Attributes are picked one by one,
// so that an edit to one attribute of an element leaves the others the same.
func (m *Meter) pick(collection, key Value) Value {
	table, ok := collection.Shape.(*Map)
	if ok && table.Rest != nil && table.Rest.Sample != nil {
		if sampleKey, element := table.Rest.Sample(); m.Symbol(sampleKey).Key == m.Symbol(key).Key {
			return element.From(key, collection)
		}
	}
	if !ok || table.Rest != nil || len(table.Entries) == 0 {
		return m.UnknownCall("element", collection, key)
	}
	names := table.Keys()
	first := table.Entries[names[0]].Value()
	_, known := first.AsString()
	uniform, nested := known, true
	for _, name := range names {
		element := table.Entries[name].Value()
		uniform = uniform && m.Symbol(element).Key == m.Symbol(first).Key
		nested = nested && (is[*Map](element) || element.IsObject())
	}
	if uniform {
		return first.From(collection)
	}
	whole := m.UnknownCall("element", collection, key)
	if !nested {
		return whole
	}
	return Value{Secret: whole.Secret, Trace: collection.Trace, Shape: Object{Symbol: m.Symbol(whole), Attr: func(attribute string) Value {
		column := map[string]*Entry{}
		for _, name := range names {
			cell := m.Attr(table.Entries[name].Value(), attribute)
			if cell.Failed() {
				cell = Value{}
			}
			column[name] = Ready(cell)
		}
		return m.pick(MapOf(column), key)
	}}}
}

// Element is one key and value of a collection.
type Element struct {
	Key, Value Value
	// Sample is set for the one element that stands for all the unknown ones.
	Sample bool
}

// Elements lists a collection as a for expression sees it.
func (m *Meter) Elements(collection Value) (elements []Element, ok bool) {
	switch shape := collection.Shape.(type) {
	case List:
		m.Spend(len(shape.Items))
		for i, item := range shape.Items {
			element := Element{Key: Int(i), Value: item.From(collection)}
			if collection.Type.IsSetType() {
				element.Key = element.Value
			}
			elements = append(elements, element)
		}
	case *Map:
		m.Spend(len(shape.Entries))
		for _, name := range shape.Keys() {
			entry := shape.Entries[name]
			key := Value{Shape: String(name).Shape, Trace: entry.KeyTrace}
			elements = append(elements, Element{Key: key.From(collection), Value: entry.Value().From(collection)})
		}
		if shape.Rest != nil {
			elements = append(elements, m.sample(collection.With(shape.Rest)))
		}
	case *Symbol, *Choice, Object:
		elements = append(elements, m.sample(collection))
	default:
		return nil, false
	}
	return elements, true
}

func (m *Meter) sample(collection Value) Element {
	symbol := m.Symbol(collection)
	if symbol.Sample != nil {
		key, element := symbol.Sample()
		return Element{Key: key.From(collection), Value: element.From(collection), Sample: true}
	}
	return Element{
		Key:    collection.With(newSymbol("key("+symbol.Key+")", "a key of "+symbol.Label)),
		Value:  collection.With(newSymbol(symbol.Key+"[*]", symbol.Label+"[*]")),
		Sample: true,
	}
}

// Sampled returns an unknown collection of which any one element is described.
func (m *Meter) Sampled(whole, key, element Value) Value {
	symbol := *m.Symbol(whole)
	symbol.Sample = func() (Value, Value) { return key, element }
	return whole.With(&symbol)
}

// MapValues returns a map whose entries pass through f when they are read.
func (m *Meter) MapValues(from *Map, f func(Value) Value) *Map {
	m.Spend(len(from.Entries))
	entries := make(map[string]*Entry, len(from.Entries))
	for name, entry := range from.Entries {
		entries[name] = Lazy(entry.KeyTrace, func() Value { return f(entry.Value()) })
	}
	return &Map{Entries: entries, Rest: from.Rest}
}
