package discover

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
)

const (
	lockFile        = ".terraform.lock.hcl"
	tofuVersionFile = ".opentofu-version"
)

// Tree is one state of a repository.
type Tree struct {
	FS fs.FS
	// ID is equal for equal trees.
	ID string
	// Remotes opens other repositories.
	Remotes  *remote.Side
	checkout fs.FS
	cache    *Cache
	*view
	// Units holds those of Terragrunt by their folders. Only an evaluation can find them, so the caller sets it.
	Units map[string]*Unit
}

// view is all that the names, ids and hints of a tree's files tell.
type view struct {
	folders map[string]*folder
	// varFiles holds the id of each variable file, and otherHCL that of each file
	// which may be Terragrunt's or a Stack's.
	varFiles, otherHCL map[string]string
	// mayHoldRelease returns the folders that may hold a release, directly or through calls.
	// Those of mentionHelm do not count modules that cannot be read.
	mayHoldRelease, mentionHelm func() map[string]bool
	// readState and mentionNamespace do the same for other hints.
	readState, mentionNamespace, mentionRelease func() map[string]bool
	// digest changes with any configuration or variable file.
	digest string
}

// folder is a folder with configuration files.
type folder struct {
	hints
	// files holds the configuration, lock and variable files by their path
	// relative to the folder. Variable files may lie in subfolders.
	files map[string]blob
	// digest changes with any of the files.
	digest  string
	callees []string
}

// blob is a file after symlinks. Its id is empty where a link leads nowhere.
type blob struct{ path, id string }

// listing holds the Terraform files of a folder, and the subfolders that have any.
type listing struct {
	files   []listed
	folders map[string]*listing
}

type listed struct {
	name, id string
	link     bool
}

// Open finds the Terraform files of a tree. Checkout, which may be nil, holds
// the installed modules.
func (c *Cache) Open(tree, checkout fs.FS, remotes *remote.Side) *Tree {
	t := &Tree{FS: tree, ID: source.ID(tree, "."), Remotes: remotes, checkout: checkout, cache: c}
	t.view = c.views.Get(t.ID, func() *view {
		v := &view{folders: map[string]*folder{}, varFiles: map[string]string{}, otherHCL: map[string]string{}}
		v.mayHoldRelease = sync.OnceValue(func() map[string]bool { return v.callersOf(func(f *folder) bool { return f.helm || f.unread }) })
		v.mentionHelm = sync.OnceValue(func() map[string]bool { return v.callersOf(func(f *folder) bool { return f.helm }) })
		v.readState = sync.OnceValue(func() map[string]bool { return v.callersOf(func(f *folder) bool { return f.readsState }) })
		v.mentionNamespace = sync.OnceValue(func() map[string]bool { return v.callersOf(func(f *folder) bool { return f.namespace }) })
		v.mentionRelease = sync.OnceValue(func() map[string]bool { return v.callersOf(func(f *folder) bool { return f.release }) })
		t.view = v
		t.gather(".", t.list("."), nil, "")
		t.link()
		return t.view
	})
	return t
}

// list returns nil for a folder without Terraform files.
func (t *Tree) list(dir string) *listing {
	return t.cache.listings.Get(source.ID(t.FS, dir), func() *listing {
		found := listing{folders: map[string]*listing{}}
		entries, _ := fs.ReadDir(t.FS, dir)
		for _, entry := range entries {
			switch name := entry.Name(); {
			case name == ".terraform" || name == ".terragrunt-cache" || name == StackFolder || name == ".git":
			case layout.IsScaffold(name):
				// A scaffold's template, as of cookiecutter, which nothing applies.
			case entry.IsDir():
				if below := t.list(path.Join(dir, name)); below != nil {
					found.folders[name] = below
				}
			case config.IsConfig(name) || isVarFile(name) || name == tofuVersionFile || path.Ext(name) == ".hcl" || config.IsUnit(name):
				found.files = append(found.files, listed{name, source.ID(t.FS, path.Join(dir, name)), entry.Type()&fs.ModeSymlink != 0})
			}
		}
		if len(found.files)+len(found.folders) == 0 {
			return nil
		}
		return &found
	})
}

// gather gives each file to the nearest folder with configuration, which is dir
// or else nearest. Prefix is the path from nearest to dir.
func (t *Tree) gather(dir string, found *listing, nearest *folder, prefix string) {
	if found == nil {
		return
	}
	if slices.ContainsFunc(found.files, func(f listed) bool { return config.IsConfig(f.name) }) {
		nearest, prefix = &folder{files: map[string]blob{}}, ""
		t.folders[dir] = nearest
	}
	for _, file := range found.files {
		other := path.Ext(file.name) == ".hcl" && file.name != lockFile || config.IsUnit(file.name)
		if other {
			t.otherHCL[path.Join(dir, file.name)] = file.id
		} else if isVarFile(file.name) && !file.link {
			t.varFiles[path.Join(dir, file.name)] = file.id
		}
		if nearest == nil || other {
			continue
		}
		content := blob{path.Join(dir, file.name), file.id}
		if file.link {
			content = t.resolve(content.path)
		}
		nearest.files[prefix+file.name] = content
		if config.IsConfig(file.name) && content.id != "" {
			nearest.add(t.cache.hints.Get(content.id, func() *hints {
				data, err := fs.ReadFile(t.FS, content.path)
				if err != nil {
					// What cannot be searched may hold anything.
					return &hints{helm: true, release: true}
				}
				return scan(source.Text(data))
			}))
		}
	}
	for name, below := range found.folders {
		t.gather(path.Join(dir, name), below, nearest, prefix+name+"/")
	}
}

func (t *Tree) resolve(name string) blob {
	resolved, err := source.Resolve(t.FS, name)
	if err != nil {
		return blob{path: name}
	}
	return blob{resolved, source.ID(t.FS, resolved)}
}

// link works out each folder's digest and the folders that it calls.
func (t *Tree) link() {
	whole := sha256.New()
	for _, dir := range slices.Sorted(maps.Keys(t.folders)) {
		f := t.folders[dir]
		var text []byte
		for _, address := range f.sources {
			callee := t.resolve(path.Join(dir, address)).path
			f.callees = append(f.callees, callee)
			f.unread = f.unread || t.folders[callee] == nil
			text = append(append(text, callee+t.submoduleCommit(callee)...), 0)
		}
		for _, name := range slices.Sorted(maps.Keys(f.files)) {
			text = append(text, name+"\x00"+f.files[name].path+"\x00"+f.files[name].id+"\x00"...)
		}
		sum := sha256.Sum256(text)
		f.digest = string(sum[:])
		whole.Write([]byte(dir + "\x00" + f.digest))
	}
	t.digest = string(whole.Sum(nil))
}

// submoduleCommit returns the commit of the submodule that a path is in, or "".
func (t *Tree) submoduleCommit(name string) string {
	if submodule := source.SubmoduleOf(t.FS, name); submodule != "" {
		return source.ID(t.FS, submodule)
	}
	return ""
}

// Empty reports whether the tree has no configuration file and no unit.
func (t *Tree) Empty() bool { return len(t.folders)+len(t.Units) == 0 }

// Has reports whether a folder has configuration files.
func (t *Tree) Has(dir string) bool { return t.folders[dir] != nil }

func (t *Tree) folderDigest(dir string) string {
	if f := t.folders[dir]; f != nil {
		return f.digest
	}
	return ""
}

// module returns the configuration of a folder, and nil where there is none.
func (t *Tree) module(dir string) *config.Module {
	f := t.folders[dir]
	if f == nil {
		return nil
	}
	return t.cache.modules.Get([2]string{dir, f.digest}, func() *config.Module {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(f.files)), func(name string) bool { return !config.IsConfig(name) || f.files[name].id == "" })
		return config.NewModule(dir, config.LoadOrder(names), func(name string) *config.File { return t.parse(name, f.files[name]) })
	})
}

func (t *Tree) parse(name string, content blob) *config.File {
	name = path.Base(name)
	return t.cache.files.Get(fileKey{name, content.path, content.id}, func() *config.File {
		data, err := fs.ReadFile(t.FS, content.path)
		if err != nil {
			return config.Broken(content.path, fmt.Errorf("the file cannot be read: %w", source.WithoutPath(err)))
		}
		return config.Parse(name, content.path, data)
	})
}

// MentionsHelm reports whether a root's folders, or one that they call, have a release or the provider in their text.
func (t *Tree) MentionsHelm(root Root) bool {
	return t.mentionHelm()[root.Dir] || t.mentionHelm()[root.Module]
}

// MentionsRelease is [Tree.MentionsHelm] without the provider.
func (t *Tree) MentionsRelease(root Root) bool {
	return t.mentionRelease()[root.Dir] || t.mentionRelease()[root.Module]
}

// ReadsState reports whether a root may read the outputs of another.
func (t *Tree) ReadsState(root Root) bool { return root.IsUnit() || t.readState()[root.Dir] }

// filesOf returns those of a folder, of which a unit need have none.
func (t *Tree) filesOf(dir string) map[string]blob {
	if f := t.folders[dir]; f != nil {
		return f.files
	}
	return nil
}

// callersOf returns the folders that pass a test, and all that call them.
func (v *view) callersOf(is func(*folder) bool) map[string]bool {
	callers := map[string][]string{}
	var seeds []string
	for dir, f := range v.folders {
		for _, callee := range f.callees {
			callers[callee] = append(callers[callee], dir)
		}
		if is(f) {
			seeds = append(seeds, dir)
		}
	}
	return reachable(seeds, func(dir string) []string { return callers[dir] })
}

func reachable(queue []string, next func(string) []string) map[string]bool {
	reached := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if dir := queue[0]; !reached[dir] {
			reached[dir] = true
			queue = append(queue, next(dir)...)
		}
	}
	return reached
}
