package remote

import (
	"bytes"
	"io/fs"
	"path"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// Submodule returns the source of the submodule at a path, in this repository or in a fetched one.
func Submodule(tree fs.FS, name string) release.Source {
	top, inner := source.CutFetched(name)
	found := release.Source{Kind: release.GitSource, Ref: source.ID(tree, name), Nested: top != ""}
	if top == "" {
		found.Submodule = name
	}
	for _, module := range gitmodules(tree, top) {
		if path.Clean(module.Option("path")) == inner {
			found.Address = module.Option("url")
		}
	}
	return found
}

// Submodules returns the paths of the submodules of a fetched repository, or with "" of this one.
func Submodules(tree fs.FS, top string) []string {
	var names []string
	for _, module := range gitmodules(tree, top) {
		if name := path.Join(top, module.Option("path")); source.SubmoduleOf(tree, name) == name {
			names = append(names, name)
		}
	}
	return names
}

func gitmodules(tree fs.FS, top string) config.Subsections {
	data, _ := fs.ReadFile(tree, path.Join(top, ".gitmodules"))
	modules := config.New()
	// What a broken file leaves out is reported as a submodule that is not read.
	_ = config.NewDecoder(bytes.NewReader(source.Text(data))).Decode(modules)
	return modules.Section("submodule").Subsections
}
