package argocd_test

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"

	"github.com/helmguard/helmguard/parsers/argocd"
	"github.com/helmguard/helmguard/release"
)

func treeOf(archive *txtar.Archive, side string) fstest.MapFS {
	tree := fstest.MapFS{}
	for _, file := range archive.Files {
		if top, name, _ := strings.Cut(file.Name, "/"); (top == side || top == "both") && filepath.IsLocal(name) && filepath.ToSlash(filepath.Clean(name)) == name {
			tree[name] = &fstest.MapFile{Data: file.Data}
		}
	}
	return tree
}

// FuzzCompare holds that no input panics, and that a tree never differs from itself.
func FuzzCompare(f *testing.F) {
	names, _ := filepath.Glob("../../testdata/cases/argocd/*.txtar")
	for _, name := range names {
		if archive, err := txtar.ParseFile(name); err != nil {
			f.Fatal(err)
		} else if !strings.Contains(name, "runaway") {
			f.Add(txtar.Format(archive))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		archive := txtar.Parse(data)
		base, head := treeOf(archive, "base"), treeOf(archive, "head")
		var parser argocd.Parser
		if _, err := parser.Compare(release.Trees{Base: base, Head: head, WantUpdates: true}, argocd.Options{}, argocd.Options{}); err != nil {
			t.Fatal(err)
		}
		if kept, fresh := parser.List(head, argocd.Options{}), new(argocd.Parser).List(head, argocd.Options{}); !reflect.DeepEqual(kept.Releases, fresh.Releases) {
			t.Errorf("a used parser lists %v, and a new one %v", kept.Releases, fresh.Releases)
		}
		same, _ := parser.Compare(release.Trees{Base: head, Head: head, Full: true, WantUpdates: true}, argocd.Options{}, argocd.Options{})
		if len(same.Changes)+len(same.Updates)+len(same.Failures)+len(same.Unread) > 0 {
			t.Errorf("a tree differs from itself: %+v", same)
		}
	})
}
