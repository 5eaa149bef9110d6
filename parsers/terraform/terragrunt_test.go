package terraform_test

import (
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/parsers/terraform"
	"github.com/helmguard/helmguard/release"
)

// FuzzTerragrunt holds that no input panics, not even within an evaluation, and that a tree never differs from itself.
func FuzzTerragrunt(f *testing.F) {
	casefile.Seed(f, "../../testdata/cases/terragrunt", "itself")
	f.Fuzz(func(t *testing.T, data []byte) {
		base, head := casefile.Trees(data)
		var parser terraform.Parser
		if _, err := parser.Compare(release.Trees{Base: base, Head: head, WantUpdates: true}, terraform.Options{}, terraform.Options{}); err != nil {
			t.Fatal(err)
		}
		for _, gap := range parser.List(head, nil, terraform.Options{}).Gaps {
			if strings.Contains(gap.Reason, "evaluation gave up") {
				t.Error(gap.Reason)
			}
		}
		same, _ := parser.Compare(release.Trees{Base: head, Head: head, Full: true, WantUpdates: true}, terraform.Options{}, terraform.Options{})
		if len(same.Changes)+len(same.Updates)+len(same.Failures)+len(same.Unread) > 0 {
			t.Errorf("a tree differs from itself: %+v", same)
		}
	})
}
