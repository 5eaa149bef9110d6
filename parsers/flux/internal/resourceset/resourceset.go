// Package resourceset renders the templates of the Flux operator's ResourceSet.
// It mirrors BuildResourceSetFromSpec of flux-operator v0.58.
package resourceset

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"
	"text/template"
	"text/template/parse"

	sprig "github.com/go-task/slim-sprig/v3"
	"github.com/gosimple/slug"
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

// Reconcile is the annotation that suspends an object of the operator, and leaves one out of a ResourceSet.
const Reconcile = "fluxcd.controlplane.io/reconcile"

// ErrUnsupported marks a template that the operator may well take.
var ErrUnsupported = errors.New("its template cannot be evaluated offline")

var errTooLarge = source.Limit("its templates take more than the limit of %d steps or %d MiB", maxSteps, maxOutput>>20)

// Render returns the objects of a spec, each once. The first provider is the ResourceSet itself.
func Render(spec yamlnode.Node, providers []Provider) ([]yamlnode.Node, error) {
	inputs, err := combine(spec.Get("inputStrategy"), providers)
	if err != nil || len(inputs) == 0 && len(spec.Items("inputsFrom")) > 0 {
		return nil, err
	}
	r := &renderer{inputs: inputs, stepOf: map[manifest.Meta]int{}}
	if len(inputs) == 0 {
		r.inputs = []input{nil}
	}
	for step, part := range append([]yamlnode.Node{spec}, spec.Items("steps")...) {
		for _, resource := range part.Items("resources") {
			text, err := kubeyaml.JSONToYAML([]byte(resource.Flow()))
			if err != nil {
				return nil, ErrUnsupported
			}
			// Without inputs, the operator applies even the resources that are marked as disabled.
			if err := r.render(string(text), step, len(inputs) > 0); err != nil {
				return nil, err
			}
		}
		if text := part.Get("resourcesTemplate"); text.Exists() {
			if err := r.render(text.Value, step, true); err != nil {
				return nil, err
			}
		}
	}
	return r.objects, nil
}

type renderer struct {
	objects []yamlnode.Node
	// stepOf holds the step that first makes an object, whatever its version.
	stepOf         map[manifest.Meta]int
	steps, written int
	buffer         bytes.Buffer
	inputs         []input
	input          input
}

func (r *renderer) Write(text []byte) (int, error) {
	if r.written += len(text); r.written > maxOutput {
		return 0, errTooLarge
	}
	return r.buffer.Write(text)
}

func (r *renderer) render(text string, step int, skipsDisabled bool) error {
	parsed, err := r.parse(text)
	if err != nil {
		return err
	}
	for _, r.input = range r.inputs {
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
			key := doc.Meta
			key.APIVersion = path.Dir(key.APIVersion)
			switch first, seen := r.stepOf[key]; {
			case skipsDisabled && doc.Text("metadata", "annotations", Reconcile) == "disabled":
			case !seen:
				r.stepOf[key], r.objects = step, append(r.objects, doc.Node)
			case first != step:
				return fmt.Errorf("two steps make the same %s", doc.Kind)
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
	case missing:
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
	functions["inputs"] = func() input { return r.input }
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
	return string(text), err
}

// slugify fits text to a label, cut at the end of a word. The library would cut only by a setting for the whole process.
func slugify(text string) string {
	const longest = 63
	text = slug.Make(text)
	if len(text) <= longest {
		return text
	}
	if end := strings.LastIndexByte(text[:longest+1], '-'); end >= 0 {
		return text[:end]
	}
	return text[:longest]
}
