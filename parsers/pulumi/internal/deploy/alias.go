package deploy

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// aliasFix returns the edit that adds a resource's former URN to its aliases.
// The edit is the same for each stack, since all share the program.
func (e *evaluator) aliasFix(r *resource, former plan.URN) []release.Fix {
	// A URN names its stack. The object form names none, but needs pulumi-yaml 1.28.
	var block, flow []string
	p := e.project
	for _, stack := range slices.Sorted(maps.Keys(p.Stacks)) {
		urn := string(plan.NewURN(stack, p.Name, former.Types(), former.Name()))
		block, flow = append(block, scalar(urn)), append(flow, strconv.Quote(urn))
	}
	switch {
	case block != nil:
	case former.Types() == r.state.URN.Types():
		block, flow = []string{"name: " + scalar(former.Name())}, []string{fmt.Sprintf(`{"name": %q}`, former.Name())}
	case former.Types() == r.kind:
		flow = []string{fmt.Sprintf(`{"name": %q, "noParent": true}`, former.Name())}
		block = flow
	default:
		return nil
	}
	w := aliasWriter{lines: e.lines(), block: block, flow: strings.Join(flow, ", ")}
	edit, ok := w.edit(r)
	if !ok {
		return nil
	}
	edit.Path = r.node.Path
	return []release.Fix{{Description: fmt.Sprintf("add an alias for %s to %s", former.Name(), r.key.Value), Edits: []release.Edit{edit}}}
}

// scalar quotes text only where YAML needs it.
func scalar(text string) string {
	encoded, _ := yaml.Marshal(text)
	if plain := strings.TrimSuffix(string(encoded), "\n"); plain == text {
		return plain
	}
	return strconv.Quote(text)
}

// aliasWriter inserts aliases in the style of the text around them.
type aliasWriter struct {
	lines []string
	block []string
	flow  string
}

func (w aliasWriter) edit(r *resource) (release.Edit, bool) {
	options := r.node.Get("options")
	aliases := options.Get("aliases")
	level := strings.Repeat(" ", max(r.node.Content[0].Column-r.key.Column, 1))
	switch {
	case !editable(r.node, yaml.MappingNode) || !editable(options, yaml.MappingNode) || !editable(aliases, yaml.SequenceNode):
		return release.Edit{}, false
	case aliases.Written() && isFlow(aliases):
		return w.inline(aliases, w.flow)
	case aliases.Written():
		return release.Edit{Line: aliases.Line, Insert: w.items(indentOf(aliases))}, true
	case options.Written() && isFlow(options):
		return w.inline(options, `"aliases": [`+w.flow+`]`)
	case options.Written():
		indent := indentOf(options)
		return release.Edit{Line: options.Line, Insert: append([]string{indent + "aliases:"}, w.items(indent+level)...)}, true
	case isFlow(r.node):
		return w.inline(r.node, `"options": {"aliases": [`+w.flow+`]}`)
	default:
		indent := indentOf(r.node)
		keys := []string{indent + "options:", indent + level + "aliases:"}
		return release.Edit{Line: w.lineAfter(r.node), Insert: append(keys, w.items(indent+level+level)...)}, true
	}
}

// editable reports whether a node is absent, or can take an entry. One with an anchor,
// or inside one, may serve other resources too.
func editable(node discover.Node, kind yaml.Kind) bool {
	return !node.Written() || node.Is(kind) && node.Anchor == ""
}

func isFlow(node discover.Node) bool { return node.Style&yaml.FlowStyle != 0 }

func indentOf(node discover.Node) string { return strings.Repeat(" ", node.Column-1) }

func (w aliasWriter) items(indent string) []string {
	var lines []string
	for _, alias := range w.block {
		lines = append(lines, indent+"- "+alias)
	}
	return lines
}

// lineAfter returns the line below the last one of a block mapping.
func (w aliasWriter) lineAfter(mapping discover.Node) int {
	last := mapping.Line
	for i := mapping.Line; i < len(w.lines); i++ {
		content := strings.TrimLeft(w.lines[i], " ")
		switch indent := len(w.lines[i]) - len(content); {
		case content == "":
		case indent >= mapping.Column-1:
			last = i + 1
		case content[0] != '#':
			return last + 1
		}
	}
	return last + 1
}

// inline makes text the first entry of a flow mapping or sequence.
func (w aliasWriter) inline(node discover.Node, text string) (release.Edit, bool) {
	if node.Line > len(w.lines) {
		return release.Edit{}, false
	}
	line := []rune(w.lines[node.Line-1])
	if node.Column > len(line) || !strings.ContainsRune("{[", line[node.Column-1]) {
		return release.Edit{}, false
	}
	before, after := string(line[:node.Column]), string(line[node.Column:])
	if len(node.Content) > 0 {
		first := node.Content[0]
		if after == "" && first.Line > node.Line {
			next := w.lines[first.Line-1]
			indent := next[:len(next)-len(strings.TrimLeft(next, " \t"))]
			return release.Edit{Line: node.Line + 1, Insert: []string{indent + text + ","}}, true
		}
		text += ", "
	}
	content := strings.TrimLeft(after, " ")
	return release.Edit{Line: node.Line, Remove: 1, Insert: []string{before + after[:len(after)-len(content)] + text + content}}, true
}
