package discover

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
)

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
	// balance counts, for each content, the files that gain it less those that lose it.
	balance := map[string]int{}
	for _, name := range names {
		balance[base.varFiles[name]]--
		balance[head.varFiles[name]]++
	}
	var files []EditedVarFile
	for _, name := range names {
		was, is := base.varFiles[name], head.varFiles[name]
		onlyMoved := (was == "" || is == "") && balance[was+is] == 0
		if onlyMoved || notAVarFile.MatchString(name) {
			continue
		}
		file, readable := EditedVarFile{Path: name, Variables: []string{}}, true
		for _, t := range []*Tree{base, head} {
			if id := t.varFiles[name]; id != "" {
				parsed := t.parse(name, blob{name, id})
				file.Variables = slices.AppendSeq(file.Variables, maps.Keys(parsed.Body.Attributes))
				readable = readable && !parsed.Encrypted && parsed.Err == nil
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

// NearestModule returns the nearest folder with configuration at or above a file, or "".
func (t *Tree) NearestModule(name string) string {
	for name != "." {
		if name = path.Dir(name); t.Has(name) {
			return name
		}
	}
	return ""
}

// Loading returns those of the roots that take variables from a file.
func (t *Tree) Loading(name string, roots []Root) []Root {
	isFile := func(own string) bool { return t.resolve(own).path == name }
	return slices.DeleteFunc(slices.Clone(roots), func(root Root) bool { return !slices.ContainsFunc(t.varFilesOf(root), isFile) })
}

// varFilesOf returns the paths of a root's variable files, weakest first.
func (t *Tree) varFilesOf(root Root) []string {
	var first, rest []string
	for _, name := range slices.Sorted(maps.Keys(t.filesOf(root.Dir))) {
		switch {
		case name == "terraform.tfvars" || name == "terraform.tfvars.json":
			first = append(first, path.Join(root.Dir, name))
		case IsAutomatic(name):
			rest = append(rest, path.Join(root.Dir, name))
		}
	}
	return slices.Concat(first, rest, root.VarFiles)
}

// configures reports whether a variable file can be meant for a module.
func configures(file *config.File, module *config.Module) bool {
	for name := range file.Body.Attributes {
		if module.Blocks["var."+name] != nil {
			return true
		}
	}
	return !file.Encrypted && (len(file.Body.Attributes) == 0 || module.Err != nil)
}

// IsAutomatic reports whether Terraform loads a file of the root's folder unasked.
func IsAutomatic(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars") && !strings.Contains(name, "/")
}

func isVarFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
}
