package discover

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/release"
)

// differing returns, sorted, the paths whose ids differ.
func differing(base, head map[string]string) []string {
	all := maps.Clone(base)
	maps.Copy(all, head)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return base[name] == head[name] })
}

// IsStack reports whether a file configures a Terraform Stack or its deployments.
func IsStack(name string) bool {
	return slices.Contains([]string{".tfcomponent", ".tfstack", ".tfdeploy"}, path.Ext(strings.TrimSuffix(name, ".hcl")))
}

// EditedStacks returns the files of Stacks that differ in more than comments.
func EditedStacks(base, head *Tree) []string {
	return slices.DeleteFunc(differing(base.otherHCL, head.otherHCL), func(name string) bool {
		if !IsStack(name) {
			return true
		}
		was, _ := fs.ReadFile(base.FS, name)
		is, err := fs.ReadFile(head.FS, name)
		return !errors.Is(err, source.ErrLimit) && config.SameTokens(was, is)
	})
}

// AbsentRoots names the configured roots that the tree lacks.
func (s Side) AbsentRoots() []release.Gap {
	var gaps []release.Gap
	for _, root := range s.Configured {
		if !s.HasRoot(root) {
			gaps = append(gaps, release.Gap{Path: root.Dir, Reason: "the configured root has no Terraform files"})
		}
	}
	return gaps
}

// SortedGaps sorts gaps in place, and drops those that repeat.
func SortedGaps(gaps []release.Gap) []release.Gap {
	slices.SortFunc(gaps, func(a, b release.Gap) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	return slices.Compact(gaps)
}

// StackGaps names files of Stacks.
func StackGaps(names []string) []release.Gap {
	var gaps []release.Gap
	for _, name := range names {
		gaps = append(gaps, release.Gap{Path: name, Reason: "Terraform Stacks are not read"})
	}
	return gaps
}

// Stacks returns the files of Terraform Stacks.
func (t *Tree) Stacks() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.otherHCL)), func(name string) bool { return !IsStack(name) })
}
