package helmfile_test

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/parsers/helmfile"
	"github.com/helmguard/helmguard/release"
)

func tree(files ...string) fstest.MapFS {
	tree := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		tree[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return tree
}

func withNamespace(template string) string {
	return "values:\n  - {team: {name: core}, zones: [a, b], none: null, size: 3}\n---\nreleases:\n  - name: web\n    chart: acme/web\n    namespace: " + template + "\n"
}

func TestTemplates(t *testing.T) {
	t.Setenv("STAGE", "from-the-process")
	for template, want := range map[string]string{
		`{{ .Values | get "team.name" }}`:                                                "core",
		`{{ .StateValues | get "team.gone" "other" }}`:                                   "other",
		`{{ getOrNil "team.gone" .Values | default "nil" }}`:                             "nil",
		`{{ (.Values.team | setValueAtPath "name" "set").name }}`:                        "set",
		`{{ ternary "big" "small" (gt .Values.size 2) }}-{{ len .Values.zones }}`:        "big-2",
		`{{ (semver "1.2.3").Minor }}{{ if not .Values.none }}-none{{ end }}`:            "2-none",
		`{{ range .Values.zones }}{{ if eq . "b" }}{{ break }}{{ end }}{{ . }}{{ end }}`: "a",
		`{{ $a := "x" }}{{ with .Values.team }}{{ $a = .name }}{{ end }}{{ $a }}`:        "core",
		`{{ readDir "parts" | first | base }}-{{ isFile "parts" }}`:                      "one-false",
		`{{ range readDirEntries "parts" }}{{ .Name }}{{ end }}`:                         "one",
		`{{ tpl (readFile "parts/one") .Values.team }}`:                                  "of-core",
		`{{ required "a name" .Values.team.name }}`:                                      "core",
		`{{ coalesce (env "A") (env "B") "last" }}`:                                      "last",
		`{{ env "STAGE" }}`:                            "${env(STAGE)}",
		`a-{{ requiredEnv "STAGE" | upper }}`:          "a-${upper(requiredEnv(STAGE))}",
		`{{ readFile "../outside" }}`:                  "${readFile(../outside)}",
		`{{ getHostByName "localhost" }}`:              "${getHostByName(localhost)}",
		`{{ randAlpha 4 }}`:                            "${randAlpha(4)}",
		`{{ fetchSecretValue "ref+vault://shop#ns" }}`: "${fetchSecretValue(ref+vault://shop#ns)}",
		`{{ fail "no" }}`:                              "fails",
		`{{ required "a value" .Values.none }}`:        "fails",
		`{{ .Release.Name }}`:                          "fails",
		`{{ upper 1 2 }}`:                              "fails",
	} {
		got := "fails"
		if found := new(helmfile.Parser).List(tree("helmfile.yaml.gotmpl", withNamespace(template), "parts/one", "of-{{ .name }}"), helmfile.Options{}).Releases; found != nil {
			got = found[0].Namespace.String()
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", template, got, want)
		}
	}
}

func TestNothingRuns(t *testing.T) {
	mark := filepath.Join(t.TempDir(), "ran")
	text := withNamespace(`{{ exec "touch" (list "`+mark+`") }}{{ envExec (dict) "touch" (list "`+mark+`") }}`) + "    hooks: [{events: [prepare], command: touch, args: [" + mark + "]}]\n"
	if found := new(helmfile.Parser).List(tree("helmfile.yaml.gotmpl", text), helmfile.Options{}).Releases; len(found) != 1 || len(found[0].Namespace.Unknowns()) != 2 {
		t.Errorf("the releases are %v", found)
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("a command ran")
	}
}

func TestOnlyWhatFeedsAReleaseIsCompared(t *testing.T) {
	const state = "releases:\n  - {name: web, chart: acme/web, values: [web.yaml]}\n"
	base := tree("helmfile.yaml", state, "web.yaml", "a: 1", "other.yaml", "a: 1")
	for edited, feeds := range map[string]bool{"web.yaml": true, "other.yaml": false} {
		head := tree("helmfile.yaml", state, "web.yaml", "a: 1", "other.yaml", "a: 1", edited, "a: 2")
		options := helmfile.Options{Others: func() []release.Release {
			if !feeds {
				t.Error("the other tools are asked")
			}
			return nil
		}}
		got, err := new(helmfile.Parser).Compare(release.Trees{Base: base, Head: head, WantUpdates: true}, options, options)
		if err != nil || (got.Counts != nil) != feeds || (got.Updates != nil) != feeds {
			t.Errorf("an edit of %s gives %+v, %v", edited, got, err)
		}
	}
}

// FuzzCompare holds that no input panics, and that a tree never differs from itself.
func FuzzCompare(f *testing.F) {
	casefile.Seed(f, "../../testdata/cases/helmfile", "runs-away")
	f.Fuzz(func(t *testing.T, data []byte) {
		base, head := casefile.Trees(data)
		var parser helmfile.Parser
		if _, err := parser.Compare(release.Trees{Base: base, Head: head, WantUpdates: true}, helmfile.Options{}, helmfile.Options{}); err != nil {
			t.Fatal(err)
		}
		if kept, fresh := parser.List(head, helmfile.Options{}), new(helmfile.Parser).List(head, helmfile.Options{}); !reflect.DeepEqual(kept.Releases, fresh.Releases) {
			t.Errorf("a used parser lists %v, and a new one %v", kept.Releases, fresh.Releases)
		}
		same, _ := parser.Compare(release.Trees{Base: head, Head: head, Full: true, WantUpdates: true}, helmfile.Options{}, helmfile.Options{})
		if len(same.Changes)+len(same.Updates)+len(same.Failures)+len(same.Unread) > 0 {
			t.Errorf("a tree differs from itself: %+v", same)
		}
	})
}
