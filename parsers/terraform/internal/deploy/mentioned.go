package deploy

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
)

// An evaluation that ends in an error has not read all that feeds the root, and
// the file with the error may not parse. A search of the text finds the rest.

// writtenPath matches a string that starts like a path: its known part, and the sign of an unknown one.
var writtenPath = regexp.MustCompile(`(?:(?:file\w*\(|filename\s*=)\s*"(?:\$\{path\.\w+\}/)?|"\$\{path\.\w+\}/)([^"$\n]*)(\$?)` +
	`|"(\.\.?/[^"$\n]*)(\$?)|fileset\(\s*path\.`)

// noteMentioned adds to ReadSet the modules and files that the root's text names.
func (s *Snapshot) noteMentioned() {
	reader := s.tree.NewReader()
	dirs := slices.Compact([]string{s.Root.Dir, cmp.Or(s.Root.Module, s.Root.Dir)})
	for i := 0; i < len(dirs); i++ {
		// This notes the folder's configuration as read.
		_, _ = reader.Module(dirs[i])
		for _, match := range pathsIn(s.tree.FS, dirs[i]) {
			written, whole := match[1]+match[3], match[2]+match[4] == ""
			if !whole {
				written, _ = path.Split(written)
			}
			name := path.Join(dirs[i], written)
			switch {
			case !source.ValidPath(name) || path.IsAbs(written):
			case !whole || !discover.IsLocal(match[3]) || !s.tree.Has(name):
				reader.ID(name)
				if !strings.Contains(match[0], "path.module") {
					// Terraform runs in the root's folder.
					reader.ID(path.Join(s.Root.Dir, written))
				}
			case !slices.Contains(dirs, name):
				dirs = append(dirs, name)
			}
		}
	}
	s.mentioned = reader.Files()
	maps.Copy(s.ReadSet, reader.ReadSet())
}

// pathsIn returns the matches of writtenPath in a folder's configuration.
func pathsIn(tree fs.FS, dir string) [][]string {
	var matches [][]string
	entries, _ := fs.ReadDir(tree, dir)
	for _, entry := range entries {
		if name, err := source.Resolve(tree, path.Join(dir, entry.Name())); err == nil && config.IsConfig(entry.Name()) {
			text, _ := fs.ReadFile(tree, name)
			matches = append(matches, writtenPath.FindAllStringSubmatch(string(text), -1)...)
		}
	}
	return matches
}

// MayRead reports whether a root with an error names a file, or a folder above it.
func (s *Snapshot) MayRead(name string) bool {
	return slices.ContainsFunc(s.mentioned, func(named string) bool { return named != "" && source.Under(name, named) })
}
