package policy

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/app/edit"
)

// scanner finds the comments of a text, and its values of the annotation.
type scanner func(text string) ([]span, []annotation)

// scannerFor returns nil for prose and data, which only quote acknowledgements.
func scannerFor(name string) scanner {
	switch strings.ToLower(path.Ext(name)) {
	case ".yaml", ".yml":
		return scanYAML
	case ".json":
		return func(text string) ([]span, []annotation) {
			_, annotations := scanYAML(text)
			return nil, annotations
		}
	case ".tf", ".tofu", ".tfvars", ".hcl":
		return scanHCL
	case ".md", ".markdown", ".mdx", ".rst", ".adoc", ".txt", ".html", ".csv", ".diff", ".patch":
		return nil
	case "":
		if base := path.Base(name); base == "Kustomization" {
			return scanYAML
		} else if base == strings.ToUpper(base) {
			// Such as README and CHANGELOG.
			return nil
		}
	}
	switch mark, _ := edit.CommentMark(name); mark {
	case "//":
		return scanCode(`//.*|/\*(?s:.*?)\*/`)
	case "#":
		return scanCode(`#.*`)
	default:
		return scanCode(`\B(?:#|//).*`)
	}
}

// codeStrings matches URLs, and the string literals of the languages that Pulumi programs are written in.
const codeStrings = `\w://|"""(?s:.*?)"""|'''(?s:.*?)'''|@\$?"(?:[^"]|"")*"|` + "`[^`]*`" + `|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`

func scanCode(comment string) scanner {
	return func(text string) (comments []span, _ []annotation) {
		for _, match := range regexp.MustCompile(codeStrings+"|("+comment+")").FindAllStringSubmatchIndex(text, -1) {
			if match[2] >= 0 {
				comments = append(comments, span{match[2], match[3]})
			}
		}
		return comments, nil
	}
}

// scanYAML numbers each # that could start a comment. The parser keeps no locations
// of comments, but a number that turns up in a scalar is none.
func scanYAML(text string) (comments []span, annotations []annotation) {
	const tag = "#helmguard-hash-"
	var numbered strings.Builder
	var hashes []int
	for i := range len(text) {
		if text[i] != '#' || i > 0 && !strings.ContainsAny(text[i-1:i], " \t\r\n") {
			numbered.WriteByte(text[i])
			continue
		}
		fmt.Fprintf(&numbered, "%s%d#", tag, len(hashes))
		hashes = append(hashes, i)
	}
	number, inScalar := regexp.MustCompile(tag+`(\d+)#`), map[string]bool{}
	linesAbove := 0
	var visit func(node *yaml.Node, keys []string, isObject bool)
	visit = func(node *yaml.Node, keys []string, isObject bool) {
		for _, match := range number.FindAllStringSubmatch(node.Value, -1) {
			inScalar[match[1]] = true
		}
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode || i%2 == 0 {
				visit(child, keys, isObject)
				continue
			}
			key := node.Content[i-1]
			if key.Value == annotationKey && isAnnotation(keys, isObject) {
				annotations = append(annotations, annotation{linesAbove + key.Line, number.ReplaceAllString(cmp.Or(child.Alias, child).Value, "#")})
			}
			visit(child, append(keys, key.Value), isObject)
		}
	}
	// Each document is parsed alone, so that one which is broken spoils no other.
	for _, document := range strings.Split(strings.ReplaceAll(numbered.String(), "\n---", "\x00---"), "\x00") {
		var root yaml.Node
		if yaml.Unmarshal([]byte(document), &root) == nil && len(root.Content) == 1 {
			visit(root.Content[0], nil, slices.ContainsFunc(root.Content[0].Content, func(key *yaml.Node) bool {
				return key.Value == "kind" || key.Value == "resources"
			}))
		}
		linesAbove += strings.Count(document, "\n") + 1
	}
	for i, start := range hashes {
		if !inScalar[strconv.Itoa(i)] && (len(comments) == 0 || start >= comments[len(comments)-1].end) {
			line, _, _ := strings.Cut(text[start:], "\n")
			comments = append(comments, span{start, start + len(line)})
		}
	}
	return comments, annotations
}

// isAnnotation tells by the keys above it an annotation from a Helm value of that name.
func isAnnotation(keys []string, isObject bool) bool {
	if len(keys) == 0 || !isObject || slices.Contains(keys, "values") {
		return false
	}
	return keys[len(keys)-1] == "annotations" || keys[len(keys)-1] == "commonAnnotations"
}

func scanHCL(text string) (comments []span, annotations []annotation) {
	tokens, _ := hclsyntax.LexConfig([]byte(text), "", hcl.InitialPos)
	// keys holds, for each open bracket, the name that it is assigned to.
	var keys []string
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenComment:
			comments = append(comments, span{token.Range.Start.Byte, token.Range.End.Byte})
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack:
			keys = append(keys, assignedName(tokens[:i]))
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack:
			keys = keys[:max(0, len(keys)-1)]
		case hclsyntax.TokenQuotedLit:
			// The key is followed by its closing quote, the sign, an opening quote and the value.
			if string(token.Bytes) == annotationKey && i+4 < len(tokens) && tokens[i+4].Type == hclsyntax.TokenQuotedLit && isAnnotation(keys, true) {
				annotations = append(annotations, annotation{token.Range.Start.Line, strings.ReplaceAll(string(tokens[i+4].Bytes), `\"`, `"`)})
			}
		default:
		}
	}
	return comments, annotations
}

// assignedName returns the name before the last = or : on the line that the tokens end in.
func assignedName(tokens hclsyntax.Tokens) string {
	assigned := false
	for _, token := range slices.Backward(tokens[max(0, len(tokens)-maxAssignment):]) {
		switch {
		case token.Type == hclsyntax.TokenNewline:
			return ""
		case token.Type == hclsyntax.TokenEqual || token.Type == hclsyntax.TokenColon:
			assigned = true
		case assigned && token.Type != hclsyntax.TokenCQuote:
			return string(token.Bytes)
		}
	}
	return ""
}

// maxAssignment is, in tokens, far more than stands between a name and its bracket.
const maxAssignment = 32
