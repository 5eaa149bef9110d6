package appset

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/gosimple/slug"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/gotemplate"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// functions are the controller's. Like it, they lack all that reads the environment or the network.
var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	maps.Copy(all, template.FuncMap{
		"normalize": normalize, "slugify": slugify, "fromYaml": fromYAML[table], "fromYamlArray": fromYAML[[]any],
		"toYaml": func(value any) (string, error) {
			text, err := kubeyaml.Marshal(value)
			return strings.TrimSuffix(string(text), "\n"), err
		},
	})
	return all
})

func missingKey(spec yamlnode.Node) string {
	mode := "default"
	for _, option := range spec.Texts("goTemplateOptions") {
		if option == "missingkey=error" || option == "missingkey=zero" {
			_, mode, _ = strings.Cut(option, "=")
		}
	}
	return mode
}

// renderAll fills in each string of a node on its own, as the controller does.
func (s *set) renderAll(node yamlnode.Node, p parameters) (_ yamlnode.Node, err error) {
	return node.MapStrings(func(text string) string {
		rendered, failure := s.render(text, p, s.missingKey)
		err = cmp.Or(err, failure)
		return rendered
	}), err
}

// render makes an unknown of a line that was guessed. Longer text holds values, of which a guess is of more use.
func (s *set) render(text string, p parameters, missingKey string) (string, error) {
	result, err := s.execute(text, p, missingKey)
	if result.Guessed && !strings.Contains(strings.TrimSpace(result.Text), "\n") {
		return token.Of(token.Show(result.Text) + " by " + text), err
	}
	return result.Text, err
}

// tag is a parameter in a template that is not Go's.
var tag = regexp.MustCompile(`(?s)\{\{.*?\}\}`)

func (s *set) execute(text string, p parameters, missingKey string) (_ gotemplate.Result, err error) {
	if !strings.Contains(text, "{{") || len(p.values)+len(p.unseen) == 0 {
		return gotemplate.Result{Text: text}, nil
	}
	if !s.goTemplate {
		text = tag.ReplaceAllStringFunc(text, func(written string) string {
			value, found := p.text(strings.TrimSpace(written[2 : len(written)-2]))
			if err = s.engine.Charge(len(value)); !found || err != nil {
				return written
			}
			return value
		})
		return gotemplate.Result{Text: text}, err
	}
	key := [2]string{text, missingKey}
	if s.templates[key] == nil {
		if s.templates[key], err = s.engine.Parse(text, missingKey); err != nil {
			return gotemplate.Result{}, err
		}
	}
	result, err := s.templates[key].Execute(p.withUnknowns(s.templates[key].Fields))
	if err != nil && p.unseen != nil && !errors.Is(err, source.ErrLimit) {
		// An unknown is text here, and may be anything in the cluster.
		return gotemplate.Result{Guessed: true}, nil
	}
	return result, err
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

// normalize mirrors SanitizeName.
func normalize(name string) string {
	const longest = 253
	name = notInName.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify mirrors SlugifyName, which takes a length and whether to cut at a word before the text.
func slugify(arguments ...any) string {
	longest, atWord, last := 50, true, len(arguments)-1
	if last > 0 {
		longest = arguments[0].(int)
	}
	if last > 1 {
		atWord = arguments[1].(bool)
	}
	name := normalize(arguments[last].(string))
	if !atWord {
		return slug.Make(name[:min(len(name), longest)])
	}
	return gotemplate.CutSlug(slug.Make(name), longest)
}

// fromYAML reads text that a template has made, which may be past the limits of a file.
func fromYAML[T any](text string) (value T, err error) {
	file := manifest.Parse([]byte(text))
	if file.Err != nil {
		return value, file.Err
	}
	return decode[T](file.First())
}
