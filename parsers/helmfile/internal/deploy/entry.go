package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/render"
	"github.com/helmguard/helmguard/release"
)

// Entry is an item of `releases`.
type Entry struct {
	Root  *Root
	State *State
	// Written is the item, Templates are those that it inherits, and Spec is all of them merged.
	Written, Spec *render.Value
	Templates     []*render.Value
	// The effective values. Each but Name is nil where nothing sets it.
	Name, Namespace, Context, Kubeconfig *render.Value
	Installed, Condition                 Switch

	// inOtherBranch is set where it takes another branch than the likeliest.
	inOtherBranch bool
	install       *Install
}

// Switch is `installed`, or the value that `condition` names.
type Switch struct {
	// On holds where it is unknown too.
	On bool
	render.Doubt
	// From holds what decides it.
	From []*render.Origin
}

// MayInstall reports whether a sync installs the release, or may do so for all that is known.
func (e *Entry) MayInstall() bool {
	return (e.Installed.On || e.Installed.InDoubt()) && (e.Condition.On || e.Condition.InDoubt())
}

// Installs reports whether it does so if unknowns are true and fallbacks hold.
func (e *Entry) Installs() bool { return e.Installed.On && e.Condition.On && !e.inOtherBranch }

// Uninstalls is [Entry.Installs] for `installed: false`.
func (e *Entry) Uninstalls() bool { return !e.Installed.On && e.Condition.On && !e.inOtherBranch }

// Doubt is why it is not certain what a sync does with the entry.
func (e *Entry) Doubt() render.Doubt {
	return e.Installed.Or(e.Condition.Doubt).Or(e.Written.Guarded())
}

// Key is equal for the entries that name one release.
type Key struct{ Context, Kubeconfig, Namespace, Name string }

// Key takes a namespace that nothing sets for the default one.
func (e *Entry) Key() Key {
	return Key{e.Context.String(), e.Kubeconfig.String(), cmp.Or(e.Namespace.String(), "default"), e.Name.String()}
}

// Chart returns the chart's name.
func (e *Entry) Chart() string { return kube.ChartName(e.Spec.String("chart")) }

// Model returns the release as reports have it.
func (e *Entry) Model() release.Release {
	key := e.Key()
	model := release.Release{
		Identity: release.Identity{Cluster: token.Value(key.Context), Namespace: token.Value(key.Namespace), Name: token.Value(key.Name), StorageNamespace: token.Value(key.Namespace)},
		Tool:     release.Helmfile, Root: e.Root.Name, Confidence: e.Root.Confidence, Chart: token.Value(e.Chart()),
		Owner: source.Unversioned(e.State.Path) + "#" + token.Show(key.Name), Declared: e.Written.At,
	}
	switch {
	case key.Context == "" && key.Kubeconfig == "":
		model.Cluster = release.Unknown("current context")
	case key.Context == "":
		model.Cluster = release.Unknown("current context of " + token.Show(key.Kubeconfig))
	}
	if name := e.Written.Get("name"); name.Exists() && name.At.Path == model.Declared.Path {
		model.Declared = name.At
	}
	for guard := e.Written.Guard; guard != nil && source.IsFetched(model.Declared.Path); guard = guard.Guard {
		model.Remote, model.Declared = e.Written.At, guard.At
	}
	if e.State.Guard != nil {
		model.Via = []string{source.ShowFetched(e.State.Path)}
	}
	if doubt := e.Doubt(); doubt.InDoubt() {
		model.Conditional = "something that is not known offline decides whether it is installed"
	}
	return model
}

// addEntries mirrors ExecuteTemplates and SelectReleases.
func (l *loader) addEntries(state *State, selectors []*render.Value) *source.Error {
	for _, key := range []string{"namespace", "kubeContext", "chart"} {
		if state.spec.String(key) != "" {
			state.context.Overrides = state.context.Overrides.With(key, state.spec.Get(key))
		}
	}
	if releases := state.spec.Get("releases"); releases.Exists() && !releases.IsList() && !token.In(releases.String()) {
		return source.NewError(releases.At, errors.New("`releases` is no list"))
	}
	context := state.context
	for _, item := range state.spec.List("releases") {
		if len(l.entries) >= maxEntries {
			return source.NewError(item.At, source.Limit("it has more than the limit of %d releases", maxEntries))
		}
		if token.In(item.String()) {
			l.root.addUnread(Unread{Name: "what " + token.Plain(item.String()) + " gives", Reason: "it is not known offline", At: &item.Origin})
			continue
		}
		e := &Entry{Root: l.root, State: state, Written: item}
		err := l.complete(e, &context)
		switch {
		case err != nil && (len(l.root.Unread) > 0 && context.Open || item.Guarded().InDoubt() || l.Lacks != nil) && !err.Limit:
			l.root.addUnread(Unread{Name: "the release at " + item.At.String(), Reason: err.Reason, Version: item.YAML().Flow(), At: &item.Origin})
		case err != nil:
			return err
		case isSelected(e, selectors):
			l.entries, state.entries = append(l.entries, e), append(state.entries, e)
		}
	}
	return nil
}

func (l *loader) complete(e *Entry, context *render.Context) (err *source.Error) {
	if !e.Written.IsMapping() {
		return source.NewError(e.Written.At, errors.New("an item of `releases` is no mapping"))
	}
	spec := e.State.spec
	if e.Spec, err = e.inheriting(e.Written, spec.List("defaultInherit"), nil); err != nil {
		return err
	}
	e.Context = firstSet(e.Spec.Get("kubeContext"), spec.Get("helmDefaults", "kubeContext"))
	e.Spec = e.Spec.With("kubeContext", e.Context).With("labels", render.Merge{}.Of(e.Spec.Get("labels"), spec.Get("commonLabels")))
	if e.Spec, err = l.rendered(e.Spec, context); err != nil {
		return err
	}
	for key, override := range context.Overrides.Entries() {
		e.Spec = e.Spec.With(key, override)
	}
	args := spec.List("helmDefaults", "args")
	if l.KubeContext != "" {
		args = append(slices.Clip(args), flag("--kube-context="+l.KubeContext, l.Path))
	}
	e.Name, e.Namespace, e.Kubeconfig = firstSet(e.Spec.Get("name")), firstSet(e.Spec.Get("namespace")), argument(args, "--kubeconfig")
	e.Context = firstSet(argument(args, "--kube-context"), e.Spec.Get("kubeContext"), spec.Get("environments", l.root.Environment, "kubeContext"))
	if e.Installed, err = installed(cmp.Or(e.Spec.Get("installedTemplate"), e.Spec.Get("installed"))); err != nil {
		return err
	}
	e.Condition = l.condition(e.Spec, context)
	switch {
	case e.Name == nil:
		return source.NewError(e.Written.At, errors.New("a release has no name"))
	case e.Spec.String("chart") == "" && e.Spec.String("directory") == "" && e.Installs():
		return source.NewError(e.Written.At, errors.New("a release has no chart"))
	default:
		return nil
	}
}

func firstSet(values ...*render.Value) *render.Value {
	if i := slices.IndexFunc(values, func(v *render.Value) bool { return v.String() != "" }); i >= 0 {
		return values[i]
	}
	return nil
}

// argument returns the last value of a flag among Helm's arguments, or nil.
func argument(args []*render.Value, name string) (found *render.Value) {
	follows := false
	for _, arg := range args {
		for word := range strings.FieldsSeq(arg.String()) {
			if value, ok := strings.CutPrefix(word, name+"="); ok || follows {
				found = arg.WithText(value)
			}
			follows = word == name
		}
	}
	return found
}

// installed reads a boolean, which is true where it is not set.
func installed(v *render.Value) (Switch, *source.Error) {
	if v == nil {
		return Switch{On: true}, nil
	}
	s := Switch{On: true, Doubt: v.Or(v.Guarded()), From: []*render.Origin{&v.Origin}}
	switch text := strings.ToLower(v.String()); {
	case token.In(text):
		s.Unknown = token.Plain(text)
	case slices.Contains([]string{"false", "no", "off", "n"}, text):
		// An unknown counts as true, so something known has made this false.
		s.On, s.Unknown = false, v.Guarded().Unknown
	case text != "" && !v.True() && !s.InDoubt():
		return s, source.NewError(v.At, errors.New("`installed` is neither true nor false"))
	}
	return s, nil
}

// condition mirrors ConditionEnabled.
func (l *loader) condition(spec *render.Value, context *render.Context) Switch {
	written := cmp.Or(spec.Get("conditionTemplate"), spec.Get("condition"))
	text := written.String()
	if text == "" || text == "true" || text == "false" || token.In(text) {
		s, _ := installed(written)
		return s
	}
	keys := strings.Split(text, ".")
	value := context.Values.Get(keys...)
	s := Switch{From: []*render.Origin{{Key: text}, &written.Origin}}
	switch {
	case keys[len(keys)-1] != "enabled":
		l.Lacks = append(l.Lacks, source.NewError(written.At, errors.New("a condition does not end in .enabled")))
		s.On, s.Unknown = true, text
	case value != nil:
		s.On, s.Doubt = value.Node.Tag == "!!bool" && value.True(), value.Or(value.Guarded())
		if s.From = append([]*render.Origin{&value.Origin}, s.From...); token.In(value.String()) {
			s.On, s.Unknown = true, token.Plain(value.String())
		}
	case context.Open:
		s.On, s.Unknown = true, "Values."+text
	case !context.Values.AsMapping().Get(keys[:len(keys)-1]...).IsMapping():
		l.Lacks = append(l.Lacks, source.NewError(written.At, fmt.Errorf("a condition names %s, which is not set", text)))
		s.On, s.Unknown = true, "Values."+text
	}
	return s
}

var selectorTerm = regexp.MustCompile(`^\s*(.*?)(!?=)(.*?)\s*$`)

// isSelected reports whether all terms of any selector match, or may.
func isSelected(e *Entry, selectors []*render.Value) bool {
	return len(selectors) == 0 || slices.ContainsFunc(selectors, func(selector *render.Value) bool {
		return !slices.ContainsFunc(strings.Split(selector.String(), ","), func(term string) bool {
			match := selectorTerm.FindStringSubmatch(term)
			if match == nil {
				return false
			}
			label := e.Spec.String("labels", match[1])
			if key := match[1]; key == "name" || key == "namespace" || key == "chart" {
				label = e.Spec.String(key)
				label = label[strings.LastIndexByte(label, '/')+1:]
			}
			return !token.In(label+term) && (label == match[3]) != (match[2] == "=")
		})
	})
}
