package eval

import (
	"maps"
	"slices"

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
			if arg.IsNull() || arg.IsList() && len(arg.Items()) == 0 {
				continue
			}
			return value.Fail("merge takes only maps").From(arg), true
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
	return origin.With(merged), true
}

func lookup(e Env, args []value.Value) (value.Value, bool) {
	if len(args) == 2 {
		return e.Index(args[0], args[1]), true
	}
	return e.eachBranch(args[0], func(collection value.Value) value.Value {
		name, known := args[1].AsString()
		table, isMap := collection.Shape.(*value.Map)
		hasEntry := isMap && table.Entries[name] != nil
		switch {
		case known && (hasEntry || collection.IsObject()):
			return e.Index(collection, args[1])
		case isMap && table.Rest == nil && (known || len(table.Entries) == 0):
			return args[2].From(args[1], collection)
		case known && isMap:
			collection = collection.With(table.Rest)
		case collection.IsNull():
			return value.Fail("lookup needs a map").From(collection)
		}
		return e.Overridable("lookup", collection, args[1], args[2])
	}), true
}

func coalesce(e Env, args []value.Value) (value.Value, bool) {
	var candidates []value.Value
	var skipped value.Value
	for _, arg := range unified(args) {
		if isBlank(arg) {
			skipped = skipped.From(arg)
			continue
		}
		candidates = append(candidates, arg)
		if _, isText := arg.Shape.(value.Text); !arg.Opaque() && !isText || certainlyNotBlank(arg, value.String("")) {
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

func concat(e Env, args []value.Value) (value.Value, bool) {
	var items []value.Value
	for i, arg := range args {
		if canBranch(args, i) {
			return e.callPerBranch("concat", args, i), true
		}
		if !arg.IsList() {
			return value.Value{}, false
		}
		e.Spend(len(arg.Items()))
		items = append(items, arg.Items()...)
	}
	return value.ListOf(items...).From(args...), true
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
	i, known := args[1].AsInt()
	if n := len(args[0].Items()); known && n > 0 {
		return e.Index(args[0], args[1].With(value.Int((i%n+n)%n).Shape)), true
	}
	return e.Index(args[0], args[1]), true
}

func index(e Env, args []value.Value) (value.Value, bool) {
	wanted, known := e.Cty(args[1])
	text, _ := args[1].AsString()
	e.Spend(len(args[0].Items()) / itemsPerStep)
	for i, item := range args[0].Items() {
		if other, ok := item.AsString(); ok && known && other != text {
			continue
		}
		candidate, ok := e.Cty(item)
		if !known || !ok {
			return value.Value{}, false
		}
		if candidate.RawEquals(wanted) {
			return value.Int(i).From(args[1], item), true
		}
	}
	return value.Fail("index finds no such element").From(args...), args[0].IsList()
}

// itemsPerStep is how many strings are compared in about the time of one step.
const itemsPerStep = 32

// contains spares long lists of strings the conversion for cty.
func contains(e Env, args []value.Value) (value.Value, bool) {
	position, handled := index(e, args)
	return value.Bool(!position.Failed()).From(position), handled && !args[1].IsNull()
}

func one(_ Env, args []value.Value) (value.Value, bool) {
	switch items := args[0].Items(); len(items) {
	case 0:
		return args[0].With(nil), args[0].IsList()
	case 1:
		return items[0].From(args[0]), true
	default:
		return value.Fail("one takes at most one element").From(args[0]), true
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
		return args[0].With(value.List{Items: items}), true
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
	default:
		return value.Value{}, false
	}
}

func zipmap(e Env, args []value.Value) (value.Value, bool) {
	keys, values := args[0].Items(), args[1].Items()
	if !args[0].IsList() || !args[1].IsList() || len(keys) != len(values) {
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
	return value.MapOf(entries).From(args...), true
}

func toSet(e Env, args []value.Value) (value.Value, bool) {
	return e.eachBranch(args[0], func(list value.Value) value.Value {
		if list.IsList() {
			return list.With(e.Set(unified(list.Items())))
		}
		if elements, _ := e.Elements(list); list.Opaque() {
			return e.Sampled(list, elements[0].Value, elements[0].Value)
		}
		return value.Fail("toset needs a list").From(list)
	}), true
}

func distinct(e Env, args []value.Value) (value.Value, bool) {
	seen := map[string]bool{}
	items := slices.DeleteFunc(unified(args[0].Items()), func(item value.Value) bool {
		key := e.Symbol(item).Key
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
	return args[0].With(value.List{Items: items}), args[0].IsList()
}
