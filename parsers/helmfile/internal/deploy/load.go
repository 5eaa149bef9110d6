package deploy

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/render"
	"github.com/helmguard/helmguard/release"
)

// The limits of one root.
const (
	maxDepth   = 32
	maxStates  = 5_000
	maxEntries = 50_000
)

// State is one state file, with its parts and bases merged.
type State struct {
	Path string
	// Guard is the entry of `helmfiles` that names it, or nil.
	Guard *render.Origin
	// Values are those of the environment.
	Values *render.Value

	spec    *render.Value
	entries []*Entry
	context render.Context
	// unknowns holds the lines that an unknown fills.
	unknowns []render.Origin
	// order counts the states before it. Folders holds, for each folder above it that runs in parallel, that and its file.
	order          int
	folders        map[string]string
	isPassedValues bool
}

// Before reports whether a state is synced before another, and whether that is certain.
func (s *State) Before(other *State) (before, certain bool) {
	for folder, file := range s.folders {
		if theirs, shared := other.folders[folder]; shared && theirs != file {
			return false, false
		}
	}
	return s.order < other.order, true
}

// Environment returns the line that declares the environment, or nil.
func (s *State) Environment() *render.Origin {
	return s.spec.Get("environments").KeyOrigin(s.context.Environment)
}

func (s *State) environments() (names []string) {
	for name := range s.spec.Get("environments").Entries() {
		names = append(names, name)
	}
	return names
}

// loader is one pass over a root.
type loader struct {
	*render.Renderer
	command
	root    *Root
	remotes *remote.Side
	states  []*State
	entries []*Entry
	// loaded counts the files, and unknowns holds the lines of the current one that an unknown fills.
	loaded   int
	unknowns []render.Origin
}

// call is how a state file is run.
type call struct {
	guard     *render.Origin
	passed    *environment
	selectors []*render.Value
	// inherited is what a parent's `inherits` gives it.
	inherited    *render.Value
	inheritedEnv *environment
	parents      []string
	folders      map[string]string
}

func (l *loader) run() *source.Error {
	var c call
	if l.StateValuesFiles != nil {
		var entries []*render.Value
		for _, name := range l.StateValuesFiles {
			entries = append(entries, flag(name, l.Path))
		}
		passed, err := l.loadValues(valuesList{entries: entries, dir: "."}, environment{})
		if c.passed = &passed; err != nil {
			return err
		}
	}
	if l.files == nil {
		return l.visit(l.Find(".", l.Path), c)
	}
	var files []render.File
	for _, name := range l.files {
		files = append(files, l.Find(".", name))
	}
	return l.visitAll(l.Path, files, c)
}

// flag returns a value that the configuration gives in the place of a flag.
func flag(text, entryPoint string) *render.Value {
	return (&render.Value{Origin: render.Origin{At: release.Location{Path: entryPoint, Line: 1}}}).WithText(text)
}

// visit runs a state file, or those of a folder.
func (l *loader) visit(file render.File, c call) *source.Error {
	if !file.IsDir {
		return l.visitFile(file.Path, c)
	}
	files := slices.Concat(l.Glob(file.Path, "*.y*ml"), l.Glob(file.Path, "*.y*ml.gotmpl"))
	slices.SortFunc(files, func(a, b render.File) int { return cmp.Compare(a.Path, b.Path) })
	return l.visitAll(file.Path, files, c)
}

func (l *loader) visitAll(folder string, files []render.File, c call) (first *source.Error) {
	outer := c.folders
	for _, file := range files {
		c.folders = map[string]string{folder: file.Path}
		maps.Copy(c.folders, outer)
		// The others may still declare environments.
		if file.Path != "" && !file.IsDir && !first.IsLimit() {
			first = cmp.Or(first, l.visitFile(file.Path, c))
		}
	}
	return first
}

// visitFile mirrors visitStatesWithContext: sub-helmfiles go first.
func (l *loader) visitFile(name string, c call) *source.Error {
	at := release.Location{Path: name, Line: 1}
	if c.guard != nil {
		at = c.guard.At
	} else {
		l.root.top = append(l.root.top, name)
	}
	if l.loaded++; l.loaded > maxStates {
		return source.NewError(at, source.Limit("it runs more than the limit of %d state files", maxStates))
	}
	if len(c.parents) > maxDepth {
		if slices.Contains(c.parents, name) {
			return source.NewError(at, fmt.Errorf("%s includes itself, which passes the limit of %d levels", name, maxDepth))
		}
		return source.NewError(at, source.Limit("its sub-helmfiles nest deeper than the limit of %d", maxDepth))
	}
	l.unknowns = nil
	file := stateFile{name: name, dir: path.Dir(name), guard: c.guard, passed: c.passed}
	spec, env, err := l.load(file, c.inheritedEnv)
	if err == errUndefinedEnvironment {
		return nil
	} else if err != nil {
		return err
	}
	state := &State{
		Path: name, Guard: c.guard, spec: partsMerge.Of(c.inherited, spec), unknowns: l.unknowns, folders: c.folders, isPassedValues: c.passed != nil,
		context: l.context(file.dir, env),
	}
	for _, line := range state.unknowns {
		if !slices.ContainsFunc(state.spec.List("releases"), func(item *render.Value) bool { return holds(item, line) }) && line.At.Column <= 5 {
			l.root.addUnread(Unread{Name: "what " + line.Unknown + " gives", Reason: "it is not known offline", At: &line})
		}
	}
	state.Values, c.parents = state.context.Values, append(slices.Clip(c.parents), name)
	for _, child := range spec.List("helmfiles") {
		if err := l.visitChild(state, env, child, c); err != nil {
			return err
		}
	}
	state.order, l.states = len(l.states), append(l.states, state)
	return l.addEntries(state, c.selectors)
}

// holds reports whether a line belongs to a field of a list's item.
func holds(item *render.Value, line render.Origin) bool {
	return item.At.Path == line.At.Path && item.At.Line <= line.At.Line && line.At.Line <= item.Last+1 && line.At.Column > item.Node.Column
}

// visitChild mirrors ExpandedHelmfiles and processNestedHelmfiles.
func (l *loader) visitChild(parent *State, env environment, item *render.Value, c call) *source.Error {
	written := item
	if item.IsMapping() {
		written = item.Get("path")
	}
	if !written.Exists() {
		return nil
	}
	c.guard, c.passed, c.inherited, c.inheritedEnv = &written.Origin, nil, nil, nil
	if selectors := item.Get("selectors"); selectors.Exists() {
		c.selectors = selectors.List()
	}
	if values := item.List("values"); len(values) > 0 {
		passed, err := l.loadValues(valuesList{entries: values, dir: parent.context.Dir}, environment{})
		if c.passed = &passed; err != nil {
			return err
		}
	}
	for _, key := range item.List("inherits") {
		if key.String() == "environments" {
			c.inheritedEnv = &env
		} else {
			c.inherited = c.inherited.With(key.String(), parent.spec.Get(key.String()))
		}
	}
	files := l.locate(parent.context.Dir, written, Unread{Version: item.YAML().Flow()})
	if files == nil && isRequired(parent.spec) {
		l.lacks(written, "sub-helmfile")
	}
	for _, file := range files {
		if file.Outside {
			continue
		}
		if err := l.visit(file, c); err != nil {
			return err
		}
	}
	return nil
}

// isRequired reports whether a file that a spec names must exist.
func isRequired(spec *render.Value) bool {
	return cmp.Or(spec.String("missingFileHandler"), "Error") == "Error"
}

func (l *loader) lacks(written *render.Value, what string) {
	if !written.Or(written.Guarded()).InDoubt() {
		l.Lacks = append(l.Lacks, source.NewError(written.At, fmt.Errorf("the %s %s does not exist in the repository", what, written.String())))
	}
}

// locate returns the files that a path names, here or in another repository. It completes and notes unread for each that is outside.
func (l *loader) locate(dir string, written *render.Value, unread Unread) []render.File {
	name := written.String()
	unread.Name, unread.At, unread.Reason = token.Show(name), &written.Origin, "it lies outside the repository"
	if render.IsRemote(name) {
		reference, isGit := remoteFile(name)
		unread.Name, unread.Version, unread.Reason = redact.Address(token.Show(name)), cmp.Or(reference.Ref, name)+"\n"+unread.Version, "it is in another repository"
		if isGit && !token.In(name) {
			unread.Remote = l.remotes.Open(remote.Use{User: reference.Path, Source: reference.Source})
			l.root.Remotes = append(l.root.Remotes, unread.Remote)
		}
		if unread.Remote.Read() {
			dir, name = unread.Remote.Dir, reference.Path
		} else if err := unread.Remote.Failure(); err != nil {
			unread.Reason = err.Error()
		}
	}
	files := l.Glob(dir, name)
	if i := slices.IndexFunc(files, func(file render.File) bool { return file.Outside }); i >= 0 {
		if files[i].Version != "" {
			unread.Version, unread.Reason = hex.EncodeToString([]byte(files[i].Version))+"\n"+unread.Version, "it is in a git submodule"
		}
		l.root.addUnread(unread)
	}
	return files
}

// remoteFile reads git::URL@PATH?ref=REF. It mirrors remote.Parse.
func remoteFile(name string) (remote.Reference, bool) {
	address, query, _ := strings.Cut(name, "?")
	scheme, rest, _ := strings.Cut(address, "://")
	host, rest, _ := strings.Cut(rest, "/")
	dir, file, found := strings.Cut(rest, "@")
	reference, ok := remote.Module(scheme+"://"+host+"/"+dir+"?"+query, "")
	reference.Path = path.Join(reference.Path, file)
	return reference, ok && found && reference.Kind == release.GitSource
}
