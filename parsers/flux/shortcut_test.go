package flux

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

func TestLargeUnrelatedYAMLIsNotParsed(t *testing.T) {
	t.Parallel()
	const name, line = "docs/openapi.yaml", "  - {a: b}\n"
	for size, wantParsed := range map[int]bool{1 << 10: true, 3 << 20: false} {
		at := func(version string) fs.FS {
			return fstest.MapFS{
				"clusters/prod/apps.yaml": {Data: []byte(entryPoint)},
				"apps/web.yaml":           {Data: []byte(releaseIn("shop"))},
				name:                      {Data: []byte("openapi: " + version + "\npaths:\n" + strings.Repeat(line, size/len(line)))},
			}
		}
		p, trees := &Parser{}, release.Trees{Base: at("3.0.0"), Head: at("3.1.0")}
		got, err := p.Compare(trees, Options{}, Options{})
		if err != nil || len(got.Changes)+len(got.Failures)+len(got.Unread) > 0 {
			t.Errorf("%d bytes give %+v (%v)", size, got, err)
		}
		for _, tree := range []fs.FS{trees.Base, trees.Head} {
			// From an empty tree, only what is in the cache can be had.
			cached := p.evaluator.Builder.Files.ReadID(fstest.MapFS{}, name, source.ID(tree, name))
			if parsed := cached.Text != ""; parsed != wantParsed {
				t.Errorf("%d bytes: parsed is %t", size, parsed)
			}
		}
	}
}
