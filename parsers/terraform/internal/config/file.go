// Package config parses Terraform's files and puts them together as modules.
package config

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// File is a parsed configuration, variable or lock file.
type File struct {
	// Path is empty for a file that is not part of the repository.
	Path string
	// Body is empty if the file is encrypted or has an error.
	Body      *hclsyntax.Body
	Encrypted bool
	Err       *source.Error
}

// Broken returns a file that has only an error.
func Broken(path string, err error) *File {
	return &File{Path: path, Body: &hclsyntax.Body{}, Err: source.NewError(release.Location{Path: path}, err)}
}

// Parse reads data in the syntax that name implies. Ranges carry path.
func Parse(name, path string, data []byte) (file *File) {
	defer func() {
		if recovered := recover(); recovered != nil {
			file = Broken(path, errors.New("the HCL parser gave up: "+redact.Panic(recovered)))
		}
	}()
	text := source.Text(data)
	isJSON := strings.HasSuffix(name, ".json")
	switch {
	case IsEncrypted(text):
		return &File{Path: path, Body: &hclsyntax.Body{}, Encrypted: true}
	case bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")):
		return Broken(path, errors.New("the file is UTF-16, and Terraform reads only UTF-8"))
	case isJSON && len(text) < len(data):
		return Broken(path, errors.New("the file starts with a byte order mark, which Terraform refuses in JSON"))
	}
	if err := exceededLimit(text, hclsyntax.LexConfig); err != nil {
		return Broken(path, err)
	}
	var body *hclsyntax.Body
	var diags hcl.Diagnostics
	if isJSON {
		body, diags = parseJSON(text, name, path)
	} else {
		var parsed *hcl.File
		parsed, diags = hclsyntax.ParseConfig(text, path, hcl.InitialPos)
		body, _ = parsed.Body.(*hclsyntax.Body)
	}
	if diags.HasErrors() {
		return &File{Path: path, Body: &hclsyntax.Body{}, Err: errorOf(diags, path)}
	}
	return &File{Path: path, Body: body}
}

// ParseTemplate reads a file for templatefile.
func ParseTemplate(path string, text []byte) (hclsyntax.Expression, *source.Error) {
	if err := exceededLimit(text, hclsyntax.LexTemplate); err != nil {
		return nil, Broken(path, err).Err
	}
	template, diags := hclsyntax.ParseTemplate(text, path, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, errorOf(diags, path)
	}
	return template, nil
}

// IsEncrypted also recognises a file that SOPS has encrypted as a whole.
func IsEncrypted(text []byte) bool {
	return source.IsEncrypted(text) || bytes.HasPrefix(text, []byte("{")) && bytes.Contains(text, []byte(`"ENC[AES256_GCM,`))
}

// SameTokens reports whether two texts of HCL differ in nothing but comments and spacing.
func SameTokens(a, b []byte) bool {
	words := func(text []byte) (words []string) {
		tokens, _ := hclsyntax.LexConfig(source.Text(text), "", hcl.InitialPos)
		for _, token := range tokens {
			if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline {
				words = append(words, string(token.Bytes))
			}
		}
		return words
	}
	return exceededLimit(a, nil) == nil && exceededLimit(b, nil) == nil && slices.Equal(words(a), words(b))
}

// plainDetails are the summaries of HCL's diagnostics whose details quote no value.
// Others quote the file's text, which may be a secret. No summary does.
var plainDetails = []string{
	"Argument or block definition required", "Attribute redefined", "Invalid block definition", "Invalid character",
	"Invalid expression", "Invalid multi-line string", "Missing attribute separator", "Missing expression",
	"Missing item separator", "Missing key/value separator", "Missing newline after argument",
	"Unclosed configuration block", "Unterminated template string",
}

func errorOf(diags hcl.Diagnostics, path string) *source.Error {
	first := diags[0]
	err := &source.Error{Reason: first.Summary, At: release.Location{Path: path}}
	if extra, ok := first.Extra.(error); ok {
		err.Limit = errors.Is(extra, source.ErrLimit)
	}
	if first.Detail != "" && slices.Contains(plainDetails, first.Summary) {
		err.Reason += ": " + strings.Join(strings.Fields(strings.TrimSuffix(first.Detail, ".")), " ")
	}
	if first.Subject != nil {
		err.At = Location(*first.Subject)
	}
	return err
}

// Literal returns the text of an expression that is a plain quoted string.
func Literal(expr hclsyntax.Expression) (string, bool) {
	parts := []hclsyntax.Expression{expr}
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok {
		parts = template.Parts
	}
	for _, part := range parts {
		if _, ok := part.(*hclsyntax.LiteralValueExpr); !ok {
			return "", false
		}
	}
	if v, diags := expr.Value(nil); !diags.HasErrors() && !v.IsNull() && v.Type() == cty.String {
		return v.AsString(), true
	}
	return "", false
}

// Unquote returns the reference or type that JSON and Terraform 0.11 write as
// a string, and any other expression as it is.
func Unquote(expr hclsyntax.Expression) hclsyntax.Expression {
	if wrapped, ok := expr.(*hclsyntax.TemplateWrapExpr); ok {
		return wrapped.Wrapped
	}
	text, ok := Literal(expr)
	if !ok || exceededLimit([]byte(text), hclsyntax.LexExpression) != nil {
		return expr
	}
	inner, diags := hclsyntax.ParseExpression([]byte(text), expr.Range().Filename, expr.Range().Start)
	if diags.HasErrors() {
		return expr
	}
	return inner
}

// Location converts a range, keeping its first line.
func Location(at hcl.Range) release.Location {
	location := release.Location{Path: at.Filename, Line: at.Start.Line, Column: at.Start.Column}
	if at.End.Line == at.Start.Line && at.End.Column > at.Start.Column {
		location.EndColumn = at.End.Column
	}
	return location
}
