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
	// Name is "helm" or "helm.ALIAS", whatever local name the declaring module gives it.
	Name string
	// Instance is nil where no block configures the provider.
	Instance *Instance
	// Route holds the provider and providers arguments that lead here.
	Route *value.Trace
	// key selects an instance of a provider under OpenTofu's for_each.
	key string
}

// Type returns the name without its alias.
func (p *Provider) Type() string {
	providerType, _, _ := strings.Cut(p.Name, ".")
	return providerType
}

// Provider follows a resource's provider through the calls above it.
func (in *Instance) Provider() Provider {
	name, _, _ := strings.Cut(strings.TrimPrefix(in.Type(), "data."), "_")
	provider := Provider{Name: in.Scope.Module.ProviderName(name)}
	provider.follow(in.Env, config.Attr(in.Block, "provider"))
	return provider.resolve(in.Scope)
}

// HelmProvider returns the provider that a module call passes on, and whether it names one.
func (in *Instance) HelmProvider() (provider Provider, named bool) {
	provider.Name = "helm"
	if passed, ok := config.Attr(in.Block, "providers").(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range passed.Items {
			// The key is a local name of the module, which may not have been read.
			inner, outer := Provider{Name: config.Dotted(item.KeyExpr)}, Provider{}
			if outer.follow(in.Env, item.ValueExpr); !named && (inner.Type() == "helm" || outer.Type() == "helm") {
				provider, named = outer, true
			}
		}
	}
	return provider.resolve(in.Scope), named
}

// resolve finds the block of a provider, in a module or in the calls above it. It mirrors
// ProviderTransformer and addProxyProviders of Terraform 1.16.
func (p *Provider) resolve(s *Scope) Provider {
	for ; ; s = s.Call.Scope {
		if block := s.Module.Blocks["provider."+p.Name]; block != nil && (s.Call == nil || !isProxy(block)) {
			p.Instance = p.pick(s.Instances("provider." + p.Name))
			return *p
		}
		if s.Call == nil {
			return *p
		}
		if passed, ok := config.Attr(s.Call.Block, "providers").(*hclsyntax.ObjectConsExpr); ok {
			passes := func(item hclsyntax.ObjectConsItem) bool {
				return s.Module.ProviderName(config.Dotted(item.KeyExpr)) == p.Name
			}
			if i := slices.IndexFunc(passed.Items, passes); i >= 0 {
				p.follow(s.Call.Env, passed.Items[i].ValueExpr)
			}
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

// follow takes the name and key from a reference to a provider, which may be nil.
func (p *Provider) follow(e Env, reference hclsyntax.Expression) {
	if reference == nil {
		return
	}
	p.Route = value.Join(p.Route, value.At(reference.Range(), nil))
	switch reference := config.Unquote(reference).(type) {
	case *hclsyntax.IndexExpr:
		p.Name, p.key = config.Dotted(reference.Collection), addr.KeyOf(e.key(reference.Key))
	case *hclsyntax.ScopeTraversalExpr:
		p.Name, p.key = config.Dotted(reference), ""
		if index, ok := reference.Traversal[len(reference.Traversal)-1].(hcl.TraverseIndex); ok {
			p.key = addr.KeyOf(index.Key)
		}
	}
	p.Name = e.Module.ProviderName(p.Name)
}

// pick returns the instance of a provider block that the key selects, or nil.
func (p *Provider) pick(instances []*Instance) *Instance {
	for _, instance := range instances {
		if key := instance.Address.Last().Key; key == p.key || key == addr.AnyKey {
			return instance
		}
	}
	return nil
}

// key evaluates an index, which is unknown unless it is a scalar.
func (e Env) key(expr hclsyntax.Expression) cty.Value {
	if scalar, ok := e.Eval(expr).Shape.(value.Scalar); ok {
		return scalar.Value
	}
	return cty.DynamicVal
}

// Address evaluates the address that a moved, removed or import block gives,
// and returns it as seen from the root. The expression may be nil.
func (e Env) Address(expr hclsyntax.Expression) (addr.Address, bool) {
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
		return append(slices.Clip(start), hcl.TraverseIndex{Key: e.key(expr.Key)}), ok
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
