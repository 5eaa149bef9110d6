// Package yamledit writes the edits by which a fix adds fields to YAML, in the file's own style.
package yamledit

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// Setting is a field below a mapping, with its new value.
type Setting struct {
	Path  []string
	Value string
}

// Add returns the fix that adds fields to a mapping of a file, or none where that takes more than
// an insertion. Key is the mapping's own, and is absent for an item of a list.
func Add(description, file string, lines []string, key, mapping yamlnode.Node, settings ...Setting) []release.Fix {
	// All settings of one fix go into one mapping.
	rest := func(s Setting) []string { return s.Path }
	if first := settings[0].Path; len(first) > 1 && mapping.Get(first[0]).Node != nil {
		key, mapping = mapping.Entry(first[0])
		rest = func(s Setting) []string { return s.Path[1:] }
	}
	if !mapping.IsMapping() || key.Node != nil && mapping.Line < key.Line || mapping.Line > len(lines) || mapping.Get(rest(settings[0])...).Node != nil {
		return nil
	}
	edit := release.Edit{Path: file}
	if mapping.Style&yaml.FlowStyle != 0 {
		line := []rune(lines[mapping.Line-1])
		if mapping.Column > len(line) || line[mapping.Column-1] != '{' {
			return nil
		}
		var entries []string
		for _, s := range settings {
			entries = append(entries, flowEntry(rest(s), s.Value, key.Node != nil && key.Style != 0)+",")
		}
		tail := strings.TrimSpace(string(line[mapping.Column:]))
		edit.Line, edit.Remove = mapping.Line, 1
		edit.Insert = []string{strings.TrimRight(string(line[:mapping.Column])+strings.Join(entries, " ")+" "+tail, " ")}
		return []release.Fix{{Description: description, Edits: []release.Edit{edit}}}
	}
	indent, step := mapping.Column-1, 2
	switch {
	case key.Node != nil:
		indent = indentBelow(lines, key)
		edit.Line, step = key.Line+1, indent-key.Column+1
	case len(mapping.Content) > 2:
		// The first key shares its line with the dash.
		edit.Line = mapping.Content[2].Line
	default:
		return nil
	}
	for _, s := range settings {
		for depth, name := range rest(s) {
			edit.Insert = append(edit.Insert, strings.Repeat(" ", indent+depth*step)+name+":")
		}
		edit.Insert[len(edit.Insert)-1] += " " + scalar(s.Value)
	}
	return []release.Fix{{Description: description, Edits: []release.Edit{edit}}}
}

// indentBelow returns the indentation of the first line with content under a key.
func indentBelow(lines []string, key yamlnode.Node) int {
	for _, line := range lines[min(key.Line, len(lines)):] {
		if text := strings.TrimLeft(line, " "); text != "" && text[0] != '#' {
			return len(line) - len(text)
		}
	}
	return key.Column + 1
}

func flowEntry(path []string, value string, quoted bool) string {
	key, text := path[0], scalar(value)
	if quoted {
		key, text = strconv.Quote(key), strconv.Quote(value)
	}
	if len(path) > 1 {
		text = "{" + flowEntry(path[1:], value, quoted) + "}"
	}
	return fmt.Sprintf("%s: %s", key, text)
}

// scalar quotes a name that YAML would take for a number or a boolean.
func scalar(value string) string {
	// A string always marshals.
	text, _ := kubeyaml.Marshal(value)
	return strings.TrimSpace(string(text))
}
