package preview

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// helm reads the inputs of one side of a release's step. The provider has merged
// valueYamlFiles into the values, and resolved the version.
func (w *wireStep) helm(side *wireState) *plan.Helm {
	// Secrets are printed all alike, so only the step's diff tells that one changes.
	expression := func(path, shown string) string {
		if side == w.NewState && w.changesWithin(path) {
			return "new " + shown
		}
		return shown
	}
	inputs := side.Inputs.ofRelease()
	h := plan.NewHelm(func(path ...string) plan.Input {
		in := inputs.get(path...)
		if in.Secret {
			in.Value = release.Unknown(expression(path[0], secretMark))
		}
		return in
	})
	data := side.Inputs.Values.Clone()
	_ = data.Compact() // It is absent, or was valid.
	if slices.ContainsFunc([]string{secretMark, unknownMark, signatureKey}, func(mark string) bool { return bytes.Contains(data, []byte(mark)) }) {
		var all any
		_ = json.Unmarshal(data, &all, lenient)
		all = withoutMasked(all, "values", func(path, mark string) { h.AddUnknownValue(path, expression(path, mark)) })
		data, _ = json.Marshal(all, json.Deterministic(true), lenient)
	}
	if data.Kind() == '{' && len(data) > len("{}") {
		h.Install.Values = []release.Values{{YAML: data.Clone()}}
	}
	return h
}

// withoutMasked takes the secrets and unknowns out of decoded JSON, and calls omit for each.
func withoutMasked(decoded any, path string, omit func(path, mark string)) any {
	switch typed := decoded.(type) {
	case string:
		if typed == unknownMark || strings.Contains(typed, secretMark) {
			omit(path, typed)
			return nil
		}
	case []any:
		for i, item := range typed {
			typed[i] = withoutMasked(item, path+"["+strconv.Itoa(i)+"]", omit)
		}
	case map[string]any:
		if typed[signatureKey] != nil {
			omit(path, secretMark)
			return nil
		}
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			// A null that is written stays, since it deletes the chart's default.
			if typed[key] != nil && withoutMasked(typed[key], path+"."+key, omit) == nil {
				delete(typed, key)
			}
		}
	}
	return decoded
}

// dotted spells a path of a diff as withoutMasked does.
var dotted = strings.NewReplacer(`["`, ".", `"]`, "")

// changesWithin reports whether the step's diff names an input, a part of it, or what holds it.
func (w *wireStep) changesWithin(path string) bool {
	within := func(inner, outer string) bool {
		return strings.HasPrefix(inner+".", outer+".") || strings.HasPrefix(inner, outer+"[")
	}
	for changed := range w.DetailedDiff {
		if changed = dotted.Replace(changed); within(changed, path) || within(path, changed) {
			return true
		}
	}
	top, _, _ := strings.Cut(path, ".")
	return len(w.DetailedDiff) == 0 && w.changes(top)
}
