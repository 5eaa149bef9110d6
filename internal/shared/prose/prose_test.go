package prose

import "testing"

func TestAShellWordStaysOneWord(t *testing.T) {
	for text, want := range map[string]string{
		"module.eks.this": "module.eks.this",
		`a.b["x"]`:        `'a.b["x"]'`,
		`a.b["it's; id"]`: `'a.b["it'\''s; id"]'`,
		"~root":           "'~root'",
	} {
		if got := ShellWord(text); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
