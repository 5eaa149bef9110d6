package discover

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/release"
)

// Root is a folder that is applied on its own, in one environment.
type Root struct {
	Dir string
	// VarFiles are the environment's files, relative to the repository.
	VarFiles []string
	// Library is set for a module that nothing in the repository calls.
	Library bool
	// Example is set for an example or a test fixture.
	Example bool
	// Placeholders is set where there is no backend, and a variable is left for the reader to fill in.
	Placeholders bool
	FoundBy      string

	// Config is set for a unit of Terragrunt. It is the unit's file, or else the stack file that generates Dir.
	Config string
	// Entries name the blocks that lead from a stack file to the unit.
	Entries []string
	// Module is the folder of a unit's module, if that is in the repository.
	Module string
}

// IsUnit reports whether Terragrunt applies the root.
func (r Root) IsUnit() bool { return r.Config != "" }

// Path returns a folder or a file of the repository that stands for the root.
func (r Root) Path() string { return cmp.Or(r.Config, r.Dir) }

// Confidence says how sure it is that the root is applied as it is.
func (r Root) Confidence() release.Confidence {
	switch {
	case r.Example || r.Placeholders:
		return release.Sample
	case r.Library:
		return release.Library
	default:
		return release.Declared
	}
}

// Name tells a root from every other of its tree.
func (r Root) Name() string {
	if len(r.VarFiles) == 0 {
		return r.Dir
	}
	names := make([]string, len(r.VarFiles))
	for i, file := range r.VarFiles {
		names[i] = strings.TrimPrefix(file, r.Dir+"/")
	}
	return r.Dir + " (" + strings.Join(names, ", ") + ")"
}

// Options are what helmguard's configuration says about a tree.
type Options struct {
	// Configured roots take the place of the environments found in their folders.
	Configured []Root
	// Ignore and Fetch may be nil.
	Ignore func(path string) bool
	Fetch  release.Fetch
}

// Side is a tree with its options.
type Side struct {
	*Tree
	Options
}

// NewSide looks for each configured variable file in its root's folder, and then in the repository.
func NewSide(tree *Tree, options Options) Side {
	side := Side{tree, Options{Ignore: options.Ignore}}
	for _, given := range options.Configured {
		root, _ := tree.UnitAt(path.Clean(given.Dir))
		root.Dir, root.Example, root.FoundBy = path.Clean(given.Dir), false, "the configuration"
		for _, name := range given.VarFiles {
			if inRoot := path.Join(root.Dir, name); source.ID(tree.FS, inRoot) != "" || source.ID(tree.FS, path.Clean(name)) == "" {
				name = inRoot
			}
			root.VarFiles = append(root.VarFiles, path.Clean(name))
		}
		side.Configured = append(side.Configured, root)
	}
	return side
}

func (s Side) ignored(name string) bool { return s.Ignore != nil && s.Ignore(name) }

// IsConfigured reports whether the options list the environments of a folder.
func (s Side) IsConfigured(dir string) bool {
	return slices.ContainsFunc(s.Configured, func(root Root) bool { return root.Dir == dir })
}

// Roots returns the roots of each side. A folder that any side calls as a
// module, or names as a unit's source, is a root in none. Only folders that may hold a release on some side
// are looked at.
func Roots(sides ...Side) [][]Root {
	candidates := map[string]bool{}
	for _, side := range sides {
		maps.Copy(candidates, side.mayHoldRelease())
	}
	dirs := slices.Sorted(maps.Keys(candidates))
	called := calledFrom(dirs, sides)
	roots := make([][]Root, len(sides))
	for i, side := range sides {
		roots[i] = slices.DeleteFunc(slices.Clone(side.Configured), func(root Root) bool { return !side.HasRoot(root) || side.ignored(root.Dir) })
		roots[i] = slices.Concat(roots[i], side.found(dirs, called), side.units(sides))
	}
	return roots
}

// NamespaceDirs returns the folders that may declare a Namespace or bootstrap Flux, and that [Roots] does not look at.
func NamespaceDirs(sides ...Side) []string {
	candidates := map[string]bool{}
	for _, side := range sides {
		maps.Copy(candidates, side.mentionNamespace())
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(candidates)), func(dir string) bool {
		return slices.ContainsFunc(sides, func(side Side) bool { return side.mayHoldRelease()[dir] || side.IsConfigured(dir) })
	})
}

// NamespaceRoots returns the roots of each side among some of its [NamespaceDirs].
func NamespaceRoots(dirs []string, sides ...Side) [][]Root {
	var callers []string
	for _, side := range sides {
		for dir := range side.mentionNamespace() {
			if slices.ContainsFunc(side.folders[dir].callees, func(callee string) bool { return slices.Contains(dirs, callee) }) {
				callers = append(callers, dir)
			}
		}
	}
	called := calledFrom(callers, sides)
	roots := make([][]Root, len(sides))
	for i, side := range sides {
		roots[i] = side.found(dirs, called)
	}
	return roots
}

func calledFrom(dirs []string, sides []Side) map[string]bool {
	called := map[string]bool{}
	for _, side := range sides {
		for _, unit := range side.Units {
			// A unit's own folder is an ordinary root on a side where it is no unit.
			called[unit.Module] = called[unit.Module] || unit.Module != unit.Dir && !unit.Example && !side.ignored(unit.Config)
		}
		for _, dir := range dirs {
			if f := side.folders[dir]; f != nil && len(f.callees) > 0 && !side.ignored(dir) {
				side.markCalled(dir, called)
			}
		}
	}
	return called
}

// found returns the roots among some folders that the options do not list.
func (s Side) found(dirs []string, called map[string]bool) []Root {
	var roots []Root
	for _, dir := range dirs {
		if s.IsConfigured(dir) || !s.Has(dir) || called[dir] || s.ignored(dir) || s.Units[dir] != nil {
			continue
		}
		for _, root := range s.environments(dir) {
			if !slices.ContainsFunc(root.VarFiles, s.ignored) {
				roots = append(roots, root)
			}
		}
	}
	return roots
}

func (t *Tree) markCalled(dir string, called map[string]bool) {
	module := t.module(dir)
	callees := t.folders[dir].callees
	if module.Err == nil {
		callees = nil
		for _, name := range module.Names {
			if address, ok := config.LiteralAttr(module.Blocks[name], "source"); ok && strings.HasPrefix(name, "module.") && IsLocal(address) {
				callees = append(callees, t.resolve(LocalDir(dir, address)).path)
			}
		}
	}
	examples := t.exampleFolder(dir)
	for _, callee := range callees {
		if callee != dir && (examples == "" || strings.HasPrefix(callee+"/", examples+"/")) {
			called[callee] = true
		}
	}
}

var notForApply = regexp.MustCompile(`(?i)(^|[._/-])(examples?|samples?|templates?|backends?|tests|fixtures?)([._/-]|$)`)

// environments returns one root for each environment file of a folder, or the
// bare folder if it has none.
func (t *Tree) environments(dir string) []Root {
	module := t.module(dir)
	bare := Root{Dir: dir, Example: t.exampleFolder(dir) != ""}
	switch {
	case module.Backend != nil:
		bare.FoundBy = "its backend"
	case module.HasProvider:
		bare.FoundBy = "its provider block"
	default:
		bare.Library, bare.FoundBy = true, "a module that nothing calls"
	}
	var roots []Root
	files := t.folders[dir].files
	for _, name := range slices.Sorted(maps.Keys(files)) {
		isEnvironment := isVarFile(name) && !IsAutomatic(name) && !notForApply.MatchString(name)
		if isEnvironment && files[name].id != "" && configures(t.parse(name, files[name]), module) {
			roots = append(roots, Root{Dir: dir, VarFiles: []string{path.Join(dir, name)}, Example: bare.Example, FoundBy: "its variable file"})
		}
	}
	if len(roots) == 0 {
		roots = []Root{bare}
	}
	for i, root := range roots {
		roots[i].Placeholders = module.Backend == nil && !root.Library && t.hasPlaceholders(root)
	}
	return roots
}
