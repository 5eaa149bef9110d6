package install

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// ChartPaths returns the folders and files that a chart of the repository is made of: its
// own, its file:// dependencies, and what symlinks in them lead to.
func ChartPaths(tree fs.FS, chart string) []string {
	var paths []string
	for queue := []string{chart}; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if slices.ContainsFunc(paths, func(dir string) bool { return source.Under(name, dir) }) {
			continue
		}
		paths = append(paths, name)
		if target, err := source.Resolve(tree, name); err == nil && target != name {
			queue = append(queue, target)
			continue
		}
		// What cannot be read leads nowhere, and rendering the chart reports it.
		_ = fs.WalkDir(tree, name, func(file string, entry fs.DirEntry, err error) error {
			if err == nil {
				queue = append(queue, leadsTo(tree, file, entry)...)
			}
			return nil
		})
	}
	return paths
}

// leadsTo returns the paths that one file of a chart brings into it.
func leadsTo(tree fs.FS, file string, entry fs.DirEntry) []string {
	var paths []string
	if entry.Type()&fs.ModeSymlink != 0 {
		if target, err := source.Resolve(tree, file); err == nil {
			paths = append(paths, target)
		}
	}
	if entry.Name() != "Chart.yaml" && entry.Name() != "requirements.yaml" {
		return paths
	}
	data, _ := fs.ReadFile(tree, file)
	for _, dependency := range manifest.Parse(data).First().Items("dependencies") {
		if local, ok := strings.CutPrefix(dependency.Text("repository"), "file://"); ok && !path.IsAbs(local) {
			if local = path.Join(path.Dir(file), local); source.ValidPath(local) {
				paths = append(paths, local)
			}
		}
	}
	return paths
}

// IsRemoteDependency reports whether an item of a chart's dependencies names a chart repository.
func IsRemoteDependency(dependency yamlnode.Node) bool {
	from := dependency.Text("repository")
	return from != "" && !strings.HasPrefix(from, "file://")
}
