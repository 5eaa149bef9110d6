package heap

import (
	"io/fs"
	"testing"
	"testing/fstest"
)

func TestTheLimitGrowsWithTheTrees(t *testing.T) {
	tree := func(edited string) fs.FS {
		return fstest.MapFS{
			"a.yaml": {Data: []byte("a")}, "dir/b.yml": {Data: []byte(edited)}, "notes.txt": {Data: []byte("text")},
			"unit/terragrunt.hcl": {Data: []byte("unit")}, "main.tf": {Data: []byte("root")},
		}
	}
	SetTrees(tree("old"), tree("new"))
	for live, want := range map[int64]int64{1 << 20: defaultLimit, defaultLimit: defaultLimit + 5*perFile} {
		if got := limitAt(live); got != want {
			t.Errorf("with %d bytes in use the limit is %d, want %d", live, got, want)
		}
	}
}
