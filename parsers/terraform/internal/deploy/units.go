package deploy

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// findUnits returns those of Terragrunt, by their folders.
func findUnits(tree *discover.Tree) map[string]*discover.Unit {
	files, stacks := tree.TerragruntFiles()
	tree.Units = map[string]*discover.Unit{}
	for _, name := range files {
		if !isOnlyForOthers(tree, name) {
			tree.Units[path.Dir(name)] = &discover.Unit{Root: tree.NewUnit(path.Dir(name), name, nil)}
		}
	}
	for _, name := range stacks {
		if isOnlyForOthers(tree, name) {
			continue
		}
		whole := tree.NewUnit(path.Join(path.Dir(name), discover.StackFolder), name, nil)
		units, err := eval.New(tree.NewReader(), whole).StackUnits()
		if err != nil {
			tree.Units[whole.Dir] = &discover.Unit{Root: whole}
			continue
		}
		for dir, entries := range units {
			tree.Units[dir] = &discover.Unit{Root: tree.NewUnit(dir, name, entries)}
		}
	}
	described := make(map[string]*discover.Unit, len(tree.Units))
	for dir, unit := range tree.Units {
		described[dir] = eval.New(tree.NewReader(), unit.Root).Describe()
	}
	return described
}

// isOnlyForOthers reports whether a file cannot be applied where it is, even if nothing uses it yet: it
// takes the values of a stack, or it lies in a folder such as _envcommon and includes nothing itself.
func isOnlyForOthers(tree *discover.Tree, name string) bool {
	file, takesValues := tree.NewReader().Terragrunt(name), false
	if file == nil {
		return true
	}
	_ = hclsyntax.VisitAll(file.Body, func(node hclsyntax.Node) hcl.Diagnostics {
		if attribute, ok := node.(*hclsyntax.Attribute); ok && !takesValues {
			takesValues = slices.ContainsFunc(attribute.Expr.Variables(), func(reference hcl.Traversal) bool { return reference.RootName() == "values" })
		}
		return nil
	})
	return takesValues && source.ID(tree.FS, path.Join(path.Dir(name), config.ValuesFile)) == "" ||
		strings.Contains("/"+name, "/_") && file.ByType["include"] == nil && file.Err == nil && config.IsUnit(path.Base(name)) && file.Blocks["remote_state"] == nil
}

// Unit returns what Terragrunt makes the root from, or nil.
func (s *Snapshot) Unit() *eval.Unit {
	if !s.Exists() {
		return nil
	}
	return s.ev.Unit
}

// UnitLocation returns the start of a unit's file, or the entry of its stack.
func (s *Snapshot) UnitLocation() release.Location { return config.Location(s.ev.Unit.At) }

// Source returns the call that stands for a unit's source, or nil.
func (s *Snapshot) Source() *Call { return s.Calls[eval.SourceBlock] }

// UnitFailure returns the first local or input that does not evaluate, and that did in an earlier snapshot, or nil.
func (s *Snapshot) UnitFailure(earlier *Snapshot) *source.Error {
	now := s.unitFailures()
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if earlier.unitFailures()[name] == nil {
			return now[name]
		}
	}
	return nil
}

func (s *Snapshot) unitFailures() map[string]*source.Error {
	if s.failures == nil && s.Unit() != nil && s.Err == nil {
		spent := *s.ev.Meter
		_ = s.aside(func() { s.failures = s.ev.Unit.Failures() })
		*s.ev.Meter = spent
	}
	return s.failures
}

// UnitLines counts the lines by which a unit differs from others of its module, without their spacing.
func (s *Snapshot) UnitLines() map[string]int {
	if s.lines == nil {
		s.lines = map[string]int{}
		lines := source.Lines(s.tree.FS, s.Root.Config)
		if written := s.ev.Unit.Written; written != nil {
			at := written.Range()
			lines = source.Lines(s.tree.FS, at.Filename)
			lines = lines[min(at.Start.Line-1, len(lines)):min(at.End.Line, len(lines))]
		}
		for _, line := range lines {
			if line = strings.Join(strings.Fields(line), ""); strings.Trim(line, "{}[]),") != "" && !strings.HasSuffix(line, "={") {
				s.lines[line]++
			}
		}
	}
	return s.lines
}
