package discover

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
)

// exampleFolder returns the folder of examples or tests that dir lies in, or "".
func (t *Tree) exampleFolder(dir string) string {
	return layout.SampleFolder(dir, t.module(dir).Backend != nil, func(parent string) []string {
		return slices.Collect(maps.Keys(t.list(parent).folders))
	})
}

// hasPlaceholders reports whether a root's own files leave a variable for the reader to fill in.
func (t *Tree) hasPlaceholders(root Root) bool {
	module, given := t.module(root.Dir), map[string]hclsyntax.Expression{}
	for _, block := range module.Names {
		if name, isVariable := strings.CutPrefix(block, "var."); isVariable {
			given[name] = config.Attr(module.Blocks[block], "default")
		}
	}
	for _, name := range t.varFilesOf(root) {
		file := t.parse(name, t.resolve(name))
		if file.Err.Invalid() && slices.ContainsFunc(source.Lines(t.FS, file.Path), layout.HasUnquotedPlaceholder) {
			return true
		}
		for variable, attribute := range file.Body.Attributes {
			given[variable] = attribute.Expr
		}
	}
	for name, expr := range given {
		// A real environment may well leave a password to its pipeline.
		if text, ok := config.Literal(expr); ok && layout.IsPlaceholder(text) && !isCredential.MatchString(name) {
			return true
		}
	}
	return false
}

var isCredential = regexp.MustCompile(`(?i)password|secret|token|credential|key`)

// IsTemplate reports whether an error is in a file of the root's own folder that is another tool's template.
func (t *Tree) IsTemplate(root Root, err *source.Error) bool {
	return err.Invalid() && source.Under(err.At.Path, root.Dir) && t.NearestModule(err.At.Path) == root.Dir &&
		t.parse(err.At.Path, t.resolve(err.At.Path)).Err != nil && layout.IsTemplate(source.Lines(t.FS, err.At.Path), err.At.Line)
}
