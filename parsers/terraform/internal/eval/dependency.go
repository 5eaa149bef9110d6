package eval

import (
	"path"
	"strconv"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// maxDependencyDepth bounds a chain of units that read each other's outputs.
const maxDependencyDepth = 64

// dependency returns what a dependency block gives. Mocks stand in only until the
// other unit is applied, so they count only where its outputs are never asked for.
func (c *configuration) dependency(label string) value.Value {
	block := "dependency." + label
	outputs := value.Lazy(nil, func() value.Value {
		enabled, stated := c.argument(block, "enabled").AsBool()
		if skip := c.argument(block, "skip_outputs"); skip.IsTrue() || stated && !enabled {
			return c.argument(block, "mock_outputs").From(skip)
		}
		return c.unit.outputsOf(c, c.argument(block, "config_path"), block+".outputs")
	})
	return value.MapOf(map[string]*value.Entry{
		"outputs": outputs, "config_path": value.Lazy(nil, func() value.Value { return c.argument(block, "config_path") }),
	})
}

// outputsOf returns those of the unit at a path. One that is not known is a symbol of that unit's state, which its folder and its label can change without.
func (u *Unit) outputsOf(c *configuration, written value.Value, label string) value.Value {
	ev := u.ev
	text, known := ev.Text(written).WithDefaults().Known()
	dir, inside := ev.inCheckout(absolute(c.dir, text))
	if config.IsUnit(path.Base(dir)) {
		dir = path.Dir(dir)
	}
	state, writer := ev.Symbol(written).Key, (*Evaluator)(nil)
	if known && inside {
		state = path.Join(path.Base(path.Dir(dir)), path.Base(dir))
		if writer = u.evaluatorOf(dir); writer != nil {
			_ = writer.Guard(func() {
				if address, fromRoot := writer.StateAddress(); !address.IsNull() && fromRoot == "" {
					state = writer.Symbol(address).Key
				}
			})
		}
	}
	whole := &value.Symbol{Key: "outputs of " + strconv.Quote(state), Label: label}
	return written.With(value.Object{Symbol: whole, Attr: func(name string) value.Value { return u.output(writer, whole.Computed(name), Output{state, name}) }})
}

// output takes nil for a unit that cannot be evaluated.
func (u *Unit) output(writer *Evaluator, symbol *value.Symbol, output Output) value.Value {
	ev := u.ev
	var origins value.Value
	if writer != nil && !ev.Isolated {
		var known, isMap bool
		if origins, known = ev.agreedOutput([]*Evaluator{writer}, output); known {
			return origins
		}
		_ = writer.Guard(func() {
			v, _ := writer.output(output.name)
			_, isMap = v.Shape.(*value.Map)
		})
		if isMap {
			// Some of its parts may be known.
			return value.Value{Shape: value.Object{Symbol: symbol, Attr: func(key string) value.Value {
				return u.output(writer, symbol.Computed(key), Output{output.state, output.name + outputPart + key})
			}}}
		}
	}
	if ev.Altered[output] {
		symbol.Key += " altered"
	}
	return origins.With(symbol)
}

// evaluatorOf returns that of the unit in a folder, and nil if there is none or it cannot be loaded.
func (u *Unit) evaluatorOf(dir string) *Evaluator {
	ev := u.ev
	root, found := ev.reader.UnitAt(dir)
	if other, known := ev.otherRoots[dir]; known || !found || dir == ev.root.Dir {
		return other
	}
	if u.depth >= maxDependencyDepth {
		panic(&value.Abort{Err: source.Limit("units depend on each other deeper than the limit of %d", maxDependencyDepth)})
	}
	other := New(ev.reader, root)
	// A unit that is met again while it loads is in a cycle, and its outputs stay unknown.
	other.Meter, other.otherRoots, other.Unit.depth, ev.otherRoots[dir] = ev.Meter, ev.otherRoots, u.depth+1, nil
	if err := other.Guard(other.Check); err.IsLimit() {
		panic(err)
	} else if err == nil {
		ev.otherRoots[dir] = other
	}
	return ev.otherRoots[dir]
}
