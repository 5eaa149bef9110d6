package deploy

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/parsers/flux/internal/subst"
	"github.com/helmguard/helmguard/release"
)

// Ref names an object. Its parts may hold the tokens of unknowns.
type Ref struct {
	// Remote is the chain of kubeConfigs that leads to the object's cluster.
	Remote          string
	Role            manifest.Role
	Namespace, Name string
}

// String returns NAMESPACE/NAME.
func (r Ref) String() string {
	if r.Namespace == "" {
		return subst.Show(r.Name)
	}
	return subst.Show(r.Namespace + "/" + r.Name)
}

// Placed is an object in a cluster.
type Placed struct {
	*Object
	Ref Ref
	// Units apply the object. There is seldom more than one.
	Units []*Unit
}

// Unit returns the unit that was first to apply the object.
func (p *Placed) Unit() *Unit { return p.Units[0] }

// Cluster is all that one entry point applies, also through kubeConfigs.
type Cluster struct {
	Root  *Root
	Fleet *Fleet
	// Units come parents first; the first is an entry.
	Units []*Unit
	// Objects are those with a role.
	Objects  []*Placed
	Releases []*Release
	Version  Version
	Gaps     []release.Gap
	// Secrets are the secret values that went into Flux's own objects.
	Secrets []string

	byRef map[Ref]*Placed
	units map[Ref]*Unit
	// own is the root's source, if that is known.
	own           Ref
	appliesItself bool
	// earlier is the pass before, which knows the objects that this one has yet
	// to meet. answers is what find took from it, or missed.
	earlier *Cluster
	answers map[Ref]*Object
	// An ExternalArtifact is found by looking into each ArtifactGenerator.
	generatorRefs  []Ref
	missedArtifact bool
}

// Find returns an object, or nil. What a sketch made of a unit that then failed is not found.
func (c *Cluster) Find(ref Ref) *Placed {
	if found := c.byRef[ref]; found != nil && found.Unit().Failure() == nil {
		return found
	}
	return nil
}

// Unit returns the unit with an id, or nil.
func (c *Cluster) Unit(id Ref) *Unit { return c.units[id] }

// find is Find for a cluster that is still being loaded.
func (c *Cluster) find(ref Ref) *Placed {
	found := c.byRef[ref]
	if found != nil || c.answers == nil {
		return found
	}
	c.answers[ref] = nil
	if c.earlier != nil {
		if found = c.earlier.byRef[ref]; found != nil {
			c.answers[ref] = found.Object
		}
	}
	return found
}

// settled reports whether every object that was needed early turned out as it was taken.
func (c *Cluster) settled() bool {
	for ref, taken := range c.answers {
		if found := c.byRef[ref]; found == nil && taken != nil || found != nil && found.Object != taken {
			return false
		}
	}
	return !c.missedArtifact || len(c.generatorRefs) == 0 || c.earlier != nil && len(c.earlier.generatorRefs) == len(c.generatorRefs)
}

// place records that a unit applies an object, and reports whether it is the first to.
func (c *Cluster) place(unit *Unit, object *Object) (*Placed, bool) {
	ref := Ref{unit.Remote, object.Role, object.Namespace, object.Name}
	switch {
	case object.Role == manifest.Namespace:
		ref.Namespace = ""
	case object.Role == manifest.OperatorRelease:
		ref.Namespace = cmp.Or(ref.Namespace, "default")
	case ref.Namespace != "":
	case !c.Root.UsesFlux():
		ref.Namespace = subst.Token("the namespace that its Kustomization sets")
	case unit.guessed && object.Role != manifest.HelmRelease:
		ref.Namespace = bootstrapName
	}
	placed := c.byRef[ref]
	if placed != nil && (c.Root.Kind != Loose || !object.Role.IsRelease()) {
		if !slices.Contains(placed.Units, unit) {
			placed.Units = append(placed.Units, unit)
		}
		return placed, false
	}
	placed = &Placed{Object: object, Ref: ref, Units: []*Unit{unit}}
	c.byRef[ref], c.Objects = placed, append(c.Objects, placed)
	if object.Role == manifest.ArtifactGenerator {
		c.generatorRefs = append(c.generatorRefs, ref)
	}
	return placed, true
}

// Reached adds the files that the cluster's builds read to a set.
func (c *Cluster) Reached(into map[string]bool) {
	for _, unit := range c.Units {
		if unit.Plan != nil {
			unit.Plan.Paths(func(path string) { into[path] = true })
		}
	}
}
