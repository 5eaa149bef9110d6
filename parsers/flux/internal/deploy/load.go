package deploy

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/artifact"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/subst"
	"github.com/helmguard/helmguard/release"
)

// The limits of one cluster.
const (
	maxChain = 50
	maxUnits = 50_000
)

// maxPasses bounds how often a cluster is loaded. A Kustomization may need a
// source or variables that a later one applies, and a pass knows all that the
// one before has found.
const maxPasses = 5

// Load follows one entry point.
func (f *Fleet) Load(root *Root) *Cluster {
	var c *Cluster
	for pass := 0; pass == 0 || pass < maxPasses && !c.settled(); pass++ {
		c = &Cluster{Root: root, Fleet: f, earlier: c, byRef: map[Ref]*Placed{}, units: map[Ref]*Unit{}, answers: map[Ref]*Object{}}
		for wave := c.start(); len(wave) > 0; {
			wave = c.advance(wave)
		}
	}
	c.earlier, c.answers = nil, nil
	c.Version = c.findVersion()
	c.finishUnits()
	c.placeErrors()
	c.findReleases()
	return c
}

// start plans the entries.
func (c *Cluster) start() []*Unit {
	if c.Root.Kind != Loose {
		return []*Unit{c.entry()}
	}
	var units []*Unit
	for _, file := range c.Root.Files {
		unit := &Unit{ID: Ref{Name: file}, guessed: true}
		unit.Plan = c.Fleet.rawPlanner(".").Plan(kustomize.Spec{Path: path.Dir(file), Files: []string{path.Base(file)}})
		c.setVariables(unit, Ref{})
		units = append(units, unit)
	}
	return units
}

// entry plans the root's folder. Where that holds the Kustomization that applies
// it, perhaps patched, the folder is built again as that one says.
func (c *Cluster) entry() *Unit {
	object := c.Root.entry
	for round := 0; ; round++ {
		meta := manifest.MetaOf(object)
		holder := Ref{Role: manifest.Kustomization, Namespace: cmp.Or(meta.Namespace, bootstrapName), Name: meta.Name}
		unit := &Unit{Spec: object.Get("spec"), guessed: object.Node == nil}
		spec := buildSpec(unit.Spec)
		if spec.Files = c.Root.Files; round == 0 {
			spec.Path = c.Root.Path
		}
		c.own = sourceRef(holder, unit.Spec.Get("sourceRef"))
		if c.Root.UsesFlux() {
			unit.Plan = c.Fleet.sourcePlanner(c.Root.Prefix, c.ownSpec()).Plan(spec)
		} else {
			unit.Plan = c.Fleet.rawPlanner(".").Plan(spec)
		}
		c.setVariables(unit, holder)
		unit.result = c.Fleet.apply(unit)
		self := c.selfAmong(unit.result.objects, holder, spec.Path)
		c.appliesItself = self != nil && artifact.Clean(self.Node.Text("spec", "path")) == c.Root.Path
		if self == nil || round == maxPasses || round > 0 && self.Node.Get("spec").Flow() == unit.Spec.Flow() {
			if self != nil {
				unit.Object, _ = c.place(unit, self)
			}
			return unit
		}
		object = self.Node
	}
}

func (c *Cluster) selfAmong(objects []*Object, holder Ref, dir string) *Object {
	var byPath *Object
	for _, object := range objects {
		spec := object.Node.Get("spec")
		if object.Role != manifest.Kustomization || !c.Root.UsesFlux() || len(c.Root.Files) > 0 || subst.HasUnknown(spec.Text("path")) {
			continue
		}
		if object.Name == holder.Name && cmp.Or(object.Namespace, bootstrapName) == holder.Namespace {
			return object
		}
		name := spec.Text("sourceRef", "name")
		if artifact.Clean(spec.Text("path")) == artifact.Clean(dir) && !spec.Get("kubeConfig").Exists() && byPath == nil &&
			(name == c.own.Name || c.own.Name == "" && c.Fleet.ownSources()[name]) {
			byPath = object
		}
	}
	return byPath
}

// advance applies a wave of planned units, and plans the units that they apply.
func (c *Cluster) advance(wave []*Unit) []*Unit {
	kustomize.Each(len(wave), func(i int) {
		if unit := wave[i]; unit.Plan != nil && unit.result == nil {
			unit.result = c.Fleet.apply(unit)
		}
	})
	var next []*Unit
	for _, unit := range wave {
		c.Units, c.units[unit.ID] = append(c.Units, unit), unit
		if unit.result == nil {
			continue
		}
		unit.take(unit.result.err)
		for _, object := range unit.result.objects {
			placed, first := c.place(unit, object)
			if first && (object.Role == manifest.Kustomization && c.Root.UsesFlux() || object.Role == manifest.ResourceSet) {
				spec := object.Node.Get("spec")
				next = append(next, &Unit{ID: placed.Ref, Object: placed, Parent: unit, Spec: spec, Remote: remoteOf(placed.Ref, spec), depth: unit.depth + 1})
			}
		}
	}
	for _, unit := range next {
		if unit.depth > maxChain || len(c.Units)+len(next) > maxUnits {
			unit.take(kustomize.NewError(release.Location{}, source.Limit("the cluster is past the limit of %d Kustomizations, in chains of up to %d", maxUnits, maxChain)))
		} else {
			c.plan(unit)
		}
	}
	return next
}

func (c *Cluster) plan(unit *Unit) {
	if unit.ID.Role == manifest.ResourceSet {
		unit.result = c.render(unit)
		return
	}
	spec := buildSpec(unit.Spec)
	c.setVariables(unit, unit.ID)
	if index := slices.IndexFunc(append(spec.Components, spec.Path), subst.HasUnknown); index >= 0 {
		unit.Opaque = fmt.Sprintf("its path %s holds a variable that is not in the repository: set it under flux.vars",
			subst.Show(append(spec.Components, spec.Path)[index]))
		return
	}
	from := sourceRef(unit.ID, unit.Spec.Get("sourceRef"))
	planner := c.planner(from)
	if planner == nil {
		unit.Opaque = fmt.Sprintf("its source, %s %s, is not known to be this repository and branch", from.Role, from)
		return
	}
	unit.Plan = planner.Plan(spec)
}

// take records why a unit did not build.
func (u *Unit) take(err *kustomize.Error) {
	if err == nil || u.Err != nil {
		return
	}
	reason := subst.Show(err.Reason)
	if err.Opaque {
		u.Opaque = "it needs content that cannot be read offline: " + reason
		return
	}
	u.Err = &kustomize.Error{At: err.At, Twin: err.Twin, Reason: reason, Limit: err.Limit}
	if err.At.Path != "" {
		return
	}
	u.Err.At = release.Location{}
	if u.Object != nil {
		u.Err.At = u.Object.Place("spec", "path")
		u.Err.At.Line = 0
	}
}

// placeErrors gives the failure of an entry that has no object the root's file.
func (c *Cluster) placeErrors() {
	for _, unit := range c.Units {
		if unit.Err != nil && unit.Err.At.Path == "" {
			unit.Err.At.Path = cmp.Or(c.Root.File, c.Root.Folder())
		}
	}
}

// finishUnits applies what depends on Flux's version, and lists the gaps.
func (c *Cluster) finishUnits() {
	for _, unit := range c.Units {
		if unit.result != nil {
			if c.Version.strict && !unit.guessed {
				unit.take(unit.result.unset)
			}
			unit.Partial = unit.Partial || len(unit.result.gaps) > 0
			c.Gaps = append(c.Gaps, unit.result.gaps...)
			c.Secrets = append(c.Secrets, unit.result.secrets...)
		}
		if unit.Opaque != "" {
			file := c.Root.Folder()
			if unit.Object != nil {
				file = unit.Object.Path
			}
			c.Gaps = append(c.Gaps, release.Gap{Path: file, Reason: fmt.Sprintf("%s is not read: %s", unit, unit.Opaque)})
		}
	}
}
