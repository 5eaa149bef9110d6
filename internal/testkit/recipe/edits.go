package recipe

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Edits holds pairs of an old text and a new one, for all files. A pair that
// starts with "-- PATH --" writes that file instead, and deletes it if it is empty.
type Edits []string

// Apply returns edited copies of the files. It fails for an old text that none has.
func (e Edits) Apply(files Files) (Files, error) {
	files = maps.Clone(files)
	for edit := range slices.Chunk(e, 2) {
		old, text := []byte(edit[0]), []byte(edit[1])
		path, found := strings.CutPrefix(edit[0], "-- ")
		if found {
			put(files, strings.TrimSuffix(path, " --"), text)
			continue
		}
		for name, data := range files {
			files[name], found = bytes.ReplaceAll(data, old, text), found || bytes.Contains(data, old)
		}
		if !found {
			return nil, fmt.Errorf("no file has %q", old)
		}
	}
	return files, nil
}
