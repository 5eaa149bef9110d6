package deploy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/parallel"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/parsers/flux/internal/subst"
	"github.com/helmguard/helmguard/release"
)

const substituteKey = "kustomize.toolkit.fluxcd.io/substitute"

// Object is a built object with its variables expanded. Equal inputs give the
// same pointer, on both sides of a check.
type Object struct {
	*kustomize.Object
	// Kind hides that of Meta, since it also tells the two kinds of HelmRelease apart.
	Kind kinds.Kind
	// Complete returns the object with its body, and the secrets that went into that.
	Complete func() (yamlnode.Node, []string)
}

// applyResult is what an applier hands to the cluster.
type applyResult struct {
	// objects are those that package kinds lists.
	objects []*Object
	gaps    []release.Gap
	secrets []string
	// err fails the applier; unset does so only where substitution is strict.
	err, unset  *source.Error
	lacksFields bool
}

// applyKey names either a build or a ResourceSet.
type applyKey struct {
	output     *kustomize.Output
	object     *Object
	vars       string
	undeclared bool
}

// apply gives what an applier applies. Unless its files changed, an identity build does.
func (repo *Repository) apply(applier *Applier) *applyResult {
	if repo.options.NeedsCompleteBuild != nil && repo.options.NeedsCompleteBuild(applier.Plan) {
		return repo.applyCompletely(applier)
	}
	return repo.substitute(repo.evaluator.Builder.BuildIdentities(applier.Plan), applier)
}

func (repo *Repository) substitute(output *kustomize.Output, applier *Applier) *applyResult {
	return repo.evaluator.results.Get(applyKey{output: output, vars: varsKey(applier.vars), undeclared: applier.undeclared}, func() *applyResult {
		result := &applyResult{err: output.Err, gaps: output.Gaps, secrets: slices.Clip(output.Secrets), lacksFields: output.LacksFields}
		for _, built := range output.Objects {
			result.add(built, &repo.evaluator.texts, applier.vars, applier.undeclared)
		}
		if result.err != nil {
			result.objects = nil
		}
		return result
	})
}

func (repo *Repository) applyCompletely(applier *Applier) *applyResult {
	return repo.substitute(repo.evaluator.Builder.Build(applier.Plan), applier)
}

// BuildChanged runs the complete build of each applier that differs in the other
// cluster, which may be nil, since an identity build can miss a failure. An equal
// applier fails on both sides or on neither.
func (c *Cluster) BuildChanged(other *Cluster) {
	var differing []*Applier
	for _, applier := range c.Appliers {
		var counterpart *Applier
		if other != nil {
			counterpart = other.appliers[applier.ID]
		}
		if applier.Plan != nil && applier.Err == nil && !applier.builtCompletely && (!applier.sameInputs(counterpart) || c.Version.strict != other.Version.strict) {
			differing = append(differing, applier)
		}
	}
	parallel.Each(len(differing), func(i int) {
		applier := differing[i]
		result := c.Repository.applyCompletely(applier)
		applier.builtCompletely = true
		if result.err != nil && !result.err.Unreadable {
			applier.fail(result.err)
		}
		if c.Version.strict && !applier.undeclared {
			applier.fail(result.unset)
		}
	})
	c.Releases = slices.DeleteFunc(c.Releases, func(r *Release) bool { return r.Applier().Failure() != nil })
	c.locateErrors()
}

// sameInputs reports whether an applier that has a plan applies the same as its counterpart, which may be nil.
func (u *Applier) sameInputs(counterpart *Applier) bool {
	return counterpart != nil && u.Plan.Equal(counterpart.Plan) && u.undeclared == counterpart.undeclared && u.SameVariables(counterpart)
}

// SameVariables reports whether two appliers substitute alike.
func (u *Applier) SameVariables(counterpart *Applier) bool {
	return varsKey(u.vars) == varsKey(counterpart.vars)
}

// Sensitive returns the values of the cluster's Secrets.
func (c *Cluster) Sensitive() []string {
	var values []string
	for _, object := range c.Objects {
		if object.Kind == kinds.Secret {
			complete, _ := object.Complete()
			values = append(values, manifest.SecretValues(complete)...)
		}
	}
	return values
}

// Complete returns the release with its values, and the secrets that went into them.
func (r *Release) Complete() (yamlnode.Node, []string) {
	if applier := r.Applier(); applier.result.lacksFields {
		if applier.complete == nil {
			applier.complete = map[manifest.Meta]*Object{}
			for _, object := range r.Cluster.Repository.applyCompletely(applier).objects {
				applier.complete[object.Meta] = object
			}
		}
		if object := applier.complete[r.Meta]; object != nil {
			return object.Complete()
		}
	}
	return r.Object.Complete()
}

// BuiltAlike reports whether two releases are the same object, values included.
func (r *Release) BuiltAlike(other *Release) bool {
	if r.Object == other.Object {
		return true
	}
	was, _ := r.Complete()
	is, _ := other.Complete()
	return was.Equal(is)
}

func varsKey(vars *subst.Vars) string {
	if vars == nil {
		return ""
	}
	var text strings.Builder
	fmt.Fprint(&text, vars.Open, vars.Invalid)
	for _, name := range slices.Sorted(maps.Keys(vars.Values)) {
		fmt.Fprintf(&text, " %q=%q,%t", name, vars.Values[name].Value, vars.Values[name].Secret)
	}
	return text.String()
}

func substitutes(built *kustomize.Object, vars *subst.Vars) bool {
	return vars != nil && !manifest.HasLabelOrAnnotation(built.Node.Get("metadata"), substituteKey, "disabled")
}

func (a *applyResult) add(built *kustomize.Object, texts *subst.Cache, vars *subst.Vars, undeclared bool) {
	if !substitutes(built, vars) {
		a.keep(built, func(body yamlnode.Node) (yamlnode.Node, []string) { return body, nil })
		return
	}
	if vars.Invalid && a.err == nil {
		a.err = errVariableName
	}
	run := subst.Run{Cache: texts, Vars: vars}
	expanded := *built
	expanded.Node = run.Apply(built.Node)
	if patches := built.Node.Get("spec", "patches"); undeclared && patches.Exists() {
		// These variables are more likely the child's own than those of an entry point that may have none.
		expanded.Node = expanded.Node.With(patches, "spec", "patches")
	}
	expanded.Meta = manifest.MetaOf(expanded.Node)
	if kinds.IsFlux(expanded.Meta) || kinds.Of(expanded.Meta) == kinds.Namespace {
		a.secrets = append(a.secrets, run.Secrets...)
	}
	run.Apply(built.Body())
	if run.Err != nil && a.err == nil && !undeclared {
		a.err = source.NewError(locationOfText(built, run.Failed.Value), run.Err)
	}
	if run.Unset != "" && a.unset == nil {
		name := "variable " + run.Unset
		if kinds.Of(built.Meta) == kinds.Secret {
			// It may be a part of a password.
			name = "a variable of the Secret"
		}
		a.unset = &source.Error{At: locationOfText(built, "${"+run.Unset), Reason: name + " is not set, which Flux refuses under strict substitution, the default from 2.9"}
	}
	a.keep(&expanded, func(body yamlnode.Node) (yamlnode.Node, []string) {
		run := subst.Run{Cache: texts, Vars: vars}
		body = run.Apply(body)
		return body, run.Secrets
	})
}

func (a *applyResult) keep(object *kustomize.Object, expand func(yamlnode.Node) (yamlnode.Node, []string)) {
	kind := kinds.Of(object.Meta)
	if kind == "" {
		return
	}
	a.objects = append(a.objects, &Object{Object: object, Kind: kind, Complete: sync.OnceValues(func() (yamlnode.Node, []string) {
		body, secrets := expand(object.Body())
		return object.WithBody(body), secrets
	})})
}

// locationOfText returns the line of an object's own document that holds some text.
func locationOfText(object *kustomize.Object, text string) release.Location {
	at := release.Location{Path: object.Path}
	if object.Doc != nil {
		object.Doc.Walk(func(_ string, scalar yamlnode.Node) {
			if at.Line == 0 && strings.Contains(scalar.Value, text) {
				at.Line = scalar.Line
			}
		})
	}
	return at
}
