// Package resourceset renders the templates of the Flux operator's ResourceSet.
// It mirrors BuildResourceSetFromSpec of flux-operator v0.58.
package resourceset

import (
	"errors"
	"fmt"
	"path"
	"text/template"

	sprig "github.com/go-task/slim-sprig/v3"
	"github.com/gosimple/slug"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/gotemplate"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// Reconcile is the annotation that suspends an object of the operator, and leaves one out of a ResourceSet.
const Reconcile = "fluxcd.controlplane.io/reconcile"

// ErrUnsupported marks a template that the operator may well take.
var ErrUnsupported = errors.New("its template cannot be evaluated offline")

// Render returns the objects of a spec, each once. The first provider is the ResourceSet itself.
func Render(spec yamlnode.Node, providers []Provider) ([]yamlnode.Node, error) {
	inputs, err := combine(spec.Get("inputStrategy"), providers)
	if err != nil || len(inputs) == 0 && len(spec.Items("inputsFrom")) > 0 {
		return nil, err
	}
	r := &renderer{inputs: inputs, stepOf: map[manifest.Meta]int{}}
	r.engine = gotemplate.Engine{Functions: r.functions(), Left: "<<", Right: ">>"}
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
	stepOf map[manifest.Meta]int
	engine gotemplate.Engine
	inputs []input
	input  input
}

func (r *renderer) render(text string, step int, skipsDisabled bool) error {
	parsed, err := r.engine.Parse(text, "error")
	if err != nil {
		return explain(err)
	}
	for _, r.input = range r.inputs {
		result, err := parsed.Execute(nil)
		if err != nil {
			return explain(err)
		}
		file := manifest.Parse([]byte(result.Text))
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
	missing, lacksKey := errors.AsType[*gotemplate.MissingKeyError](err)
	switch {
	case errors.Is(err, source.ErrLimit), errors.Is(err, gotemplate.ErrSyntax):
		return err
	case lacksKey:
		return fmt.Errorf("an input lacks %s, which a template uses", missing.Key)
	default:
		return ErrUnsupported
	}
}

func (r *renderer) functions() template.FuncMap {
	functions := sprig.HermeticTxtFuncMap()
	functions["inputs"] = func() input { return r.input }
	functions["slugify"] = slugify
	functions["toYaml"], functions["mustToYaml"] = toYAML, toYAML
	return functions
}

func toYAML(value any) (string, error) {
	text, err := kubeyaml.Marshal(value)
	return string(text), err
}

// slugify fits text to a label.
func slugify(text string) string { return gotemplate.CutSlug(slug.Make(text), 63) }
