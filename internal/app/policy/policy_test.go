package policy

import (
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// forms holds a file's name and text, and the acknowledgements in it.
var forms = [][3]string{
	{"a.yaml", "name: web # helmguard:replace shop/web no data", "shop/web|no data"},
	{"a.yaml", "# helmguard:replace a/b # helmguard:replace c/d\r\nname: web\r\n", "a/b| c/d|"},
	{"a.yaml", "a: [\n---\n#helmguard:replace: shop/web\nb: c", "shop/web|"},
	{"a.yaml", "# helmguard:replace", "|"},
	{"a.yaml", "notes: | # helmguard:replace shop/web\n  text", "shop/web|"},
	{"a.yaml", "kind: A\nmetadata:\n  annotations:\n    helmguard/replace: \"shop/web\"  # why", "shop/web|"},
	{"a.json", `{"kind": "A", "metadata": {"annotations": {"helmguard/replace": "shop/web why"}}}`, "shop/web|why"},
	{"a.tf", `name = "a#b" // helmguard:replace shop/*`, "shop/*|"},
	{"a.tf", `# helmguard:replace helm_release.app["my web"], agreed`, `helm_release.app["my web"]|agreed`},
	{"a.tf", "/* helmguard:replace shop/web */", "shop/web|"},
	{"a.tf", "annotations = {\n  \"helmguard/replace\" = \"shop/web\"\n}", "shop/web|"},
	{"a.ts", "const url = 'https://a'; // helmguard:replace shop/web", "shop/web|"},
	{"a.py", "x = \"it's\"  # helmguard:replace shop/web", "shop/web|"},
	{"Makefile", "# helmguard:replace shop/web", "shop/web|"},

	{"a.yaml", "# Do NOT add helmguard:replace shop/web here", ""},
	{"a.yaml", "# renovate: off # helmguard:replace shop/web", ""},
	{"a.yaml", "# helmguard:replacement shop/web", ""},
	{"a.yaml", "#   helmguard/replace: shop/web", ""},
	{"a.yaml", `motd: "a # helmguard:replace shop/web"`, ""},
	{"a.yaml", "motd: 'a\n  # helmguard:replace shop/web\n  b'", ""},
	{"a.yaml", "a: b\n---\nnotes: >\n  # helmguard:replace shop/web\n", ""},
	{"a.yaml", "url: https://example.com helmguard:replace shop/web", ""},
	{"a.yaml", "kind: A\nspec:\n  values:\n    annotations:\n      helmguard/replace: shop/web", ""},
	{"values.yaml", "annotations:\n  helmguard/replace: shop/web", ""},
	{"a.tf", "a = <<EOF\n# helmguard:replace shop/web\nEOF\n", ""},
	{"a.tf", `values = [yamlencode({ annotations = { "helmguard/replace" = "shop/web" } })]`, ""},
	{"a.ts", "const a = `\n// helmguard:replace shop/web\n`;", ""},
	{"a.py", "\"\"\"\n# helmguard:replace shop/web\n\"\"\"", ""},
	{"a.md", "# helmguard:replace shop/web", ""},
	{"README", "# helmguard:replace shop/web", ""},
}

func inNamed(name, text string) []Acknowledgement {
	return inFile(fstest.MapFS{name: {Data: []byte(text)}}, name)
}

func describe(acks []Acknowledgement) string {
	var parts []string
	for _, ack := range acks {
		parts = append(parts, ack.Pattern+"|"+ack.Reason)
	}
	return strings.Join(parts, " ")
}

func TestForms(t *testing.T) {
	for _, form := range forms {
		if got := describe(inNamed(form[0], form[1])); got != form[2] {
			t.Errorf("%s with %q: got %q, want %q", form[0], form[1], got, form[2])
		}
	}
	message := "Move\n\nIt says Helmguard-Replace: no/no in passing.\n* helmguard-replace: a/* -> b/*\r\n`Helmguard-Replace: c/d`\n" +
		"  # helmguard:replace e/f why\n// helmguard:replace g/h\nDo not write helmguard:replace no/no"
	if got, want := describe(InStatement(Statement{Text: message})), "a/*|-> b/* c/d| e/f|why g/h|"; got != want {
		t.Errorf("a message gives %q, want %q", got, want)
	}
}

func TestOnlyAddedCopiesCount(t *testing.T) {
	ack := func(patterns ...string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("# helmguard:replace " + strings.Join(patterns, "\n# helmguard:replace "))}
	}
	base := fstest.MapFS{"old": ack("moved/x"), "kept": ack("again/x", "stale/x")}
	head := fstest.MapFS{"new": ack("moved/x", "fresh/x", "again/x"), "kept": ack("again/x", "stale/x", "more/x")}
	if got, want := describe(Added(base, head, []string{"kept", "new", "old"})), "more/x| fresh/x|"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryFindingMatchesItsOwnPattern(t *testing.T) {
	in := func(namespace release.Value) *release.Release {
		return &release.Release{Identity: release.Identity{Namespace: namespace, Name: release.Known("web")}}
	}
	for want, finding := range map[string]release.Finding{
		"shop/web":          {Before: in(release.Known("shop")), After: in(release.Known("store")), Owner: "helm_release.web"},
		"store/web":         {After: in(release.Known("store")), Owner: "helm_release.web"},
		"helm_release.web":  {Before: in(release.Unknown("var.x")), Owner: "helm_release.web"},
		"urn:pulumi:my web": {Before: in(release.Secret(release.Known("shop"))), Owner: "urn:pulumi:my web"},
		"./infra":           {Owner: "infra"},
	} {
		finding.Severity = release.Error
		findings := []release.Finding{finding}
		unused := Apply(findings, inNamed("a.yaml", "# helmguard:replace "+want+" agreed"), Standing{})
		if got := findings[0]; got.Pattern != want || CheckPattern(want) != nil || got.Severity != release.Note || len(unused) > 0 {
			t.Errorf("%s: the pattern is %q, the severity %s, and unused are %v", want, got.Pattern, got.Severity, unused)
		}
	}
}

func TestGlob(t *testing.T) {
	for pattern, want := range map[string]bool{"web-api": true, "*": true, "web*": true, "*api": true, "w*-*i": true, "web": false, "*web": false, "web-api*i": false, "w?b-api": false} {
		if got := glob(pattern, "web-api"); got != want {
			t.Errorf("%s matches: %t", pattern, got)
		}
	}
}

func TestRevertedCommits(t *testing.T) {
	move := Commit{ID: "aaaaaaa1", Message: "Move web\n\nHelmguard-Replace: shop/web"}
	revert := Commit{ID: "bbbbbbb2", Message: "Revert \"Move web\"\n\nThis reverts commit aaaaaaa1."}
	for name, c := range map[string]struct {
		commits []Commit
		want    string
	}{
		"none":      {[]Commit{move}, "aaaaaaa1"},
		"reverted":  {[]Commit{revert, move}, "bbbbbbb2"},
		"reapplied": {[]Commit{{ID: "ccccccc3", Message: "Reapply\n\nThis reverts commit bbbbbbb2."}, revert, move}, "ccccccc3 aaaaaaa1"},
		"rebased":   {[]Commit{revert, {ID: "ddddddd4", Message: move.Message}}, "bbbbbbb2"},
		"merge": {[]Commit{
			{ID: "fffffff6", Message: "Undo\n\nThis reverts commit eeeeeee5, reversing\nchanges made to ddddddd4."},
			{ID: "eeeeeee5", Parents: []string{"ddddddd4", "aaaaaaa1"}}, {ID: "ddddddd4"}, move,
		}, "fffffff6 ddddddd4"},
	} {
		var ids []string
		for _, commit := range Unreverted(c.commits) {
			ids = append(ids, commit.ID)
		}
		if got := strings.Join(ids, " "); got != c.want {
			t.Errorf("%s: %q stand, want %q", name, got, c.want)
		}
	}
}

func FuzzAcknowledgement(f *testing.F) {
	for _, form := range forms {
		f.Add(form[1])
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(string(source.Text([]byte(text))), "\n")
		for _, name := range []string{"a.yaml", "a.tf", "a.ts", "a.sh"} {
			for _, ack := range inNamed(name, text) {
				if at := ack.Location; at.Column < 1 || at.EndColumn < at.Column || at.EndColumn > utf8.RuneCountInString(lines[at.Line-1])+1 {
					t.Errorf("%q is placed at %+v", text, at)
				}
			}
		}
		InStatement(Statement{Text: text})
	})
}
