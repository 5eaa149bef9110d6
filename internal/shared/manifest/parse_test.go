package manifest

import "testing"

var texts = map[string]string{
	"a: &x {b: 1, c: '2'}\nd:\n  <<: *x\n  b: [yes, ~]\n":   `{"a": {"b": 1, "c": "2"}, "d": {"b": ["yes", null], "c": "2"}}`,
	"# nothing\n---\n--- # still nothing\na: \"é\\n\"\n":    `{"a": "é\n"}`,
	"kind: List\nitems:\n  - kind: First\n  - kind: Next\n": `{"kind": "First"}`,
}

func TestParse(t *testing.T) {
	for text, want := range texts {
		if got := ParseOne(text).Flow(); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestErrorsHaveTheirLines(t *testing.T) {
	for text, line := range map[string]int{
		"a: &x 1\n---\nb: 2\nc: *x\n": 4,
		"a: 1\n---\nb: 2\n  c: 3\n":   4,
		"a: 1\n--- b: 2\n":            2,
		"a: 1\nb: &x [*x]\n":          2,
	} {
		if err := Parse([]byte(text)).Err; err == nil || err.At.Line != line {
			t.Errorf("%q gives %+v, want an error at line %d", text, err, line)
		}
	}
}

// FuzzFlow checks that kustomize is handed what was read.
func FuzzFlow(f *testing.F) {
	for text := range texts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, doc := range Parse([]byte(text)).Docs {
			const longestKey = 1000
			if flow := doc.Flow(); doc.JSONErr == nil && doc.IsMapping() && len(flow) < longestKey && ParseOne(flow).Flow() != flow {
				t.Errorf("%q is printed as %s, which reads as %s", text, flow, ParseOne(flow).Flow())
			}
		}
	})
}
