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
	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/release"
)

const terragruntFile = "terragrunt.hcl"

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

// EditedUnread returns the files of Stacks and of Terragrunt that differ in more
// than comments, and that may lead to a release.
func EditedUnread(base, head *Tree) []string {
	return slices.DeleteFunc(differing(base.otherHCL, head.otherHCL), func(name string) bool {
		if !IsStack(name) && !base.feedsTerragrunt(name) && !head.feedsTerragrunt(name) {
			return true
		}
		was, _ := fs.ReadFile(base.FS, name)
		is, err := fs.ReadFile(head.FS, name)
		return !errors.Is(err, source.ErrLimit) && config.SameTokens(was, is)
	})
}

// feedsTerragrunt reports whether a file may configure a unit that has a release.
// Units include files from anywhere. One with a further ending is another tool's.
func (t *Tree) feedsTerragrunt(name string) bool {
	switch base := path.Base(name); {
	case t.otherHCL[name] == "":
		return false
	case base == "terragrunt.stack.hcl":
		return true
	case strings.Count(base, ".") > 1 && !strings.HasPrefix(base, "terragrunt."):
		return false
	}
	units := slices.DeleteFunc(t.UnreadFiles(), IsStack)
	if path.Base(name) == terragruntFile {
		units = slices.DeleteFunc(units, func(unit string) bool { return !source.Under(unit, path.Dir(name)) })
	}
	return slices.ContainsFunc(units, t.unitMayHoldRelease)
}

func (t *Tree) unitMayHoldRelease(unit string) bool {
	dir := path.Dir(unit)
	for _, block := range t.parse(unit, t.resolve(unit)).Body.Blocks {
		if block.Type != "terraform" || config.Attr(block, "source") == nil {
			continue
		}
		address, _ := config.LiteralAttr(block, "source")
		if !IsLocal(address) {
			return !catalog.Unrelated(strings.TrimPrefix(address, "tfr:///"))
		}
		dir = path.Join(dir, address)
	}
	return !t.Has(dir) || t.mayHoldRelease()[dir]
}

// AbsentRoots names the configured roots that the tree lacks.
func (s Side) AbsentRoots() []release.Gap {
	var gaps []release.Gap
	for _, root := range s.Configured {
		if !s.Has(root.Dir) {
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

// UnreadGaps names files of Terragrunt and of Stacks.
func UnreadGaps(names []string) []release.Gap {
	var gaps []release.Gap
	for _, name := range names {
		gap := release.Gap{Path: name, Reason: "Terragrunt is not read: pass its plans with --terraform-plan"}
		if IsStack(name) {
			gap.Reason = "Terraform Stacks are not read"
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

// UnreadFiles returns the files of Terragrunt's units and of Stacks.
func (t *Tree) UnreadFiles() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.otherHCL)), func(name string) bool { return path.Base(name) != terragruntFile && !IsStack(name) })
}
