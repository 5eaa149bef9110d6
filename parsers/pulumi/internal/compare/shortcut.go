package compare

import (
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
)

// touchesProgram reports whether the change can affect the releases of a YAML program.
func (c *comparison) touchesProgram(project projectPair) bool {
	if !project.hasReleases || project.base == nil || project.head == nil {
		return project.hasReleases
	}
	return !discover.SameFiles(project.base, project.head) || project.readsFiles && source.ID(c.trees.Base, ".") != source.ID(c.trees.Head, ".")
}
