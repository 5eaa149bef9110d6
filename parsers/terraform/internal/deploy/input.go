package deploy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// Input is an argument of a release that decides what Helm renders.
type Input struct {
	Argument string
	// Hidden holds the parts that are unknown or secret.
	Hidden []Hidden
	// Err is why it could not be evaluated.
	Err *source.Error

	// text is the value of an argument that gives no values.
	text   string
	values []release.Values
	traces []*value.Trace
}

// Hidden is a part of an input that Helm gets, and a rendering here does not.
type Hidden struct {
	// What names it for people. Place is where in the input it lies, whichever layer that is.
	What, Place string
	Field       Field
}

// Inputs are in the order of inputArguments. They are nil for a release whose block was not read.
type Inputs []Input

// inputArguments has the values in the order in which getValues of terraform-provider-helm 3.1 applies them.
var inputArguments = []string{
	"chart", "repository", "version", "values", "set", "set_list", "set_sensitive", "set_wo", "postrender", "reuse_values", "reset_values",
}

var chartLabels = map[string]string{"chart": "the chart", "repository": "the chart's repository", "version": "the chart's version"}

// Inputs returns what a release gives Helm.
func (s *Snapshot) Inputs(r *Release) Inputs {
	s.Contents()
	s.readArguments(r, inputArguments...)
	return s.inputs[r.Instance]
}

// readArguments evaluates some of a release's inputs, each once.
func (s *Snapshot) readArguments(r *Release, arguments ...string) {
	in := r.Instance
	if in == nil || in.Type() != "helm_release" || in.Scope.IsStandIn() {
		return
	}
	if s.inputs[in] == nil {
		s.inputs[in] = make(Inputs, len(inputArguments))
	}
	for i, argument := range inputArguments {
		if input := &s.inputs[in][i]; input.Argument == "" && slices.Contains(arguments, argument) {
			input.Argument = argument
			if input.Err = s.aside((&inputReader{Snapshot: s, Input: input, in: in, label: argument}).read); input.Err != nil {
				input.Hidden = append(input.Hidden, Hidden{What: argument + ", since " + input.Err.Reason})
			}
		}
	}
}

type inputReader struct {
	*Snapshot
	*Input
	in *eval.Instance
	// label names the argument, or the layer of values that is being read.
	label string
}

func (b *inputReader) read() {
	argument := b.Input.Argument
	v := b.in.Argument(argument)
	if v.Trace != nil {
		b.traces = append(b.traces, v.Trace)
	}
	switch {
	case v.IsNull():
	case argument == "postrender":
		if !b.in.Env.Path(v, "binary_path").IsNull() {
			b.hide("", v)
		}
	case !givesValues(argument):
		if label := chartLabels[argument]; label != "" {
			b.label = label
		}
		b.text, _ = b.known("", v)
	case !v.IsList():
		b.hide("", v)
	case argument == "values":
		b.layers(v)
	default:
		for _, item := range v.Items() {
			b.set(item.From(v))
		}
	}
}

func (b *inputReader) hide(place string, v value.Value) {
	b.Hidden = append(b.Hidden, Hidden{b.label + place, place, b.field(v)})
}

// known returns a known string that is no secret, where null is empty, and hides anything else.
func (b *inputReader) known(place string, v value.Value) (string, bool) {
	text, known := v.AsString()
	if v.Secret || !known && !v.IsNull() {
		b.hide(place, v)
		return "", false
	}
	return text, true
}

func (b *inputReader) layers(layers value.Value) {
	written, _ := config.Attr(b.in.Block, "values").(*hclsyntax.TupleConsExpr)
	for i, layer := range layers.Items() {
		b.label, b.traces = fmt.Sprintf("values[%d]", i), append(b.traces, layer.Trace)
		text, known := layer.AsString()
		if layer = layer.From(layers); !layer.IsNull() && (!known || layer.Secret) {
			var call *hclsyntax.FunctionCallExpr
			if written != nil {
				call, _ = written.Exprs[i].(*hclsyntax.FunctionCallExpr)
			}
			text = b.partial(layer, call)
		}
		if strings.TrimSpace(text) != "" {
			b.values = append(b.values, release.Values{YAML: []byte(text)})
		}
	}
}

// partial returns as much of a layer of values as is known and no secret.
func (b *inputReader) partial(layer value.Value, call *hclsyntax.FunctionCallExpr) string {
	if symbol, ok := layer.Shape.(*value.Symbol); ok && symbol.Encodes != nil && !layer.Secret {
		return b.encode("", *symbol.Encodes)
	}
	if call != nil && eval.IsEncoder(call.Name) && len(call.Args) == 1 {
		return b.encode("", b.in.Env.Eval(call.Args[0]))
	}
	parts, isText := layer.Shape.(value.Text)
	if !isText || layer.Secret {
		b.hide("", layer)
		return ""
	}
	var text strings.Builder
	for _, part := range parts {
		if text.WriteString(part.Literal); part.Symbol != nil {
			b.Hidden = append(b.Hidden, Hidden{What: part.Symbol.Label + " in " + b.label, Field: Field{Text: value.Text{part}, Set: true}})
			text.WriteString("unknown")
		}
	}
	return text.String()
}

// encode writes a value as JSON, without the entries that are unknown or secret.
func (b *inputReader) encode(place string, v value.Value) string {
	b.ev.Spend(1)
	if v.Secret {
		b.hide(place, v)
		return ""
	}
	var parts []string
	switch shape := v.Shape.(type) {
	case *value.Map:
		for _, key := range shape.Keys() {
			if text := b.encode(place+"."+key, b.ev.Attr(v, key)); text != "" {
				parts = append(parts, b.encode(place, value.String(key))+":"+text)
			}
		}
		if shape.Rest != nil {
			b.hide(place, v.With(shape.Rest))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case value.List:
		for _, item := range shape.Items {
			if text := b.encode(place, item.From(v)); text != "" {
				parts = append(parts, text)
			}
		}
		return "[" + strings.Join(parts, ",") + "]"
	case value.Scalar:
		if text, err := ctyjson.Marshal(shape.Value, shape.Type()); err == nil {
			return string(text)
		}
	case nil:
		return "null"
	}
	b.hide(place, v)
	return ""
}

func (b *inputReader) set(item value.Value) {
	b.traces = append(b.traces, b.ev.Origins(item).Trace)
	key, v := b.in.Env.Path(item, "name"), b.in.Env.Path(item, "value")
	name, known := key.AsString()
	if !known || key.Secret {
		b.Hidden = append(b.Hidden, Hidden{What: "a name in " + b.label, Field: b.field(item)})
		return
	}
	switch b.Input.Argument {
	case "set_list":
		v = b.in.Env.Function("join", value.String(","), v)
		v = b.ev.Concat(value.String("{"), v, value.String("}"))
	case "set_sensitive":
		v = b.ev.MarkSecret(v)
	case "set_wo":
		// The state does not hold the value, so only its revision makes a plan.
		b.ev.MarkSecret(v)
		v = b.in.Argument("set_wo_revision")
		v.Secret = true
	}
	text, known := b.known(" "+name, v)
	switch kind, _ := b.in.Env.Path(item, "type").AsString(); {
	case !known:
	case kind == "string":
		b.values = append(b.values, release.Values{SetString: name + "=" + text})
	case kind == "literal":
		escaped := strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(text)
		b.values = append(b.values, release.Values{SetString: name + "=" + escaped})
	default:
		b.values = append(b.values, release.Values{Set: name + "=" + text})
	}
}
