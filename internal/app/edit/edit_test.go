package edit_test

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/release"
)

func at(line, remove int, insert ...string) release.Edit {
	return release.Edit{Path: "a.yaml", Line: line, Remove: remove, Insert: insert}
}

func TestApply(t *testing.T) {
	type edits = []release.Edit
	for _, c := range []struct {
		name, old string
		edits     edits
		want      string
	}{
		{"no edit", "a\r\nb", nil, "a\r\nb"},
		{"insert", "a\nb\n", edits{at(2, 0, "x")}, "a\nx\nb\n"},
		{"replace and remove", "a\nb\nc\n", edits{at(3, 1), at(1, 1, "x", "y")}, "x\ny\nb\n"},
		{"insertions keep their order, before a replacement", "a\n", edits{at(1, 1, "z"), at(1, 0, "x"), at(1, 0, "y")}, "x\ny\nz\n"},
		{"new file", "", edits{at(1, 0, "x")}, "x\n"},
		{"CRLF", "a\r\nb\r\n", edits{at(3, 0, "x")}, "a\r\nb\r\nx\r\n"},
		{"mixed line ends", "a\r\nb\n", edits{at(1, 1, "x"), at(2, 0, "y")}, "x\r\ny\nb\n"},
		{"no final newline", "a\r\nb", edits{at(3, 0, "x")}, "a\r\nb\r\nx"},
		{"no final newline, last line replaced", "a", edits{at(1, 1, "x")}, "x"},
		{"BOM", "\uFEFFa\n", edits{at(1, 0, "é")}, "\uFEFFé\na\n"},
		{"Latin-1", "# \xe9\n", edits{at(2, 0, "x")}, "# \xe9\nx\n"},
		{"UTF-16LE", "\xff\xfea\x00\r\x00\n\x00", edits{at(1, 0, "é")}, "\xff\xfe\xe9\x00\r\x00\n\x00a\x00\r\x00\n\x00"},
		{"UTF-16BE", "\xfe\xff\x00a", edits{at(2, 0, "x")}, "\xfe\xff\x00a\x00\n\x00x"},
	} {
		if got, err := edit.Apply([]byte(c.old), c.edits); err != nil || string(got) != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
	for name, bad := range map[string]edits{
		"line 0": {at(0, 0, "x")}, "past the end": {at(4, 0, "x")}, "too many": {at(2, 2)}, "overlap": {at(1, 2), at(2, 1)},
	} {
		if got, err := edit.Apply([]byte("a\nb\n"), bad); err == nil {
			t.Errorf("%s: got %q, want an error", name, got)
		}
	}
	if got, err := edit.Apply([]byte("\xff\xfe\x00\xd8a\x00"), nil); err == nil {
		t.Errorf("broken UTF-16 was rewritten as %q", got)
	}
}

func TestSet(t *testing.T) {
	var set edit.Set
	for i, step := range []struct {
		edits []release.Edit
		fits  bool
	}{
		{[]release.Edit{at(1, 2, "x")}, true},
		{[]release.Edit{at(1, 2, "x"), at(4, 0, "y")}, true},
		{[]release.Edit{at(5, 0, "lost"), at(2, 1)}, false},
		{[]release.Edit{at(2, 0, "inside")}, false},
		{[]release.Edit{at(3, 2)}, false},
		{[]release.Edit{{Path: "new file.tf", Line: 1, Insert: []string{"z"}}}, true},
	} {
		if got := set.Add(step.edits...); got != step.fits {
			t.Errorf("step %d: got %v", i, got)
		}
	}
	files, err := set.Files(fstest.MapFS{"a.yaml": {Data: []byte("a\nb\nc\nd\n")}})
	if err != nil || len(files) != 2 {
		t.Fatal(files, err)
	}
	want := "--- a/a.yaml\n+++ b/a.yaml\n@@ -1,4 +1,4 @@\n-a\n-b\n+x\n c\n+y\n d\n--- /dev/null\n+++ b/new file.tf\t\n@@ -0,0 +1 @@\n+z\n"
	if got := files[0].Diff(asIs) + files[1].Diff(asIs); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestFilesStayInTheTree(t *testing.T) {
	tree := fstest.MapFS{
		"real/a.yaml": {Data: []byte("a\n")},
		"link.yaml":   {Data: []byte("../outside.yaml"), Mode: fs.ModeSymlink},
		"dir":         {Data: []byte("real"), Mode: fs.ModeSymlink},
	}
	for _, name := range []string{"link.yaml", "dir/a.yaml", "dir/new.yaml", "../a.yaml", "/a.yaml", ".git/config"} {
		var set edit.Set
		set.Add(release.Edit{Path: name, Line: 1, Insert: []string{"x"}})
		if _, err := set.Files(tree); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		files[entry.Name()] = string(data)
	}
	return files
}

func TestWriteIsAllOrNothing(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	good := []edit.File{{Path: "a", Old: []byte("old"), New: []byte("new")}, {Path: "b", New: []byte("new"), Created: true}}
	untouched := map[string]string{"a": "old", "folder": ""}
	for _, c := range []struct {
		name  string
		ctx   context.Context
		extra []edit.File
		want  map[string]string
	}{
		{"success", t.Context(), nil, map[string]string{"a": "new", "b": "new", "folder": ""}},
		{"interrupt", cancelled, nil, untouched},
		{"a draft fails", t.Context(), []edit.File{{Path: "missing/c"}}, untouched},
		{"a rename fails", t.Context(), []edit.File{{Path: "folder"}}, untouched},
		{"outside", t.Context(), []edit.File{{Path: "../c"}}, untouched},
	} {
		dir := t.TempDir()
		root, err := os.OpenRoot(dir)
		if err != nil || root.WriteFile("a", []byte("old"), 0o700) != nil || root.MkdirAll("folder/inner", 0o755) != nil {
			t.Fatal("cannot prepare", dir)
		}
		err = edit.Write(c.ctx, root, append(good, c.extra...))
		if got := contents(t, dir); !maps.Equal(got, c.want) || (err == nil) != (c.name == "success") {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
		if info, _ := root.Stat("a"); runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
			t.Errorf("%s: the mode became %v", c.name, info.Mode())
		}
		root.Close()
	}
}

func TestWriteFileReplacesASymlink(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "target"), []byte("old"), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("target", filepath.Join(dir, "out")); err != nil {
		t.Skip(err)
	}
	err := edit.WriteFile(t.Context(), filepath.Join(dir, "out"), []byte("new"))
	if got := contents(t, dir); err != nil || !maps.Equal(got, map[string]string{"target": "old", "out": "new"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func asIs(_, line string) string { return line }
