package eval

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// section returns one part of all files, merged.
func (c *configuration) section(name string) value.Value {
	if c.merged[name] == nil {
		c.merged[name] = value.Lazy(nil, func() value.Value { return c.merge(name) })
	}
	return c.merged[name].Value()
}

func (c *configuration) merge(name string) value.Value {
	switch name {
	case "locals":
		return c.own.section(name)
	case "dependency":
		return c.byLabel(name, c.dependency)
	case "feature":
		return c.byLabel(name, func(label string) value.Value {
			return value.MapOf(map[string]*value.Entry{"value": value.Lazy(nil, func() value.Value { return c.argument("feature."+label, "default") })})
		})
	}
	// As in Terragrunt, the includes are laid under the unit from the last to the first.
	env, merged := c.own.scope.Env(), c.own.section(name)
	for _, file := range slices.Backward(c.includes) {
		under := file.section(name)
		switch {
		case file.strategy == noMerge || under.IsNull():
		case name == "remote_state":
			if merged.IsNull() {
				merged = file.included(under)
			}
		case name == "inputs" && file.strategy == deepMerge:
			merged = env.deepMerge(file.eachIncluded(under), merged)
		default:
			if name == "generate" && file.strategy != deepMerge {
				c.checkGenerated(file, under, merged)
			}
			merged = env.Function("merge", file.eachIncluded(under), merged)
		}
	}
	if name == "inputs" && c.incomplete != nil {
		return env.Function("merge", *c.incomplete, merged)
	}
	return merged
}

// eachIncluded is [terragruntFile.included] for each entry of a map, so that no other file's entry gets that line.
func (f *terragruntFile) eachIncluded(v value.Value) value.Value {
	if table, ok := v.Shape.(*value.Map); ok {
		return v.With(f.scope.MapValues(table, f.included))
	}
	return f.included(v)
}

func (c *configuration) checkGenerated(file *terragruntFile, under, over value.Value) {
	for _, name := range keysOf(under) {
		if slices.Contains(keysOf(over), name) {
			c.unit.refuse(cmp.Or(c.own.Blocks["generate."+name], file.include), "", fmt.Sprintf("two files have a generate block named %s, which takes `merge_strategy = \"deep\"`", name))
		}
	}
}

func keysOf(v value.Value) []string {
	if table, ok := v.Shape.(*value.Map); ok {
		return table.Keys()
	}
	return nil
}

// byLabel returns a map with an entry for each block of a type, in any file.
func (c *configuration) byLabel(blockType string, compute func(label string) value.Value) value.Value {
	table := &value.Map{Entries: map[string]*value.Entry{}}
	for _, file := range c.mergedFiles() {
		for _, block := range file.ByType[blockType] {
			table.Entries[config.Label(block)] = value.Lazy(nil, func() value.Value { return compute(config.Label(block)) })
		}
	}
	if c.incomplete != nil {
		table.Rest = c.unit.ev.Symbol(value.Unknown(blockType))
	}
	return value.Value{Shape: table}
}

// deepMerge mirrors deepMergeInputs: maps merge, and lists are appended.
func (e Env) deepMerge(under, over value.Value) value.Value {
	lower, isMap := under.Shape.(*value.Map)
	upper, bothMaps := over.Shape.(*value.Map)
	switch {
	case over.IsNull() && under.IsCollection():
		return under
	case under.IsList() && over.IsList():
		return value.ListOf(slices.Concat(under.Items(), over.Items())...).From(over, under)
	case isMap && bothMaps && lower.Rest == nil && upper.Rest == nil:
		e.Spend(len(lower.Entries) + len(upper.Entries))
		entries := map[string]*value.Entry{}
		for name, entry := range lower.Entries {
			entries[name] = value.Lazy(entry.KeyTrace, func() value.Value { return entry.Value().From(under) })
		}
		for name, entry := range upper.Entries {
			below := entries[name]
			entries[name] = value.Lazy(entry.KeyTrace, func() value.Value {
				if v := entry.Value(); below == nil || !v.IsCollection() {
					return v.From(over)
				}
				return e.deepMerge(below.Value(), entry.Value().From(over))
			})
		}
		return value.MapOf(entries)
	case (isMap || under.Opaque()) && (bothMaps || isMap && over.Opaque()):
		return e.Function("merge", under, over)
	default:
		return over
	}
}
