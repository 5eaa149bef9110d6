package compare

import (
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
)

// touchesProgram reports whether the change can bear on the releases of a YAML program.
func (c *comparison) touchesProgram(project projectPair) bool {
	releases, readsFiles := project.inspect()
	if !releases || project.base == nil || project.head == nil {
		return releases
	}
	return !discover.SameFiles(project.base, project.head) || readsFiles && source.ID(c.trees.Base, ".") != source.ID(c.trees.Head, ".")
}
