package pulumi_test

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/parsers/pulumi"
	"github.com/helmguard/helmguard/release"
)

var move = step("replace", web, moved, "namespace")

const moveVerdict = "namespace-changed error reinstalled"

func TestPreviewsAsTheyAreSaved(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(document(move), "\n", "\r\n"))
	otherStack := func(text string) string { return strings.ReplaceAll(text, "pulumi:prod", "pulumi:test") }
	for name, test := range map[string]struct{ text, want string }{
		"UTF-16 from PowerShell": {utf16, moveVerdict},
		"byte order mark":        {"\uFEFF" + document(move), moveVerdict},
		"one line":               {strings.ReplaceAll(document(move), "\n", ""), moveVerdict},
		"text around":            {"Loading policy packs...\n\n" + document(move) + "\nDone {ok}\n", moveVerdict},
		"text in braces":         {"{wrapper} starts\n{\"level\":\"info\"}\n" + document(move) + "\n{wrapper} ends", moveVerdict},
		"text between events":    {strings.ReplaceAll(events(move), "\n", "\n1 warning: \"old CLI\n"), moveVerdict},
		"two documents":          {document(move) + "\n" + otherStack(document(move)), moveVerdict + "; " + moveVerdict},
		"two streams":            {events(move) + otherStack(events(move)), moveVerdict + "; " + moveVerdict},
		"one stack twice":        {document(move) + "\n" + events(move), moveVerdict},
		"failed before any step": {`{"diagnostics": [{"message": "error: no passphrase", "severity": "error"}]}`, "render-failed error fails"},
		"mandatory policy":       {`{"sequence":0,"policyEvent":{"enforcementLevel":"mandatory"}}`, "render-failed error fails"},
		"failed summary":         {`{"sequence":0,"summaryEvent":{"result":"failed"}}`, "render-failed error fails"},
		"state of another type":  {strings.Replace(document(move), `"urn": "`+releaseURN, `"urn": "`+providerURN, 1), moveVerdict},
		"odd inputs elsewhere": {
			document(move, create(object{"urn": prefix + "x:y:Z::z", "inputs": object{"name": []int{1}, "metadata": 2, "values": "v", "version": object{}}})),
			moveVerdict,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := verdicts(compare(t, nodeProject(), nodeProject(), test.text), false); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestBadPreviews(t *testing.T) {
	text := strings.NewReader
	whole, stream := document(same(blue), move), events(move)
	for name, test := range map[string]struct {
		from io.Reader
		want string
	}{
		"empty":           {text(" \n"), "it is empty"},
		"for people":      {text("Previewing update (prod):\n  + 1 to create\n"), "for people"},
		"saved plan":      {text(`{"manifest": {}, "resourcePlans": {}}`), "--save-plan"},
		"summary":         {text(`{"result":"succeeded","summary":{},"resources":[]}`), "--output json"},
		"export":          {text(`{"version": 3, "deployment": {}}`), "stack export"},
		"terraform plan":  {text(`{"format_version":"1.2","terraform_version":"1.9.0"}`), "--terraform-plan"},
		"other JSON":      {text(`{"name": "shop"}`), "neither"},
		"cut in a step":   {text(whole[:strings.Index(whole, token)+len(token)]), "ends before"},
		"cut at the end":  {text(whole[:len(whole)-1]), "ends before"},
		"cut at an event": {text(stream[:strings.LastIndex(stream[:len(stream)-1], "\n")+1]), "ends before"},
		"damaged":         {text(strings.Replace(whole, token, token+`" x`, 1)), "not valid JSON"},
		"wrong type":      {text(`{"steps": [{"op": ["` + token + `"]}]}`), "type"},
		"no URN":          {text(`{"steps": [{"op": "same"}]}`), "URN"},
		"no state":        {text(`{"steps": [{"op": "replace", "urn": "` + releaseURN + `web"}]}`), "lacks the old or the new state"},
		"deep":            {text(`{"steps": [{"x": ` + strings.Repeat("[", 20_000)), "nested too deeply"},
		"endless string":  {io.MultiReader(text(`{"steps": [{"op": "`), endless{}), "64 MiB"},
		"unreadable":      {io.MultiReader(text(whole[:99]), iotest.ErrReader(errors.New("disk gone"))), "disk gone"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := pulumi.ReadPreview("out.json", test.from)
			for _, want := range []string{test.want, "out.json", "pulumi preview --json"} {
				if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), token) {
					t.Fatalf("got %v, want %q and no credential", err, want)
				}
			}
		})
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'a'
	}
	return len(p), nil
}

func TestLocations(t *testing.T) {
	const project = "name: shop\nruntime: nodejs\n"
	at := func(position string, callers ...object) object {
		return step("replace", web.with("sourcePosition", nil), moved.with("sourcePosition", position, "stackTrace", callers), "namespace")
	}
	for name, test := range map[string]struct {
		files []string
		step  object
		want  string
	}{
		"escaped path":       {[]string{"a b/Pulumi.yaml", project, "a b/é x.ts", "1\n2\n"}, at("project:///%C3%A9%20x.ts#2,1"), "a b/é x.ts:2"},
		"beside the project": {[]string{"a/Pulumi.yaml", project, "lib/app.go", "1\n"}, at("project:///../lib/app.go#1"), "lib/app.go:1"},
		"outside the tree":   {[]string{"Pulumi.yaml", project}, at("project:///../../etc/hosts#1"), "Pulumi.yaml"},
		"caller of a package": {
			[]string{"Pulumi.yaml", project, "index.js", "1\n2\n3\n", "node_modules/x/i.js", "1\n"},
			at("project:///node_modules/x/i.js#1,1", object{}, object{"sourcePosition": "project:///index.js#3,1"}), "index.js:3",
		},
		"namesake with the stack": {
			[]string{"a/Pulumi.yaml", project, "a/index.js", "1\n2\n", "b/Pulumi.yaml", project, "b/index.js", "1\n2\n", "b/Pulumi.prod.yaml", ""},
			move, "b/index.js:2",
		},
		"namesake with the source": {[]string{"a/Pulumi.yaml", project, "b/Pulumi.yaml", project, "b/index.js", "1\n2\n"}, move, "b/index.js:2"},
		"YAML program":             {[]string{"Pulumi.yaml", program("name: web", "namespace: new")}, at("project:///../../run.go#9"), "Pulumi.yaml:4"},
	} {
		t.Run(name, func(t *testing.T) {
			files := tree(test.files...)
			if got := verdicts(compare(t, files, files, document(test.step)), true); got != moveVerdict+" "+test.want {
				t.Errorf("got %q, want it at %s", got, test.want)
			}
		})
	}
}

func TestProjectMustBeClear(t *testing.T) {
	files := tree("a/Pulumi.yaml", "name: shop\n", "b/Pulumi.yaml", "name: shop\n")
	preview, _ := pulumi.ReadPreview("out.json", strings.NewReader(document(move)))
	for dir, want := range map[string]string{"": "DIR=FILE", "c": "no Pulumi.yaml", "b": "b/Pulumi.yaml"} {
		preview.Dir = dir
		comparison, err := new(pulumi.Parser).Compare(release.Trees{Base: files, Head: files}, preview)
		got := verdicts(comparison, true)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("with Dir %q: got %q, want %q", dir, got, want)
		}
	}
}

// unread fails a test that reads a file of it.
type unread struct {
	fstest.MapFS
	t *testing.T
}

func (u unread) ID(name string) string { return name }

func (u unread) ReadFile(name string) ([]byte, error) {
	u.t.Errorf("%s is read", name)
	return nil, fs.ErrPermission
}

func TestNothingIsReadWithoutAProject(t *testing.T) {
	files := unread{tree("apps/web.yaml", "kind: HelmRelease", "index.ts", "new helm.v3.Release()", "node_modules/x/Pulumi.yaml", "name: x"), t}
	comparison, err := new(pulumi.Parser).Compare(release.Trees{Base: files, Head: files})
	if err != nil || comparison.Counts != nil {
		t.Errorf("got %+v and %v, want the shortcut", comparison, err)
	}
}

func FuzzPreview(f *testing.F) {
	for _, row := range inEveryForm {
		f.Add(strings.Join(strings.Fields(document(row.steps...)), " "))
	}
	f.Add("text\n{x}\n" + events(move) + "{")
	names, _ := filepath.Glob("../../testdata/cases/pulumi/reported-import*.txtar")
	for _, name := range names {
		if c, err := casefile.Load(name); err == nil {
			f.Add(string(c.Head["preview.json"]))
		}
	}
	base := nodeProject("Pulumi.prod.yaml", "config: {kubernetes:context: blue}")
	head := nodeProject("Pulumi.prod.yaml", "config: {kubernetes:context: green}")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := pulumi.ReadPreview("preview.json", strings.NewReader(text)); err != nil {
			return
		}
		for _, finding := range findings(compare(t, base, head, text)) {
			if !fs.ValidPath(finding.Location.Path) || finding.Outcome == "" {
				t.Errorf("a finding lacks a place in the tree or an outcome: %+v", finding)
			}
		}
	})
}
