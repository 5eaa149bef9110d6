package layout

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// IsIgnored reports whether git ignores a file, so that a checkout may have it although no commit does.
func IsIgnored(tree fs.FS, name string) bool {
	var patterns []gitignore.Pattern
	for _, dir := range slices.Backward(slices.Collect(source.Folders(name))) {
		var domain []string
		if dir != "." {
			domain = strings.Split(dir, "/")
		}
		for _, line := range source.Lines(tree, path.Join(dir, ".gitignore")) {
			if line != "" && line[0] != '#' {
				patterns = append(patterns, gitignore.ParsePattern(line, domain))
			}
		}
	}
	return gitignore.NewMatcher(patterns).Match(strings.Split(name, "/"), false)
}
