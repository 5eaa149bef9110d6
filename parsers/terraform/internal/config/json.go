package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// jsonBlocks gives, for each kind of body, the properties that are blocks and
// how many labels they take. JSON itself does not tell blocks from attributes.
var jsonBlocks = map[string]map[string]int{
	"": {
		"resource": 2, "data": 2, "module": 1, "variable": 1, "output": 1, "provider": 1,
		"locals": 0, "terraform": 0, "moved": 0, "removed": 0, "import": 0,
	},
	"resource":     {"lifecycle": 0, "metadata": 0, "dynamic": 1},
	"data":         {"lifecycle": 0, "metadata": 0},
	"dynamic":      {"content": 0},
	"removed":      {"lifecycle": 0},
	"terraform":    {"backend": 1, "cloud": 0, "required_providers": 0, "extra_arguments": 1},
	terragruntBody: {"locals": 0, "include": 1, "terraform": 0, "remote_state": 0, "generate": 1, "dependency": 1, "feature": 1},
}

// The kinds of files that are no Terraform configuration.
const variablesBody, terragruntBody = "variables", "terragrunt"

// jsonReader restates a JSON file in the native syntax's tree, so that one
// evaluator serves both.
type jsonReader struct {
	// literal is set for variable files, whose strings are no templates.
	literal bool
	diags   hcl.Diagnostics
}

func parseJSON(text []byte, name, path string) (*hclsyntax.Body, hcl.Diagnostics) {
	root, diags := hcljson.ParseExpression(text, path)
	if diags.HasErrors() {
		return nil, diags
	}
	objects, diags := hcl.ExprList(root)
	if diags.HasErrors() {
		objects = []hcl.Expression{root}
	}
	reader, kind := &jsonReader{literal: strings.HasSuffix(name, ".tfvars.json")}, ""
	if reader.literal {
		kind = variablesBody
	} else if strings.HasSuffix(name, ".hcl.json") {
		kind = terragruntBody
	}
	whole := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for _, object := range objects {
		if _, diags := hcl.ExprMap(object); diags.HasErrors() {
			return nil, hcl.Diagnostics{{Severity: hcl.DiagError, Summary: "The file must hold a JSON object, or an array of objects"}}
		}
		part := reader.body(object, kind)
		maps.Copy(whole.Attributes, part.Attributes)
		whole.Blocks = append(whole.Blocks, part.Blocks...)
	}
	return whole, reader.diags
}

func (r *jsonReader) body(object hcl.Expression, kind string) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: object.Range()}
	properties, _ := hcl.ExprMap(object)
	for _, property := range properties {
		name := jsonName(property.Key)
		if labels, isBlock := jsonBlocks[kind][name]; isBlock {
			// Its label is optional.
			if fields, _ := hcl.ExprMap(property.Value); name == "include" && slices.ContainsFunc(fields, func(f hcl.KeyValuePair) bool { return jsonName(f.Key) == "path" }) {
				labels = 0
			}
			header := hclsyntax.Block{Type: name, TypeRange: property.Key.Range()}
			body.Blocks = append(body.Blocks, r.blocks(header, labels, property.Value)...)
		} else if name != "//" {
			outer := r.literal
			r.literal = outer || kind == "variable"
			body.Attributes[name] = &hclsyntax.Attribute{
				Name: name, Expr: r.expression(property.Value),
				NameRange: property.Key.Range(), SrcRange: hcl.RangeBetween(property.Key.Range(), property.Value.Range()),
			}
			r.literal = outer
		}
	}
	return body
}

func (r *jsonReader) blocks(header hclsyntax.Block, labels int, content hcl.Expression) []*hclsyntax.Block {
	var blocks []*hclsyntax.Block
	if items, diags := hcl.ExprList(content); !diags.HasErrors() {
		for _, item := range items {
			blocks = append(blocks, r.blocks(header, labels, item)...)
		}
		return blocks
	}
	if labels == 0 {
		header.Body = r.body(content, header.Type)
		return []*hclsyntax.Block{&header}
	}
	properties, _ := hcl.ExprMap(content)
	for _, property := range properties {
		if name := jsonName(property.Key); name != "//" {
			inner := header
			inner.Labels = append(slices.Clip(header.Labels), name)
			inner.TypeRange = property.Key.Range()
			blocks = append(blocks, r.blocks(inner, labels-1, property.Value)...)
		}
	}
	return blocks
}

func jsonName(key hcl.Expression) string {
	name, _ := key.Value(nil)
	return name.AsString()
}

func (r *jsonReader) expression(expr hcl.Expression) hclsyntax.Expression {
	at := expr.Range()
	if items, diags := hcl.ExprList(expr); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, r.expression(item))
		}
		return tuple
	}
	if properties, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at}
		for _, property := range properties {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{
				KeyExpr: r.expression(property.Key), ValueExpr: r.expression(property.Value),
			})
		}
		return object
	}
	v, _ := expr.Value(nil)
	if r.literal || v.Type() != cty.String || !strings.Contains(v.AsString(), "{") {
		return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: at}
	}
	text := []byte(v.AsString())
	if err := exceededLimit(text, hclsyntax.LexTemplate); err != nil {
		r.diags = append(r.diags, &hcl.Diagnostic{Severity: hcl.DiagError, Summary: err.Error(), Subject: &at, Extra: err})
		return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: at}
	}
	start := at.Start
	start.Column++
	template, diags := hclsyntax.ParseTemplate(text, at.Filename, start)
	if diags.HasErrors() {
		// Descriptions are never evaluated, so only a use of the string may fail.
		return &hclsyntax.ExprSyntaxError{ParseDiags: diags, SrcRange: at}
	}
	return template
}
