package compare

import (
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
)

// touchesProgram reports whether the change can bear on the releases of a YAML program.
func (c *comparison) touchesProgram(s sides) bool {
	releases, readsFiles := s.inspect()
	if !releases || s.base == nil || s.head == nil {
		return releases
	}
	return !discover.SameFiles(s.base, s.head) || readsFiles && source.ID(c.trees.Base, ".") != source.ID(c.trees.Head, ".")
}
