package edit

import (
	"bytes"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// syntax is how one kind of file takes a comment.
type syntax struct {
	mark string
	// safeLines returns, rising, the lines above which a comment is only a comment.
	safeLines func(text []byte, lines []string) []int
}

func syntaxOf(name string) (syntax, bool) {
	switch strings.ToLower(path.Ext(name)) {
	case ".yaml", ".yml":
		return syntax{"#", safeYAMLLines}, true
	case ".gotmpl":
		return syntax{"#", safeTemplateLines}, true
	case ".tf", ".tofu", ".tfvars", ".hcl":
		return syntax{"#", safeHCLLines}, true
	case ".py", ".env", ".properties", ".sourceignore":
		return syntax{"#", safeProgramLines}, true
	case ".ts", ".mts", ".cts", ".js", ".mjs", ".cjs", ".go", ".cs", ".fs", ".java", ".kt", ".scala":
		return syntax{"//", safeProgramLines}, true
	default:
		return syntax{}, false
	}
}

// CommentMark returns # or //, and false for a file that is not known to take either.
func CommentMark(name string) (string, bool) {
	s, ok := syntaxOf(name)
	return s.mark, ok
}

// Commenter adds comments to one file without changing what it means.
type Commenter struct {
	name, mark string
	lines      []string
	safeLines  []int
}

// NewCommenter returns nil for a file that cannot take a comment.
func NewCommenter(name string, data []byte) *Commenter {
	s, ok := syntaxOf(name)
	text := source.Text(data)
	if !ok || source.IsBinary(text) {
		return nil
	}
	c := &Commenter{name: name, mark: s.mark, lines: source.SplitLines(text)}
	if c.safeLines = s.safeLines(text, c.lines); len(c.safeLines) == 0 {
		return nil
	}
	return c
}

// Near returns the edit that puts a comment on a line of its own, as close above
// the given line as is safe.
func (c *Commenter) Near(line int, text string) release.Edit {
	after, _ := slices.BinarySearch(c.safeLines, line+1)
	line = c.safeLines[max(0, after-1)]
	indent := ""
	if line <= len(c.lines) {
		indent = indentOf(c.lines[line-1])
	}
	return release.Edit{Path: c.name, Line: line, Insert: []string{indent + c.mark + " " + text}}
}

func indentOf(line string) string {
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// safeYAMLLines takes the lines that start with a key of a block mapping or with a
// list item, which cannot be inside a scalar.
func safeYAMLLines(text []byte, lines []string) []int {
	if trimmed := bytes.TrimSpace(text); bytes.HasPrefix(trimmed, []byte("{")) || bytes.HasPrefix(trimmed, []byte("[")) {
		// Kubernetes reads such a file as JSON.
		return nil
	}
	safeLines := []int{1}
	encrypted := false
	var visit func(node *yaml.Node, depth int)
	visit = func(node *yaml.Node, depth int) {
		if node.Style&yaml.FlowStyle != 0 {
			return
		}
		for i, child := range node.Content {
			isKey := node.Kind == yaml.MappingNode && i%2 == 0
			encrypted = encrypted || isKey && depth == 1 && child.Value == "sops"
			if (isKey || node.Kind == yaml.SequenceNode) && startsLine(child, lines) {
				safeLines = append(safeLines, child.Line)
			}
			visit(child, depth+1)
		}
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return []int{1}
		}
		visit(&document, 0)
	}
	if encrypted {
		// SOPS encrypts comments too, and warns about one in the clear.
		return nil
	}
	slices.Sort(safeLines)
	return safeLines
}

// startsLine reports whether only indentation and list dashes come before a node.
func startsLine(node *yaml.Node, lines []string) bool {
	if node.Line > len(lines) {
		return false
	}
	line := lines[node.Line-1]
	return node.Column-1 <= len(line) && strings.Trim(line[:node.Column-1], " -") == ""
}

var topKey = regexp.MustCompile(`^[A-Za-z]\w*:( |$)`)

// safeTemplateLines takes the top keys of a template of YAML. Above an action that trims, a comment would swallow what follows it.
func safeTemplateLines(_ []byte, lines []string) []int {
	var safeLines []int
	for i, line := range lines {
		if topKey.MatchString(line) {
			safeLines = append(safeLines, i+1)
		}
	}
	return safeLines
}

// safeHCLLines takes the lines outside strings and heredocs. It leaves out those
// right below an attribute, where a comment would make `terraform fmt` realign.
func safeHCLLines(text []byte, lines []string) []int {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos)
	safeLines := []int{1}
	depth := 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOHeredoc, hclsyntax.TokenOQuote:
			depth++
		case hclsyntax.TokenCHeredoc, hclsyntax.TokenCQuote:
			depth--
		default:
			line := token.Range.Start.Line
			if depth > 0 || !bytes.HasSuffix(token.Bytes, []byte("\n")) || line >= len(lines) {
				continue
			}
			if above := strings.TrimSpace(lines[line-1]); !strings.Contains(above, "=") || strings.HasSuffix(above, "{") {
				safeLines = append(safeLines, line+1)
			}
		}
	}
	return safeLines
}

// safeProgramLines knows no grammar. It takes the lines before anything that could
// open a string of several lines, or else the end of the file.
func safeProgramLines(_ []byte, lines []string) []int {
	var safeLines []int
	for i, line := range lines {
		if i > 0 && !strings.HasSuffix(lines[i-1], `\`) || i == 0 && !strings.HasPrefix(line, "#!") {
			safeLines = append(safeLines, i+1)
		}
		if slices.ContainsFunc([]string{"`", `"""`, "'''", `@"`, `@$"`}, func(opening string) bool { return strings.Contains(line, opening) }) {
			break
		}
	}
	if len(safeLines) == 0 {
		return []int{len(lines) + 1}
	}
	return safeLines
}
