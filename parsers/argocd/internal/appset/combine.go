package appset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/gotemplate"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

func (s *set) matrix(generators []yamlnode.Node, depth int) ([]parameters, error) {
	if len(generators) != 2 {
		return nil, errors.New("a matrix takes exactly two generators")
	}
	firsts, err := s.generate(generators[0], depth)
	if err != nil {
		return nil, err
	}
	var all []parameters
	for _, first := range firsts {
		generator, err := s.renderGenerator(generators[1], first)
		if err != nil {
			return nil, err
		}
		seconds, err := s.generate(generator, depth)
		if err != nil {
			return nil, err
		}
		for _, second := range seconds {
			if key := conflict(first.values, second.values); key != "" && !s.goTemplate {
				return nil, fmt.Errorf("both generators of a matrix set %s, to different values", key)
			}
			all = append(all, first.joined(second, merged(second.values, first.values, overriding)))
		}
	}
	return all, nil
}

func conflict(first, second table) string {
	for _, key := range slices.Sorted(maps.Keys(first)) {
		a, b := fmt.Sprint(first[key]), fmt.Sprint(second[key])
		if second[key] != nil && a != b && !token.In(a+b) {
			return key
		}
	}
	return ""
}

// renderGenerator mirrors RenderGeneratorParams. The values of a generator may use its own parameters, and so wait for those.
func (s *set) renderGenerator(generator yamlnode.Node, p parameters) (yamlnode.Node, error) {
	kind, settings := kindOf(generator)
	if !settings.Get("values").IsMapping() {
		return s.renderAll(generator, p)
	}
	rendered, err := s.renderAll(generator.With(yamlnode.Node{}, kind, "values"), p)
	// An unknown generator may seem to give any key, the second one's too.
	p.unseen = slices.DeleteFunc(slices.Clone(p.unseen), func(kind string) bool { return kind != clustersKind })
	values := settings.Get("values").MapStrings(func(text string) string {
		result, failure := s.execute(text, p, "error")
		if _, lacksKey := errors.AsType[*gotemplate.MissingKeyError](failure); lacksKey || result.Guessed || errors.Is(failure, gotemplate.ErrFails) {
			return text
		}
		err = cmp.Or(err, failure)
		return result.Text
	})
	return rendered.With(values, kind, "values"), err
}

func (s *set) merge(settings yamlnode.Node, depth int) (all []parameters, err error) {
	generators, keys := settings.Items("generators"), settings.Texts("mergeKeys")
	if len(generators) < 2 || len(keys) == 0 {
		return nil, errors.New("a merge takes mergeKeys, and at least two generators")
	}
	for i, generator := range generators {
		overrides, err := s.generate(generator, depth)
		if err != nil {
			return nil, err
		}
		byKey, unseen, err := byMergeKey(overrides, keys)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			all = overrides
			continue
		}
		for j, p := range all {
			key, known := mergeKey(p, keys)
			if override, matches := byKey[key]; known && matches {
				all[j] = p.joined(override, merged(p.values, override.values, overriding))
			}
			candidates := unseen
			if !known {
				candidates = overrides
			}
			if all[j], err = s.maybeOverridden(all[j], candidates, keys); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// maybeOverridden makes an unknown of each value that an override would change, where it is not known whether that matches.
func (s *set) maybeOverridden(p parameters, overrides []parameters, keys []string) (parameters, error) {
	for _, override := range overrides {
		values := maps.Clone(override.values)
		for _, key := range keys {
			delete(values, key)
		}
		p = p.joined(override, merged(p.values, values, either))
		if err := s.engine.Charge(len(fmt.Sprint(p.values))); err != nil {
			return p, err
		}
	}
	return p, nil
}

// mergeKey returns false where one of the keys is not known.
func mergeKey(p parameters, keys []string) (string, bool) {
	var values []any
	for _, key := range keys {
		if p.values[key] == nil && p.unknown(key) != "" {
			return "", false
		}
		values = append(values, p.values[key])
	}
	// They were decoded from JSON.
	text, _ := json.Marshal(values)
	return string(text), !token.In(string(text))
}

func byMergeKey(all []parameters, keys []string) (known map[string]parameters, unseen []parameters, err error) {
	known = map[string]parameters{}
	for _, p := range all {
		key, isKnown := mergeKey(p, keys)
		if _, repeated := known[key]; repeated {
			return nil, nil, errors.New("two sets of parameters of one generator have the same mergeKeys")
		}
		if isKnown {
			known[key] = p
		} else {
			unseen = append(unseen, p)
		}
	}
	return known, unseen, nil
}
