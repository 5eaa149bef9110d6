package discover

import (
	"io/fs"
	"path"
	"regexp"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
)

// stateName matches the setting by which a backend tells its states apart.
var stateName = regexp.MustCompile(`(?m)^\s*"?(key|prefix|path|address|secret_suffix|schema_name|workspaces)"?\s*[=:{]`)

var backendFile = regexp.MustCompile(`(?i)backend`)

// BackendFiles returns the content ids of the files in or under a root that
// could be passed to -backend-config, and that name a state.
func (t *Tree) BackendFiles(root Root) map[string]int {
	ids := map[string]int{}
	_ = fs.WalkDir(t.FS, root.Dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && name != root.Dir && (t.Has(name) || entry.Name() == ".terraform"):
			return fs.SkipDir
		case entry.Type().IsRegular() && !config.IsConfig(entry.Name()) && backendFile.MatchString(Relative(root.Dir, name)):
			if text, _ := fs.ReadFile(t.FS, name); stateName.Match(source.Text(text)) {
				ids[source.ID(t.FS, name)] = 1
			}
		}
		return nil
	})
	return ids
}

// ConfigFiles returns the name and content id of each of a root's own configuration files.
func (t *Tree) ConfigFiles(root Root) map[string]int {
	ids := map[string]int{}
	for name, content := range t.filesOf(root.Dir) {
		if config.IsConfig(path.Base(name)) {
			ids[name+" "+content.id] = 1
		}
	}
	return ids
}
