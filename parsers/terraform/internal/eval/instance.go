package eval

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// Instance is one instance of a resource, data source or module call.
type Instance struct {
	Address addr.Address
	// Name is the address as text.
	Name  string
	Scope *Scope
	Env   Env
	Block *config.Block
	// Key is each.key.
	Key      value.Value
	Presence Presence
	// Off is set if the block itself, not a call above it, makes it [Disabled].
	Off bool
	// Switch is the root variable that would turn a Disabled instance on. A library has none.
	Switch string

	arguments map[string]*value.Entry
	inner     *Scope
}

// Type returns the resource's type, with "data." before that of a data source.
func (in *Instance) Type() string { return in.Address.Last().Type() }

// IsData reports whether the instance is a data source.
func (in *Instance) IsData() bool { return in.Block.Type == "data" }

// HasObject reports whether each.value is an object or a map.
func (in *Instance) HasObject() bool {
	each, _ := in.Env.lookup("each")
	table, repeated := each.Shape.(*value.Map)
	return repeated && table.Entries["value"].Value().IsCollection()
}

// IsNamespaceType reports whether a resource type manages a Namespace.
func IsNamespaceType(resourceType string) bool {
	return resourceType == "kubernetes_namespace" || resourceType == "kubernetes_namespace_v1"
}

// IsFileType reports whether a resource type stands for a local file.
func IsFileType(resourceType string) bool {
	return resourceType == "local_file" || resourceType == "local_sensitive_file"
}

// Argument returns what the configuration sets, and null otherwise. Nested
// blocks are lists of maps.
func (in *Instance) Argument(name string) value.Value {
	if in.arguments[name] == nil {
		if config.Attr(in.Block, name) == nil && len(in.Block.Body.Blocks) == 0 {
			return value.Value{}
		}
		if in.arguments == nil {
			in.arguments = map[string]*value.Entry{}
		}
		in.arguments[name] = value.Lazy(nil, func() value.Value { return in.Env.Field(in.Block, name) })
	}
	return in.arguments[name].Value()
}

// Path returns the argument at a dotted path, through the first of each list of
// blocks. A final "#" counts them.
func (in *Instance) Path(dotted string) value.Value {
	first, rest, _ := strings.Cut(dotted, ".")
	return in.Env.Path(in.Argument(first), rest)
}

// Path is like [Instance.Path], from any value. What is not there is null.
func (e Env) Path(v value.Value, dotted string) value.Value {
	if dotted == "" {
		return v
	}
	name, rest, _ := strings.Cut(dotted, ".")
	return e.eachBranch(v, func(v value.Value) value.Value {
		if name == "#" && !v.Opaque() {
			if _, single := v.Shape.(*value.Map); single {
				return v.With(value.Int(1).Shape)
			}
			return v.With(value.Int(len(v.Items())).Shape)
		}
		if items := v.Items(); len(items) > 0 {
			v = items[0].From(v)
		}
		if table, ok := v.Shape.(*value.Map); v.Opaque() || ok && (table.Entries[name] != nil || table.Rest != nil) {
			return e.Path(e.Attr(v, name), rest)
		}
		return v.With(nil)
	})
}

// Field returns an argument of a block, or its nested blocks of that type.
func (e Env) Field(block *config.Block, name string) value.Value {
	if expr := config.Attr(block, name); expr != nil {
		return e.Eval(expr)
	}
	var lists []value.Value
	for _, nested := range block.Body.Blocks {
		if nested.Type == name {
			lists = append(lists, value.Value{Shape: value.List{Items: []value.Value{e.Body(nested)}}, Trace: value.At(nested.TypeRange, nil)})
		} else if config.NestedType(nested) == name {
			lists = append(lists, e.dynamic(nested))
		}
	}
	switch len(lists) {
	case 0:
		return value.Value{}
	case 1:
		return lists[0]
	default:
		return e.Function("concat", lists...)
	}
}

func (e Env) dynamic(block *config.Block) value.Value {
	content, name := config.Nested(block, "content"), cmp.Or(config.Dotted(config.Attr(block, "iterator")), block.Labels[0])
	return e.eachBranch(e.Eval(config.Attr(block, "for_each")), func(collection value.Value) value.Value {
		elements, ok := e.Elements(collection)
		if !ok || content == nil {
			return value.Fail("the dynamic block %s is not valid", block.Labels[0])
		}
		var blocks []value.Value
		for _, element := range elements {
			blocks = append(blocks, e.with(name, iterator(element)).Body(content))
			if element.Sample {
				return e.Choose(e.UnknownCall("any", collection), value.ListOf(blocks...), value.ListOf(blocks[:len(blocks)-1]...))
			}
		}
		return collection.With(value.List{Items: blocks})
	})
}

var metaArguments = []string{"count", "for_each", "provider", "depends_on", "lifecycle"}

// Body returns all that a block sets, as a map.
func (e Env) Body(block *config.Block) value.Value {
	names := slices.Collect(maps.Keys(block.Body.Attributes))
	for _, nested := range block.Body.Blocks {
		names = append(names, config.NestedType(nested))
	}
	e.Spend(len(names))
	entries := map[string]*value.Entry{}
	for _, name := range names {
		if !slices.Contains(metaArguments, name) {
			entries[name] = value.Lazy(nil, func() value.Value { return e.Field(block, name) })
		}
	}
	return value.MapOf(entries)
}

// Value returns the instance as expressions see it.
func (in *Instance) Value() value.Value {
	attr := in.attribute
	if in.Block.Type == "module" {
		attr = in.output
	}
	return value.Value{Shape: value.Object{Symbol: value.AtAddress(in.Name), Attr: attr}}
}

// attribute returns the configured value, or else a symbol for the computed one.
func (in *Instance) attribute(name string) value.Value {
	if v, known := in.derived(name); known {
		return v
	}
	configured := in.Argument(name)
	switch {
	case name == "metadata" && !configured.IsNull():
		return in.block(name, func(field string) value.Value { return in.Env.Path(configured, field) })
	case configured.IsNull():
		return in.computed(name)
	case in.Type() == "terraform_data":
		return in.withRef(configured, false)
	default:
		// The provider's schema decides the type.
		return in.withRef(in.Scope.Loosen(configured), false)
	}
}

// derived returns the computed attributes that follow from the configuration.
func (in *Instance) derived(name string) (value.Value, bool) {
	switch kind := strings.TrimPrefix(in.Type(), "data."); {
	case IsNamespaceType(kind) && name == "id":
		namespace := in.Path("metadata.name")
		return in.withRef(namespace, true), !namespace.IsNull()
	case kind == "helm_release" && name == "id":
		return in.withRef(in.Argument("name"), true), true
	case kind == "helm_release" && name == "namespace":
		return in.withRef(in.Namespace(), false), true
	case kind == "helm_release" && name == "metadata":
		return in.block(name, func(field string) value.Value {
			if field == "name" || field == "namespace" {
				return in.attribute(field)
			}
			return value.Value{}
		}), true
	case in.IsData() && IsFileType(kind):
		return in.localFile(name)
	case in.IsData() && kind == "sops_file":
		return in.sopsFile(name)
	case kind == "terraform_data" && name == "output":
		return in.withRef(in.Argument("input"), true), true
	case kind == "terraform_remote_state" && name == "outputs",
		kind == "tfe_outputs" && (name == "values" || name == "nonsensitive_values"):
		return in.remoteOutputs(name), true
	default:
		return value.Value{}, false
	}
}

// Namespace returns the effective namespace of a helm_release.
func (in *Instance) Namespace() value.Value { return in.Env.OrDefault(in.Argument("namespace")) }

// OrDefault returns a namespace, which is "default" where it is null.
func (e Env) OrDefault(namespace value.Value) value.Value {
	return e.eachBranch(namespace, func(v value.Value) value.Value {
		if v.IsNull() {
			return v.With(value.String("default").Shape)
		}
		return v
	})
}

// block returns a nested block of which the provider computes what is not set.
func (in *Instance) block(name string, configured func(field string) value.Value) value.Value {
	return value.Value{Shape: value.Object{Symbol: value.AtAddress(in.Name).Attr(name), Attr: func(field string) value.Value {
		if v := configured(field); !v.IsNull() {
			return in.withRef(v, false)
		}
		whole := in.computed(name)
		return whole.With(in.Scope.Symbol(whole).Computed(field))
	}}}
}

func (in *Instance) withRef(v value.Value, computed bool) value.Value {
	v.Trace = value.Join(v.Trace, value.Using(value.Ref{Address: in.Name, Computed: computed}))
	return v
}

// computed returns the symbol of an attribute. A resource is known by its
// address, and a data source by what it asks for.
func (in *Instance) computed(name string) value.Value {
	if !in.IsData() {
		return in.withRef(value.Value{Shape: value.AtAddress(in.Name).Computed(name)}, true)
	}
	query := in.query()
	return in.withRef(query.With(in.Scope.Symbol(query).Computed(name)), true)
}

func (in *Instance) query() value.Value {
	return in.Scope.once(in.Name, func() value.Value {
		arguments := in.Env.Body(in.Block)
		if in.Type() == "data.terraform_remote_state" {
			arguments = in.remoteState().value()
		}
		query := in.Scope.UnknownCall(in.Type(), arguments)
		return query.With(&value.Symbol{Key: in.Scope.Symbol(query).Key, Label: in.Name})
	})
}
