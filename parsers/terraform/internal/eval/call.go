package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

func (e Env) call(expr *hclsyntax.FunctionCallExpr) value.Value {
	name := strings.TrimPrefix(expr.Name, "core::")
	if name == "try" || name == "can" {
		return e.try(name, expr.Args)
	}
	if name == "convert" && len(expr.Args) == 2 {
		if t, defaults, diags := typeexpr.TypeConstraintWithDefaults(expr.Args[1]); !diags.HasErrors() {
			return e.convert(e.Eval(expr.Args[0]), t, defaults)
		}
	}
	inner := e
	inner.forDecoder = decodesFile(expr)
	args := inner.all(expr.Args)
	if expr.ExpandFinal {
		last := args[len(args)-1]
		switch {
		case last.Failed():
			return last
		case last.Opaque():
			return e.UnknownCall(name+"...", args...)
		case !last.IsList():
			return value.Fail("only a list can be expanded into arguments").From(last)
		}
		args = args[:len(args)-1]
		for _, item := range last.Items() {
			args = append(args, item.From(last))
		}
	}
	return e.Function(name, args...)
}

// Function calls a function as an expression would. One that is not implemented gives a symbol.
func (e Env) Function(name string, args ...value.Value) value.Value {
	if i := slices.IndexFunc(args, value.Value.Failed); i >= 0 {
		return args[i]
	}
	if slices.Contains(impure, name) {
		return value.Impure(name)
	}
	if e.file != nil {
		if result, isOwn := e.terragruntFunction(name, args); isOwn {
			return result
		}
	}
	if native, ok := nativeFunctions[name]; ok && len(args) >= native.required {
		if result, handled := native.call(e, args); handled {
			return result
		}
	}
	if f, ok := library()[name]; ok {
		return e.callLibrary(name, f, args)
	}
	return e.UnknownCall(name, args...)
}

// try evaluates try and can. An unknown argument may or may not fail, so all
// that follows it stays part of the result.
func (e Env) try(name string, args []hclsyntax.Expression) value.Value {
	var unsure []value.Value
	var skipped value.Value
	e.strict = true
	doubts, sure := e.Doubts, false
	for _, arg := range args {
		v := e.Eval(arg)
		doubted := e.Doubts > doubts
		e.Doubts = doubts
		if failure, failed := e.FirstFailure(v); failed {
			skipped = skipped.From(failure)
			continue
		}
		unsure = append(unsure, v)
		if sure = !doubted && !mayFail(v); sure {
			break
		}
	}
	if len(unsure) > 0 && !sure && name == "try" {
		e.Doubts++
	}
	switch {
	case name == "can" && (len(unsure) == 0 || sure):
		return value.Bool(len(unsure) > 0).From(unsure...).From(skipped)
	case len(unsure) == 0:
		return value.Fail("no argument of try succeeds").From(skipped)
	case len(unsure) == 1 && name == "try":
		return unsure[0].From(skipped)
	default:
		return e.Overridable(name, unsure...).From(skipped)
	}
}

// mayFail reports whether a value's unknown part may turn out not to exist. The
// attributes of a resource do exist.
func mayFail(v value.Value) bool {
	switch shape := v.Shape.(type) {
	case *value.Symbol:
		return !shape.Exists
	case value.Text:
		return slices.ContainsFunc(shape, func(part value.Part) bool { return part.Symbol != nil && !part.Symbol.Exists })
	case *value.Choice:
		return mayFail(shape.Then) || mayFail(shape.Else)
	default:
		return false
	}
}

// callLibrary calls a function of cty if every argument is known.
func (e Env) callLibrary(name string, f function.Function, args []value.Value) value.Value {
	if failure, failed := e.FirstFailure(args...); failed {
		return failure
	}
	known, anyLoose := make([]cty.Value, len(args)), false
	for i, arg := range args {
		wanted := parameterType(f, i)
		var ok bool
		if known[i], ok = e.Cty(arg); ok && wanted.HasDynamicTypes() {
			loose, scalar := e.Looseness(arg)
			anyLoose, ok = anyLoose || loose, !scalar && (!loose || !slices.Contains(comparing, name))
		}
		if !ok {
			result := e.UnknownCall(name, args...)
			if IsEncoder(name) {
				e.Symbol(result).Encodes = &arg
			}
			return result
		}
		if wanted.IsCollectionType() || name == "setproduct" {
			known[i] = asList(known[i])
		}
		if converted, err := convert.Convert(known[i], wanted); err == nil {
			known[i] = converted
		}
	}
	origins := e.Origins(args...)
	e.SpendBytes(maxResultBytes(name, known))
	result, err := f.Call(known)
	switch {
	case err != nil:
		// The library's message may quote a secret.
		return value.Fail("%s does not accept its arguments", name).From(origins)
	case result.Type().IsPrimitiveType():
		return e.FromCty(result, nil).From(origins)
	case anyLoose:
		return e.Loosen(e.FromCty(result, e.stringOrigins(args))).From(origins)
	default:
		return e.FromCty(result, e.stringOrigins(args)).From(origins)
	}
}

// comparing names the library's functions that tell a tuple from a list.
var comparing = []string{"equal", "unequal", "contains"}

func parameterType(f function.Function, i int) cty.Type {
	if parameters := f.Params(); i < len(parameters) {
		return parameters[i].Type
	} else if rest := f.VarParam(); rest != nil {
		return rest.Type
	}
	return cty.DynamicPseudoType
}

// IsEncoder reports whether a function writes its argument as YAML.
func IsEncoder(function string) bool { return function == "yamlencode" || function == "jsonencode" }

// asList spares cty the search for a common type, which is quadratic in a tuple's length.
func asList(v cty.Value) cty.Value {
	if !v.Type().IsTupleType() || v.IsNull() || v.LengthInt() == 0 {
		return v
	}
	if types := v.Type().TupleElementTypes(); slices.ContainsFunc(types, func(t cty.Type) bool { return !t.Equals(types[0]) }) {
		return v
	}
	return cty.ListVal(v.AsValueSlice())
}

// stringOrigins finds where a string that passes through a function came from.
func (e Env) stringOrigins(args []value.Value) func(string) *value.Trace {
	origins := map[string]*value.Trace{}
	e.Walk(value.ListOf(args...), func(v value.Value) {
		if s, ok := v.AsString(); ok && origins[s] == nil {
			origins[s] = v.Trace
		}
	})
	return func(s string) *value.Trace { return origins[s] }
}

// maxBranchedArguments bounds the arguments of a call that is made once for each
// branch of its conditional ones, since each doubles the work.
const maxBranchedArguments = 8

func canBranch(args []value.Value, i int) bool {
	return args[i].IsChoice() && len(args) <= maxBranchedArguments
}

// callPerBranch calls a function once for each branch of its argument at i.
func (e Env) callPerBranch(name string, args []value.Value, i int) value.Value {
	return e.eachBranch(args[i], func(branch value.Value) value.Value {
		return e.Function(name, slices.Concat(args[:i], []value.Value{branch}, args[i+1:])...)
	})
}

// eachBranch applies f to each branch of a conditional whose condition is unknown.
func (e Env) eachBranch(v value.Value, f func(value.Value) value.Value) value.Value {
	if choice, ok := v.Shape.(*value.Choice); ok {
		e.Spend(1)
		return e.Choose(choice.If, e.eachBranch(choice.Then, f), e.eachBranch(choice.Else, f)).From(v)
	}
	if v.Failed() {
		return v
	}
	return f(v)
}
