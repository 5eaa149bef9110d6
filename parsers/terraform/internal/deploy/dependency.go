package deploy

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// Dependency is a resource or a call whose change may reach a release: its cluster, what its
// name or a trigger refers to, and all that those are made from.
type Dependency struct {
	Resource
	// Arguments holds each string, number, bool and list of those by its dotted path. Of several blocks
	// of one type, the later ones have an index, as in "node_pool[1].name". "node_pool.#" counts them.
	Arguments map[string]Field
	// Inherited holds the arguments of its provider that stand in for its own.
	Inherited map[string]Field
	// Unlisted holds the inputs of the call that its stand-in does not know.
	Unlisted map[string]Field
	Triggers []Trigger
	// Versions are the constraints on its provider.
	Versions []string
	// Err is why the arguments may be incomplete.
	Err *source.Error
}

// Argument returns the value at a path. Inside a block that is null or unknown, that is the block's.
func (d *Dependency) Argument(path string) Field {
	for ; path != ""; path = path[:max(0, strings.LastIndexAny(path, ".["))] {
		if field, found := d.Arguments[path]; found {
			return field
		}
	}
	return Field{}
}

var blockIndex = regexp.MustCompile(`\[\d+\]`)

// WithoutIndexes returns a path of [Dependency.Arguments] as a provider's schema has it.
func WithoutIndexes(path string) string { return blockIndex.ReplaceAllString(path, "") }

func (s *Snapshot) readDependencies() {
	for _, r := range s.Releases {
		addresses := slices.Concat(r.Target.Dependencies, s.Origins(r.Name), s.Origins(r.Namespace))
		if r.Target.Cluster != nil {
			addresses = append(addresses, r.Target.Cluster.Owner)
		}
		for _, trigger := range r.Triggers {
			addresses = append(addresses, trigger.Address)
		}
		s.addDependencies(addresses...)
	}
}

// Origins returns the resources and calls that must be applied before a field is known.
func (s *Snapshot) Origins(field Field) []string {
	addresses := field.Text.Addresses()
	for _, ref := range field.Trace.Refs() {
		// These have a computed attribute whose value follows from their arguments.
		if kind := s.ev.Instance(ref.Address).Type(); ref.Computed && (kind == "terraform_data" || eval.IsNamespaceType(kind)) {
			addresses = append(addresses, ref.Address)
		}
	}
	return addresses
}

func (s *Snapshot) addDependencies(addresses ...string) {
	for ; len(addresses) > 0; addresses = addresses[1:] {
		in := s.ev.Instance(addresses[0])
		if in == nil || in.IsData() || s.Dependencies[in.Name] != nil {
			continue
		}
		d := &Dependency{Resource: Resource{Address: in.Address, Owner: in.Name, Instance: in}, Arguments: map[string]Field{}}
		s.Dependencies[in.Name], d.Err = d, s.aside(func() { s.readDependency(d) })
		for _, path := range slices.Sorted(maps.Keys(d.Arguments)) {
			// Most of what a cluster refers to cannot replace it.
			edit := cloud.Edit{Type: in.Type(), Path: WithoutIndexes(path), Older: func(string) bool { return true }}
			if !cloud.IsCluster(edit.Type) || !edit.InPlace() {
				addresses = append(addresses, s.Origins(d.Arguments[path])...)
			}
		}
		for _, trigger := range d.Triggers {
			addresses = append(addresses, trigger.Address)
		}
	}
}

func (s *Snapshot) readDependency(d *Dependency) {
	in := d.Instance
	d.Resource, d.Inherited, d.Unlisted = s.resource(in), map[string]Field{}, map[string]Field{}
	arguments, _ := s.ev.Elements(in.Env.Body(in.Block))
	for _, argument := range arguments {
		if name, _ := argument.Key.AsString(); name != "providers" && name != "provisioner" && name != "connection" {
			for path, leaf := range s.leaves(name, argument.Value, 0) {
				d.Arguments[path] = s.field(leaf)
			}
		}
	}
	if d.Triggers = s.triggers(&d.Resource); in.Block.Type == "module" {
		return
	}
	provider := in.Provider()
	d.Versions = s.versionsOf(provider.Type())
	for _, name := range cloud.Describe(in.Type()).Inherits {
		d.Inherited[name] = s.providerArgument(provider, name)
	}
	if !in.Scope.IsStandIn() || !cloud.IsCluster(in.Type()) {
		return
	}
	for name := range in.Scope.Call.Block.Body.Attributes {
		if eval.IsInput(name) && !catalog.KnowsInput(in.Scope.Call.Callee().Source, name) {
			d.Unlisted[name] = s.field(in.Scope.Call.Argument(name))
		}
	}
}

func (s *Snapshot) providerArgument(provider eval.Provider, name string) (field Field) {
	if provider.Instance != nil {
		field = s.field(provider.Instance.Argument(name))
		field.Trace = value.Join(field.Trace, provider.Route)
	}
	return field
}

// maxArgumentDepth is deeper than any schema's blocks nest. Below it, a value is compared whole.
const maxArgumentDepth = 8

// leaves returns the values for [Dependency.Arguments] at and below a path.
func (s *Snapshot) leaves(path string, v value.Value, depth int) map[string]value.Value {
	found := map[string]value.Value{}
	choice, isChoice := v.Shape.(*value.Choice)
	table, isMap := v.Shape.(*value.Map)
	switch items := v.Items(); {
	case depth == maxArgumentDepth:
		found[path] = v
	case isChoice && (choice.Then.IsCollection() || choice.Else.IsCollection()):
		then, otherwise := s.leaves(path, choice.Then, depth+1), s.leaves(path, choice.Else, depth+1)
		for _, name := range pair.Keys(then, otherwise) {
			found[name] = s.ev.Choose(choice.If, then[name], otherwise[name])
		}
	case isMap && len(table.Entries) > 0:
		found[path+".#"] = v.With(value.Int(1).Shape)
		for _, key := range table.Keys() {
			maps.Copy(found, s.leaves(path+"."+key, s.ev.Attr(v, key), depth+1))
		}
		if table.Rest != nil {
			found[path] = v.With(table.Rest)
		}
	case isMap && table.Rest == nil, v.IsList() && len(items) == 0:
		found[path] = v.With(nil)
	case len(items) > 0 && items[0].IsCollection() && !items[0].IsList():
		maps.Copy(found, s.leaves(path, items[0].From(v), depth+1))
		for i := 1; i < len(items); i++ {
			maps.Copy(found, s.leaves(fmt.Sprintf("%s[%d]", path, i), items[i].From(v), depth+1))
		}
		found[path+".#"] = v.With(value.Int(len(items)).Shape)
	default:
		found[path] = v
	}
	return found
}

// Counterpart evaluates the resource that has the address of another commit's dependency.
// It returns nil if the root has none.
func (s *Snapshot) Counterpart(like *Dependency) *Dependency {
	if in := s.Nearest(like.Address); in != nil && in.Name == like.Owner {
		s.addDependencies(in.Name)
	}
	return s.Dependencies[like.Owner]
}
