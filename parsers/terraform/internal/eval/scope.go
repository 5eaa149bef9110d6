package eval

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// Scope is one instance of a module.
type Scope struct {
	*Evaluator
	Module *config.Module
	// Call is the instance of the module block, and nil for the root.
	Call   *Instance
	origin origin
	// folder is where Terraform has the module, if it is fetched.
	folder string
	// file is set, in the place of Module, for the expressions of one of Terragrunt's files.
	file *terragruntFile

	named      map[string]*value.Entry
	expansions map[string]*expansion
	callees    map[string]*Callee
}

// origin is where a module's text comes from. Of the first two, all files are at hand.
type origin int

const (
	inRepository origin = iota
	fetched
	installed
	standIn
)

func newScope(ev *Evaluator, module *config.Module, from origin) *Scope {
	return &Scope{Evaluator: ev, Module: module, origin: from, named: map[string]*value.Entry{}, expansions: map[string]*expansion{}, callees: map[string]*Callee{}}
}

// Env returns the scope with no names bound.
func (s *Scope) Env() Env { return Env{Scope: s} }

// InRepository reports whether the module's files are part of the repository.
func (s *Scope) InRepository() bool { return s.origin == inRepository }

// IsFetched reports whether the module was read at the very version that its call names.
func (s *Scope) IsFetched() bool { return s.origin == fetched }

// IsStandIn reports whether the module only stands for a registry module.
func (s *Scope) IsStandIn() bool { return s.origin == standIn }

// once evaluates a named value the first time that it is asked for.
func (s *Scope) once(name string, compute func() value.Value) value.Value {
	if s.named[name] == nil {
		s.named[name] = value.Lazy(nil, compute)
	}
	return s.named[name].Value()
}

// reference resolves the start of a traversal, and returns the rest of it.
func (e Env) reference(traversal hcl.Traversal) (value.Value, hcl.Traversal) {
	kind := traversal.RootName()
	if v, bound := e.lookup(kind); bound {
		return v, traversal[1:]
	}
	if e.file != nil && !e.boundOnly {
		return e.file.reference(kind), traversal[1:]
	}
	names := []string{kind}
	for _, traverser := range traversal[1:] {
		attr, ok := traverser.(hcl.TraverseAttr)
		complete := len(names) == 3 || len(names) == 2 && kind != "data" && kind != "ephemeral"
		if !ok || complete {
			break
		}
		names = append(names, attr.Name)
	}
	name, rest := strings.Join(names, "."), traversal[len(names):]
	switch {
	case e.boundOnly || len(names) == 1:
		return value.Fail("%s is not defined", kind), nil
	case kind == "var":
		return e.Variable(names[1]), rest
	case kind == "local" && e.Module.Locals[names[1]] != nil:
		return e.once(name, func() value.Value { return e.Env().Eval(e.Module.Locals[names[1]].Expr) }), rest
	case kind == "path":
		return value.String(e.path(names[1])), rest
	case kind == "terraform" || kind == "tofu":
		return value.Unknown("terraform." + names[1]), rest
	case kind == "ephemeral":
		return value.Unknown(name), rest
	case kind != "output" && kind != "provider" && e.Module.Blocks[name] != nil:
		return e.expand(name).value(), rest
	default:
		// The declaration may be in a file that is generated or encrypted.
		return value.Unknown(name), rest
	}
}

func (s *Scope) path(name string) string {
	switch {
	case name == "cwd":
		return path.Join(checkout, s.dir)
	case name == "root":
		return "."
	case s.Call == nil:
		return "."
	case s.origin == standIn:
		return s.Call.Callee().Source
	default:
		return discover.Relative(s.dir, cmp.Or(s.folder, s.Module.Dir))
	}
}

// variable applies Terraform's precedence, then nullable, the type and sensitive.
func (s *Scope) variable(name string) value.Value {
	declaration := s.Module.Blocks["var."+name]
	v, assigned := s.argument(name)
	given := assigned
	if declaration == nil && (given || s.origin == standIn) {
		return v
	}
	constant := Env{Scope: s, boundOnly: true}
	nullable, stated := constant.Eval(config.Attr(declaration, "nullable")).AsBool()
	supplied := s.Call == nil && s.Supplied[name]
	needsDefault := !given || v.IsNull() && stated && !nullable
	if fallback := config.Attr(declaration, "default"); fallback != nil && needsDefault && !supplied {
		v, given = constant.Eval(fallback).From(v), true
	}
	if given && !assigned && s.Call == nil && slices.ContainsFunc(s.varFiles, func(f *config.File) bool { return f.Encrypted }) {
		v = s.UnknownCall("coalesce", value.Unknown("var."+name), v)
	}
	if text, _ := v.AsString(); s.Call == nil && layout.IsPlaceholder(text) {
		// Whoever applies the root gives a value of their own.
		v = v.With(value.Unknown("var." + name).Shape)
	}
	if !given {
		v = value.Unknown("var." + name)
		if s.Call != nil {
			v = value.Value{Shape: value.AtAddress(s.Call.Name).Computed("var." + name)}
		}
	}
	if constraint := config.Attr(declaration, "type"); constraint != nil {
		if t, defaults, diags := typeexpr.TypeConstraintWithDefaults(config.Unquote(constraint)); !diags.HasErrors() {
			v = s.Convert(v, t, defaults)
			if defaults != nil {
				v.Trace = value.Join(v.Trace, value.At(constraint.Range(), nil))
			}
		}
	}
	if constant.Eval(config.Attr(declaration, "sensitive")).IsTrue() {
		v = s.MarkSecret(v)
	}
	return v
}

// argument returns what the call, or the strongest variable file, gives a variable.
func (s *Scope) argument(name string) (value.Value, bool) {
	if s.Call != nil {
		expr := config.Attr(s.Call.Block, name)
		return s.Call.Env.Eval(expr), expr != nil
	}
	for _, file := range slices.Backward(s.varFiles) {
		if attribute := file.Body.Attributes[name]; attribute != nil {
			return Env{Scope: s, boundOnly: true}.Eval(attribute.Expr), true
		}
	}
	if s.Unit != nil {
		return s.Unit.input(name)
	}
	return value.Value{}, false
}

// Output returns an output of the module, and false if it has none of that name.
func (s *Scope) Output(name string) (value.Value, bool) {
	block := s.Module.Blocks["output."+name]
	if block == nil {
		return value.Value{}, false
	}
	return s.once("output."+name, func() value.Value {
		v := s.Env().Eval(config.Attr(block, "value"))
		if s.Env().Eval(config.Attr(block, "sensitive")).IsTrue() {
			v.Secret = true
		}
		return v
	}), true
}

// Variable returns the value of a variable of the module.
func (s *Scope) Variable(name string) value.Value {
	return s.once("var."+name, func() value.Value { return s.variable(name) })
}

// Address returns the address of the module instance, which is empty for the root.
func (s *Scope) Address() addr.Address {
	if s.Call == nil {
		return nil
	}
	return s.Call.Address
}
