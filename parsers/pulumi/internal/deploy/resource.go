package deploy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// resource is one entry of a program's resources.
type resource struct {
	key, node  discover.Node
	kind, name string

	// The rest is set for the relevant types.
	state      *plan.State
	properties value
	// inputs are a release's properties with its values files read.
	inputs        value
	aliases       []string
	ignoreChanges []string
	deleteFirst   bool
}

func newResource(key, node discover.Node) *resource {
	r := &resource{key: key, node: node, kind: node.Get("type").Text(), name: cmp.Or(node.Get("name").Text(), key.Value)}
	// ResolveResource of pulumi-yaml v1.38 finds a type in any case.
	if i := slices.IndexFunc(relevantTypes, func(kind string) bool { return strings.EqualFold(kind, r.kind) }); i >= 0 {
		r.kind = relevantTypes[i]
	}
	return r
}

// managed reports whether Pulumi owns the resource, and does not only read it.
func (r *resource) managed() bool { return !r.node.Get("get").Written() }

func (r *resource) holdsData() bool { return r.kind == plan.ClaimType || r.kind == plan.CRDType }

func (e *evaluator) option(r *resource, name string) value {
	return e.eval(r.node.Get("options").Get(name))
}

// types returns the chain of a resource's parent types and its own.
func (e *evaluator) types(r *resource) string {
	return e.once("the parent of "+r.key.Value, r.key.At(), func() value {
		if parent := e.option(r, "parent").resource; parent != nil {
			return text(e.types(parent) + "$" + r.kind)
		}
		return text(r.kind)
	}).Value.String()
}

// anyStack stands in the URNs of a project that has no stack file.
const anyStack = "STACK"

func (e *evaluator) urn(r *resource) plan.URN {
	return plan.NewURN(cmp.Or(e.stack.Name, anyStack), e.project.Name, e.types(r), r.name)
}

// aliases returns the former URNs that a resource claims, as [plan.URN.Local] has them.
func (e *evaluator) aliases(r *resource) []string {
	return e.once("the aliases of "+r.key.Value, r.key.At(), func() value {
		var aliases []value
		for _, alias := range e.option(r, "aliases").items {
			if local := e.alias(r, alias); local != "" {
				aliases = append(aliases, text(local))
			}
		}
		if parent := e.option(r, "parent").resource; parent != nil {
			for _, inherited := range e.aliases(parent) {
				types, parentName, _ := strings.Cut(inherited, "::")
				name := r.name
				if rest, prefixed := strings.CutPrefix(name, parent.name); prefixed {
					name = parentName + rest
				}
				aliases = append(aliases, text(types+"$"+r.kind+"::"+name))
			}
		}
		return list(aliases)
	}).texts()
}

// alias returns "" for one that belongs to another stack.
func (e *evaluator) alias(r *resource, alias value) string {
	member := func(name string) string { return alias.get(name).Value.String() }
	if urn := plan.URN(cmp.Or(alias.Value.String(), member("urn"))); urn != "" {
		if !urn.Valid() || e.stack.Name != "" && urn.Stack() != e.stack.Name {
			return ""
		}
		return urn.Local()
	}
	parents := strings.TrimSuffix(e.types(r), r.kind)
	switch parent := plan.URN(cmp.Or(member("parentUrn"), member("parent"))); {
	case alias.get("parent").resource != nil:
		parents = e.types(alias.get("parent").resource) + "$"
	case member("noParent") == "true" || parent.Type() == plan.StackType:
		parents = ""
	case parent.Valid():
		parents = parent.Types() + "$"
	}
	return parents + cmp.Or(member("type"), r.kind) + "::" + cmp.Or(member("name"), r.name)
}

// formerName returns the logical name that base has for a resource, so that its
// unknown outputs stay equal when it is renamed with an alias.
func (e *evaluator) formerName(r *resource) string {
	if e.base == nil {
		return r.name
	}
	return cmp.Or(e.former(r), r).name
}

// output evaluates ${resource.path}. Only what repeats an input is known.
func (e *evaluator) output(r *resource, path []string) value {
	property := strings.Join(path, ".")
	isNamespaceName := r.kind == plan.NamespaceType && (property == "metadata.name" || property == "id")
	isOfRelease := func(input string) bool {
		return r.kind == plan.ReleaseType && r.managed() && strings.TrimPrefix(property, "status.") == input
	}
	switch {
	case property == "":
		return value{Input: plan.Unknown(r.name), resource: r}
	case property == "urn":
		return text(string(e.urn(r)))
	case r.kind == plan.NamespaceType && !r.managed():
		if id := e.eval(r.node.Get("get").Get("id")); id.Set && isNamespaceName {
			return id
		}
	case isNamespaceName:
		return value{Input: e.declare(r).Name}
	case r.holdsData() && r.managed() && property == "metadata.name":
		return value{Input: e.declare(r).Name, outputOf: []*resource{r}}
	case r.kind == plan.ClaimType && r.managed() && property == "metadata.namespace":
		return value{Input: e.declare(r).Namespace}
	case isOfRelease("namespace"):
		return value{Input: e.declare(r).Namespace}
	case isOfRelease("name"):
		if name := e.declare(r).Name; !name.Generated {
			return value{Input: name}
		}
	case r.kind == stackReferenceType:
		// The outputs are those of the stack that it names, whatever it is called here.
		stack := e.properties(r).get("name")
		return unknownValue(cmp.Or(stack.Shown().String(), r.name) + "." + property).from(stack)
	}
	name := e.formerName(r)
	if replaced := e.replacementOf(r); replaced.impact >= cloud.MayReplace && !replaced.created {
		name = "new " + name
	}
	return value{Input: plan.Unknown(name + "." + property), outputOf: []*resource{r}}
}

const stackReferenceType = "pulumi:pulumi:StackReference"

func (e *evaluator) properties(r *resource) value {
	return e.once("resource "+r.key.Value, r.key.At(), func() value { return e.eval(r.node.Get("properties")) })
}

// declare returns the state that the program wants for a resource.
func (e *evaluator) declare(r *resource) *plan.State {
	e.once("the state of "+r.key.Value, r.key.At(), func() value {
		r.state = e.newState(r)
		return value{}
	})
	return cmp.Or(r.state, &plan.State{})
}

func (e *evaluator) newState(r *resource) *plan.State {
	r.properties, r.aliases = e.properties(r), e.aliases(r)
	r.ignoreChanges, r.deleteFirst = e.option(r, "ignoreChanges").texts(), e.option(r, "deleteBeforeReplace").Is("true")
	state := &plan.State{
		URN:              e.urn(r),
		Declared:         r.key.At(),
		Protect:          e.inherited(r, "protect").Is("true"),
		Retain:           e.inherited(r, "retainOnDelete").Is("true"),
		ReplaceOnChanges: e.option(r, "replaceOnChanges").texts(),
		Alias:            func(former plan.URN) []release.Fix { return e.aliasFix(r, former) },
	}
	state.ImportID, _ = e.option(r, "import").Plain()
	if named := r.node.Get("name"); named.Written() {
		state.Declared = named.At()
	}
	if r.kind == plan.ProviderType {
		settings := e.providerSettings(func(name string) value { return r.properties.get(name) })
		settings.Version = cmp.Or(e.version(r), settings.Version)
		state.Settings = &settings
		for _, other := range r.properties.dependencies() {
			state.Needs = append(state.Needs, e.urn(other))
		}
		return state
	}
	settings := e.assignProvider(r, state)
	if r.kind == plan.ClaimType {
		describeClaim(r, state, settings)
	}
	if state.URN.DataKind() != "" {
		state.Name = r.properties.get("metadata", "name").input()
		if !state.Name.Set {
			state.Name = plan.GeneratedName(e.formerName(r))
			state.Name.From = []release.Location{state.Declared}
		}
		return state
	}
	e.describeRelease(r, state, settings)
	return state
}

func (e *evaluator) version(r *resource) string {
	version, _ := e.option(r, "version").Plain()
	return strings.TrimPrefix(version, "v")
}

// inherited returns an option of a resource, or else of its nearest parent that has it, as inheritFromParent of Pulumi 3.259 does.
func (e *evaluator) inherited(r *resource, name string) value {
	return e.once("option "+name+" of "+r.key.Value, r.key.At(), func() value {
		own := e.option(r, name)
		if parent := e.option(r, "parent").resource; parent != nil && !own.Set {
			return e.inherited(parent, name)
		}
		return own
	})
}

// assignProvider gives a resource its provider, and returns that provider's settings.
func (e *evaluator) assignProvider(r *resource, state *plan.State) *plan.Settings {
	choice := e.option(r, "provider")
	if choice.resource == nil && e.declaredDefault != nil {
		choice = value{resource: e.declaredDefault}.via(e.declaredDefault.node.Get("defaultProvider").At())
	}
	if choice.resource == nil {
		providers := e.inherited(r, "providers")
		candidates := slices.Concat(providers.items, []value{providers.get("kubernetes"), e.inherited(r, "provider")})
		if i := slices.IndexFunc(candidates, isProvider); i >= 0 {
			choice = candidates[i]
		}
	}
	if !isProvider(choice) {
		name := "default"
		if version := e.version(r); version != "" {
			name += "_" + strings.ReplaceAll(version, ".", "_")
		}
		state.Provider = plan.NewURN(state.URN.Stack(), e.project.Name, plan.ProviderType, name)
		return &e.stack.Default
	}
	state.Provider = e.urn(choice.resource)
	state.ProviderChoice = plan.Text(state.Provider.Local())
	state.ProviderChoice.From = choice.From
	return cmp.Or(e.declare(choice.resource).Settings, &plan.Settings{})
}

func isProvider(v value) bool { return v.resource != nil && v.resource.kind == plan.ProviderType }
