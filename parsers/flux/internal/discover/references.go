package discover

import (
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// References is what all kustomizations, patches and plugins of a tree name and read,
// whether or not anything applies them. It is made from their parsed documents.
type References struct {
	// Named holds the base name of each file that one names, and Embedded of each that a generator takes as text.
	Named, Embedded map[string]bool
	// Reads lists the fields whose values may be copied or tested.
	Reads []Field
	// sources holds the names of the OCIRepositories that may be applied.
	sources []string

	cache  *Cache
	tree   fs.FS
	parsed *manifest.Cache
	// generates is set where an ArtifactGenerator may put files in other places.
	generates bool
	seen      map[[2]string]bool
}

// References follows the files of a scan to all that they name.
func (c *Cache) References(tree fs.FS, files []File, parsed *manifest.Cache) *References {
	refs := &References{Named: map[string]bool{}, Embedded: map[string]bool{}, cache: c, tree: tree, parsed: parsed, seen: map[[2]string]bool{}}
	refs.generates = slices.ContainsFunc(files, func(file File) bool { return file.Has(ArtifactGenerator) })
	for _, file := range files {
		if file.Has(KustomizationFile) {
			refs.follow(path.Dir(file.Path), file.Path, false)
		} else if file.Has(Kustomization | FluxInstance | ResourceSet | ArtifactGenerator) {
			refs.add(c.usesOf(tree, file.Path, parsed))
		}
	}
	return refs
}

func (c *Cache) usesOf(tree fs.FS, name string, parsed *manifest.Cache) *uses {
	id := source.ID(tree, name)
	return c.uses.Get(id, func() *uses { return usesOf(parsed.ReadID(tree, name, id)) })
}

// SameUses reports whether a file names and reads the same in two trees.
func (c *Cache) SameUses(base, head fs.FS, name string, parsed *manifest.Cache) bool {
	return reflect.DeepEqual(c.usesOf(base, name, parsed), c.usesOf(head, name, parsed))
}

func (refs *References) add(u *uses) {
	for _, field := range u.reads {
		if !slices.Contains(refs.Reads, field) {
			refs.Reads = append(refs.Reads, field)
		}
	}
	refs.sources = append(refs.sources, u.sources...)
}

// follow reads a file whose references are relative to dir. In a folder of
// plugins, the resources are plugins too.
func (refs *References) follow(dir, name string, ofPlugins bool) {
	key := [2]string{dir, name}
	if ofPlugins {
		key[1] += "/"
	}
	if refs.seen[key] {
		return
	}
	refs.seen[key] = true
	u := refs.cache.usesOf(refs.tree, name, refs.parsed)
	refs.add(u)
	for _, list := range [][]string{u.resources, u.embedded, u.inputs, u.plugins} {
		for _, reference := range list {
			refs.Named[path.Base(reference)] = true
		}
	}
	for _, reference := range u.embedded {
		refs.Embedded[path.Base(reference)] = true
	}
	for _, reference := range u.inputs {
		refs.followInput(dir, path.Join(dir, reference), !path.IsAbs(reference) && path.Ext(reference) != "")
	}
	for _, reference := range u.plugins {
		refs.followPlugin(dir, path.Join(dir, reference))
	}
	for i := 0; ofPlugins && i < len(u.resources); i++ {
		refs.followPlugin(dir, path.Join(path.Dir(name), u.resources[i]))
	}
}

func (refs *References) followInput(dir, name string, isFile bool) {
	if info, err := fs.Lstat(refs.tree, name); err == nil && !info.IsDir() {
		refs.follow(dir, name, false)
	} else if err != nil && isFile && refs.generates {
		refs.add(&uses{reads: []Field{{}}})
	}
}

func (refs *References) followPlugin(dir, name string) {
	if info, err := fs.Lstat(refs.tree, name); err != nil || !info.IsDir() {
		refs.followInput(dir, name, true)
		return
	}
	for _, file := range manifest.KustomizationNames {
		if file = path.Join(name, file); source.ID(refs.tree, file) != "" {
			refs.follow(dir, file, true)
		}
	}
}

// Applies reports whether a Kustomization may apply the content of an OCIRepository, perhaps with a prefix.
func (refs *References) Applies(name string) bool {
	return slices.ContainsFunc(refs.sources, func(used string) bool { return used == "" || isVariable(name) || strings.Contains(used, name) })
}

// HasFlux reports whether a tree may hold an object of Flux, also in a resource
// whose name a scan passes over.
func (c *Cache) HasFlux(tree fs.FS, files []File, parsed *manifest.Cache) bool {
	return slices.ContainsFunc(files, func(file File) bool { return file.Has(Flux) }) ||
		slices.ContainsFunc(files, func(file File) bool {
			return file.Has(KustomizationFile) && slices.ContainsFunc(c.usesOf(tree, file.Path, parsed).resources, func(reference string) bool {
				return !manifest.IsYAML(reference) && c.File(tree, path.Join(path.Dir(file.Path), reference)).Has(Flux)
			})
		})
}
