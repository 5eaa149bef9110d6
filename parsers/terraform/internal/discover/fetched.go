package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
)

// Open returns what is known of a source.
func (r *Reader) Open(use remote.Use) *remote.Content {
	r.read[input{kind: aSource, use: use}] = r.tree.Remotes.State(use)
	return r.tree.Remotes.Open(use)
}

var errNoModule = errors.New("that version has no module in that folder")

// FetchedModule returns the module in a folder of a source, which may be a glob with one match. Its
// ranges have no file name, since no finding can sit there.
func (r *Reader) FetchedModule(top, folder string) (*config.Module, error) {
	tree, dir := r.tree.FS, path.Join(top, folder)
	if strings.Contains(folder, "*") {
		if matches, _ := fs.Glob(tree, dir); len(matches) == 1 {
			dir = matches[0]
		}
	}
	dir, err := source.Resolve(tree, dir)
	if err != nil || source.FetchedDirOf(dir) != source.FetchedDirOf(top) {
		return nil, errNoModule
	}
	module := r.tree.cache.modules.Get([2]string{dir, source.ID(tree, source.FetchedDirOf(dir))}, func() *config.Module {
		return loadModule(tree, dir, func(name string) *config.File {
			content := r.tree.resolve(path.Join(dir, name))
			return r.tree.cache.files.Get(fileKey{name: name, id: content.id}, func() *config.File {
				data, err := fs.ReadFile(tree, content.path)
				if err != nil {
					return config.Broken("", source.WithoutPath(err))
				}
				return config.Parse(name, "", data)
			})
		})
	})
	switch {
	case module == nil:
		return nil, errNoModule
	case module.Err != nil:
		return nil, fmt.Errorf("its configuration cannot be loaded: %s", module.Err.Reason)
	default:
		return module, nil
	}
}

// loadModule returns nil for a folder without configuration files.
func loadModule(tree fs.FS, dir string, parse func(name string) *config.File) *config.Module {
	entries, _ := fs.ReadDir(tree, dir)
	var names []string
	for _, entry := range entries {
		if config.IsConfig(entry.Name()) && !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	if names == nil {
		return nil
	}
	return config.NewModule(dir, config.LoadOrder(names), parse)
}
