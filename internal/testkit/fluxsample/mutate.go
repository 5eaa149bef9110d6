package fluxsample

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
)

// Mutate returns the files with one random edit, and says what that is. The
// edit knows no YAML, so it may be harmless, a move, or a breakage.
func Mutate(files map[string][]byte, random *rand.Rand) (map[string][]byte, string) {
	mutated := maps.Clone(files)
	names := slices.Sorted(maps.Keys(files))
	name := names[random.IntN(len(names))]
	lines := strings.SplitAfter(string(files[name]), "\n")
	at := random.IntN(max(1, len(lines)-1))
	var what string
	switch roll := random.IntN(20); {
	case roll == 0:
		delete(mutated, name)
		return mutated, "delete " + name
	case roll == 1:
		added := path.Join(path.Dir(name), []string{"notes.txt", "copy.yaml"}[random.IntN(2)])
		mutated[added] = files[name]
		return mutated, "copy " + name + " to " + added
	case roll < 5:
		lines, what = slices.Delete(lines, at, at+1), "delete"
	case roll == 5:
		lines, what = slices.Insert(lines, at, "# a comment\n"), "comment on"
	default:
		// Values are the edits that a shortcut takes, so the end of a file is favoured.
		at = max(at, random.IntN(max(1, len(lines)-1)))
		value := []string{"other", "other", "team0", "app1", "2.0.0", "${APP}", "${not.valid}", "null", "false"}[random.IntN(9)]
		key, _, _ := strings.Cut(strings.TrimSuffix(lines[at], "\n"), ":")
		lines[at], what = key+": "+value+"\n", "write "+value+" in"
	}
	mutated[name] = []byte(strings.Join(lines, ""))
	return mutated, fmt.Sprintf("%s line %d of %s", what, at+1, name)
}
