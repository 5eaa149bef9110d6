package deploy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// Install returns what a release's chart is rendered from, and the origins of its values.
func (s *Snapshot) Install(r *Release) (*release.Install, *value.Trace) {
	in := r.Instance
	if in == nil || in.Type() != "helm_release" || in.Scope.IsStandIn() {
		return &release.Install{Unknown: []string{"the chart and values, which are in a module that was not read"}}, nil
	}
	b := &installer{Snapshot: s, in: in}
	if err := s.ev.Guard(func() { b.chart(); b.values(); b.sets() }); err != nil {
		b.unknown("the values, since " + err.Reason)
	}
	s.Secrets = s.ev.Secrets
	return &b.install, b.trace
}

type installer struct {
	*Snapshot
	in      *eval.Instance
	install release.Install
	trace   *value.Trace
}

func (b *installer) unknown(what string) {
	if !slices.Contains(b.install.Unknown, what) {
		b.install.Unknown = append(b.install.Unknown, what)
	}
}

// text returns a known string that is no secret, where null is empty.
func (b *installer) text(v value.Value, what string) (string, bool) {
	text, known := v.AsString()
	if v.Secret || !known && !v.IsNull() {
		b.unknown(what)
		return "", false
	}
	return text, true
}

func (b *installer) chart() {
	chart, knownChart := b.text(b.in.Argument("chart"), "the chart")
	repository, knownRepository := b.text(b.in.Argument("repository"), "the chart's repository")
	if !knownChart || !knownRepository {
		return
	}
	// Like Helm, take a path that exists before a name in a repository.
	if local, ok := b.ev.InTree(path.Join(repository, chart)); ok && !strings.Contains(repository+chart, "://") && b.reader.Exists(local) {
		b.install.ChartPath = local
		return
	}
	if strings.HasPrefix(chart, "oci://") {
		slash := strings.LastIndexByte(chart, '/')
		repository, chart = chart[:slash], chart[slash+1:]
	}
	if !strings.Contains(repository, "://") {
		b.unknown("the chart's repository")
		return
	}
	if version, known := b.text(b.in.Argument("version"), "the chart's version"); known {
		b.install.Repository, b.install.ChartName, b.install.Version = repository, chart, version
	}
}

func (b *installer) values() {
	layers := b.in.Argument("values")
	if !layers.IsList() && !layers.IsNull() {
		b.unknown("values")
	}
	written, _ := config.Attr(b.in.Block, "values").(*hclsyntax.TupleConsExpr)
	for i, layer := range layers.Items() {
		what := fmt.Sprintf("values[%d]", i)
		b.trace = value.Join(b.trace, layer.Trace)
		text, known := layer.AsString()
		if layer = layer.From(layers); !known || layer.Secret {
			var call *hclsyntax.FunctionCallExpr
			if written != nil {
				call, _ = written.Exprs[i].(*hclsyntax.FunctionCallExpr)
			}
			text = b.partial(layer, call, what)
		}
		if strings.TrimSpace(text) != "" {
			b.install.Values = append(b.install.Values, release.Values{YAML: []byte(text)})
		}
	}
}

// partial returns as much of a layer of values as is known and no secret.
func (b *installer) partial(layer value.Value, call *hclsyntax.FunctionCallExpr, what string) string {
	if call != nil && (call.Name == "yamlencode" || call.Name == "jsonencode") && len(call.Args) == 1 {
		if table := b.in.Env.Eval(call.Args[0]); !table.Opaque() && !table.Secret {
			return b.encode(table, what)
		}
	}
	parts, isText := layer.Shape.(value.Text)
	if !isText || layer.Secret {
		b.unknown(what)
		return ""
	}
	var text strings.Builder
	for _, part := range parts {
		if text.WriteString(part.Literal); part.Symbol != nil {
			b.unknown(part.Symbol.Label + " in " + what)
			text.WriteString("unknown")
		}
	}
	return text.String()
}

// encode writes a value as JSON, without the entries that are unknown or secret.
func (b *installer) encode(v value.Value, what string) string {
	b.ev.Spend(1)
	var parts []string
	switch shape := v.Shape.(type) {
	case *value.Map:
		for _, key := range shape.Keys() {
			if text := b.encode(b.ev.Attr(v, key), what+"."+key); text != "" {
				parts = append(parts, b.encode(value.String(key), what)+":"+text)
			}
		}
		if shape.Rest != nil {
			b.unknown(what)
		}
		return "{" + strings.Join(parts, ",") + "}"
	case value.List:
		for _, item := range shape.Items {
			if text := b.encode(item.From(v), what); text != "" {
				parts = append(parts, text)
			}
		}
		return "[" + strings.Join(parts, ",") + "]"
	case value.Scalar:
		if text, err := ctyjson.Marshal(shape.Value, shape.Type()); err == nil && !v.Secret {
			return string(text)
		}
	case nil:
		return "null"
	}
	b.unknown(what)
	return ""
}

// sets mirrors getValues of terraform-provider-helm 3.1.
func (b *installer) sets() {
	for _, argument := range []string{"set", "set_list", "set_sensitive", "set_wo"} {
		list := b.in.Argument(argument)
		if !list.IsList() && !list.IsNull() {
			b.unknown(argument)
		}
		for _, item := range list.Items() {
			item = item.From(list)
			if name, known := b.text(b.in.Env.Path(item, "name"), "a name in "+argument); known {
				b.set(argument, name, item)
			}
		}
	}
}

func (b *installer) set(argument, name string, item value.Value) {
	v, what := b.in.Env.Path(item, "value"), argument+" "+name
	b.trace = value.Join(b.trace, v.Trace)
	switch argument {
	case "set_list":
		v = b.in.Env.Function("join", value.String(","), v)
		v = b.ev.Concat(value.String("{"), v, value.String("}"))
	case "set_sensitive", "set_wo":
		v.Secret = true
	}
	text, known := b.text(v, what)
	switch kind, _ := b.in.Env.Path(item, "type").AsString(); {
	case !known:
	case kind == "string":
		b.install.Values = append(b.install.Values, release.Values{SetString: name + "=" + text})
	case kind == "literal":
		escaped := strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(text)
		b.install.Values = append(b.install.Values, release.Values{SetString: name + "=" + escaped})
	default:
		b.install.Values = append(b.install.Values, release.Values{Set: name + "=" + text})
	}
}
