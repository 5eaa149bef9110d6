package pair

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

func byPrefix(n int) Criterion[string, string] {
	return Criterion[string, string]{Name: fmt.Sprint(n), Key: func(item string) (string, bool) { return item[:n], true }}
}

func TestMatch(t *testing.T) {
	sharedLetters := byPrefix(1)
	sharedLetters.Score = func(before, after string) float64 {
		return float64(len(before) - len(strings.Trim(before, after)))
	}
	for name, test := range map[string]struct {
		before, after string
		steps         []Criterion[string, string]
		want          string
	}{
		"no change":              {"ab cd", "cd ab", []Criterion[string, string]{byPrefix(2)}, "[{ab ab 2 []} {cd cd 2 []}]"},
		"the first step wins":    {"ab ac", "ac ax", []Criterion[string, string]{byPrefix(2), byPrefix(1)}, "[{ab ax 1 []} {ac ac 2 []}]"},
		"removed and added":      {"ab", "cd", []Criterion[string, string]{byPrefix(1)}, "[{ab   []} { cd  []}]"},
		"no guess on a split":    {"ab", "ax ay", []Criterion[string, string]{byPrefix(1)}, "[{ab   [ax ay]} { ax  []} { ay  []}]"},
		"no guess on a merge":    {"ab ac", "ax", []Criterion[string, string]{byPrefix(1)}, "[{ab   [ax]} {ac   [ax]} { ax  []}]"},
		"each other's best":      {"abc axy", "ayx acb", []Criterion[string, string]{sharedLetters}, "[{abc acb 1 []} {axy ayx 1 []}]"},
		"a later step untangles": {"ab", "ab1 ax", []Criterion[string, string]{byPrefix(1), byPrefix(2)}, "[{ab ab1 2 []} { ax  []}]"},
	} {
		if got := fmt.Sprint(Match(strings.Fields(test.before), strings.Fields(test.after), test.steps...)); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestCollisions(t *testing.T) {
	got := Collisions([]Pair[string]{
		{After: "a-new"}, {Before: "a-old", After: "a-old"},
		{Before: "b-1", After: "b-1"}, {Before: "b-2", After: "b-2"},
		{After: "c-first"}, {Before: "x", After: "c-moved"},
		{After: "d-new"}, {Before: "e-gone"}, {After: "e-new"},
	}, []string{"d-left"}, byPrefix(1).Key)
	if want := map[string]string{"a-new": "a-old", "c-moved": "c-first", "d-new": "d-left"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
