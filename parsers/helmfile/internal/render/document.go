package render

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// limits are those of one file, or of one part of it.
var limits = yamlnode.Limits{Values: 2_000_000, Depth: 200}

// Input is a file, or a part of one.
type Input struct {
	Path, Text string
	// First is the line of the file at which the text starts.
	First int
	// Guard is the line that includes the file, or nil.
	Guard *Origin
}

// Output is text with the origin of each line.
type Output struct {
	Input
	// lines is nil for text that is as it was written.
	lines []*Origin
}

// Plain returns an input as it is written.
func Plain(in Input) Output { return Output{Input: in} }

// line returns the origin of a line of the text.
func (o Output) line(number int) Origin {
	if len(o.lines) == 0 {
		return Origin{At: release.Location{Path: o.Path, Line: o.First + number - 1}, Guard: o.Guard}
	}
	return *o.lines[min(max(number, 1), len(o.lines))-1]
}

// Document is what an output says.
type Document struct {
	// Values holds one for each YAML document that is not empty.
	Values []*Value
	// Unknowns are the lines that an unknown fills as a whole. They are left out.
	Unknowns []Origin
	// Repeated is the first key that a mapping has twice, or nil. The last one counts.
	Repeated *source.Error
}

var (
	errTemplateInYAML = errors.New("it is not valid YAML (a key is a mapping, as where a template is not rendered)")
	onlyTokens        = regexp.MustCompile(`^\s*(` + token.Pattern + `\s*)+$`)
)

// Parse reads an output as YAML. Where an unknown went into it, an error is Unreadable.
func (o Output) Parse() (Document, *source.Error) { return o.parse(false) }

// ParseValues is Parse for a file of which only the first document is read.
func (o Output) ParseValues() (Document, *source.Error) { return o.parse(true) }

func (o Output) parse(onlyFirst bool) (doc Document, _ *source.Error) {
	text, written := o.Text, []string(nil)
	doubtful := token.In(text)
	if o.lines != nil {
		written = strings.Split(text, "\n")
		for i, line := range written {
			origin := o.line(i + 1)
			if doubtful = doubtful || origin.Guarded() != o.Guard.around(); token.In(line) && onlyTokens.MatchString(line) {
				origin.Unknown, origin.At.Column = token.Plain(strings.TrimSpace(line)), len(line)-len(strings.TrimLeft(line, " "))+1
				doc.Unknowns, written[i] = append(doc.Unknowns, origin), ""
			}
		}
		text = strings.Join(written, "\n")
	}
	located := func(err *source.Error) *source.Error {
		err.At, err.Unreadable = o.line(err.At.Line).At, doubtful && !err.Limit
		return err
	}
	var invalid *source.Error
	reader := yamlnode.Reader{Limits: limits, Visit: func(node *yaml.Node) {
		node.Anchor = ""
		if node.Kind == yaml.MappingNode && len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode && invalid == nil {
			invalid = source.ErrorAt(node.Line, errTemplateInYAML)
		}
		if doc.Repeated == nil && !doubtful {
			doc.Repeated = yamlnode.RepeatedKey(node)
		}
	}}
	for node, err := range reader.Documents(text, 1) {
		if err == nil {
			err = invalid
		}
		if err != nil {
			return doc, located(err)
		}
		if node.Exists() {
			doc.Values = append(doc.Values, o.value(node, written))
		}
		if onlyFirst {
			break
		}
	}
	if doc.Repeated != nil {
		doc.Repeated = located(doc.Repeated)
	}
	return doc, nil
}

// around returns the doubt about all that the origin, which may be nil, guards.
func (o *Origin) around() Doubt {
	if o == nil {
		return Doubt{}
	}
	return o.Or(o.Guarded())
}

// value converts a node. Rendered holds the lines of the text, if it is not as it was written.
func (o Output) value(node yamlnode.Node, rendered []string) *Value {
	v := &Value{Origin: o.line(node.Line), Node: node}
	if v.Last = v.At.Line; node.IsScalar() && (rendered == nil || node.Line <= len(rendered) && rendered[node.Line-1] == v.Text) {
		at := node.Location(v.At.Path)
		v.At.Column, v.At.EndColumn, v.Text = at.Column, at.EndColumn, node.Value
	}
	child := func(n *yaml.Node) *Value {
		converted := o.value(yamlnode.Node{Node: n}, rendered)
		if converted.At.Path == v.At.Path {
			v.Last = max(v.Last, converted.Last)
		}
		return converted
	}
	if node.IsMapping() {
		v.fields = make(map[string]*Value, len(node.Content)/2)
		for entry := range slices.Chunk(node.Content, 2) {
			field := child(entry[1])
			field.keyAt = o.line(entry[0].Line).At
			v.set(entry[0].Value, field)
		}
	} else {
		for _, item := range node.Content {
			v.Items = append(v.Items, child(item))
		}
	}
	if node.Alias != nil {
		// The value is written at its anchor, and chosen here.
		alias := o.line(node.Alias.Line)
		alias.Text = "*" + node.Alias.Value
		v.Guard, v.Last, v.Reads = alias.Guard, max(v.Last, alias.At.Line), append([]*Origin{&alias}, v.Reads...)
	}
	return v
}
