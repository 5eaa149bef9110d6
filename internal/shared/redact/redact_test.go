package redact

import (
	"strings"
	"testing"

	"github.com/helmguard/helmguard/release"
)

// marked takes text with «secrets», and returns it as written and as redacted.
func marked(text string) (written, redacted string) {
	for part := range strings.SplitSeq(text, "»") {
		open, secret, found := strings.Cut(part, "«")
		if written, redacted = written+open+secret, redacted+open; found {
			redacted += release.Redacted
		}
	}
	return written, redacted
}

func TestPasswords(t *testing.T) {
	for _, text := range []string{
		"https://«admin:hunter2»@example.com/path",
		"https://«token»@example.com",
		"https://«:hunter2»@example.com",
		"https://«git:hunter2»@example.com",
		"https://«admin:hun/t@er2»@example.com:6443",
		"https://«admin:12ab/cd»@example.com",
		`"https://«a:b»@one.example.com", "oci://«c:d»@two.example.com"`,
		"https://«bot:'hunter'2»@example.com",
		`https://«bot:"hunter2»@example.com/base`,
		`host = "https://«admin:a hunter2»@example.com"`,
		"url: https://bot:«hunter2»",
		"https://example.com:6443 is run by ops@example.com",
		"https://example.com:${PORT}",
		"ssh://git@example.com:acme/fleet",
		"ssh://git@example.com/acme/fleet",
		"oci://example.com:5000/chart@sha256:0a1b",
		"https://example.com/chart@v1",
		"write to ops@example.com",
	} {
		written, want := marked(text)
		if got := Passwords(written); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestLine(t *testing.T) {
	for name, lines := range map[string][]string{
		"web.yaml": {
			"  namespace: shop", "  releaseName: web", "  enabled: true", "  replicas: 3", "  values:", "  a: ${VARIABLE}", "  - ./base",
			"  team: known", "  pass: «hunter2»", `  pass: «"hunter 2"»`, "  pass: «'hunter: 2'»", "  pin: «1234»", "  - «hunter2»",
			"  {name: web, pass: «hunter2»}", "  - PASS=«hunter2»", "  pass: «aHVudGVyMg»==", "    «hunter2»", "  pass: «hunter:2»",
			"  pass: «${PASS:=hunter2}»",
		},
		"kustomization.yaml": {"  - base", "  - PASS=«hunter2»"},
		"main.tf": {
			`resource "helm_release" "web" {`, `  namespace = "shop"`, "  pass = var.pass", `  pass = «"hunter2"»`, "  pin = «123456»",
			`  set = [{ name = "pass", value = «"hunter2"» }]`, "«hunter2»",
			`  pass = "«hunter2»`, `  pass = ""«hunter2»"`,
		},
		"prod.tfvars.json": {`{"namespace": "shop", "pass": «"hunter2"»}`, `{"namespace":"shop","pass":«"hunter2"»}`},
	} {
		for _, line := range lines {
			written, want := marked(line)
			if got := Line(name, written, func(value string) bool { return value == "known" }); got != want {
				t.Errorf("in %s:\ngot  %s\nwant %s", name, got, want)
			}
		}
	}
}

func TestLineHidesWhatLooksLikeSyntax(t *testing.T) {
	for _, line := range []string{
		"hunter2==", "  - hunter2=", "  pass: hunter2=", "  pass: a,hunter2", "  pass: hunter2:", "  pass: !!str hunter2", "  pass: 'it''s hunter2'",
		`  pass: "unclosed hunter2`, "  pass: name=hunter2", "  pass: a // hunter2", "  a: [{name: web}, hunter2]",
	} {
		if got := Line("web.yaml", line, func(string) bool { return false }); strings.Contains(got, "hunter2") {
			t.Errorf("%q gives %q", line, got)
		}
	}
}

func TestAddress(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:hunter2@git.example/a//b?ref=v1&token=x": "https://git.example/a//b",
		"ssh://git@git.example/a":                            "ssh://git.example/a",
		"me:hunter2@git.example/a":                           "git.example/a",
		"git@git.example:a/b\nhunter2":                       "git@git.example:a/b",
	} {
		if got := Address(address); got != want {
			t.Errorf("%q gives %q, want %q", address, got, want)
		}
	}
}
