package cause_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

var syntax = cause.Syntax{Unrelated: []string{"values", "labels"}, Switches: []string{"patches"}, Variables: []string{"vars"}}

// treeOf takes files as "NAME: LINE|LINE", with "; " between them.
func treeOf(files string) (fstest.MapFS, []cause.Span) {
	tree := fstest.MapFS{}
	var spans []cause.Span
	for file := range strings.SplitSeq(files, "; ") {
		name, text, _ := strings.Cut(file, ": ")
		tree[name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "|", "\n") + "\n")}
		spans = append(spans, cause.WholeFile(name))
	}
	return tree, spans
}

// query asks for the line that moved something from namespace old to new, in all files.
func query(base, head string) (*cause.Finder, cause.Query) {
	q := cause.Query{Old: []string{"old"}, New: []string{"new"}, Keys: map[string]int{"target": cause.MaxWeight, "namespace": 3, "name": 3}}
	var baseTree, headTree fs.FS
	baseTree, q.Base = treeOf(base)
	headTree, q.Head = treeOf(head)
	return cause.NewFinder(source.NewDelta(baseTree, headTree), headTree, syntax), q
}

func find(f *cause.Finder, q cause.Query) string {
	at, found := f.Find(q)
	switch {
	case !found:
		return "none"
	case at.InBase:
		return at.String() + " in base"
	default:
		return fmt.Sprintf("%s:%d", at, at.Column)
	}
}

func TestFind(t *testing.T) {
	for _, test := range []struct{ name, base, head, want string }{
		{"no edit", "a: target: old", "a: target: old", "none"},
		{"the new value", "a: size: 1|target: old", "a: size: 2|target: new", "a:2:9"},
		{"the weightier key", "a: namespace: old|target: old", "a: namespace: new|target: new", "a:2:9"},
		{"the nearer file", "a: target: old; b: target: old", "a: target: new; b: target: new", "a:1:9"},
		{"a flow mapping", "a: {é: 1, target: old}", `a: {é: 1, target: "new"}`, "a:1:17"},
		{"a value on its own line", "a: size: 1|target:|  old", "a: size: 2|target:|  new", "a:3:3"},
		{"an env file", "a: size: 1; b: NS=old", "a: size: 2; b: NS=new", "b:1:4"},
		{"a variable's default", "a: size: 1|x: ${A:=old}", "a: size: 2|x: ${A:=new}", "a:2:4"},
		{"an alias", "a: size: 1|target: *a", "a: size: 2|target: *b", "a:2:9"},
		{"not under an unrelated key", "a: values:|  target: old|size: 1", "a: values:|  target: new|size: 2", "a:3:7"},
		{"but an anchor there", "a: values:|  x: &n old|size: 1", "a: values:|  x: &n new|size: 2", "a:2:9"},
		{"a label before values", "a: values:|  a: 1|labels:|  b: 1", "a: values:|  a: 2|labels:|  b: 2", "a:4:6"},
		{"not a comment", "a: size: 1", "a: # target: new|size: 2", "a:2:7"},
		{"not a line that is only quoted anew", "a: target: new|size: 1", "a: target: 'new'|size: 2", "a:2:7"},
		{"a deleted line", "a: size: 1|x: 1|target: old|y: 1", "a: size: 2|x: 1|y: 1", "a:3:0"},
		{"a deleted file", "a: size: 1; b: target: old", "a: size: 2", "b:1 in base"},
		{"the line that brings a file in", "a: size: 1|files:", "a: size: 2|files:|  - b; b: # empty", "a:3:5"},
		{"a switch before another edit", "a: size: 1", "a: size: 2|patches:", "a:2:1"},
		{"a variable before another edit", "a: size: 1|vars:|  A: x", "a: size: 2|vars:|  A: y", "a:3:6"},
		{"not the name of another object", "a: metadata:|  name: old|namespace: old", "a: metadata:|  name: new|namespace: new", "a:3:12"},
	} {
		if got := find(query(test.base, test.head)); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestOnlyTheSpansAreSearched(t *testing.T) {
	f, q := query("a: target: old|---|size: 1", "a: target: new|---|size: 2")
	q.Base[0].First, q.Head[0].First = 3, 3
	if got := find(f, q); got != "a:3:7" {
		t.Errorf("got %s, want the edit in the second document", got)
	}
	if q.MustExplain = true; find(f, q) != "none" {
		t.Errorf("with MustExplain, got %s", find(f, q))
	}
}

// feeds confirms the line whose marked text is in a file.
func feeds(name, text string) func(release.Location, fs.FS) bool {
	return func(_ release.Location, marked fs.FS) bool {
		data, _ := fs.ReadFile(marked, name)
		return strings.Contains(string(data), text)
	}
}

func TestConfirmBreaksATie(t *testing.T) {
	f, q := query("a: A=old|url=x/old|C=old", "a: A=new|url=x/new|C=new")
	for text, want := range map[string]string{"C=" + cause.Marker + "new": "a:3:3", "url=x/" + cause.Marker + "new": "a:2:5", "nowhere": "a:1:3"} {
		if q.Confirm = feeds("a", text); find(f, q) != want {
			t.Errorf("where %s shows: got %s, want %s", text, find(f, q), want)
		}
	}
}

func TestAMarkedTreeHasItsOwnIDs(t *testing.T) {
	const head = "d/a: A=new|B=new; e/b: x"
	f, q := query("d/a: A=old|B=old; e/b: x", head)
	plain, _ := treeOf(head)
	ids := map[string]bool{source.ID(plain, "d"): true}
	q.Confirm = func(_ release.Location, marked fs.FS) bool {
		if ids[source.ID(marked, "d")] = true; source.ID(marked, "e") != source.ID(plain, "e") {
			t.Error("a folder without the marker has another id")
		}
		return false
	}
	if f.Find(q); len(ids) != 3 {
		t.Errorf("head and two marked trees have %d ids", len(ids))
	}
}

func TestACopiedValueMustBeConfirmed(t *testing.T) {
	f, q := query("a: size: 1; b: x: old", "a: size: 2; b: x: new")
	copied := q.Head[1:]
	q.Base, q.Head, q.Copied = q.Base[:1], q.Head[:1], func() []cause.Span { return copied }
	for text, want := range map[string]string{cause.Marker: "b:1:4", "nowhere": "a:1:7"} {
		if q.Confirm = feeds("b", text); find(f, q) != want {
			t.Errorf("where %s shows: got %s, want %s", text, find(f, q), want)
		}
	}
}

func TestTheValueIsFoundAmongManyEdits(t *testing.T) {
	lines := func(value string) string {
		return "a: " + strings.Repeat("size: "+value+"x|", 500) + "target: " + value
	}
	if got := find(query(lines("old"), lines("new"))); got != "a:501:9" {
		t.Errorf("got %s", got)
	}
}
