package deploy

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/parallel"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/flux/internal/artifact"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// The limits of one cluster.
const (
	maxChain    = 50
	maxAppliers = 50_000
)

// maxPasses bounds how often a cluster is evaluated. A Kustomization may need a
// source or variables that a later one applies, and a pass knows all that the
// one before has found.
const maxPasses = 5

// EvaluateRoot follows one entry point.
func (repo *Repository) EvaluateRoot(root *Root) *Cluster {
	c := repo.evaluateWith(root, kustomize.Current)
	if dialect := c.Version.Dialect(); dialect != kustomize.Current {
		// Only a build shows the version of Flux, and so of its kustomize.
		c = repo.evaluateWith(root, dialect)
	}
	c.finishAppliers()
	c.locateErrors()
	c.findReleases()
	c.followFluxd()
	return c
}

func (repo *Repository) evaluateWith(root *Root, dialect kustomize.Dialect) *Cluster {
	var c *Cluster
	for pass := 0; pass == 0 || pass < maxPasses && !c.lookupsHeld(); pass++ {
		c = &Cluster{
			Root: root, Repository: repo, dialect: dialect, previous: c, byRef: map[Ref]*AppliedObject{}, appliers: map[Ref]*Applier{},
			lookups: map[Ref]*Object{}, listed: map[kinds.Kind][]Ref{}, searched: map[kinds.Kind][]Ref{},
		}
		for level := c.entryPoints(); len(level) > 0; {
			if level = c.applyLevel(level); len(level) == 0 {
				// Charts come last, since any Kustomization may apply their values.
				level = c.chartAppliers()
			}
		}
	}
	c.previous, c.lookups, c.searched = nil, nil, nil
	c.Version = c.findVersion()
	return c
}

// entryPoints plans the first appliers of the cluster.
func (c *Cluster) entryPoints() []*Applier {
	switch c.Root.Kind {
	case Umbrella:
		return []*Applier{c.chartEntryPoint()}
	case Loose:
	default:
		return []*Applier{c.entryPoint()}
	}
	var appliers []*Applier
	for _, file := range c.Root.Files {
		applier := &Applier{ID: Ref{Name: file}, undeclared: true, confidence: c.Repository.confidenceOfFile(file)}
		applier.Plan = c.Repository.rawPlannerFor(".", c.dialect).Plan(kustomize.Spec{Path: path.Dir(file), Files: []string{path.Base(file)}})
		c.setVariables(applier, Ref{})
		appliers = append(appliers, applier)
	}
	return appliers
}

// entryPoint plans the root's folder. Where that holds the Kustomization that applies
// it, perhaps patched, the folder is built again as that one says.
func (c *Cluster) entryPoint() *Applier {
	object := c.Root.entryPoint
	for round := 0; ; round++ {
		meta := manifest.MetaOf(object)
		holder := Ref{Kind: kinds.Kustomization, Namespace: cmp.Or(meta.Namespace, bootstrapName), Name: meta.Name}
		applier := &Applier{Spec: object.Get("spec"), undeclared: object.Node == nil, confidence: c.Root.Confidence}
		spec := buildSpec(applier.Spec)
		if spec.Files = c.Root.Files; round == 0 {
			spec.Path = c.Root.Path
		}
		spec.Path = artifact.Clean(spec.Path)
		c.ownSource = sourceRef(holder, applier.Spec.Get("sourceRef"))
		if c.Root.UsesFlux() {
			applier.Plan = c.artifactPlanner(c.Root.Prefix, c.ownSource, c.ownSourceSpec()).Plan(spec)
		} else {
			applier.Plan = c.Repository.rawPlannerFor(".", c.dialect).Plan(spec)
		}
		c.setVariables(applier, holder)
		applier.result = c.Repository.apply(applier)
		self := c.selfAmong(applier.result.objects, holder, spec.Path)
		c.appliesItself = self != nil && artifact.Clean(self.Node.Text("spec", "path")) == c.Root.Path
		if self == nil || round == maxPasses || round > 0 && self.Node.Get("spec").Flow() == applier.Spec.Flow() {
			if self != nil {
				applier.Object, _ = c.add(applier, self)
			}
			if c.Root.IsDeclared() {
				c.Sync = holder
			}
			return applier
		}
		object = self.Node
	}
}

func (c *Cluster) selfAmong(objects []*Object, holder Ref, dir string) *Object {
	var byPath *Object
	for _, object := range objects {
		spec := object.Node.Get("spec")
		if object.Kind != kinds.Kustomization || !c.Root.UsesFlux() || len(c.Root.Files) > 0 || token.In(spec.Text("path")) {
			continue
		}
		if object.Name == holder.Name && cmp.Or(object.Namespace, bootstrapName) == holder.Namespace {
			return object
		}
		name := spec.Text("sourceRef", "name")
		if artifact.Clean(spec.Text("path")) == dir && !spec.Get("kubeConfig").Exists() && byPath == nil &&
			(name == c.ownSource.Name || c.ownSource.Name == "" && c.Repository.ownSources()[name]) {
			byPath = object
		}
	}
	return byPath
}

// applyLevel applies the planned appliers of one depth, and plans the appliers that they apply.
func (c *Cluster) applyLevel(level []*Applier) []*Applier {
	parallel.Each(len(level), func(i int) {
		if applier := level[i]; applier.Plan != nil && applier.result == nil && applier.Err == nil {
			applier.result = c.Repository.apply(applier)
		}
	})
	var next []*Applier
	for _, applier := range level {
		c.Appliers, c.appliers[applier.ID] = append(c.Appliers, applier), applier
		if applier.result == nil {
			continue
		}
		applier.fail(applier.result.err)
		for _, object := range applier.result.objects {
			applied, first := c.add(applier, object)
			if first && (object.Kind == kinds.Kustomization && c.Root.UsesFlux() || object.Kind == kinds.ResourceSet) {
				next = append(next, newApplier(applied))
			}
		}
	}
	for _, applier := range next {
		if c.withinLimits(applier, len(next)) {
			c.plan(applier)
		}
	}
	return next
}

// withinLimits fails an applier that, with those planned beside it, is past the limits of a cluster.
func (c *Cluster) withinLimits(applier *Applier, planned int) bool {
	if applier.depth > maxChain || len(c.Appliers)+planned > maxAppliers {
		applier.fail(source.NewError(release.Location{}, source.Limit("the cluster is past the limit of %d Kustomizations, in chains of up to %d", maxAppliers, maxChain)))
	}
	return applier.Err == nil
}

func (c *Cluster) plan(applier *Applier) {
	if applier.ID.Kind == kinds.ResourceSet {
		applier.result = c.render(applier)
		return
	}
	spec := buildSpec(applier.Spec)
	c.setVariables(applier, applier.ID)
	if index := slices.IndexFunc(append(spec.Components, spec.Path), token.In); index >= 0 {
		applier.Unreadable = fmt.Sprintf("its path %s holds a variable that is not in the repository: set it under flux.vars",
			token.Show(append(spec.Components, spec.Path)[index]))
		return
	}
	from := sourceRef(applier.ID, applier.Spec.Get("sourceRef"))
	planner := c.planner(from)
	if planner == nil {
		applier.Unreadable = fmt.Sprintf("its source, %s %s, is not known to be this repository and branch", from.Kind, from)
		if err := c.open(c.lookup(from)).Failure(); err != nil {
			applier.Unreadable = fmt.Sprintf("its source, %s %s, could not be fetched: %s", from.Kind, from, err)
		}
		return
	}
	spec.Path = artifact.Clean(spec.Path)
	applier.Plan = planner.Plan(spec)
	if generated, ok := planner.View.(*artifact.Generated); ok && generated.Err != nil {
		applier.fail(source.NewError(release.Location{}, fmt.Errorf("its ArtifactGenerator %w", generated.Err)))
	}
}

// fail records why an applier did not build.
func (u *Applier) fail(err *source.Error) {
	if err == nil || u.Err != nil {
		return
	}
	if err == errVariableName {
		err = u.invalidVariable
	}
	reason := token.Show(err.Reason)
	if err.Unreadable {
		u.Unreadable = "it needs content that cannot be read offline: " + reason
		return
	}
	u.Err = &source.Error{At: err.At, Duplicate: err.Duplicate, Reason: reason, Limit: err.Limit}
	if err.At.Path != "" {
		return
	}
	u.Err.At = release.Location{}
	if u.Object != nil {
		u.Err.At = u.Object.Location("spec", "path")
		u.Err.At.Line = 0
	}
}

// locateErrors gives the failure of an entry point that has no object the root's file.
func (c *Cluster) locateErrors() {
	for _, applier := range c.Appliers {
		if applier.Err != nil && applier.Err.At.Path == "" {
			applier.Err.At.Path = cmp.Or(c.Root.File, c.Root.Folder())
		}
	}
}

// finishAppliers applies what depends on Flux's version, and lists the gaps.
func (c *Cluster) finishAppliers() {
	for _, applier := range c.Appliers {
		if applier.result != nil {
			if c.Version.strict && !applier.undeclared {
				applier.fail(applier.result.unset)
			}
			applier.Partial = applier.Partial || len(applier.result.gaps) > 0
			c.Gaps = append(c.Gaps, applier.result.gaps...)
			c.Secrets = append(c.Secrets, applier.result.secrets...)
		}
		if applier.Unreadable != "" {
			file := c.Root.Folder()
			if applier.Object != nil {
				file = applier.Object.Path
			}
			c.Gaps = append(c.Gaps, release.Gap{Path: file, Reason: fmt.Sprintf("%s is not read: %s", applier, applier.Unreadable)})
		}
	}
}
