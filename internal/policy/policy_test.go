package policy

import (
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/helmguard/helmguard/release"
)

var lines = map[string]string{
	"name: web # helmguard:replace shop/web no data":             "shop/web|no data",
	`name = "a#b" // helmguard:replace shop/*`:                   "shop/*|",
	`# helmguard:replace helm_release.app["my web"], agreed`:     `helm_release.app["my web"]|agreed`,
	"# it's fine: helmguard:replace a/b # helmguard:replace c/d": "a/b| c/d|",
	`    helmguard/replace: "shop/web"  # why`:                   "shop/web|",
	`{"annotations": {"helmguard/replace": "shop/web why"}}`:     "shop/web|why",
	"# helmguard:replace":                                        "|",
	"#   helmguard/replace: shop/web":                            "",
	`motd: "# helmguard:replace shop/web"`:                       "",
	"url: https://example.com helmguard:replace shop/web":        "",
	"# helmguard:replacement shop/web":                           "",
}

func describe(acks []Acknowledgement) string {
	var parts []string
	for _, ack := range acks {
		parts = append(parts, ack.Pattern+"|"+ack.Reason)
	}
	return strings.Join(parts, " ")
}

func TestForms(t *testing.T) {
	for line, want := range lines {
		if got := describe(inLine(line)); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
	message := "Move\n\nIt says Helmguard-Replace: no/no in passing.\n* helmguard-replace: a/* -> b/*\r\n`Helmguard-Replace: c/d`"
	if got, want := describe(InStatement(Statement{Text: message})), "a/*|-> b/* c/d|"; got != want {
		t.Errorf("a message gives %q, want %q", got, want)
	}
}

func TestOnlyAddedCopiesCount(t *testing.T) {
	ack := func(patterns ...string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("# helmguard:replace " + strings.Join(patterns, "\n# helmguard:replace "))}
	}
	base := fstest.MapFS{"old": ack("moved/x"), "kept": ack("again/x", "stale/x")}
	head := fstest.MapFS{"new": ack("moved/x", "fresh/x", "again/x"), "kept": ack("again/x", "stale/x", "more/x")}
	if got, want := describe(Added(base, head, []string{"kept", "new", "old"})), "more/x| fresh/x| again/x|"; got != want {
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
		unused := Apply(findings, inLine("# helmguard:replace "+want+" agreed"), Standing{})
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

func FuzzAcknowledgement(f *testing.F) {
	for line := range lines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, ack := range inLine(line) {
			if at := ack.Location; at.Column < 1 || at.EndColumn < at.Column || at.EndColumn > utf8.RuneCountInString(line)+1 {
				t.Errorf("%q is placed at %+v", line, at)
			}
		}
		InStatement(Statement{Text: line})
	})
}
