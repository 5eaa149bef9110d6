package eval

import (
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

type decodedKey struct{ function, path, text string }

// decoder returns yamldecode or jsondecode, whose results keep their lines.
func decoder(function string) nativeCall {
	return func(e Env, args []value.Value) (value.Value, bool) {
		if symbol, ok := args[0].Shape.(*value.Symbol); ok && symbol.Encodes != nil && e.file != nil {
			return *symbol.Encodes, true
		}
		if args[0].Opaque() || args[0].IsNull() {
			return value.Value{}, false
		}
		var text strings.Builder
		d := decoding{Env: e, isYAML: function == "yamldecode"}
		d.unknowns.write(&text, e.Text(args[0]))
		e.SpendBytes(text.Len())
		d.path = e.sources[text.String()]
		key := decodedKey{function, d.path, text.String()}
		result, done := e.decoded[key]
		if !done {
			result = d.decode(function, key.text)
		}
		if d.unknowns == nil {
			e.decoded[key] = result
		}
		return result.From(args[0]), d.unknowns == nil || !result.Failed()
	}
}

func decodesFile(call *hclsyntax.FunctionCallExpr) bool {
	if call.Name != "yamldecode" && call.Name != "jsondecode" || len(call.Args) != 1 {
		return false
	}
	inner, isCall := call.Args[0].(*hclsyntax.FunctionCallExpr)
	return isCall && inner.Name == "file"
}

type decoding struct {
	Env
	isYAML bool
	// path is the file that holds exactly the text, if there is one.
	path     string
	unknowns placeholders
}

func (d decoding) decode(function, text string) value.Value {
	data := d.reader.Data(d.isYAML, text)
	if d.Spend(len(text)/4 + data.Nodes); data.Limit != nil {
		panic(&value.Abort{Err: data.Limit})
	}
	if !data.Valid {
		return value.Fail("%s cannot read its argument", function)
	}
	return d.convert("", data.Value, data.Positions.Node)
}

// convert converts a decoded value, with the positions of node, which may be nil.
func (d decoding) convert(at config.DataPath, v cty.Value, node *yaml.Node) value.Value {
	var children []*yaml.Node
	if node != nil {
		children = node.Content
	}
	var result value.Value
	switch t := v.Type(); {
	case v.IsNull() || !v.IsKnown():
	case t.IsObjectType():
		pairs := map[string][2]*yaml.Node{}
		for i := 0; i+1 < len(children); i += 2 {
			pairs[children[i].Value] = [2]*yaml.Node{children[i], children[i+1]}
		}
		entries := map[string]*value.Entry{}
		for name, element := range v.AsValueMap() {
			pair := pairs[name]
			entries[name] = value.Lazy(d.trace(pair[0]), func() value.Value { return d.convert(at.Key(name), element, pair[1]) })
		}
		return value.MapOf(entries)
	case t.IsTupleType():
		var items []value.Value
		for i, element := range v.AsValueSlice() {
			var child *yaml.Node
			if i < len(children) {
				child = children[i]
			}
			items = append(items, d.convert(at.Index(i), element, child))
		}
		return value.ListOf(items...)
	default:
		if result = d.restore(d.FromCty(v, nil)); t == cty.String && d.path != "" {
			d.reader.NoteString(discover.DataString{File: discover.DataFile{Path: d.path, IsYAML: d.isYAML}, Path: at, Text: v.AsString(), At: d.rangeOf(node)})
		}
	}
	result.Trace = d.trace(node)
	return result
}

// trace returns where a node is written. Through an alias, that is the alias and then its anchor.
func (d decoding) trace(node *yaml.Node) *value.Trace {
	if node == nil {
		return nil
	}
	trace := value.At(d.rangeOf(node), nil)
	if node.Alias != nil {
		trace = value.At(d.rangeOf(node.Alias), trace)
	}
	return trace
}

// rangeOf has an end only for a plain scalar, whose text is its value.
func (d decoding) rangeOf(node *yaml.Node) hcl.Range {
	if node == nil {
		return hcl.Range{}
	}
	start := hcl.Pos{Line: node.Line, Column: node.Column}
	end := start
	if node.Style == 0 && node.Anchor == "" && node.Alias == nil {
		end.Column += utf8.RuneCountInString(node.Value)
	}
	return hcl.Range{Filename: d.path, Start: start, End: end}
}

// restore puts the unknown parts back into a decoded string.
func (d decoding) restore(v value.Value) value.Value {
	text, _ := v.AsString()
	if restored, holdsAny := d.unknowns.restore(d.Env, text); holdsAny {
		return restored
	}
	return v
}
