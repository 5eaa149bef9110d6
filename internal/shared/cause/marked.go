package cause

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// Marker is what the tree that [Query.Confirm] gets has in front of one value.
const Marker = "probe0"

// markedTree is a tree in which one value of one file is marked.
type markedTree struct {
	fs.FS
	marked mention
	// lines are those of the file, without the marker.
	lines []string
}

func (t markedTree) ID(name string) string {
	if source.Under(t.marked.at.Path, name) {
		return source.ID(t.FS, name) + " marked at " + t.marked.at.String() + ":" + t.marked.value
	}
	return source.ID(t.FS, name)
}

func (t markedTree) ReadFile(name string) ([]byte, error) {
	if name != t.marked.at.Path {
		return fs.ReadFile(t.FS, name)
	}
	// In a URL or a path it is the last part that counts.
	offset := t.marked.offset + strings.LastIndex(t.marked.value, "/") + 1
	lines, i := slices.Clone(t.lines), t.marked.at.Line-1
	lines[i] = lines[i][:offset] + Marker + lines[i][offset:]
	return []byte(strings.Join(lines, "\n") + "\n"), nil
}

func (t markedTree) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(t.FS, name) }
func (t markedTree) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(t.FS, name) }
func (t markedTree) Lstat(name string) (fs.FileInfo, error)     { return fs.Lstat(t.FS, name) }
func (t markedTree) ReadLink(name string) (string, error)       { return fs.ReadLink(t.FS, name) }
