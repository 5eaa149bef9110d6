package eval

import (
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/uuid"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var impure = []string{"uuid", "timestamp", "plantimestamp", "bcrypt"}

// library holds the functions for known arguments. It mirrors
// internal/lang/functions.go of OpenTofu 1.11.
var library = sync.OnceValue(func() map[string]function.Function {
	return map[string]function.Function{
		"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc,
		"max": stdlib.MaxFunc, "min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc,
		"signum": stdlib.SignumFunc, "tonumber": stdlib.MakeToFunc(cty.Number), "tobool": stdlib.MakeToFunc(cty.Bool),

		"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc,
		"indent": stdlib.IndentFunc, "join": stdlib.JoinFunc, "lower": stdlib.LowerFunc, "regex": stdlib.RegexFunc,
		"regexall": stdlib.RegexAllFunc, "split": stdlib.SplitFunc, "strrev": stdlib.ReverseFunc,
		"substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc,
		"trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc,
		"upper": stdlib.UpperFunc, "replace": replaceFunc, "formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc,
		"startswith": predicate(strings.HasPrefix), "endswith": predicate(strings.HasSuffix), "strcontains": predicate(strings.Contains),

		"chunklist": stdlib.ChunklistFunc, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
		"contains": stdlib.ContainsFunc, "length": stdlib.StrlenFunc, "range": stdlib.RangeFunc,
		"reverse": stdlib.ReverseListFunc, "setintersection": stdlib.SetIntersectionFunc,
		"setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,
		"slice": stdlib.SliceFunc, "sort": stdlib.SortFunc,
		"merge": stdlib.MergeFunc, "concat": stdlib.ConcatFunc, "flatten": stdlib.FlattenFunc, "distinct": stdlib.DistinctFunc,
		"keys": stdlib.KeysFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,

		"csvdecode": stdlib.CSVDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc, "yamlencode": ctyyaml.YAMLEncodeFunc,
		"base64decode": converter(base64Decode), "base64encode": encoding.Base64EncodeFunc, "urlencode": encoding.URLEncodeFunc,
		"md5": crypto.Md5Func, "sha1": crypto.Sha1Func, "sha256": crypto.Sha256Func, "sha512": crypto.Sha512Func,
		"uuidv5": uuid.V5Func, "cidrhost": lenientPrefix(cidr.HostFunc), "cidrnetmask": lenientPrefix(ofStrings(1, cty.String, cidrNetmask)),
		"cidrsubnet":  lenientPrefix(ofStrings(3, cty.String, cidrSubnet)),
		"cidrsubnets": lenientPrefix(cidr.SubnetsFunc), "cidrcontains": ofStrings(2, cty.Bool, cidrContains),
		"rsadecrypt": crypto.RsaDecryptFunc, "timecmp": ofStrings(2, cty.Number, timeCompare),
		"matchkeys": matchKeysFunc, "transpose": transposeFunc, "urldecode": converter(url.QueryUnescape),
		"base64sha256": digestOfText("base64sha256"), "base64sha512": digestOfText("base64sha512"),
		"base64gzip": converter(base64Gzip), "base64gunzip": converter(base64Gunzip),
		"textencodebase64": ofStrings(2, cty.String, textEncode), "textdecodebase64": ofStrings(2, cty.String, textDecode),
	}
})

var aString = function.Parameter{Type: cty.String}

// ofStrings returns a function of a fixed number of strings.
func ofStrings(count int, result cty.Type, call func(args ...string) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: slices.Repeat([]function.Parameter{aString}, count),
		Type:   function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			texts := make([]string, len(args))
			for i, arg := range args {
				texts[i] = arg.AsString()
			}
			return call(texts...)
		},
	})
}

func predicate(test func(s, part string) bool) function.Function {
	return ofStrings(2, cty.Bool, func(args ...string) (cty.Value, error) { return cty.BoolVal(test(args[0], args[1])), nil })
}

func converter(convert func(string) (string, error)) function.Function {
	return ofStrings(1, cty.String, func(args ...string) (cty.Value, error) {
		text, err := convert(args[0])
		return cty.StringVal(text), err
	})
}

func digestOfText(name string) function.Function {
	return ofStrings(1, cty.String, func(args ...string) (cty.Value, error) { return cty.StringVal(digests[name](args[0])), nil })
}

// replaceFunc takes a pattern between slashes as a regular expression.
var replaceFunc = function.New(&function.Spec{
	Params: []function.Parameter{aString, aString, aString},
	Type:   function.StaticReturnType(cty.String),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		if pattern := args[1].AsString(); len(pattern) > 1 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
			return stdlib.RegexReplace(args[0], cty.StringVal(pattern[1:len(pattern)-1]), args[2])
		}
		return stdlib.Replace(args[0], args[1], args[2])
	},
})

var formatWidth = regexp.MustCompile(`%[-+# 0]*(\d*)\.?(\d*)`)

// bytesPerElement is roughly what cty holds for one element of a collection.
const bytesPerElement = 256

// maxResultBytes bounds, in bytes, the result of a function that can give far more than it takes.
func maxResultBytes(name string, args []cty.Value) int {
	size := func(i int) float64 {
		switch {
		case i >= len(args) || args[i].IsNull():
			return 0
		case args[i].Type() == cty.String:
			return float64(len(args[i].AsString()))
		case args[i].Type() == cty.Number:
			n, _ := args[i].AsBigFloat().Float64()
			return math.Abs(n)
		case args[i].CanIterateElements():
			return float64(args[i].LengthInt())
		default:
			return 1
		}
	}
	var bytes float64
	switch name {
	case "indent", "join":
		bytes = size(0) * size(1)
	case "base64gunzip":
		// Deflate shrinks by no more than this.
		bytes = size(0) * 1032
	case "replace":
		bytes = size(0) * size(2)
	case "split", "regexall", "csvdecode":
		bytes = (size(0) + size(1)) * bytesPerElement / 4
	case "setproduct":
		bytes = bytesPerElement * float64(len(args))
		for i := range args {
			bytes *= size(i)
		}
	case "format", "formatlist":
		bytes = maxFormatBytes(name, args, size)
	}
	return int(min(bytes, math.MaxInt32))
}

func maxFormatBytes(name string, args []cty.Value, size func(int) float64) float64 {
	if len(args) == 0 || args[0].IsNull() || args[0].Type() != cty.String {
		return 0
	}
	longest, rows := 0.0, 1.0
	for i := 1; i < len(args); i++ {
		if args[i].Type() == cty.String {
			longest = max(longest, size(i))
		} else if name == "formatlist" && args[i].Type() != cty.Number {
			rows = max(rows, size(i))
		}
	}
	bytes := size(0)
	for _, verb := range formatWidth.FindAllStringSubmatch(args[0].AsString(), -1) {
		width, _ := strconv.ParseFloat(verb[1], 64)
		precision, _ := strconv.ParseFloat(verb[2], 64)
		bytes += width + precision + longest
	}
	return bytes * rows
}
