package survey

import (
	"slices"
	"testing"
)

func TestReadsCoverOnlyWhatAFileCanRead(t *testing.T) {
	image := []string{"spec", "values", "image"}
	tests := []struct {
		name, text string
		covers     bool
	}{
		{"the source of a replacement", "source: {fieldPath: spec.values.image}", true},
		{"a source elsewhere", "fieldRef:\n  fieldPath: metadata.namespace", false},
		{"a target chosen by a value", "fieldPaths:\n- spec.values.[image=a].tag", true},
		{"the same in lower case", "fieldpaths:\n- spec.values.[image=a].tag", true},
		{"a copy", "- op: copy\n  from: /spec/values/image\n  path: /spec/releaseName", true},
		{"the schema in Flux's own manifests", "description: Paths is a list\npattern: ^[a-z]+:[a-zA-Z0-9=_-]+$", false},
	}
	for _, test := range tests {
		reads := readsOf([]byte(test.text))
		if covers := slices.ContainsFunc(reads, func(field Field) bool { return field.Covers(image) }); covers != test.covers {
			t.Errorf("%s: reads %q, and covering an image is %t, want %t", test.name, reads, covers, test.covers)
		}
	}
}
