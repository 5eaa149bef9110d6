package eval

import (
	"cmp"
	"errors"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// maxInstances bounds the resources and module calls that one root expands.
const maxInstances = 100_000

// Presence says whether an instance exists.
type Presence int

// The presences, from the most certain.
const (
	Present Presence = iota
	// Possible instances depend on a count or for_each that is unknown.
	Possible
	// Disabled instances are those that a library's consumer, or a root's variable, can turn on.
	Disabled
)

// expansion is the instances of one block.
type expansion struct {
	scope *Scope
	name  string
	// repetition is "count", "for_each" or "".
	repetition string
	control    value.Value
	switchedBy string
	instances  []*Instance
	byKey      map[string]*Instance
	done       bool
	whole      *value.Value
}

// Instances returns the instances of a resource or module block.
func (s *Scope) Instances(name string) []*Instance { return s.expand(name).instances }

// RepetitionTrace returns the origin of a block's count or for_each.
func (s *Scope) RepetitionTrace(name string) *value.Trace { return s.expand(name).control.Trace }

func (s *Scope) expand(name string) *expansion {
	if x := s.expansions[name]; x != nil {
		if !x.done {
			panic(&value.Abort{Err: errors.New("the count or for_each of " + name + " refers to itself in a cycle")})
		}
		return x
	}
	x := &expansion{scope: s, name: name, byKey: map[string]*Instance{}}
	s.expansions[name] = x
	block, env := s.Module.Blocks[name], s.Env()
	enabled := config.Attr(config.Nested(block, "lifecycle"), "enabled")
	switch count, each := config.Attr(block, "count"), config.Attr(block, "for_each"); {
	case count != nil:
		x.repetition, x.control = "count", env.Eval(count)
		s.enter(count.Range())
		x.count(x.control, Present)
	case each != nil:
		x.repetition, x.control = "for_each", env.Eval(each)
		s.enter(each.Range())
		x.forEach(x.control, Present)
	case enabled != nil:
		x.control = env.Eval(enabled)
		if on, known := x.control.AsBool(); !known {
			x.add("", env, Possible, nil)
		} else if on {
			x.add("", env, Present, nil)
		}
	default:
		x.add("", env, Present, nil)
	}
	if len(x.instances) == 0 && s.SwitchesOn {
		x.switchedBy = s.switchOf(x.control)
	}
	if len(x.instances) == 0 && (s.showsDisabled() || x.switchedBy != "") {
		x.disabled()
	}
	x.done = true
	return x
}

// showsDisabled is false inside the inner calls of a stand-in, or a library
// would list every add-on that it does not use.
func (s *Scope) showsDisabled() bool {
	return s.root.Library && (s.Call == nil || s.Call.Scope.origin == inRepository)
}

func (x *expansion) count(count value.Value, presence Presence) {
	if choice, ok := count.Shape.(*value.Choice); ok {
		x.scope.Spend(1)
		x.count(choice.Then, Possible)
		x.count(choice.Else, Possible)
		return
	}
	n, known := count.AsInt()
	if !known {
		n, presence = 1, Possible
	}
	for i := range n {
		x.add(addr.IntKey(i), x.withIndex(i), presence, nil)
	}
}

func (x *expansion) withIndex(i int) Env {
	return x.scope.Env().with("count", value.MapOf(map[string]*value.Entry{"index": value.Ready(value.Int(i))}))
}

func (x *expansion) withEach(element value.Element) Env {
	return x.scope.Env().with("each", iterator(element))
}

func iterator(element value.Element) value.Value {
	return value.MapOf(map[string]*value.Entry{"key": value.Ready(element.Key), "value": value.Ready(element.Value)})
}

func (x *expansion) forEach(collection value.Value, presence Presence) {
	if choice, ok := collection.Shape.(*value.Choice); ok {
		x.scope.Spend(1)
		x.forEach(choice.Then.From(collection), Possible)
		x.forEach(choice.Else.From(collection), Possible)
		return
	}
	elements, ok := x.scope.Elements(collection)
	if !ok {
		elements, _ = x.scope.Elements(collection.With(x.scope.Symbol(collection)))
	}
	for _, element := range elements {
		if collection.IsList() {
			// A conditional's result has the set type of its other branch.
			element.Key = element.Value
		}
		if key, known := element.Key.AsString(); known && !element.Sample {
			x.add(addr.StringKey(key), x.withEach(element), presence, &element.Key)
		} else {
			x.add(addr.AnyKey, x.withEach(element), Possible, &element.Key)
		}
	}
}

// disabled adds the instance that the block has once it is turned on.
func (x *expansion) disabled() {
	switch x.repetition {
	case "count":
		x.add(addr.First, x.withIndex(0), Disabled, nil)
	case "for_each":
		key, element := value.Unknown("each.key"), value.Unknown("each.value")
		if x.control.IsList() {
			element = key
		}
		x.add(addr.AnyKey, x.withEach(value.Element{Key: key, Value: element}), Disabled, &key)
	default:
		x.add("", x.scope.Env(), Disabled, nil)
	}
}

func (x *expansion) add(key string, env Env, presence Presence, each *value.Value) {
	s := x.scope
	s.Spend(1)
	if x.byKey[key] != nil {
		return
	}
	if s.count++; s.count > maxInstances {
		panic(&value.Abort{Err: source.Limit("%s takes the root past the limit of %d instances", x.name, maxInstances)})
	}
	instance := &Instance{
		Scope: s, Env: env, Block: s.Module.Blocks[x.name], Presence: presence, Off: presence == Disabled,
		Address: addr.Address{{Block: x.name, Key: key}}, Switch: x.switchedBy,
	}
	if each != nil {
		instance.Key = *each
	}
	if s.Call != nil {
		instance.Address, instance.Presence = slices.Concat(s.Call.Address, instance.Address), max(presence, s.Call.Presence)
		instance.Switch = cmp.Or(s.Call.Switch, instance.Switch)
	}
	instance.Name = instance.Address.String()
	x.instances, x.byKey[key], s.instances[instance.Name] = append(x.instances, instance), instance, instance
}

// value returns the block as expressions see it.
func (x *expansion) value() value.Value {
	if x.whole == nil {
		x.whole = new(x.gather())
	}
	return *x.whole
}

func (x *expansion) gather() value.Value {
	switch x.repetition {
	case "count":
		items := make([]value.Value, len(x.instances))
		for i, instance := range x.instances {
			items[i] = instance.Value()
		}
		return value.ListOf(items...)
	case "for_each":
		return x.keyed()
	}
	if len(x.instances) == 0 {
		return value.Value{}
	}
	return x.instances[0].Value()
}

// keyed returns the instances under for_each, of which one may stand for unknown keys.
func (x *expansion) keyed() value.Value {
	table := &value.Map{Entries: map[string]*value.Entry{}}
	for _, instance := range x.instances {
		if name, known := instance.Key.AsString(); known && instance.Address.Last().Key != addr.AnyKey {
			table.Entries[name] = value.Lazy(instance.Key.Trace, instance.Value)
		} else {
			whole := value.Value{Shape: value.AtAddress(instance.Address.WithKey("").String())}
			table.Rest = x.scope.Symbol(x.scope.Sampled(whole, instance.Key, instance.Value()))
		}
	}
	return value.Value{Shape: table}
}
