package edit_test

import (
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/release"
)

// In each text, HERE marks the line of the finding, and the line that holds
// "note" is where its comment must go.
func TestCommentPlaces(t *testing.T) {
	for _, c := range [][2]string{
		{"a.yaml", "spec:\n  # note\n  name: HERE\n"},
		{"a.yaml", "list:\n  - a\n  # note\n  - name: HERE\n"},
		{"a.yaml", "a: 1\n---\nb: |\n  text\n# note\nc: HERE\n"},
		{"a.yaml", "patches:\n  # note\n  - patch: |\n      spec:\n        name: HERE\n"},
		{"a.yaml", "a: 1\n# note\nb: plain\n  text HERE\n"},
		{"a.yaml", "a: 1\n# note\nb: \"quoted\n  - HERE: x\"\n"},
		{"a.yaml", "a: 1\n# note\nb: {\n  c: HERE}\n"},
		{"a.yaml", "# note\na: 1\nb: [HERE\n"},
		{"a.yaml.gotmpl", "{{- $a := 1 -}}\nbases: []\n# note\nreleases:\n{{- range $b }}\n  - name: HERE\n{{- end }}\n"},
		{"a.yaml.gotmpl", "{{- $a := HERE }}\n# note\nreleases: []\n"},
		{"a.tf", "resource \"a\" \"b\" {\n  # note\n  name      = 1\n  namespace = HERE\n}\n"},
		{"a.tf", "locals {\n  a = 1\n\n  # note\n  b = <<-EOT\n    x\n\n    HERE\n  EOT\n}\n"},
		{"a.tf", "a = 1\n\n# note\nb = \"${\n\nHERE}\"\n"},
		{"a.tfvars", "# note\na = 1\nb = HERE\n"},
		{"a.ts", "import x\n  // note\n  new Release(HERE)\n"},
		{"a.ts", "import x\n// note\nconst s = `\nHERE\n`\n"},
		{"a.py", "#!/usr/bin/python\n# note\nx = \\\n  HERE\n"},
	} {
		name, want := c[0], c[1]
		var old []string
		line := 0
		for text := range strings.Lines(want) {
			if !strings.Contains(text, "note") {
				old = append(old, text)
			}
			if strings.Contains(text, "HERE") {
				line = len(old)
			}
		}
		for _, end := range []string{"\n", "\r\n"} {
			data := []byte(strings.ReplaceAll(strings.Join(old, ""), "\n", end))
			got, err := edit.Apply(data, []release.Edit{edit.NewCommenter(name, data).Near(line, "note")})
			if want := strings.ReplaceAll(want, "\n", end); err != nil || string(got) != want {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		}
	}
}

func TestFilesWithoutComments(t *testing.T) {
	for name, text := range map[string]string{
		"a.json": "{}", "a.tf.json": "{}", "name.txt": "web", "json.yaml": "{\"a\": 1}", "sops.yaml": "a: ENC[x]\nsops:\n  mac: x\n", "binary.yaml": "a\x00",
		"chart.yaml": "{{- if .Values.a -}}\nkind: Job\n{{- end }}\n", "keyless.gotmpl": "{{- toYaml .Values -}}\n",
	} {
		if edit.NewCommenter(name, []byte(text)) != nil {
			t.Errorf("%s would get a comment", name)
		}
	}
}
