package source

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/release"
)

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
}

func TestChanged(t *testing.T) {
	base := fstest.MapFS{"same/a": file("1"), "edited": file("1"), "gone/a": file("1"), "turns": file("1")}
	head := fstest.MapFS{"same/a": file("1"), "edited": file("2"), "new": file("1"), "turns/a": file("1")}
	if got, want := Changed(base, head), []string{"edited", "gone/a", "new", "turns", "turns/a"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestResolveStaysInside(t *testing.T) {
	tree := fstest.MapFS{"a/file": file(""), "b/up": link("../a"), "out": link("../x"), "root": link("/etc"), "loop": link("loop")}
	for name, want := range map[string]string{"b/up/file": "a/file", "out": "", "root": "", "loop": ""} {
		if got, err := Resolve(tree, name); got != want || (err == nil) != (want != "") {
			t.Errorf("%s resolves to %q (%v), want %q", name, got, err, want)
		}
	}
}

func TestHunksRebuildHead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	lines := func() (text []string) {
		for range random.IntN(40) {
			text = append(text, fmt.Sprint(random.IntN(25)))
		}
		return text
	}
	for range 300 {
		base, head := lines(), lines()
		rebuilt := slices.Clone(base)
		for _, hunk := range slices.Backward(DiffLines(base, head).Hunks) {
			rebuilt = slices.Replace(rebuilt, hunk.BaseStart, hunk.BaseEnd, head[hunk.HeadStart:hunk.HeadEnd]...)
		}
		if !slices.Equal(rebuilt, head) {
			t.Fatalf("%v to %v gives %v", base, head, rebuilt)
		}
	}
}

func TestInHead(t *testing.T) {
	lines := func(words string) *fstest.MapFile { return file(strings.ReplaceAll(words, " ", "\r\n")) }
	delta := NewDelta(fstest.MapFS{"f": lines("a b c d e"), "gone": lines("a")}, fstest.MapFS{"f": lines("new a c D")})
	for base, head := range map[int]int{1: 2, 2: 3, 3: 3, 4: 4, 5: 4} {
		if got := delta.InHead(release.Location{Path: "f", Line: base}); got.Line != head {
			t.Errorf("line %d is at %d, want %d", base, got.Line, head)
		}
	}
	if got := delta.InHead(release.Location{Path: "gone", Line: 1}); !got.InBase {
		t.Errorf("a deleted file gives %+v", got)
	}
}
