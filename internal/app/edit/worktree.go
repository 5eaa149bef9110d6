package edit

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// Between returns the files that differ between a tree and an edited copy of it,
// as they are to be written to a checkout. Git may have given the checkout other
// line ends or another encoding, which stay. A file that has the edits already
// is left out, and one that differs in any other way is an error.
func Between(tree, edited, checkout fs.FS) ([]File, error) {
	var files []File
	for _, name := range source.Changed(tree, edited) {
		file, err := read(checkout, name)
		if err != nil {
			return nil, fmt.Errorf("cannot edit %s: %w", name, err)
		}
		change := source.DiffLines(source.Lines(tree, name), source.Lines(edited, name))
		onDisk := source.SplitLines(source.Text(file.Old))
		if slices.Equal(onDisk, change.Head) {
			continue
		}
		if !slices.Equal(onDisk, change.Base) {
			return nil, fmt.Errorf("%s in the work tree is not the file that was checked: check it out, and run again on the work tree, which is the default", name)
		}
		if file.New, err = reapply(file.Old, tree, edited, name, change); err != nil {
			return nil, fmt.Errorf("cannot edit %s: %w", name, err)
		}
		files = append(files, file)
	}
	return files, nil
}

func reapply(data []byte, tree, edited fs.FS, name string, change *source.FileDelta) ([]byte, error) {
	// A file that the edits create is empty in tree.
	if checked, _ := fs.ReadFile(tree, name); bytes.Equal(checked, data) {
		return fs.ReadFile(edited, name)
	}
	var edits []release.Edit
	for _, hunk := range change.Hunks {
		edits = append(edits, release.Edit{Line: hunk.BaseStart + 1, Remove: hunk.BaseEnd - hunk.BaseStart, Insert: change.Head[hunk.HeadStart:hunk.HeadEnd]})
	}
	return Apply(data, edits)
}
