package deploy

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/discover"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/render"
	"github.com/helmguard/helmguard/release"
)

// How Helmfile merges: the parts of a file, a part and its bases, and a release and its templates.
var (
	partsMerge   = render.Merge{SkipsEmpty: true, Whole: []string{"templates", "environments"}}
	basesMerge   = render.Merge{SkipsEmpty: true, AppendsLists: true, Whole: []string{"templates"}}
	inheritMerge = render.Merge{SkipsEmpty: true, AppendsLists: true}
)

// errUndefinedEnvironment makes Helmfile skip a file.
var errUndefinedEnvironment = &source.Error{Reason: "it does not declare the environment"}

// stateFile is a file that is loaded as a state, or as a base of one.
type stateFile struct {
	// dir is the folder of the state, also for a base.
	name, dir string
	guard     *render.Origin
	passed    *environment
	isBase    bool
}

// load mirrors desiredStateLoader.load. It reads a file as version 1 does and, if that fails, as version 0 did.
func (l *loader) load(file stateFile, inherited *environment) (*render.Value, environment, *source.Error) {
	text, failure := l.Read(file.name)
	if failure != nil {
		err := source.NewError(release.Location{Path: file.name, Line: 1}, failure)
		err.Unreadable = errors.Is(failure, render.ErrEncrypted) || errors.Is(failure, source.ErrAbsent)
		return nil, environment{}, err
	}
	var parts []render.Input
	first := 1
	for part := range strings.SplitSeq(text, "\n---\n") {
		parts = append(parts, render.Input{Path: file.name, Text: part, First: first, Guard: file.guard})
		first += strings.Count(part, "\n") + 2
	}
	isTemplate := strings.HasSuffix(file.name, discover.TemplateSuffix)
	isVersion0 := !isTemplate && slices.ContainsFunc(parts, needsRendering)
	var spec *render.Value
	env := *cmp.Or(inherited, &environment{})
	for _, part := range parts {
		isEntryPoint := file.guard == nil || file.isBase && file.guard.Guard == nil || len(l.states) == 0
		l.root.namesEnvironment = l.root.namesEnvironment || isEntryPoint && strings.Contains(part.Text, "environments") && strings.Contains(part.Text, ".Environment.Name")
		next, nextEnv, err := l.loadPart(file, part, env.under(file.passed), isTemplate || isVersion0, isVersion0)
		if err != nil {
			return nil, env, err
		}
		spec, env = partsMerge.Of(spec, next), nextEnv
		if declared := spec.Get("environments"); !file.isBase && !l.isDeclared(declared) && !declared.IsEmpty() {
			return nil, env, errUndefinedEnvironment
		}
	}
	if !file.isBase && !l.isDeclared(spec.Get("environments")) && file.passed == nil && inherited == nil {
		return nil, env, errUndefinedEnvironment
	}
	return spec, env, nil
}

func (l *loader) isDeclared(environments *render.Value) bool {
	return l.root.Environment == DefaultEnvironment || environments.Get(l.root.Environment) != nil
}

// perRelease are the keys under which version 1 runs templates in plain YAML too.
var perRelease = []string{"releases", "templates", "hooks"}

// needsRendering reports whether a part of a .yaml file only works as a template.
func needsRendering(part render.Input) bool {
	if !strings.Contains(part.Text, "{{") {
		return false
	}
	doc, err := render.Plain(part).Parse()
	needs := err.Invalid() && !onlyForReleases(part.Text) || doc.Repeated != nil && !onlyForReleases(part.Text)
	for _, value := range doc.Values {
		for section, field := range value.Entries() {
			field.Walk(func(key string, scalar *render.Value) {
				needs = needs || strings.Contains(scalar.String(), "{{") && (escapedAction.MatchString(scalar.String()) ||
					slices.Contains([]string{"installed", "condition", "kubeContext", "template"}, key) || !slices.Contains(perRelease, section) && !onlyForReleases(scalar.String()))
			})
		}
	}
	return needs
}

var (
	escapedAction = regexp.MustCompile("\\{\\{-?\\s*[`\"]\\s*\\{\\{")
	releaseAction = regexp.MustCompile(`\{\{[^}]*\.Release\b`)
	ownValues     = regexp.MustCompile(`(?m)^(environments|values|bases):`)
	releasesKey   = regexp.MustCompile(`(?m)^releases:`)
)

// onlyForReleases reports whether text has a template that no version could run for the whole file.
func onlyForReleases(text string) bool {
	return releaseAction.MatchString(text) && !escapedAction.MatchString(text)
}

// loadPart renders a part, and loads its bases and its values.
func (l *loader) loadPart(file stateFile, part render.Input, env environment, isTemplate, isVersion0 bool) (*render.Value, environment, *source.Error) {
	out, lacks := render.Plain(part), len(l.Lacks)
	if isTemplate {
		var err *source.Error
		context := l.context(file.dir, env)
		out, err = l.Render(part, &context)
		// Version 1 refuses environments beside releases.
		isVersion0 = isVersion0 || err.Invalid() || len(l.Lacks) > lacks || strings.Contains("\n"+part.Text, "\nenvironments:") && releasesKey.MatchString(part.Text)
		if isVersion0 && ownValues.MatchString(part.Text) && strings.Contains(part.Text, "Values") {
			context = l.context(file.dir, l.ownEnvironment(file, part, env).under(file.passed))
			l.Lacks = l.Lacks[:lacks]
			out, err = l.Render(part, &context)
		}
		if err != nil {
			return nil, env, err
		}
	}
	return l.parsePart(file, out, env)
}

// ownEnvironment mirrors the first pass of version 0, by which a part sees the values that it declares.
func (l *loader) ownEnvironment(file stateFile, part render.Input, env environment) environment {
	unknowns, context := l.unknowns, l.context(file.dir, env)
	defer func() { l.unknowns = unknowns }()
	context.Open = true
	head := part
	if at := releasesKey.FindStringIndex(part.Text); at != nil && !ownValues.MatchString(part.Text[at[0]:]) {
		head.Text = part.Text[:at[0]]
	}
	for _, attempt := range []render.Input{head, part} {
		if out, err := l.Render(attempt, &context); err == nil {
			if _, own, err := l.parsePart(file, out, env); err == nil {
				return own
			}
		}
	}
	return env
}

// parsePart mirrors ParseAndLoad.
func (l *loader) parsePart(file stateFile, out render.Output, env environment) (*render.Value, environment, *source.Error) {
	doc, err := out.Parse()
	if err = cmp.Or(err, doc.Repeated); err != nil {
		return nil, env, err
	}
	l.unknowns = append(l.unknowns, doc.Unknowns...)
	var own, spec *render.Value
	for _, value := range doc.Values {
		if !value.IsMapping() {
			return nil, env, source.NewError(value.At, errors.New("it is no mapping of Helmfile's keys"))
		}
		own = basesMerge.Of(own, value)
	}
	for _, written := range own.List("bases") {
		if file.isBase {
			return nil, env, source.NewError(written.At, errors.New("a base has bases of its own, which Helmfile refuses"))
		}
		files := l.locate(file.dir, written, Unread{})
		if files == nil {
			l.lacks(written, "base")
		}
		if files == nil || files[0].Outside {
			env = env.opened(written)
			continue
		}
		base, _, err := l.load(stateFile{name: files[0].Path, dir: file.dir, guard: &written.Origin, passed: file.passed, isBase: true}, &env)
		if err != nil {
			return nil, env, err
		}
		spec = basesMerge.Of(spec, base)
	}
	spec = basesMerge.Of(spec, own)
	if file.guard == nil {
		l.noteEnvironments(file.dir, spec.Get("environments"))
	}
	env, err = l.withValuesOf(spec, file.dir, env)
	return spec, env, err
}
