package yamlnode_test

import (
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

var limits = yamlnode.Limits{Values: 100, Depth: 4, Aliased: 20}

func first(text string) (yamlnode.Node, *source.Error) {
	return (&yamlnode.Reader{Limits: limits}).First(text)
}

func TestAliasesAndMergeKeysAreResolved(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "null",
		"[&a x, *a]":                        `["x", "x"]`,
		"{b: 1, <<: {b: 2}}":                `{"b": 1}`,
		"{<<: {b: 2}, b: 1}":                `{"b": 1}`,
		"{<<: [{b: 1}, {b: 2}]}":            `{"b": 1}`,
		"[&a {<<: {b: 1}}, {<<: *a, c: 2}]": `[{"b": 1}, {"c": 2, "b": 1}]`,
	} {
		if got, err := first(text); err != nil || got.Flow() != want {
			t.Errorf("%q gives %s (%v), want %s", text, got.Flow(), err, want)
		}
	}
}

func TestAnAliasKeepsBothLines(t *testing.T) {
	var lines []int
	for root, err := range (&yamlnode.Reader{Limits: limits}).Documents("x\n---\na: &a 1\nb: *a\n", 11) {
		if lines = append(lines, root.Line); err == nil && root.IsMapping() {
			lines = append(lines, root.Get("b").Line, root.Get("b").Alias.Line)
		}
	}
	if want := []int{11, 13, 13, 14}; !slices.Equal(lines, want) {
		t.Errorf("got lines %v, want %v", lines, want)
	}
}

func TestErrors(t *testing.T) {
	for _, test := range []struct {
		text, reason     string
		line             int
		limit, unbounded bool
	}{
		{text: "a: 1\n b: hunter2", reason: "not valid YAML", line: 2},
		{text: "a: 1\nb: *hunter2", reason: "before its anchor", line: 2},
		{text: "a: 1\nb: &b [*b]", reason: "inside its own anchor", line: 2, unbounded: true},
		{"[[[[[a]]]]]", "limit of 4 levels", 1, true, true},
		{"a: &a [[x]]\nb: [[*a]]", "limit of 4 levels", 2, true, true},
		{"a: &a [1, 2, 3, 4, 5, 6]\nb: [*a, *a, *a]", "limit of 20 values", 2, true, true},
		{strings.Repeat("- a\n", 101), "limit of 100", 1, true, true},
		{strings.Repeat("x", 6400), "limit of 100", 1, true, true},
	} {
		_, got := first(test.text)
		if got == nil || !strings.Contains(got.Reason, test.reason) || strings.Contains(got.Reason, "hunter2") ||
			got.At.Line != test.line || got.Limit != test.limit || yamlnode.Unbounded(got) != test.unbounded {
			t.Errorf("%.30q gives %+v, want %q at line %d", test.text, got, test.reason, test.line)
		}
	}
}

func TestRepeatedKeySeesMappingsAsWritten(t *testing.T) {
	for text, want := range map[string][]int{"a: 1\nb:\n  c: 1\n  c: 2": {4}, "a: &a {b: 1}\nc: {<<: *a, <<: *a, b: 2}": nil} {
		var lines []int
		reader := yamlnode.Reader{Limits: limits, Visit: func(node *yaml.Node) {
			if err := yamlnode.RepeatedKey(node); err != nil {
				lines = append(lines, err.At.Line)
			}
		}}
		if _, err := reader.First(text); err != nil || !slices.Equal(lines, want) {
			t.Errorf("%q has repeated keys at %v (%v), want %v", text, lines, err, want)
		}
	}
}
