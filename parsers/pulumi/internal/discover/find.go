// Package discover finds Pulumi projects in a tree, and reads their files.
package discover

import (
	"io/fs"
	"path"
	"slices"
	"sync/atomic"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// Cache remembers what it has read by content id, so that the next commit costs
// only what it changes. The zero Cache is ready, and safe for concurrent use.
type Cache struct {
	projects     memo.Map[string, []string]
	documents    memo.Map[string, Document]
	usesReleases memo.Map[string, bool]
	trees        atomic.Int64
}

// generation is the number of trees after which what they did not use is forgotten.
const generation = 64

// remember computes a value once for each content id. The empty id says nothing of
// the content, and is not remembered. Compute may ask for what a folder holds, whose id is another.
func remember[T any](known *memo.Map[string, T], id string, compute func() T) T {
	if id == "" {
		return compute()
	}
	return known.Get(id, compute)
}

// projectFiles are the names of a project file, in Pulumi's order of preference.
var projectFiles = []string{"Pulumi.json", "Pulumi.yaml", "Pulumi.yml"}

// vendored names the folders that hold other people's code.
var vendored = []string{"node_modules", "venv", ".venv", "site-packages", "vendor"}

// maxFolderDepth stops a walk through a tree that nests without end.
const maxFolderDepth = 100

// Projects returns the projects of a tree. Of a tree that has none, it reads no file.
func (c *Cache) Projects(tree fs.FS) (projects []*Project) {
	if c.trees.Add(1)%generation == 0 {
		c.projects.Age()
		c.documents.Age()
		c.usesReleases.Age()
	}
	for _, file := range c.find(tree, ".", 0) {
		projects = append(projects, c.Load(tree, file))
	}
	return projects
}

// find returns paths relative to dir, so that they hold wherever its content is.
func (c *Cache) find(tree fs.FS, dir string, depth int) []string {
	if depth > maxFolderDepth {
		return nil
	}
	return remember(&c.projects, source.ID(tree, dir), func() []string {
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

// contentID returns the id of what a path leads to, and its path without symlinks.
func contentID(tree fs.FS, name string) (id, resolved string) {
	resolved, err := source.Resolve(tree, name)
	if err != nil {
		return "", name
	}
	return source.ID(tree, resolved), resolved
}
