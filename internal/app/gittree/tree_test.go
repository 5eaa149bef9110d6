package gittree

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sample returns a repository with two commits, checked out.
func sample(t *testing.T) string {
	dir := t.TempDir()
	c := casefile.Case{
		Base: map[string][]byte{"a/old.yaml": []byte("old"), "a/b/same ü.yaml": []byte("same")},
		Head: map[string][]byte{"a/new.yaml": []byte("new"), "a/b/same ü.yaml": []byte("same"), "a.txt": nil},
	}
	must(0, c.Unpack(dir))
	return dir
}

func open(t *testing.T, dir string) *Repo {
	repo := must(Open(t.Context(), dir, casefile.Env()))
	t.Cleanup(repo.Close)
	return repo
}

func TestTreeIsAFileSystem(t *testing.T) {
	tree := must(open(t, sample(t)).Commit("HEAD")).Tree
	if err := fstest.TestFS(tree, "a/new.yaml", "a/b/same ü.yaml", "a.txt"); err != nil {
		t.Error(err)
	}
}

func TestLinksAndSubmodules(t *testing.T) {
	dir := sample(t)
	for name, target := range map[string]string{"inside": "a/b", "outside": "../elsewhere"} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
	}
	must(casefile.Git(dir, "add", "."))
	must(casefile.Git(dir, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",module"))
	tree := must(open(t, dir).Index())
	for name, want := range map[string]error{"inside/same ü.yaml": nil, "outside": fs.ErrNotExist, "module/file": source.ErrSubmodule} {
		if _, err := fs.ReadFile(tree, name); !errors.Is(err, want) {
			t.Errorf("reading %s gives %v, want %v", name, err, want)
		}
	}
}

func TestIndexAndWorkTree(t *testing.T) {
	dir := sample(t)
	for _, name := range []string{"staged", "intended", "untracked", "a/new.yaml", "a.txt"} {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte("new"), 0o644))
	}
	must(casefile.Git(dir, "add", "staged"))
	must(casefile.Git(dir, "add", "--intent-to-add", "intended"))
	must(0, os.RemoveAll(filepath.Join(dir, "a/b")))
	repo := open(t, filepath.Join(dir, "a"))
	head := must(repo.Commit("HEAD")).Tree
	if got := source.Changed(head, must(repo.Index())); !slices.Equal(got, []string{"staged"}) || repo.Prefix != "a" {
		t.Errorf("the index differs in %q, seen from %q", got, repo.Prefix)
	}
	work := must(repo.WorkTree())
	if got, want := source.Changed(head, work), []string{"a.txt", "a/b/same ü.yaml", "intended", "staged", "untracked"}; !slices.Equal(got, want) {
		t.Errorf("the work tree differs in %q, want %q", got, want)
	}
	if _, err := fs.Stat(work, "a/b"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an emptied folder gives %v", err)
	}
}

func TestPartialCloneThatCannotFetch(t *testing.T) {
	origin, dir := sample(t), t.TempDir()
	must(casefile.Git(origin, "config", "uploadpack.allowFilter", "true"))
	must(casefile.Git(dir, "clone", "--quiet", "--filter=blob:none", "file://"+filepath.ToSlash(origin), "."))
	must(0, os.RemoveAll(origin))
	repo := open(t, dir)
	base, head := must(repo.Commit("HEAD~1")).Tree, must(repo.Commit("HEAD")).Tree
	if changed := source.Changed(base, head); len(changed) != 3 || repo.Err() != nil {
		t.Fatalf("comparing needs no blob, but gives %q and %v", changed, repo.Err())
	}
	if _, err := fs.ReadFile(base, "a/old.yaml"); err == nil || repo.Err() == nil {
		t.Errorf("a blob that cannot be fetched gives %v, and the repository %v", err, repo.Err())
	}
}

func FuzzGitOutput(f *testing.F) {
	f.Add("100644 name\x00" + strings.Repeat("i", 20) + "40000 ..\x00" + strings.Repeat("j", 20))
	f.Add(":100644 100644 aa 00 M\x00path\x00")
	f.Add("abc blob 3\nxyz\n")
	f.Add("abc blob 99999999999999\n")
	f.Fuzz(func(t *testing.T, out string) {
		entries, _ := parseFolder([]byte(out), 20)
		for _, e := range entries {
			if e.name == ".." || strings.Contains(e.name, "/") {
				t.Errorf("a tree gives the name %q", e.name)
			}
		}
		_, _ = parseRawDiff(out)
		if o, err := readObject(bufio.NewReader(strings.NewReader(out))); err == nil && len(o.data) > len(out) {
			t.Errorf("%d bytes come from %d", len(o.data), len(out))
		}
	})
}
