package eval

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// piece is a part of a generated file, with where it came from.
type piece struct {
	value.Value
	// end is its offset in the file.
	end int
}

// generateBlock returns the arguments of one, and remembers the parts of its contents.
func (u *Unit) generateBlock(env Env, block *config.Block) value.Value {
	body := env.Body(block)
	template, isTemplate := config.Attr(block, "contents").(*hclsyntax.TemplateExpr)
	if !isTemplate {
		return body
	}
	if u.pieces == nil {
		u.pieces = map[*value.Entry]func() []piece{}
	}
	u.pieces[body.Shape.(*value.Map).Entries["contents"]] = func() (pieces []piece) {
		for _, part := range template.Parts {
			v := env.Eval(part)
			text, _ := v.AsString()
			if _, isLiteral := part.(*hclsyntax.LiteralValueExpr); !isLiteral {
				pieces = append(pieces, piece{Value: v})
				continue
			}
			at := part.Range()
			for line := range strings.Lines(text) {
				start := hcl.Pos{Line: min(at.Start.Line, at.End.Line), Column: 1}
				pieces = append(pieces, piece{Value: value.Value{Shape: value.String(line).Shape, Trace: value.At(hcl.Range{Filename: at.Filename, Start: start, End: start}, nil)}})
				at.Start.Line++
			}
		}
		return pieces
	}
	return body
}

// generate lays the generated files over the others.
func (u *Unit) generate(files, varFiles map[string]*config.File) {
	env, all := u.ev.RootScope.Env(), u.section("generate")
	for _, label := range keysOf(all) {
		block := env.Attr(all, label)
		name, _ := env.Path(block, "path").AsString()
		table, isMap := block.Shape.(*value.Map)
		into := files
		if name = path.Clean(name); discover.IsAutomatic(name) {
			into = varFiles
		} else if !config.IsConfig(name) || strings.Contains(name, "/") {
			continue
		}
		existing, _ := env.Path(block, "if_exists").AsString()
		if !isMap || table.Entries["contents"] == nil || env.Path(block, "disable").IsTrue() || existing == "skip" && into[name] != nil {
			continue
		}
		var pieces []piece
		if split := u.pieces[table.Entries["contents"]]; split != nil {
			pieces = split()
		} else {
			pieces = []piece{{Value: env.Attr(block, "contents")}}
		}
		if file := u.parseGenerated(name, pieces); file != nil {
			into[name] = file
		}
	}
}

// onlyPlaceholder matches an unknown that stands for whole lines.
var onlyPlaceholder = regexp.MustCompile(`(?m)^[ \t]*(unknown0part\d+x)+[ \t]*$`)

// parseGenerated keeps each unknown as a word through the parse. It returns nil where that does not parse.
func (u *Unit) parseGenerated(name string, pieces []piece) *config.File {
	ev := u.ev
	var text strings.Builder
	var unknowns placeholders
	for i, p := range pieces {
		unknowns.write(&text, ev.Text(p.Value))
		pieces[i].end = text.Len()
	}
	ev.SpendBytes(text.Len())
	file := ev.reader.Text(name, text.String())
	if file.Err.Invalid() && unknowns != nil {
		file = ev.reader.Text(name, onlyPlaceholder.ReplaceAllStringFunc(text.String(), func(line string) string { return strings.Repeat(" ", len(line)) }))
	}
	if file.Err != nil {
		at := u.At
		if len(pieces) > 0 && len(pieces[0].Trace.Ranges(true)) > 0 {
			at = pieces[0].Trace.Ranges(true)[0]
		}
		if unknowns == nil || file.Err.Limit {
			panic(&source.Error{At: config.Location(at), Limit: file.Err.Limit, Reason: fmt.Sprintf("the generated file %s does not parse: %s", name, file.Err.Reason)})
		}
		ev.gap(cmp.Or(at.Filename, u.At.Filename), "the generated file "+name+" is not known offline")
		return nil
	}
	if ev.generated == nil {
		ev.generated = map[hclsyntax.Expression]*generatedExpression{}
	}
	_ = hclsyntax.VisitAll(file.Body, func(node hclsyntax.Node) hcl.Diagnostics {
		template, isTemplate := node.(*hclsyntax.TemplateExpr)
		_, isLiteral := node.(*hclsyntax.LiteralValueExpr)
		_, isTraversal := node.(*hclsyntax.ScopeTraversalExpr)
		if isLiteral || isTraversal || isTemplate && template.IsStringLiteral() {
			at := node.Range()
			first := sort.Search(len(pieces), func(i int) bool { return pieces[i].end > at.Start.Byte })
			last := sort.Search(len(pieces), func(i int) bool { return pieces[i].end >= at.End.Byte })
			expr := node.(hclsyntax.Expression)
			ev.generated[expr] = &generatedExpression{expr, pieces[min(first, last):min(last+1, len(pieces))], unknowns}
		}
		return nil
	})
	return file
}

// generatedExpression is a literal or a reference in a generated file.
type generatedExpression struct {
	expr     hclsyntax.Expression
	pieces   []piece
	unknowns placeholders
}

// complete puts the unknowns back into a value, and adds the lines of Terragrunt that supplied it.
func (g *generatedExpression) complete(e Env, v value.Value) value.Value {
	text, _ := v.AsString()
	if traversal, ok := g.expr.(*hclsyntax.ScopeTraversalExpr); ok {
		text = traversal.Traversal.RootName()
	}
	if restored, holdsAny := g.unknowns.restore(e, text); holdsAny {
		v = value.Value{Shape: restored.Shape}
	}
	for _, p := range g.pieces {
		v = v.From(p.Value)
	}
	return v
}
