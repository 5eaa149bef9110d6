package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// nativeFunc is a function that keeps the origin of each element, or that works on
// partly unknown values. It returns false to leave a call to the library.
type nativeFunc struct {
	required int
	call     nativeCall
}

type nativeCall = func(e Env, args []value.Value) (value.Value, bool)

// nativeFunctions is filled by init, since its functions call each other through it.
var nativeFunctions map[string]nativeFunc

func init() {
	nativeFunctions = map[string]nativeFunc{
		"merge":          {0, merge},
		"lookup":         {2, lookup},
		"coalesce":       {1, coalesce},
		"concat":         {1, concat},
		"flatten":        {1, flatten},
		"element":        {2, element},
		"index":          {2, index},
		"contains":       {2, contains},
		"one":            {1, one},
		"keys":           {1, keysOrValues(true)},
		"values":         {1, keysOrValues(false)},
		"length":         {1, length},
		"zipmap":         {2, zipmap},
		"toset":          {1, conversion(anySet)},
		"tolist":         {1, conversion(anyList)},
		"tomap":          {1, conversion(anyMap)},
		"tostring":       {1, conversion(cty.String)},
		"pathexpand":     {1, pathExpand},
		"distinct":       {1, distinct},
		"alltrue":        {1, quantifier(false)},
		"anytrue":        {1, quantifier(true)},
		"issensitive":    {1, isSensitive},
		"sum":            {1, sum},
		"join":           {2, join},
		"format":         {1, format},
		"file":           {1, onFile(Env.text, file)},
		"fileexists":     {1, fileExists},
		"fileset":        {2, fileSet},
		"templatefile":   {2, onFile(Env.text, templateFile)},
		"templatestring": {2, templateString},
		"yamldecode":     {1, decoder("yamldecode")},
		"jsondecode":     {1, decoder("jsondecode")},
		"abspath":        {1, pathFunction("abspath")},
		"basename":       {1, pathFunction("basename")},
		"dirname":        {1, pathFunction("dirname")},
	}
	for _, name := range []string{"nonsensitive", "ephemeralasnull", "sensitive"} {
		nativeFunctions[name] = nativeFunc{1, passThrough(name)}
	}
	for name := range digests {
		nativeFunctions["file"+name] = nativeFunc{1, fileDigest(name)}
	}
}

func passThrough(name string) nativeCall {
	return func(e Env, args []value.Value) (value.Value, bool) {
		v := args[0]
		switch name {
		case "sensitive":
			v = e.MarkSecret(v)
		case "nonsensitive":
			v.Secret = false
		}
		return v, true
	}
}

// pathExpand leaves the tilde, which stands for the same folder on both sides.
func pathExpand(e Env, args []value.Value) (value.Value, bool) {
	return e.Convert(required(args[0], cty.String, "a path"), cty.String, nil), true
}

// quantifier returns anytrue or alltrue, which one element of that truth decides.
func quantifier(decisive bool) nativeCall {
	return func(e Env, args []value.Value) (value.Value, bool) {
		e.Spend(len(args[0].Items()))
		if args[0].IsNull() || e.strict && e.Refuses(args[0], cty.List(cty.Bool), nil) {
			return value.Fail("the argument must be a list of bools").From(args[0]), true
		}
		allKnown := args[0].IsList()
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
	if !args[0].Opaque() && len(args[0].Items()) == 0 {
		return value.Fail("sum needs a list with an element").From(args[0]), true
	}
	total := value.Int(0)
	for _, item := range args[0].Items() {
		total = e.operate(hclsyntax.OpAdd, total, item)
	}
	return total.From(args[0]), args[0].IsList()
}

func join(e Env, args []value.Value) (value.Value, bool) {
	if separator := required(args[0], cty.String, "a separator"); separator.Failed() {
		return separator, true
	}
	var parts []value.Value
	for _, list := range args[1:] {
		if !list.IsList() || e.strict && e.Refuses(list, cty.List(cty.String), nil) {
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
