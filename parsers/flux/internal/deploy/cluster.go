package deploy

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// Ref names an object. Its parts may hold the tokens of unknowns.
type Ref struct {
	// KubeConfig is the chain of kubeConfigs that leads to the object's cluster.
	KubeConfig      string
	Kind            kinds.Kind
	Namespace, Name string
}

// String returns NAMESPACE/NAME.
func (r Ref) String() string {
	if r.Namespace == "" {
		return token.Show(r.Name)
	}
	return token.Show(r.Namespace + "/" + r.Name)
}

// AppliedObject is an object in a cluster.
type AppliedObject struct {
	*Object
	Ref Ref
	// Appliers apply the object. There is seldom more than one.
	Appliers []*Applier
}

// Applier returns the applier that was first to apply the object.
func (p *AppliedObject) Applier() *Applier { return p.Appliers[0] }

// Cluster is all that one entry point applies, also through kubeConfigs.
type Cluster struct {
	Root       *Root
	Repository *Repository
	// Appliers come parents first; the first is an entry point.
	Appliers []*Applier
	// Objects are those that package kinds lists.
	Objects  []*AppliedObject
	Releases []*Release
	Version  Version
	// Sync is the Kustomization that applies the root, if that is known.
	Sync Ref
	Gaps []release.Gap
	// Secrets are the secret values that went into Flux's own objects.
	Secrets []string

	byRef    map[Ref]*AppliedObject
	appliers map[Ref]*Applier
	// ownSource is the root's source, if that is known.
	ownSource     Ref
	appliesItself bool
	dialect       kustomize.Dialect
	// including holds the sources whose includes are being followed.
	including []Ref
	// origins is nil until it is asked for.
	origins *origins
	// rendered counts the Objects that have been looked at for a chart to render.
	rendered int
	// previous is the pass before, which knows the objects that this one has yet
	// to meet. lookups records what this pass read from it, or did not find. If any
	// proves wrong, EvaluateRoot runs another pass.
	previous *Cluster
	lookups  map[Ref]*Object
	// listed holds the objects of the kinds that are not found by name, and
	// searched those that this pass knew when it first looked through a kind.
	listed, searched map[kinds.Kind][]Ref
}

// Find returns an object, or nil. What an identity build made of an applier that then failed is not found.
func (c *Cluster) Find(ref Ref) *AppliedObject {
	if found := c.byRef[ref]; found != nil && found.Applier().Failure() == nil {
		return found
	}
	return nil
}

// Applier returns the applier with an id, or nil.
func (c *Cluster) Applier(id Ref) *Applier { return c.appliers[id] }

// lookup is Find for a cluster that is still being evaluated.
func (c *Cluster) lookup(ref Ref) *AppliedObject {
	found := c.byRef[ref]
	if found != nil || c.lookups == nil {
		return found
	}
	c.lookups[ref] = nil
	if c.previous != nil {
		if found = c.previous.byRef[ref]; found != nil {
			c.lookups[ref] = found.Object
		}
	}
	return found
}

// lookupsHeld reports whether every object that was needed early turned out as it was taken.
func (c *Cluster) lookupsHeld() bool {
	for ref, taken := range c.lookups {
		if found := c.byRef[ref]; found == nil && taken != nil || found != nil && found.Object != taken {
			return false
		}
	}
	for kind, known := range c.searched {
		if slices.ContainsFunc(c.listed[kind], func(ref Ref) bool { return !slices.Contains(known, ref) }) {
			return false
		}
	}
	return true
}

// lookupAll returns the ArtifactGenerators or the ResourceSetInputProviders in the namespace of an object.
func (c *Cluster) lookupAll(kind kinds.Kind, beside Ref) []*AppliedObject {
	refs := slices.Clip(c.listed[kind])
	for i := 0; c.previous != nil && i < len(c.previous.listed[kind]); i++ {
		if ref := c.previous.listed[kind][i]; c.byRef[ref] == nil {
			refs = append(refs, ref)
		}
	}
	if _, again := c.searched[kind]; !again && c.searched != nil {
		c.searched[kind] = refs
	}
	var found []*AppliedObject
	for _, ref := range refs {
		if ref.KubeConfig == beside.KubeConfig && ref.Namespace == beside.Namespace {
			found = append(found, c.lookup(ref))
		}
	}
	return found
}

// add records that an applier applies an object, and reports whether it is the first to.
func (c *Cluster) add(applier *Applier, object *Object) (*AppliedObject, bool) {
	ref := Ref{applier.KubeConfig, object.Kind, object.Namespace, object.Name}
	switch {
	case object.Kind == kinds.Namespace:
		ref.Namespace = ""
	case object.Kind == kinds.OperatorRelease:
		ref.Namespace = cmp.Or(ref.Namespace, "default")
	case ref.Namespace != "":
	case !c.Root.UsesFlux():
		ref.Namespace = token.Of("the namespace that its Kustomization sets")
	case applier.undeclared && object.Kind != kinds.HelmRelease:
		ref.Namespace = bootstrapName
	}
	applied := c.byRef[ref]
	if applied != nil && (c.Root.Kind != Loose || !object.Kind.IsRelease()) {
		if !slices.Contains(applied.Appliers, applier) {
			applied.Appliers = append(applied.Appliers, applier)
		}
		return applied, false
	}
	applied = &AppliedObject{Object: object, Ref: ref, Appliers: []*Applier{applier}}
	c.byRef[ref], c.Objects = applied, append(c.Objects, applied)
	if object.Kind == kinds.ArtifactGenerator || object.Kind == kinds.InputProvider {
		c.listed[object.Kind] = append(c.listed[object.Kind], ref)
	}
	return applied, true
}

// AddReached adds the files that the cluster's builds read to a set. The Cluster may be nil.
func (c *Cluster) AddReached(into map[string]bool) {
	for i := 0; c != nil && i < len(c.Appliers); i++ {
		if plan := c.Appliers[i].Plan; plan != nil {
			plan.Paths(func(path string) { into[path] = true })
		}
		if rendering := c.Appliers[i].Rendering; rendering != nil {
			for _, template := range rendering.Templates {
				into[template] = true
			}
		}
	}
}
