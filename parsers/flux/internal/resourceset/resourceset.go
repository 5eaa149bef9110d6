// Package resourceset renders the templates of the Flux operator's ResourceSet.
// It mirrors BuildResourceSet of flux-operator v0.58.
package resourceset

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"text/template"
	"text/template/parse"

	sprig "github.com/go-task/slim-sprig/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// The limits of one ResourceSet.
const (
	maxOutput = 16 << 20
	maxSteps  = 1_000_000
)

// ErrUnsupported marks a template that the operator may well take.
var ErrUnsupported = errors.New("its template cannot be evaluated offline")

var errTooLarge = source.Limit("its templates take more than the limit of %d steps or %d MiB", maxSteps, maxOutput>>20)

// Render returns the objects of a spec for the given inputs, each once.
func Render(spec yamlnode.Node, inputs []yamlnode.Node) ([]yamlnode.Node, error) {
	r := &renderer{seen: map[manifest.Meta]bool{}}
	if len(inputs) == 0 {
		inputs = []yamlnode.Node{{}}
	}
	for _, part := range append([]yamlnode.Node{spec}, spec.Items("steps")...) {
		for _, resource := range part.Items("resources") {
			text, err := kubeyaml.JSONToYAML([]byte(resource.Flow()))
			if err != nil {
				return nil, ErrUnsupported
			}
			if err := r.render(string(text), inputs); err != nil {
				return nil, err
			}
		}
		if text := part.Get("resourcesTemplate"); text.Exists() {
			if err := r.render(text.Value, inputs); err != nil {
				return nil, err
			}
		}
	}
	return r.objects, nil
}

type renderer struct {
	objects        []yamlnode.Node
	seen           map[manifest.Meta]bool
	steps, written int
	buffer         bytes.Buffer
	// input is the template language's own untyped data.
	input map[string]any
}

func (r *renderer) Write(text []byte) (int, error) {
	if r.written += len(text); r.written > maxOutput {
		return 0, errTooLarge
	}
	return r.buffer.Write(text)
}

func (r *renderer) render(text string, inputs []yamlnode.Node) error {
	parsed, err := r.parse(text)
	if err != nil {
		return err
	}
	for i, input := range inputs {
		r.input = map[string]any{"id": fmt.Sprint(i)}
		if input.IsMapping() && kubeyaml.Unmarshal([]byte(input.Flow()), &r.input) != nil {
			return ErrUnsupported
		}
		r.buffer.Reset()
		if err := parsed.Execute(r, nil); err != nil {
			return explain(err)
		}
		file := manifest.Parse(r.buffer.Bytes())
		if file.Err.IsLimit() {
			return source.Limit("a template's result cannot be read: %s", file.Err.Reason)
		}
		if file.Err != nil {
			return fmt.Errorf("a template's result cannot be read: %s", file.Err.Reason)
		}
		for _, doc := range file.Docs {
			if !r.seen[doc.Meta] && !manifest.HasLabelOrAnnotation(doc.Get("metadata"), "fluxcd.controlplane.io/reconcile", "disabled") {
				r.seen[doc.Meta], r.objects = true, append(r.objects, doc.Node)
			}
		}
	}
	return nil
}

// explain keeps only the errors that the operator certainly meets too.
func explain(err error) error {
	_, key, missing := strings.Cut(err.Error(), "map has no entry for key ")
	switch {
	case errors.Is(err, errTooLarge):
		return errTooLarge
	case missing && key != `"provider"`:
		return fmt.Errorf("an input lacks %s, which a template uses", key)
	default:
		return ErrUnsupported
	}
}

func (r *renderer) parse(text string) (*template.Template, error) {
	functions := sprig.HermeticTxtFuncMap()
	// These make data of any size from a number.
	for _, name := range []string{"until", "untilStep", "seq", "repeat"} {
		delete(functions, name)
	}
	functions["inputs"] = func() map[string]any { return r.input }
	functions["slugify"] = slugify
	functions["toYaml"], functions["mustToYaml"] = toYAML, toYAML
	functions["step"] = func() (string, error) {
		if r.steps++; r.steps > maxSteps {
			return "", errTooLarge
		}
		return "", nil
	}
	root := template.New("resource").Delims("<<", ">>").Funcs(functions).Option("missingkey=error")
	step, _ := template.Must(root.Clone()).Parse("<< step >>")
	if _, err := root.Parse(text); err != nil {
		if strings.Contains(err.Error(), "not defined") {
			return nil, ErrUnsupported
		}
		return nil, errors.New("a template cannot be parsed")
	}
	for _, t := range root.Templates() {
		countSteps(t.Root, step.Root.Nodes[0])
	}
	return root, nil
}

// countSteps puts a call that counts into every block, so that no loop runs for ever.
func countSteps(list *parse.ListNode, step parse.Node) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch n := node.(type) {
		case *parse.IfNode:
			branch = n.BranchNode
		case *parse.RangeNode:
			branch = n.BranchNode
		case *parse.WithNode:
			branch = n.BranchNode
		}
		countSteps(branch.List, step)
		countSteps(branch.ElseList, step)
	}
	list.Nodes = append([]parse.Node{step}, list.Nodes...)
}

func toYAML(value any) (string, error) {
	text, err := kubeyaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

// slugify fits text to a label of 63 characters, cut at the end of a word.
func slugify(text string) string {
	const longest = 63
	slug := ""
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' }) {
		longer := strings.TrimPrefix(slug+"-"+word, "-")
		if len(longer) > longest && slug != "" {
			break
		}
		slug = longer
	}
	return slug[:min(len(slug), longest)]
}
