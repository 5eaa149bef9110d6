package discover

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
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

// Terragrunt returns the files of Terragrunt's units.
func (t *Tree) Terragrunt() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.otherHCL)), func(name string) bool { return path.Base(name) != terragruntFile })
}

// Stacks returns the files of Terraform Stacks.
func (t *Tree) Stacks() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.otherHCL)), func(name string) bool { return !IsStack(name) })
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
	units := t.Terragrunt()
	if path.Base(name) == terragruntFile {
		units = slices.DeleteFunc(units, func(unit string) bool { return !source.Under(unit, path.Dir(name)) })
	}
	bearing := t.bearing()
	return slices.ContainsFunc(units, func(unit string) bool { return t.unitMayHoldRelease(unit, bearing) })
}

func (t *Tree) unitMayHoldRelease(unit string, bearing map[string]bool) bool {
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
	return !t.Has(dir) || bearing[dir]
}

// EditedVarFile is a variable file that differs between two trees.
type EditedVarFile struct {
	Path string
	// Variables are those that either side sets. They are nil if a side cannot be read.
	Variables []string
}

var notAVarFile = regexp.MustCompile(`(?i)(^|[._/-])(examples?|samples?|templates?|tests|fixtures?)([._/-]|$)`)

// EditedVarFiles leaves out examples, and files that only move.
func EditedVarFiles(base, head *Tree) []EditedVarFile {
	names := differing(base.varFiles, head.varFiles)
	one := map[string]int{}
	for _, name := range names {
		one[base.varFiles[name]]--
		one[head.varFiles[name]]++
	}
	var files []EditedVarFile
	for _, name := range names {
		was, is := base.varFiles[name], head.varFiles[name]
		if notAVarFile.MatchString(name) || (was == "" || is == "") && one[was+is] == 0 {
			continue
		}
		file, readable := EditedVarFile{Path: name, Variables: []string{}}, true
		for _, t := range []*Tree{base, head} {
			if id := t.varFiles[name]; id != "" {
				parsed := t.parse(name, blob{name, id})
				file.Variables = slices.AppendSeq(file.Variables, maps.Keys(parsed.Body.Attributes))
				readable = readable && !parsed.Encrypted && parsed.Fault == nil
			}
		}
		if !readable {
			file.Variables = nil
		}
		files = append(files, file)
	}
	return files
}

// Declares reports whether a folder has a variable that the file sets, or may set.
func (t *Tree) Declares(dir string, file EditedVarFile) bool {
	module := t.module(dir)
	return module != nil && slices.ContainsFunc(module.Names, func(block string) bool {
		name, isVariable := strings.CutPrefix(block, "var.")
		return isVariable && (file.Variables == nil || slices.Contains(file.Variables, name))
	})
}

// Owner returns the nearest folder with configuration at or above a file, or "".
func (t *Tree) Owner(name string) string {
	for name != "." {
		if name = path.Dir(name); t.Has(name) {
			return name
		}
	}
	return ""
}

// Loads reports whether a root takes variables from a file.
func (t *Tree) Loads(root Root, name string) bool {
	return slices.ContainsFunc(t.varFilesOf(root), func(own string) bool { return t.resolve(own).path == name })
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
func UnreadGaps(lists ...[]string) []release.Gap {
	var gaps []release.Gap
	for _, name := range slices.Concat(lists...) {
		gap := release.Gap{Path: name, Reason: "Terragrunt is not read: pass its plans with --terraform-plan"}
		if IsStack(name) {
			gap.Reason = "Terraform Stacks are not read"
		}
		gaps = append(gaps, gap)
	}
	return gaps
}
