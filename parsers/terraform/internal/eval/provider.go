package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// Provider is the provider configuration that a resource uses.
type Provider struct {
	// Name is "helm" or "helm.ALIAS", as the declaring module knows it.
	Name string
	// Instance is nil where no block configures the provider.
	Instance *Instance
	// Route holds the provider and providers arguments that lead here.
	Route *value.Trace
}

// Provider follows a resource's provider through the calls above it.
func (in *Instance) Provider() Provider {
	name, _, _ := strings.Cut(strings.TrimPrefix(in.Type(), "data."), "_")
	route := route{name: name}
	route.follow(in.Env, config.Attr(in.Block, "provider"))
	return route.from(in.Scope)
}

// HelmProvider returns the provider that a module call passes on, and whether it names one.
func (in *Instance) HelmProvider() (provider Provider, named bool) {
	route := route{name: "helm"}
	if passed, ok := config.Attr(in.Block, "providers").(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range passed.Items {
			if name, _, _ := strings.Cut(config.Dotted(item.KeyExpr), "."); name == "helm" && !named {
				route.follow(in.Env, item.ValueExpr)
				named = true
			}
		}
	}
	return route.from(in.Scope), named
}

// from finds the block of a provider, in a module or in the calls above it.
func (r *route) from(s *Scope) Provider {
	for ; ; s = s.Call.Scope {
		block := s.Module.Blocks["provider."+r.name]
		if block != nil && (s.Call == nil || !isProxy(block)) {
			return Provider{r.name, r.pick(s.Instances("provider." + r.name)), r.trace}
		}
		if s.Call == nil {
			return Provider{Name: r.name, Route: r.trace}
		}
		if passed, ok := config.Attr(s.Call.Block, "providers").(*hclsyntax.ObjectConsExpr); ok {
			r.follow(s.Call.Env, config.Item(passed, r.name))
		}
	}
}

// isProxy reports whether a module's provider block only receives its caller's.
func isProxy(block *config.Block) bool {
	for name := range block.Body.Attributes {
		if name != "alias" && name != "version" {
			return false
		}
	}
	return len(block.Body.Blocks) == 0
}

type route struct {
	name string
	// key selects an instance of a provider under OpenTofu's for_each.
	key   string
	trace *value.Trace
}

func (r *route) follow(e Env, reference hclsyntax.Expression) {
	if reference == nil {
		return
	}
	r.trace = value.Join(r.trace, value.At(reference.Range(), nil))
	name, key := e.keyed(config.Unquote(reference))
	if name != nil {
		r.name, r.key = config.Dotted(name), key
	}
}

func (r *route) pick(instances []*Instance) *Instance {
	for _, instance := range instances {
		if key := instance.Address.Last().Key; key == r.key || key == addr.AnyKey {
			return instance
		}
	}
	return nil
}

// keyed splits a reference into what it names and the key that ends it, if any.
func (e Env) keyed(reference hclsyntax.Expression) (hclsyntax.Expression, string) {
	switch reference := reference.(type) {
	case *hclsyntax.IndexExpr:
		return reference.Collection, e.key(reference.Key)
	case *hclsyntax.ScopeTraversalExpr:
		if index, ok := reference.Traversal[len(reference.Traversal)-1].(hcl.TraverseIndex); ok {
			return reference, addr.KeyOf(index.Key)
		}
		return reference, ""
	default:
		return nil, ""
	}
}

func (e Env) key(expr hclsyntax.Expression) string {
	if scalar, ok := e.Eval(expr).Shape.(value.Scalar); ok {
		return addr.KeyOf(scalar.Value)
	}
	return addr.AnyKey
}

// Address evaluates the address that a moved, removed or import block gives,
// and returns it as seen from the root.
func (e Env) Address(expr hclsyntax.Expression) (addr.Address, bool) {
	if expr == nil {
		return nil, false
	}
	traversal, ok := e.traversal(config.Unquote(expr))
	address, valid := addr.FromTraversal(traversal)
	return e.Scope.Address().Join(address...), ok && valid
}

func (e Env) traversal(expr hclsyntax.Expression) (hcl.Traversal, bool) {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return expr.Traversal, true
	case *hclsyntax.RelativeTraversalExpr:
		start, ok := e.traversal(expr.Source)
		return slices.Concat(start, expr.Traversal), ok
	case *hclsyntax.IndexExpr:
		start, ok := e.traversal(expr.Collection)
		key := cty.DynamicVal
		if scalar, known := e.Eval(expr.Key).Shape.(value.Scalar); known {
			key = scalar.Value
		}
		return append(slices.Clip(start), hcl.TraverseIndex{Key: key}), ok
	default:
		return nil, false
	}
}

// Each returns the environment of each element of a block's for_each, or the
// scope's own if the block has none.
func (s *Scope) Each(block *config.Block) []Env {
	each := config.Attr(block, "for_each")
	if each == nil {
		return []Env{s.Env()}
	}
	var envs []Env
	elements, _ := s.Elements(s.Env().Eval(each))
	for _, element := range elements {
		envs = append(envs, s.Env().with("each", iterator(element)))
	}
	return envs
}
