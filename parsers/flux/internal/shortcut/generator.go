package shortcut

import (
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/artifact"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
)

// copiedPaths returns the files and folders that the ArtifactGenerators of head copy from, by the rules that pass a test.
func (c *Change) copiedPaths(wanted func(artifact string, rule yamlnode.Node) bool) []string {
	var paths []string
	for _, file := range c.files {
		if !file.Has(discover.ArtifactGenerator) {
			continue
		}
		for _, doc := range c.evaluator.Builder.Files.ReadID(c.head, file.Path, file.ID).Docs {
			for _, item := range doc.Items("spec", "artifacts") {
				for _, rule := range item.Items("copy") {
					if wanted(item.Text("name"), rule) {
						paths = append(paths, fixedPart(rule.Text("from")))
					}
				}
			}
		}
	}
	return paths
}

// fixedPart returns the path in a rule's @alias/pattern, up to its first wildcard or placeholder.
func fixedPart(from string) string {
	_, name, _ := strings.Cut(from, "/")
	for strings.ContainsAny(name, "*?[{") {
		name = path.Dir(name)
	}
	return artifact.Clean(name)
}

// liesIn reports whether a file may be one of some paths, or below one. Those are relative to a source, which may be made from a folder.
func liesIn(name string, paths []string) bool {
	return slices.ContainsFunc(paths, func(dir string) bool { return dir == "." || strings.Contains("/"+name+"/", "/"+dir+"/") })
}
