// Package config parses Terraform's files and puts them together as modules.
package config

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/internal/source"
)

// File is a parsed configuration, variable or lock file.
type File struct {
	// Path is empty for a file that is not part of the repository.
	Path string
	// Body is empty if the file is encrypted or has a fault.
	Body      *hclsyntax.Body
	Encrypted bool
	Fault     *Fault
}

// Fault is a reason for which Terraform, or a limit, refuses a configuration.
type Fault struct {
	// Reason is a clause.
	Reason string
	At     hcl.Range
}

// String returns the reason, after its place if there is one.
func (f *Fault) String() string {
	switch {
	case f.At.Filename == "":
		return f.Reason
	case f.At.Start.Line == 0:
		return f.At.Filename + ": " + f.Reason
	default:
		return fmt.Sprintf("%s:%d: %s", f.At.Filename, f.At.Start.Line, f.Reason)
	}
}

// Broken returns a file that has only a fault.
func Broken(path, reason string) *File {
	return &File{Path: path, Body: &hclsyntax.Body{}, Fault: &Fault{reason, hcl.Range{Filename: path}}}
}

// Parse reads data in the syntax that name implies. Ranges carry path.
func Parse(name, path string, data []byte) (file *File) {
	defer func() {
		if cause := recover(); cause != nil {
			file = Broken(path, fmt.Sprintf("the HCL parser gave up: %v", cause))
		}
	}()
	text := source.Text(data)
	isJSON := strings.HasSuffix(name, ".json")
	switch {
	case isEncrypted(text):
		return &File{Path: path, Body: &hclsyntax.Body{}, Encrypted: true}
	case bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")):
		return Broken(path, "the file is UTF-16, and Terraform reads only UTF-8")
	case isJSON && len(text) < len(data):
		return Broken(path, "the file starts with a byte order mark, which Terraform refuses in JSON")
	}
	if reason := exceededLimit(text, hclsyntax.LexConfig); reason != "" {
		return Broken(path, reason)
	}
	var body *hclsyntax.Body
	var diags hcl.Diagnostics
	if isJSON {
		body, diags = parseJSON(text, path, strings.HasSuffix(name, ".tfvars.json"))
	} else {
		var parsed *hcl.File
		parsed, diags = hclsyntax.ParseConfig(text, path, hcl.InitialPos)
		body, _ = parsed.Body.(*hclsyntax.Body)
	}
	if diags.HasErrors() {
		return &File{Path: path, Body: &hclsyntax.Body{}, Fault: faultOf(diags, path)}
	}
	return &File{Path: path, Body: body}
}

// ParseTemplate reads a file for templatefile.
func ParseTemplate(path string, text []byte) (hclsyntax.Expression, *Fault) {
	if reason := exceededLimit(text, hclsyntax.LexTemplate); reason != "" {
		return nil, Broken(path, reason).Fault
	}
	template, diags := hclsyntax.ParseTemplate(text, path, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, faultOf(diags, path)
	}
	return template, nil
}

// isEncrypted recognises git-crypt, SOPS, Ansible Vault, age and transcrypt.
func isEncrypted(text []byte) bool {
	for _, mark := range []string{"\x00GITCRYPT", "$ANSIBLE_VAULT", "age-encryption.org/", "-----BEGIN ", "U2FsdGVk"} {
		if bytes.HasPrefix(text, []byte(mark)) {
			return true
		}
	}
	return bytes.HasPrefix(text, []byte("{")) && bytes.Contains(text, []byte(`"ENC[AES256_GCM,`))
}

func faultOf(diags hcl.Diagnostics, path string) *Fault {
	first := diags[0]
	fault := &Fault{Reason: first.Summary, At: hcl.Range{Filename: path}}
	// Some details quote the file's text, which may be a secret.
	if first.Detail != "" && !strings.Contains(first.Summary, "JSON keyword") {
		fault.Reason += ": " + strings.Join(strings.Fields(strings.TrimSuffix(first.Detail, ".")), " ")
	}
	if first.Subject != nil {
		fault.At = *first.Subject
	}
	return fault
}

// Literal returns the text of an expression that is a plain quoted string.
func Literal(expr hclsyntax.Expression) (string, bool) {
	switch expr.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.LiteralValueExpr:
		if template, ok := expr.(*hclsyntax.TemplateExpr); ok && !onlyLiterals(template) {
			return "", false
		}
		v, diags := expr.Value(nil)
		if !diags.HasErrors() && !v.IsNull() && v.Type() == cty.String {
			return v.AsString(), true
		}
	}
	return "", false
}

func onlyLiterals(template *hclsyntax.TemplateExpr) bool {
	for _, part := range template.Parts {
		if _, ok := part.(*hclsyntax.LiteralValueExpr); !ok {
			return false
		}
	}
	return true
}

// Unquote returns the reference or type that JSON and Terraform 0.11 write as
// a string, and any other expression as it is.
func Unquote(expr hclsyntax.Expression) hclsyntax.Expression {
	if wrapped, ok := expr.(*hclsyntax.TemplateWrapExpr); ok {
		return wrapped.Wrapped
	}
	text, ok := Literal(expr)
	if !ok || exceededLimit([]byte(text), hclsyntax.LexExpression) != "" {
		return expr
	}
	inner, diags := hclsyntax.ParseExpression([]byte(text), expr.Range().Filename, expr.Range().Start)
	if diags.HasErrors() {
		return expr
	}
	return inner
}
