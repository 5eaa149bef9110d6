package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// nativeFunc is a function that keeps the origin of each element, or that works on
// partly unknown values. It returns false to leave a call to the library.
type nativeFunc struct {
	required int
	call     func(e Env, args []value.Value) (value.Value, bool)
}

func nativeFunction(name string) (nativeFunc, bool) {
	switch name {
	case "merge":
		return nativeFunc{0, merge}, true
	case "lookup":
		return nativeFunc{2, lookup}, true
	case "coalesce":
		return nativeFunc{1, coalesce}, true
	case "concat":
		return nativeFunc{1, concat}, true
	case "flatten":
		return nativeFunc{1, flatten}, true
	case "element":
		return nativeFunc{2, element}, true
	case "index":
		return nativeFunc{2, index}, true
	case "contains":
		return nativeFunc{2, contains}, true
	case "one":
		return nativeFunc{1, one}, true
	case "keys", "values":
		return nativeFunc{1, keysOrValues(name == "keys")}, true
	case "length":
		return nativeFunc{1, length}, true
	case "zipmap":
		return nativeFunc{2, zipmap}, true
	case "toset":
		return nativeFunc{1, toSet}, true
	case "distinct":
		return nativeFunc{1, distinct}, true
	case "tolist", "tomap", "tostring", "pathexpand", "nonsensitive", "ephemeralasnull", "sensitive":
		return nativeFunc{1, passThrough(name)}, true
	case "alltrue", "anytrue":
		return nativeFunc{1, quantifier(name == "anytrue")}, true
	case "issensitive":
		return nativeFunc{1, isSensitive}, true
	case "templatestring":
		return nativeFunc{2, templateString}, true
	case "sum":
		return nativeFunc{1, sum}, true
	case "join":
		return nativeFunc{2, join}, true
	case "format":
		return nativeFunc{1, format}, true
	default:
		return fileFunction(name)
	}
}

func passThrough(name string) func(Env, []value.Value) (value.Value, bool) {
	return func(e Env, args []value.Value) (value.Value, bool) {
		v := args[0]
		switch table, isMap := v.Shape.(*value.Map); {
		case name == "sensitive":
			v = e.markSecret(v)
		case name == "nonsensitive":
			v.Secret = false
		case name == "tostring" && (isMap || isList(v)):
			v = value.Fail("tostring takes no collection").From(v)
		case name == "tostring":
			v = stringified(v)
		case name == "tomap" && isMap:
			v = v.With(e.unifiedMap(table))
		case name == "tolist" && isList(v):
			v = v.With(value.List{Items: unified(v.Items())})
		}
		return v, true
	}
}

// quantifier returns anytrue or alltrue, which one element of that truth decides.
func quantifier(decisive bool) func(Env, []value.Value) (value.Value, bool) {
	return func(e Env, args []value.Value) (value.Value, bool) {
		e.Spend(len(args[0].Items()))
		allKnown := isList(args[0])
		for _, item := range args[0].Items() {
			truth, known := item.AsBool()
			// A null counts as false.
			if known = known || item.IsNull(); known && truth == decisive {
				return value.Bool(decisive).From(item, args[0]), true
			}
			allKnown = allKnown && known
		}
		return value.Bool(!decisive).From(e.Origins(args[0])), allKnown
	}
}

// isSensitive leaves open what a provider or a caller decides.
func isSensitive(_ Env, args []value.Value) (value.Value, bool) {
	return value.Value{Shape: value.Bool(args[0].Secret).Shape, Trace: args[0].Trace}, args[0].Secret || !args[0].Opaque()
}

func sum(e Env, args []value.Value) (value.Value, bool) {
	if isList(args[0]) && len(args[0].Items()) == 0 {
		return value.Fail("sum needs at least one element").From(args[0]), true
	}
	total := value.Int(0)
	for _, item := range args[0].Items() {
		total = e.operate(hclsyntax.OpAdd, total, item)
	}
	return total.From(args[0]), isList(args[0])
}

func join(e Env, args []value.Value) (value.Value, bool) {
	var parts []value.Value
	for _, list := range args[1:] {
		if !isList(list) {
			return value.Value{}, false
		}
		for _, item := range list.Items() {
			if parts != nil {
				parts = append(parts, args[0])
			}
			parts = append(parts, item)
		}
	}
	return e.Concat(parts...).From(args[1:]...), true
}

// format handles the patterns that only join strings, so that literal text
// around an unknown stays literal.
func format(e Env, args []value.Value) (value.Value, bool) {
	pattern, known := args[0].AsString()
	literals := strings.Split(pattern, "%s")
	if !known || len(literals) != len(args) || strings.Count(pattern, "%") != len(args)-1 {
		return value.Value{}, false
	}
	parts := []value.Value{args[0].With(value.String(literals[0]).Shape)}
	for i, literal := range literals[1:] {
		parts = append(parts, args[i+1], value.String(literal))
	}
	return e.Concat(parts...), true
}

func fileFunction(name string) (nativeFunc, bool) {
	switch name {
	case "file":
		return nativeFunc{1, file}, true
	case "fileexists":
		return nativeFunc{1, fileExists}, true
	case "fileset":
		return nativeFunc{2, fileSet}, true
	case "templatefile":
		return nativeFunc{2, templateFile}, true
	case "abspath", "basename", "dirname":
		return nativeFunc{1, pathFunction(name)}, true
	case "yamldecode", "jsondecode":
		return nativeFunc{1, decoder(name)}, true
	}
	if suffix, ok := strings.CutPrefix(name, "file"); ok && digests[suffix] != nil {
		return nativeFunc{1, fileDigest(suffix)}, true
	}
	return nativeFunc{}, false
}
