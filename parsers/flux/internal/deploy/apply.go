package deploy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/subst"
	"github.com/helmguard/helmguard/release"
)

const substituteKey = "kustomize.toolkit.fluxcd.io/substitute"

// Object is a built object with its variables expanded. Equal inputs give the
// same pointer, on both sides of a check.
type Object struct {
	*kustomize.Object
	// Whole returns the object with its body, and the secrets that went into that.
	Whole func() (yamlnode.Node, []string)
}

// applied is what a unit hands to the cluster.
type applied struct {
	// objects are those with a role.
	objects []*Object
	gaps    []release.Gap
	secrets []string
	// err fails the unit; unset does so only where substitution is strict.
	err, unset    *kustomize.Error
	lacksSettings bool
}

// appliedKey names either a build or a ResourceSet.
type appliedKey struct {
	output  *kustomize.Output
	object  *Object
	vars    string
	guessed bool
}

// apply sketches what a unit applies. Verify does the rest, where that matters.
func (f *Fleet) apply(unit *Unit) *applied {
	if f.options.Thorough != nil && f.options.Thorough(unit.Plan) {
		return f.applyInFull(unit)
	}
	return f.substitute(f.loader.Builder.Sketch(f.Tree, unit.Plan), unit)
}

func (f *Fleet) substitute(output *kustomize.Output, unit *Unit) *applied {
	return f.loader.applied.Get(appliedKey{output: output, vars: describe(unit.vars), guessed: unit.guessed}, func() *applied {
		result := &applied{err: output.Err, gaps: output.Gaps, secrets: slices.Clip(output.Secrets), lacksSettings: output.LacksSettings}
		for _, built := range output.Objects {
			result.add(built, &f.loader.texts, unit.vars, unit.guessed)
		}
		if result.err != nil {
			result.objects = nil
		}
		return result
	})
}

func (f *Fleet) applyInFull(unit *Unit) *applied {
	return f.substitute(f.loader.Builder.Build(f.Tree, unit.Plan), unit)
}

// Verify builds in full each unit that differs from its counterpart, which may
// be nil, since a sketch can miss a failure. An equal unit fails on both sides
// or on neither, and so is no news.
func (c *Cluster) Verify(other *Cluster) {
	var differing []*Unit
	for _, unit := range c.Units {
		var twin *Unit
		if other != nil {
			twin = other.units[unit.ID]
		}
		if unit.Plan != nil && unit.Err == nil && !unit.verified && (!unit.sameInputs(twin) || c.Version.strict != other.Version.strict) {
			differing = append(differing, unit)
		}
	}
	kustomize.Each(len(differing), func(i int) {
		unit := differing[i]
		result := c.Fleet.applyInFull(unit)
		unit.verified = true
		if result.err != nil && !result.err.Opaque {
			unit.take(result.err)
		}
		if c.Version.strict && !unit.guessed {
			unit.take(result.unset)
		}
	})
	c.Releases = slices.DeleteFunc(c.Releases, func(r *Release) bool { return r.Unit().Failure() != nil })
	c.placeErrors()
}

// sameInputs reports whether a unit that has a plan applies the same as its twin, which may be nil.
func (u *Unit) sameInputs(twin *Unit) bool {
	return twin != nil && u.Plan.Equal(twin.Plan) && u.guessed == twin.guessed && u.SameVariables(twin)
}

// SameVariables reports whether two units substitute alike.
func (u *Unit) SameVariables(twin *Unit) bool { return describe(u.vars) == describe(twin.vars) }

// Sensitive returns the values of the cluster's Secrets.
func (c *Cluster) Sensitive() []string {
	var values []string
	for _, object := range c.Objects {
		if object.Role == manifest.Secret {
			whole, _ := object.Whole()
			values = append(values, manifest.SecretValues(whole)...)
		}
	}
	return values
}

// Whole returns the release with its values, and the secrets that went into them.
func (r *Release) Whole() (yamlnode.Node, []string) {
	if unit := r.Unit(); unit.result.lacksSettings {
		if unit.whole == nil {
			unit.whole = map[manifest.Meta]*Object{}
			for _, object := range r.In.Fleet.applyInFull(unit).objects {
				unit.whole[object.Meta] = object
			}
		}
		if object := unit.whole[r.Meta]; object != nil {
			return object.Whole()
		}
	}
	return r.Object.Whole()
}

func describe(vars *subst.Vars) string {
	if vars == nil {
		return ""
	}
	var text strings.Builder
	fmt.Fprint(&text, vars.Open)
	for _, name := range slices.Sorted(maps.Keys(vars.Values)) {
		fmt.Fprintf(&text, " %q=%q,%t", name, vars.Values[name].Value, vars.Values[name].Secret)
	}
	return text.String()
}

func (a *applied) add(built *kustomize.Object, texts *subst.Cache, vars *subst.Vars, guessed bool) {
	if vars == nil || manifest.Marked(built.Node, substituteKey, "disabled") {
		a.keep(built, func(body yamlnode.Node) (yamlnode.Node, []string) { return body, nil })
		return
	}
	run := subst.Run{Cache: texts, Vars: vars}
	expanded := *built
	expanded.Node = run.Apply(built.Node)
	if patches := built.Node.Get("spec", "patches"); guessed && patches.Exists() {
		// These variables are more likely the child's own than those of an entry that may have none.
		expanded.Node = expanded.Node.With(patches, "spec", "patches")
	}
	expanded.Meta = manifest.MetaOf(expanded.Node)
	if expanded.Role.IsFlux() || expanded.Role == manifest.Namespace {
		a.secrets = append(a.secrets, run.Secrets...)
	}
	run.Apply(built.Body())
	if run.Err != nil && a.err == nil && !guessed {
		a.err = kustomize.NewError(placeOfText(built, run.Failed.Value), run.Err)
	}
	if run.Unset != "" && a.unset == nil {
		name := "variable " + run.Unset
		if built.Role == manifest.Secret {
			// It may be a part of a password.
			name = "a variable of the Secret"
		}
		a.unset = &kustomize.Error{At: placeOfText(built, "${"+run.Unset), Reason: name + " is not set, which Flux refuses from 2.9"}
	}
	a.keep(&expanded, func(body yamlnode.Node) (yamlnode.Node, []string) {
		run := subst.Run{Cache: texts, Vars: vars}
		body = run.Apply(body)
		return body, run.Secrets
	})
}

func (a *applied) keep(object *kustomize.Object, expand func(yamlnode.Node) (yamlnode.Node, []string)) {
	if object.Role == "" {
		return
	}
	a.objects = append(a.objects, &Object{Object: object, Whole: sync.OnceValues(func() (yamlnode.Node, []string) {
		body, secrets := expand(object.Body())
		return object.WithBody(body), secrets
	})})
}

// placeOfText returns the line of an object's own document that holds some text.
func placeOfText(object *kustomize.Object, text string) release.Location {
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
