package eval

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

var turnsOff = regexp.MustCompile(`(?i)disable|skip`)

// Switch returns the root variable whose default leaves a block without instances, or "".
func (s *Scope) Switch(name string) string {
	if x := s.expand(name); len(x.instances) == 0 {
		return s.switchOf(x.control)
	}
	return ""
}

// switchOf returns the root variable whose default decides a count or for_each. There is none where a
// variable file has a say, since that is the environment's own choice.
func (s *Scope) switchOf(control value.Value) string {
	if s.root.Library || s.root.IsUnit() {
		return ""
	}
	ranges := control.Trace.Ranges(true)
	if slices.ContainsFunc(ranges, func(at hcl.Range) bool {
		return slices.ContainsFunc(s.varFiles, func(file *config.File) bool { return file.Path == at.Filename })
	}) {
		return ""
	}
	root := s.RootScope.Module
	s.Spend(len(root.Names) * len(ranges) / 64)
	for _, name := range root.Names {
		fallback := config.Attr(root.Blocks[name], "default")
		if fallback == nil || !strings.HasPrefix(name, "var.") || !slices.ContainsFunc(ranges, fallback.Range().Overlaps) {
			continue
		}
		// A default that already says yes is not what holds the block back.
		if !s.RootScope.Variable(strings.TrimPrefix(name, "var.")).IsTrue() || turnsOff.MatchString(name) {
			return name
		}
	}
	return ""
}
