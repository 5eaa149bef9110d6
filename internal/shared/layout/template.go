package layout

import (
	"regexp"
	"strings"
)

// IsScaffold reports whether a path has a variable in it, as those of cookiecutter and copier do.
func IsScaffold(name string) bool {
	return strings.Contains(name, "{{") && strings.Contains(name, "}}") || strings.Contains(name, "{%") && strings.Contains(name, "%}")
}

// directive matches a line that opens with a statement of Jinja, Go, ERB or Terraform's
// templates, or in which an expression of the first three stands in place of a value.
var directive = regexp.MustCompile(`(?m)^[ \t]*(\{%|\{#|\{\{|<%|%\{)|^[^"'#\n]*[:=-][ \t]+(\{\{|\{%|<%)`)

// IsTemplate reports whether a file that does not parse is another tool's template. Line is that of its
// error: what parsed well before, such as a heredoc with a template in it, is no evidence.
func IsTemplate(lines []string, line int) bool {
	// A YAML parser may stop a line before or after the one that it cannot read.
	from, to := max(line-2, 0), min(line+1, len(lines))
	return from < to && directive.MatchString(strings.Join(lines[from:to], "\n"))
}

var (
	placeholder = regexp.MustCompile(`^[\w.:/@-]*<\w[\w .,/-]*>[\w.:/@<>-]*$|^(?i:your[_ -])[\w -]+$`)
	unquoted    = regexp.MustCompile(`=\s*<\w[\w .,/-]*>`)
	expression  = regexp.MustCompile(`\{\{.*\}\}|\{%.*%\}|<%.*%>|#\{.*\}#|__[A-Z][A-Z_]*__`)
)

// IsPlaceholder reports whether a value asks the reader to put in their own, as "<your project>" does.
func IsPlaceholder(value string) bool { return placeholder.MatchString(value) }

// HasUnquotedPlaceholder reports whether a line of HCL assigns a placeholder that is no string.
func HasUnquotedPlaceholder(line string) bool { return unquoted.MatchString(line) }

// HasExpression reports whether a name holds something that a template engine or a pipeline replaces.
func HasExpression(name string) bool { return expression.MatchString(name) }
