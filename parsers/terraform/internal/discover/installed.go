package discover

import (
	"encoding/json"
	"io/fs"
	"path"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
)

const (
	modulesFolder = ".terraform/modules"
	manifestFile  = modulesFolder + "/modules.json"
)

// Installation holds the modules that `terraform init` fetched for one root.
type Installation struct {
	files   fs.FS
	root    string
	cache   *Cache
	records []record
	modules memo.Map[string, *config.Module]
}

type record struct{ Key, Source, Dir string }

// installation returns the tree that holds a root's installed modules, or nil.
func (t *Tree) installation(root string) fs.FS {
	for _, files := range []fs.FS{t.FS, t.checkout} {
		if files == nil {
			continue
		}
		if _, err := source.Resolve(files, path.Join(root, manifestFile)); err == nil {
			return files
		}
	}
	return nil
}

// Installation returns the installed modules of a root, of which there may be none.
func (r *Reader) Installation(root string) *Installation {
	r.note(anInstallation, root)
	in := &Installation{files: r.tree.installation(root), root: root, cache: r.tree.cache}
	if in.files != nil {
		var manifest struct{ Modules []record }
		if data, err := in.ReadFile(path.Join(root, manifestFile)); err == nil && json.Unmarshal(data, &manifest) == nil {
			in.records = manifest.Modules
		}
	}
	return in
}

// Find returns the copy of a module that was installed for the call at key, or
// else for another call of that source. It returns nil if there is none.
func (in *Installation) Find(key, address string) *config.Module {
	var dir string
	for _, record := range in.records {
		if catalog.Package(record.Source) == catalog.Package(address) && (dir == "" || record.Key == key) {
			dir = LocalDir(in.root, record.Dir)
		}
	}
	if dir == "" {
		return nil
	}
	return in.Module(dir)
}

// ReadFile reads a file of an installed module.
func (in *Installation) ReadFile(name string) ([]byte, error) {
	resolved, err := in.resolve(name)
	if err != nil {
		return nil, err
	}
	if info, err := fs.Stat(in.files, resolved); err != nil || !info.Mode().IsRegular() || info.Size() > config.MaxFileSize {
		return nil, fs.ErrInvalid
	}
	return fs.ReadFile(in.files, resolved)
}

// resolve refuses all but the modules' own folder: the rest of the work tree
// belongs to neither commit.
func (in *Installation) resolve(name string) (string, error) {
	if in.files == nil {
		return "", fs.ErrNotExist
	}
	resolved, err := source.Resolve(in.files, name)
	if err != nil || !source.Under(resolved, path.Join(in.root, modulesFolder)) {
		return "", fs.ErrNotExist
	}
	return resolved, nil
}

// Module returns the installed module in a folder, or nil.
func (in *Installation) Module(dir string) *config.Module {
	dir, err := in.resolve(dir)
	if err != nil {
		return nil
	}
	return in.modules.Get(dir, func() *config.Module { return in.load(dir) })
}

func (in *Installation) load(dir string) *config.Module {
	module := loadModule(in.files, dir, func(name string) *config.File {
		data, err := in.ReadFile(path.Join(dir, name))
		if err != nil {
			return config.Broken("", err)
		}
		return in.cache.files.Get(fileKey{name: name, id: string(data)}, func() *config.File { return config.Parse(name, "", data) })
	})
	if module == nil || module.Err != nil {
		return nil
	}
	return module
}
