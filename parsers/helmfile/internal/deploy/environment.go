package deploy

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/discover"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/render"
	"github.com/helmguard/helmguard/release"
)

// environment holds the values that templates see.
type environment struct {
	// defaults are the top-level values.
	defaults, values *render.Value
	kubeContext      string
	// overriddenBy, if set, is the assumption that a source which was not read leaves weaker values as they are.
	overriddenBy string
	open         bool
}

var layersMerge = render.Merge{SkipsNull: true}

// under returns the environment with a stronger one, which may be nil, laid over it.
func (e environment) under(over *environment) environment {
	if over == nil {
		return e
	}
	if over.overriddenBy != "" {
		e.values, e.overriddenBy = e.values.Assuming(over.overriddenBy), over.overriddenBy
	}
	e.defaults, e.values = layersMerge.Of(e.defaults, over.defaults), layersMerge.Of(e.values, over.values)
	e.kubeContext, e.open = cmp.Or(e.kubeContext, over.kubeContext), e.open || over.open
	return e
}

// opened returns the environment after a source that was not read.
func (e environment) opened(written *render.Value) environment {
	name, _, _ := strings.Cut(token.Show(written.String()), "?")
	return e.under(&environment{open: true, overriddenBy: path.Base(name) + ", which is not read, does not override it"})
}

func (l *loader) context(dir string, e environment) render.Context {
	if e.overriddenBy != "" {
		e.defaults = e.defaults.Assuming(e.overriddenBy)
	}
	context := render.Context{Dir: dir, Environment: l.root.Environment, KubeContext: e.kubeContext, Values: layersMerge.Of(e.defaults, e.values), Open: e.open}
	if l.Namespace != "" {
		context.Overrides = context.Overrides.With("namespace", flag(l.Namespace, l.Path))
	}
	return context
}

// withValuesOf mirrors LoadEnvValues.
func (l *loader) withValuesOf(spec *render.Value, dir string, env environment) (environment, *source.Error) {
	declared := spec.Get("environments", l.root.Environment)
	own, err := l.loadValues(valuesList{
		entries: declared.List("values"), dir: dir, optional: !isRequired(declared), firstWins: declared.String("mergeStrategy") == "fallback",
	}, env)
	if err != nil {
		return env, err
	}
	secrets, err := l.loadValues(valuesList{entries: declared.List("secrets"), dir: dir, optional: true, secret: true}, env)
	if err != nil {
		return env, err
	}
	defaults, err := l.loadValues(valuesList{entries: spec.List("values"), dir: dir}, env)
	own.defaults, own.kubeContext, own.open = defaults.values, declared.String("kubeContext"), own.open || defaults.open
	return env.under(&own).under(&secrets), err
}

// valuesList is a list of files and mappings.
type valuesList struct {
	entries                     []*render.Value
	dir                         string
	optional, firstWins, secret bool
}

// loadValues mirrors LoadEnvironmentValues. The templates among the files see outer.
func (l *loader) loadValues(list valuesList, outer environment) (env environment, _ *source.Error) {
	add := func(values *render.Value) {
		if list.firstWins {
			env.values = layersMerge.Of(values, env.values)
		} else {
			env.values = render.Merge{}.Of(env.values, values)
		}
	}
	for _, entry := range list.entries {
		if entry.IsMapping() {
			add(entry)
			continue
		}
		files := l.locate(list.dir, entry, Unread{OnlyValues: true})
		if files == nil && !list.optional {
			l.lacks(entry, "values file")
			env = env.opened(entry)
		}
		for _, file := range files {
			seen := outer
			if list.firstWins {
				seen = env.under(&outer)
			}
			values, err := l.loadValuesFile(file, entry, list.secret, seen)
			switch {
			case file.Outside:
				env = env.opened(entry)
			case err != nil && err.Unreadable:
				l.root.addUnread(Unread{Name: file.Path, Reason: err.Reason, Version: l.ID(file.Path), At: &entry.Origin, OnlyValues: true})
				env = env.opened(entry)
			case err != nil:
				return env, err
			default:
				add(values.values)
				env.open = env.open || values.open
			}
		}
	}
	return env, nil
}

var errHCL = errors.New("it is HCL")

func (l *loader) loadValuesFile(file render.File, entry *render.Value, secret bool, outer environment) (env environment, _ *source.Error) {
	if file.Outside {
		return env, nil
	}
	text, failure := l.Read(file.Path)
	if path.Ext(file.Path) == ".hcl" {
		failure = errHCL
	}
	if failure != nil {
		err := source.NewError(release.Location{Path: file.Path, Line: 1}, failure)
		err.Unreadable = !err.Limit && !file.IsDir
		return env, err
	}
	in := render.Input{Path: file.Path, Text: text, First: 1, Guard: &entry.Origin}
	out := render.Plain(in)
	if strings.HasSuffix(file.Path, discover.TemplateSuffix) && !secret {
		var err *source.Error
		context := l.context(path.Dir(file.Path), outer)
		if out, err = l.Render(in, &context); err != nil {
			return env, err
		}
	}
	doc, err := out.ParseValues()
	if env.open = doc.Unknowns != nil; err != nil || doc.Values == nil {
		return env, err
	}
	if env.values = doc.Values[0]; !env.values.IsMapping() {
		return env, source.NewError(env.values.At, errors.New("its values are no mapping"))
	}
	if secret {
		env.values = hidden(env.values.With("sops", nil), "secret")
	}
	return env, nil
}

// hidden returns the values of a secrets file as unknowns, each named by its keys.
func hidden(values *render.Value, name string) *render.Value {
	if !values.IsMapping() {
		return values.WithText(token.Of(name))
	}
	for key, field := range values.Entries() {
		values = values.With(key, hidden(field, name+"."+key))
	}
	return values
}

// noteEnvironments adds those that an entry point declares. One that takes any name has those for which its values files exist.
func (l *loader) noteEnvironments(dir string, environments *render.Value) {
	for name, declared := range environments.Entries() {
		if !token.In(name) {
			// Under its own name, any environment may only seem to be declared.
			if name != DefaultEnvironment || !l.root.namesEnvironment || !strings.Contains(declared.Text, ".Environment.Name") {
				l.root.declared = append(l.root.declared, name)
			}
			continue
		}
		for _, written := range slices.Concat(declared.List("values"), declared.List("secrets")) {
			pattern := source.Pattern(strings.Split(path.Join(dir, written.String()), anyEnvironment))
			if len(pattern) == 1 {
				continue
			}
			for _, file := range l.Glob(dir, strings.ReplaceAll(written.String(), anyEnvironment, "*")) {
				if parts := pattern.Matcher()(file.Path); parts != nil && !slices.ContainsFunc(declared.List("values"), func(other *render.Value) bool {
					return path.Join(dir, other.String()) == file.Path
				}) {
					l.root.declared = append(l.root.declared, parts[0])
				}
			}
			break
		}
	}
}
