// Package discover finds Pulumi projects in a tree, and reads their files.
package discover

import (
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// Cache remembers what it has read by content id, so that the next commit costs
// only what it changes. The zero Cache is ready, and safe for concurrent use.
type Cache struct {
	projects     memo[[]string]
	documents    memo[parsed]
	usesReleases memo[bool]
}

type memo[T any] struct{ entries sync.Map }

// get computes a value once for each id. The empty id is never remembered.
func (m *memo[T]) get(id string, compute func() T) T {
	if known, ok := m.entries.Load(id); ok {
		return known.(T)
	}
	value := compute()
	if id != "" {
		m.entries.Store(id, value)
	}
	return value
}

// projectFiles are the names of a project file, in Pulumi's order of preference.
var projectFiles = []string{"Pulumi.json", "Pulumi.yaml", "Pulumi.yml"}

// vendored names the folders that hold other people's code.
var vendored = []string{"node_modules", "venv", ".venv", "site-packages", "vendor"}

// maxFolderDepth stops a walk through a tree that nests without end.
const maxFolderDepth = 100

// Find returns the paths of a tree's project files. It reads no file.
func (c *Cache) Find(tree fs.FS) []string { return c.find(tree, ".", 0) }

// find returns paths relative to dir, so that they hold wherever its content is.
func (c *Cache) find(tree fs.FS, dir string, depth int) []string {
	if depth > maxFolderDepth {
		return nil
	}
	return c.projects.get(source.ID(tree, dir), func() []string {
		entries, _ := fs.ReadDir(tree, dir)
		var own, below []string
		for _, entry := range entries {
			switch name := entry.Name(); {
			case !entry.IsDir():
				if own == nil && slices.Contains(projectFiles, name) {
					own = []string{name}
				}
			case !slices.Contains(vendored, name):
				for _, found := range c.find(tree, path.Join(dir, name), depth+1) {
					below = append(below, name+"/"+found)
				}
			}
		}
		return append(own, below...)
	})
}

// contentID returns the id of what a path leads to, and that place.
func contentID(tree fs.FS, name string) (id, resolved string) {
	resolved, err := source.Resolve(tree, name)
	if err != nil {
		return "", name
	}
	return source.ID(tree, resolved), resolved
}
