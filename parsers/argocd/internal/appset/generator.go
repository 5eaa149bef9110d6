package appset

import (
	"errors"
	"maps"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

const clustersKind = "clusters"

// maxNesting is how deep the API lets matrix and merge generators lie in each other.
const maxNesting = 2

var errTooMany = source.Limit("its generators make more than the limit of %d sets of parameters", MaxApplications)

// kindOf returns the one key of a generator that is not its selector.
func kindOf(generator yamlnode.Node) (kind string, settings yamlnode.Node) {
	for key, value := range generator.Entries() {
		if key != "selector" && value.IsMapping() {
			return key, value
		}
	}
	return "", yamlnode.Node{}
}

func (s *set) generate(generator yamlnode.Node, depth int) (all []parameters, err error) {
	switch kind, settings := kindOf(generator); {
	case kind == "":
	case kind == "list":
		all, err = s.list(settings)
	case kind == "git":
		all, err = s.git(settings)
	case kind == clustersKind:
		all, err = s.clusters(settings)
	case kind != "matrix" && kind != "merge":
		all, err = s.withValues(settings, s.unseen(kind, settings))
	case depth >= maxNesting:
		err = errors.New("matrix and merge generators nest only once")
	case kind == "matrix":
		all, err = s.matrix(settings.Items("generators"), depth+1)
	default:
		all, err = s.merge(settings, depth+1)
	}
	if s.made += len(all); s.made > 3*MaxApplications || len(all) > MaxApplications {
		// A matrix counts its parts too.
		return nil, errTooMany
	}
	return s.selected(generator.Get("selector"), all), err
}

// unseen returns the one set of unknowns that stands for all that a generator makes.
func (s *set) unseen(kind string, settings yamlnode.Node) parameters {
	for _, key := range []string{"values", "template", "requeueAfterSeconds"} {
		settings = settings.With(yamlnode.Node{}, key)
	}
	s.addUnknown(kind, settings.Flow())
	return parameters{unseen: []string{kind}}
}

// withValues mirrors appendTemplatedValues.
func (s *set) withValues(settings yamlnode.Node, all ...parameters) ([]parameters, error) {
	for i, p := range all {
		values := map[string]string{}
		for key, value := range settings.Get("values").Entries() {
			var err error
			if values[key], err = s.render(value.Text(), p, s.missingKey); err != nil {
				return nil, err
			}
		}
		if len(values) > 0 {
			all[i].values = s.with(p.values, table{"values": values})
		}
	}
	return all, nil
}

// with adds nested values in the form that the set's templates take.
func (s *set) with(values, nested table) table {
	if !s.goTemplate {
		nested = flattened(nested)
	}
	result := merged(values, nil, overriding)
	maps.Copy(result, nested)
	return result
}

func (s *set) list(settings yamlnode.Node) ([]parameters, error) {
	var all []parameters
	for _, element := range settings.Items("elements") {
		values, err := decode[table](element)
		if err != nil {
			return nil, errors.New("an element of a list generator is no mapping")
		}
		if !s.goTemplate && !holdsOnlyText(values) {
			return nil, errors.New("without goTemplate, the elements of a list generator hold only text: quote the value")
		}
		all = append(all, parameters{values: s.with(nil, values)})
	}
	text := settings.Text("elementsYaml")
	more, err := fromYAML[[]table](text)
	switch located, _ := errors.AsType[*source.Error](err); {
	case err != nil && token.In(text):
		return append(all, s.unseen("list", settings)), nil
	case located.IsLimit():
		return nil, err
	case err != nil:
		return nil, errors.New("elementsYaml is no list of mappings")
	}
	for _, values := range more {
		all = append(all, parameters{values: values})
	}
	return all, nil
}

func holdsOnlyText(element table) bool {
	for key, value := range element {
		_, isText := value.(string)
		if inner, isTable := value.(table); !isText && (key != "values" || !isTable || !holdsOnlyText(inner)) {
			return false
		}
	}
	return true
}

// selected keeps the parameters that a selector matches, or may match.
func (s *set) selected(selector yamlnode.Node, all []parameters) []parameters {
	if !selector.IsMapping() {
		return all
	}
	return slices.DeleteFunc(all, func(p parameters) bool {
		p.values = flattened(p.values)
		return !matches(selector, func(key string) (string, bool) {
			value, found := p.text(key)
			if token.In(value) {
				s.addUnknown("selector", selector.Flow())
			}
			return value, found
		})
	})
}

// matches applies a label selector, which an unknown always passes. That of Kubernetes would
// refuse the values that Argo CD allows here, such as a URL.
func matches(selector yamlnode.Node, get func(key string) (string, bool)) bool {
	fits := func(key, operator string, values ...string) bool {
		switch value, found := get(key); {
		case token.In(value) || slices.ContainsFunc(values, token.In):
			return true
		case operator == "In" || operator == "NotIn":
			return (found && slices.Contains(values, value)) == (operator == "In")
		default:
			return found == (operator == "Exists")
		}
	}
	for key, value := range selector.Get("matchLabels").Entries() {
		if !fits(key, "In", value.Text()) {
			return false
		}
	}
	return !slices.ContainsFunc(selector.Items("matchExpressions"), func(e yamlnode.Node) bool {
		return !fits(e.Text("key"), e.Text("operator"), e.Texts("values")...)
	})
}
