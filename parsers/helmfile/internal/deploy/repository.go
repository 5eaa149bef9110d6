// Package deploy works out what Helmfile installs and uninstalls from one tree. It mirrors Helmfile v1.5.
package deploy

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/scan"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// Options are those of the parser that concern one tree.
type Options struct {
	Roots []EntryPoint
	// Ignore may be nil.
	Ignore func(path string) bool
}

// EntryPoint is what one command line names.
type EntryPoint struct {
	Path                   string
	Environments           []string
	StateValuesFiles       []string
	Namespace, KubeContext string
}

// Evaluator keeps its results, and takes them for each tree that differs in nothing which they read.
type Evaluator struct {
	Scans *scan.Scanner[discover.File]
	roots memo.Map[string, *[]*Root]
}

// NewEvaluator returns one that has no results yet.
func NewEvaluator() *Evaluator { return &Evaluator{Scans: discover.NewScanner()} }

// Age forgets what has not been used since the call before.
func (e *Evaluator) Age() { e.roots.Age() }

// Repository is all that Helmfile deploys from a tree.
type Repository struct {
	Tree  fs.FS
	Roots []*Root

	evaluator *Evaluator
	remotes   *remote.Side
	// reached holds each file that a root includes.
	reached map[string]bool
}

// Evaluate finds the entry points of a tree, and evaluates each in each of its environments.
func (e *Evaluator) Evaluate(tree fs.FS, options Options, remotes *remote.Side) *Repository {
	repo := &Repository{Tree: tree, evaluator: e, remotes: remotes, reached: map[string]bool{}}
	for _, entry := range options.Roots {
		if source.ID(tree, entry.Path) != "" {
			repo.add(command{EntryPoint: entry, foundBy: "the configuration", configured: true})
		}
	}
	if options.Roots == nil {
		repo.addFound(slices.DeleteFunc(slices.Clone(e.Scans.Scan(tree)), func(file discover.File) bool { return options.Ignore != nil && options.Ignore(file.Path) }))
	}
	slices.SortStableFunc(repo.Roots, func(a, b *Root) int { return cmp.Compare(a.Name, b.Name) })
	return repo
}

// addFound takes each file for an entry point that no other includes.
func (repo *Repository) addFound(files []discover.File) {
	isListed := listedBy(files)
	var commands []command
	inFolder := map[string]int{}
	for _, file := range files {
		dir := path.Dir(file.Path)
		i, seen := inFolder[dir]
		switch {
		case isListed(file.Path):
		case path.Base(dir) != discover.Folder:
			commands = append(commands, command{EntryPoint: EntryPoint{Path: file.Path}, foundBy: "a state file that no other includes"})
		case seen:
			commands[i].files = append(commands[i].files, file.Path)
		default:
			inFolder[dir] = len(commands)
			commands = append(commands, command{EntryPoint: EntryPoint{Path: dir}, files: []string{file.Path}, foundBy: "the files of " + discover.Folder})
		}
	}
	// A template may name what it includes, which only shows once it is rendered.
	slices.SortStableFunc(commands, func(a, b command) int { return cmp.Compare(strings.Count(a.Path, "/"), strings.Count(b.Path, "/")) })
	for _, c := range commands {
		if c.files = slices.DeleteFunc(c.files, func(name string) bool { return repo.reached[name] }); !repo.reached[c.Path] && (c.files == nil || len(c.files) > 0) {
			repo.add(c)
		}
	}
	repo.Roots = slices.DeleteFunc(repo.Roots, func(root *Root) bool {
		return repo.reached[root.Path] && slices.ContainsFunc(repo.Roots, func(other *Root) bool { return other.Includes(root.Path) && !root.Includes(other.Path) })
	})
	repo.addUnreached(files)
}

// listedBy returns a test for the files that another lists. Of files that only list each other, one is not.
func listedBy(files []discover.File) func(string) bool {
	children, hasParent := map[string][]string{}, map[string]bool{}
	for _, parent := range files {
		for _, pattern := range parent.Includes {
			children[parent.Path] = append(children[parent.Path], matching(files, parent.Path, pattern)...)
		}
		for _, child := range children[parent.Path] {
			hasParent[child] = true
		}
	}
	listed, seen := map[string]bool{}, map[string]bool{}
	var visit func(string)
	visit = func(name string) {
		seen[name] = true
		for _, child := range children[name] {
			if !seen[child] {
				listed[child] = true
				visit(child)
			}
		}
	}
	for _, comesFirst := range []func(string) bool{func(name string) bool { return !hasParent[name] }, discover.HasDefaultName, func(string) bool { return true }} {
		for _, file := range files {
			if comesFirst(file.Path) && !seen[file.Path] {
				visit(file.Path)
			}
		}
	}
	return func(name string) bool { return listed[name] }
}

// matching returns the files that a path, a folder or a pattern in a parent stands for.
func matching(files []discover.File, parent, pattern string) (names []string) {
	if strings.HasSuffix(pattern, "ml") && !strings.ContainsAny(pattern, "*?[") && pattern != parent {
		return []string{pattern}
	}
	for _, file := range files {
		isFile, _ := path.Match(pattern, file.Path)
		if isFolder, _ := path.Match(pattern, path.Dir(file.Path)); (isFile || isFolder) && file.Path != parent {
			names = append(names, file.Path)
		}
	}
	return names
}

// addUnreached adds the environments of sub-helmfiles whose parents declare none. Only -f can reach those.
func (repo *Repository) addUnreached(files []discover.File) {
	declared := map[string][]string{}
	for _, root := range repo.Roots {
		for _, state := range root.States {
			if state.Guard != nil && !state.isPassedValues {
				declared[state.Path] = state.environments()
			}
		}
	}
	for _, file := range files {
		unreached := slices.DeleteFunc(declared[file.Path], func(name string) bool { return name == DefaultEnvironment || token.In(name) })
		if len(unreached) > 0 && !slices.ContainsFunc(repo.Roots, func(root *Root) bool { return root.Environment != DefaultEnvironment && root.Includes(file.Path) }) {
			repo.add(command{EntryPoint: EntryPoint{Path: file.Path, Environments: unreached}, foundBy: "an environment that its parents lack"})
		}
	}
}

// add evaluates an entry point in each of its environments.
func (repo *Repository) add(c command) {
	if !c.configured && (layout.IsArchived(path.Dir(c.Path)) || layout.SampleFolder(path.Dir(c.Path), false, layout.Folders(repo.Tree)) != "") {
		c.confidence = release.Sample
	}
	names := c.Environments
	if names == nil {
		names = repo.environments(c)
	}
	for _, name := range names {
		root := repo.evaluate(c, name)
		if root.States == nil && root.Err == nil {
			continue
		}
		repo.Roots = append(repo.Roots, root)
		for _, file := range root.Paths {
			repo.reached[file] = repo.reached[file] || root.Includes(file)
		}
	}
}

// environments returns those that an entry point declares, or else the default one.
func (repo *Repository) environments(c command) []string {
	first := repo.evaluate(c, DefaultEnvironment)
	names := first.declared
	if first.namesEnvironment {
		names = slices.Concat(names, repo.evaluate(c, anyEnvironment).declared)
	}
	if slices.Sort(names); len(names) == 0 {
		return []string{DefaultEnvironment}
	}
	// A file of helmfile.d that declares none only runs in the default one.
	if first.Err == nil && slices.ContainsFunc(first.States, func(s *State) bool {
		return s.Guard == nil && s.environments() == nil && s.spec.Get("releases").Exists()
	}) {
		names = slices.Sorted(slices.Values(append(names, DefaultEnvironment)))
	}
	return slices.Compact(names)
}

func (repo *Repository) evaluate(c command, environment string) *Root {
	// Two cover the sides of a check.
	const kept = 2
	known := repo.evaluator.roots.Get(fmt.Sprint(c, environment), func() *[]*Root { return new([]*Root) })
	for _, root := range *known {
		if root.Remotes == nil && root.questions.HoldIn(repo.Tree) {
			return root
		}
	}
	root := evaluate(repo.Tree, c, environment, repo.remotes)
	*known = append([]*Root{root}, (*known)[:min(len(*known), kept-1)]...)
	return root
}

// IsUnused reports whether a root is a default environment that does not render, beside others that do.
func (repo *Repository) IsUnused(root *Root) bool {
	return root.Environment == DefaultEnvironment && root.Failure() != nil &&
		slices.ContainsFunc(repo.Roots, func(other *Root) bool { return other.Path == root.Path && other.Failure() == nil })
}

// Gaps returns what could not be read.
func (repo *Repository) Gaps() (gaps []release.Gap) {
	seen := map[release.Gap]bool{}
	for _, root := range repo.Roots {
		for _, gap := range root.Gaps() {
			if !seen[gap] && !repo.IsUnused(root) {
				seen[gap], gaps = true, append(gaps, gap)
			}
		}
	}
	return gaps
}
