package casefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"
)

// Seed gives a fuzz test the cases of a folder, without the slow ones, whose names hold a word.
func Seed(f *testing.F, dir, slow string) {
	f.Helper()
	names, _ := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if names == nil {
		f.Fatalf("%s has no cases", dir)
	}
	for _, name := range names {
		if data, err := os.ReadFile(name); err != nil {
			f.Fatal(err)
		} else if !strings.Contains(filepath.Base(name), slow) {
			f.Add(data)
		}
	}
}

// Trees returns both sides of any text that is read as a case.
func Trees(data []byte) (base, head fstest.MapFS) {
	base, head = fstest.MapFS{}, fstest.MapFS{}
	for _, file := range txtar.Parse(data).Files {
		top, name, _ := strings.Cut(file.Name, "/")
		for side, tree := range map[string]fstest.MapFS{"base": base, "head": head} {
			if (top == side || top == "both") && fs.ValidPath(name) && name != "." {
				tree[name] = &fstest.MapFile{Data: file.Data}
			}
		}
	}
	return base, head
}
