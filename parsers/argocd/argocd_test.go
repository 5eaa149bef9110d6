package argocd_test

import (
	"reflect"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/parsers/argocd"
	"github.com/helmguard/helmguard/release"
)

// FuzzCompare holds that no input panics, and that a tree never differs from itself.
func FuzzCompare(f *testing.F) {
	casefile.Seed(f, "../../testdata/cases/argocd", "runaway")
	f.Fuzz(func(t *testing.T, data []byte) {
		base, head := casefile.Trees(data)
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
