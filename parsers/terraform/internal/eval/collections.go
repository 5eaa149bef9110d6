package eval

import (
	"maps"
	"math"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// merge keeps each known entry apart from the rest, also under an unknown map
// that may override it.
func merge(e Env, args []value.Value) (value.Value, bool) {
	merged := &value.Map{Entries: map[string]*value.Entry{}}
	var rests []value.Value
	var origin value.Value
	for i, arg := range args {
		origin = origin.From(arg)
		layer, isMap := arg.Shape.(*value.Map)
		if !isMap && !arg.Opaque() {
			fits := arg.IsUntypedNull() || arg.IsNull() && (arg.Loose || arg.Type.IsMapType() || arg.Type.IsObjectType())
			// After a null, cty lets an empty list pass.
			if fits || !e.strict && (arg.IsNull() || arg.IsList() && len(arg.Items()) == 0) {
				continue
			}
			return value.Value{}, false
		}
		if canBranch(args, i) {
			return e.callPerBranch("merge", args, i), true
		}
		if !isMap {
			layer = &value.Map{Rest: e.Symbol(arg)}
		}
		e.Spend(len(layer.Entries))
		if layer.Rest != nil {
			rest := arg.With(layer.Rest)
			rests = append(rests, rest)
			e.Spend(len(merged.Entries))
			for name, under := range merged.Entries {
				merged.Entries[name] = value.Lazy(under.KeyTrace, func() value.Value {
					return e.Function("lookup", rest, value.String(name), under.Value())
				})
			}
		}
		maps.Copy(merged.Entries, layer.Entries)
	}
	if len(rests) == 1 {
		merged.Rest = e.Symbol(rests[0])
	} else if len(rests) > 1 {
		merged.Rest = e.Symbol(e.UnknownCall("merge", rests...))
	}
	return e.typeMerged(origin.With(merged), args), true
}

// typeMerged makes a map of what maps of one type give. Anything else gives an object.
func (e Env) typeMerged(merged value.Value, args []value.Value) value.Value {
	isObject := func(v value.Value) bool { return !v.Type.IsMapType() && !v.Loose && !v.Opaque() }
	if len(args) == 0 || slices.ContainsFunc(args, isObject) {
		return merged
	}
	return e.Later(merged, func() value.Value {
		first, _ := e.TypeOf(args[0])
		for _, arg := range args {
			t, known := e.TypeOf(arg)
			if merged.Loose = !known; !known || !t.IsMapType() || !t.Equals(first) {
				return merged
			}
		}
		return merged.Typed(first)
	})
}

// lookup mirrors LookupFunc of Terraform 1.16.
func lookup(e Env, args []value.Value) (value.Value, bool) {
	key := required(args[1], cty.String, "a key")
	return e.eachBranch(args[0], func(collection value.Value) value.Value {
		name, known := key.AsString()
		table, isMap := collection.Shape.(*value.Map)
		hasEntry := isMap && table.Entries[name] != nil
		switch {
		case key.Failed():
			return key
		case !isMap && !collection.Opaque():
			return value.Fail("lookup needs a map").From(collection)
		case len(args) == 2:
			return e.Index(collection, key)
		case e.strict && e.refusesDefault(collection, args[2]):
			return value.Fail("the default of lookup is not of the map's type").From(collection, args[2])
		case known && (hasEntry || collection.IsObject()):
			return e.Index(collection, key)
		case isMap && table.Rest == nil && (known || len(table.Entries) == 0):
			return e.asElement(collection, args[2]).From(key, collection)
		case known && isMap:
			collection = collection.With(table.Rest)
		}
		return e.Overridable("lookup", collection, key, args[2])
	}), true
}

func (e Env) refusesDefault(collection, fallback value.Value) bool {
	t, known := e.TypeOf(collection)
	return known && t.IsMapType() && e.Refuses(fallback, t.ElementType(), nil)
}

// asElement converts the default of lookup to the type of a map's elements. An object has no such type.
func (e Env) asElement(collection, fallback value.Value) value.Value {
	if !collection.Type.IsMapType() && !collection.Loose {
		return fallback
	}
	_, isNumber := fallback.As(cty.Number)
	_, isBool := fallback.AsBool()
	if fallback.IsString() && !fallback.IsNull() && !isNumber && !isBool {
		return fallback
	}
	switch t, known := e.TypeOf(collection); {
	case known && t.IsMapType():
		return e.Convert(fallback, t.ElementType(), nil)
	case known, collection.Type == cty.NilType && !collection.Settled().Loose:
		return fallback
	case collection.Type.IsMapType() && fallback.IsCollection() && (!fallback.IsList() || len(fallback.Items()) > 0):
		// An object loses the attributes that the type lacks, and the items of a list may change their type.
		return e.UnknownCall("lookup", collection, fallback)
	default:
		// Here even a string may become a number or a bool.
		fallback = e.Loosen(fallback)
		fallback.Loose = true
		return fallback
	}
}

// coalesce mirrors CoalesceFunc of Terraform 1.16, which skips empty strings too.
func coalesce(e Env, args []value.Value) (value.Value, bool) {
	if e.strict && e.Unify(args...).Conflict {
		return value.Fail("the arguments of coalesce have no common type").From(args...), true
	}
	var candidates []value.Value
	var skipped value.Value
	for _, arg := range args {
		// An empty string is skipped only among strings.
		if arg.IsNull() || arg.IsBlank() && !slices.ContainsFunc(args, value.Value.IsCollection) {
			skipped = skipped.From(arg)
			continue
		}
		candidates = append(candidates, e.Later(arg, func() value.Value { return e.Unify(args...).Convert(arg) }))
		if slices.ContainsFunc(candidates[len(candidates)-1].Items(), value.Value.Failed) {
			// Terraform skips a list that does not take the common type.
			return e.UnknownCall("coalesce", args...), true
		}
		if _, isText := arg.Shape.(value.Text); !arg.Opaque() && !isText || arg.IsObject() || arg.HasLiteral() {
			break
		}
	}
	switch len(candidates) {
	case 0:
		return value.Fail("every argument of coalesce is empty").From(skipped), true
	case 1:
		return candidates[0].From(skipped), true
	default:
		return e.Overridable("coalesce", candidates...).From(skipped), true
	}
}

// concat gives a list where all its arguments are lists with a common type, and else a tuple.
func concat(e Env, args []value.Value) (value.Value, bool) {
	isTuple, allLists := false, true
	for i, arg := range args {
		if canBranch(args, i) {
			return e.callPerBranch("concat", args, i), true
		}
		if !arg.IsList() || arg.IsSet() {
			return value.Value{}, false
		}
		isTuple, allLists = isTuple || arg.Type == cty.NilType && !arg.Loose, allLists && arg.Type.IsListType()
	}
	var unification value.Unification
	if !isTuple {
		unification = e.Unify(args...)
		isTuple = unification.Conflict
	}
	var items []value.Value
	var last value.Value
	for _, last = range args {
		if !isTuple {
			last = unification.Convert(last)
		}
		e.Spend(len(last.Items()))
		items = append(items, last.Items()...)
	}
	result := value.ListOf(items...).From(args...)
	if result.Loose = !isTuple && last.Loose; !isTuple && allLists {
		result.Type = last.Type
		result.Loose = result.Loose || items == nil && slices.ContainsFunc(args, func(arg value.Value) bool { return !arg.Type.Equals(last.Type) })
	}
	return result, true
}

func flatten(e Env, args []value.Value) (value.Value, bool) {
	var items []value.Value
	var add func(list value.Value) bool
	add = func(list value.Value) bool {
		e.Spend(1 + len(list.Items()))
		for _, item := range list.Items() {
			item = item.From(list)
			switch item.Shape.(type) {
			case *value.Symbol, *value.Choice:
				return false
			case value.List:
				if !add(item) {
					return false
				}
			default:
				items = append(items, item)
			}
		}
		return true
	}
	flat := args[0].IsList() && add(args[0])
	return args[0].With(value.List{Items: items}), flat
}

func element(e Env, args []value.Value) (value.Value, bool) {
	return e.eachBranch(args[0], func(list value.Value) value.Value {
		position := required(args[1], cty.Number, "an index")
		i, known := position.AsInt()
		if n := len(list.Items()); known && (i == math.MaxInt || i == math.MinInt) {
			return value.Fail("the index of element is too large").From(position)
		} else if known && n > 0 {
			position = position.With(value.Int((i%n + n) % n).Shape)
		} else if n == 0 && !list.Opaque() {
			return value.Fail("element needs a list with an element").From(list)
		}
		return e.Index(list, position)
	}), true
}

// search returns the position of the first item that equals the one wanted, or -1.
func (e Env) search(list, wanted value.Value) (position int, known bool) {
	text, isText := wanted.AsString()
	isText = isText && wanted.IsString()
	e.Spend(len(list.Items()) / itemsPerStep)
	for i, item := range list.Items() {
		if other, ok := item.AsString(); ok && isText && item.IsString() && other != text {
			continue
		}
		if equal, known := e.equal(item, wanted); equal || !known {
			return i, known
		}
	}
	return -1, list.IsList()
}

func index(e Env, args []value.Value) (value.Value, bool) {
	if args[1].IsNull() || args[0].IsSet() || !args[0].IsList() && !args[0].Opaque() {
		return value.Fail("index needs a list and a value").From(args...), true
	}
	i, known := e.search(args[0], args[1])
	if i < 0 {
		return value.Fail("index finds no such element").From(args...), known
	}
	return value.Int(i).From(args[1], args[0].Items()[i]), known
}

// itemsPerStep is how many strings are compared in about the time of one step.
const itemsPerStep = 32

func contains(e Env, args []value.Value) (value.Value, bool) {
	if !args[0].IsList() && !args[0].Opaque() {
		return value.Fail("contains needs a list").From(args[0]), true
	}
	if args[1].IsNull() {
		// Terraform refuses a null before 1.16.
		e.Doubts++
		return e.UnknownCall("contains", args...), true
	}
	i, known := e.search(args[0], args[1])
	if i < 0 {
		return value.Bool(false).From(args...), known
	}
	return value.Bool(true).From(args[1], args[0].Items()[i]), known
}

func one(_ Env, args []value.Value) (value.Value, bool) {
	switch list := args[0]; {
	case list.Opaque():
		return value.Value{}, false
	case !list.IsList() || len(list.Items()) > 1:
		return value.Fail("one takes a list with at most one element").From(list), true
	case len(list.Items()) == 1:
		return list.Items()[0].From(list), true
	case list.Type == cty.NilType:
		return value.Value{Loose: list.Loose}.From(list), true
	default:
		return value.Value{Type: list.Type.ElementType(), Loose: list.Loose}.From(list), true
	}
}

func keysOrValues(keys bool) nativeCall {
	return func(e Env, args []value.Value) (value.Value, bool) {
		table, ok := args[0].Shape.(*value.Map)
		if !ok || table.Rest != nil {
			return value.Value{}, false
		}
		e.Spend(len(table.Entries))
		items := make([]value.Value, len(table.Entries))
		for i, name := range table.Keys() {
			if keys {
				items[i] = value.Value{Shape: value.String(name).Shape, Trace: table.Entries[name].KeyTrace}
			} else {
				items[i] = table.Entries[name].Value()
			}
		}
		list := args[0].With(value.List{Items: items})
		if list.Loose = args[0].Loose; args[0].Type.IsMapType() && keys {
			list.Type, list.Loose = cty.List(cty.String), false
		} else if args[0].Type.IsMapType() {
			list.Type = cty.List(args[0].Type.ElementType())
		}
		return list, true
	}
}

func length(e Env, args []value.Value) (value.Value, bool) {
	switch shape := args[0].Shape.(type) {
	case value.List:
		return args[0].With(value.Int(len(shape.Items)).Shape), true
	case *value.Map:
		return args[0].With(value.Int(len(shape.Entries)).Shape), shape.Rest == nil
	case *value.Choice:
		return e.eachBranch(args[0], func(branch value.Value) value.Value { return e.Function("length", branch) }), true
	case value.Scalar:
		if args[0].Loose {
			return e.UnknownCall("length", args[0]), true
		}
		return value.Fail("only a string or a collection has a length").From(args[0]), shape.Type() != cty.String
	default:
		return value.Value{}, false
	}
}

func zipmap(e Env, args []value.Value) (value.Value, bool) {
	keys, values := args[0].Items(), args[1].Items()
	if !args[0].IsList() || !args[1].IsList() || args[1].IsSet() || len(keys) != len(values) {
		return value.Value{}, false
	}
	e.Spend(len(keys))
	entries := map[string]*value.Entry{}
	for i, key := range keys {
		name, known := key.AsString()
		if !known {
			return value.Value{}, false
		}
		entries[name] = value.Lazy(key.Trace, func() value.Value { return values[i] })
	}
	table := value.MapOf(entries).From(args...)
	if table.Loose = args[1].Loose; args[1].Type != cty.NilType {
		table.Type = cty.Map(args[1].Type.ElementType())
	}
	return table, true
}

func distinct(e Env, args []value.Value) (value.Value, bool) {
	if !args[0].IsList() {
		return value.Value{}, false
	}
	list, seen := e.convert(args[0], anyList, nil), map[string]bool{}
	if list.IsList() {
		list.Shape = value.List{Items: slices.DeleteFunc(slices.Clone(list.Items()), func(item value.Value) bool {
			key := e.Symbol(item).Key
			repeated := seen[key]
			seen[key] = true
			return repeated
		})}
	}
	return list, true
}
