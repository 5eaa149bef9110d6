package deploy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// Origin is one place at which a build or a chart takes content from outside this commit, read or not.
type Origin struct {
	*remote.Content
	// Applier has the build, or else applies Release, whose chart it is.
	Applier *Applier
	Release *Release
	// Object is the source. For a remote base or a submodule it is nil.
	Object *AppliedObject
	// At is where the version is named, which may be in another source.
	At release.Location
	// Key is equal for the same thing at another version. Name is for people.
	Key, Name string
	// OwnTag is set for this repository at a tag or a commit.
	OwnTag bool
}

type origins struct {
	all   []*Origin
	byDir map[string][]*Origin
}

// Origins lists those of a cluster, which may be nil.
func (c *Cluster) Origins() []*Origin {
	if c == nil {
		return nil
	}
	if c.origins != nil {
		return c.origins.all
	}
	c.origins = &origins{byDir: map[string][]*Origin{}}
	add := func(applier *Applier, r *Release, found []*Origin) {
		for _, o := range found {
			o.Applier, o.Release = applier, r
			c.origins.all, c.origins.byDir[o.Dir] = append(c.origins.all, o), append(c.origins.byDir[o.Dir], o)
		}
	}
	for _, applier := range c.Appliers {
		if applier.Rendering == nil && applier.ID.Kind != kinds.ResourceSet && (applier.Parent == nil || applier.Parent.Failure() == nil) {
			add(applier, nil, c.originsOfBuild(applier))
		}
	}
	for _, r := range c.Releases {
		if r.Chart.from.Kind != "" {
			add(r.Applier(), r, c.originsOfSource(r.Chart.from, func() []string { return []string{r.Chart.folder} }, 0))
		}
	}
	return c.origins.all
}

func (c *Cluster) originsOfBuild(applier *Applier) []*Origin {
	ref := c.ownSource
	if !applier.IsEntryPoint() {
		ref = sourceRef(applier.ID, applier.Spec.Get("sourceRef"))
	}
	found := c.originsOfSource(ref, func() (paths []string) {
		if applier.Plan != nil {
			applier.Plan.Paths(func(name string) { paths = append(paths, name) })
			for _, unread := range applier.Plan.Remotes() {
				paths = append(paths, unread.Path)
			}
		}
		return paths
	}, 0)
	if applier.Plan == nil {
		return found
	}
	for _, named := range applier.Plan.Named() {
		address := remote.KeyOf(named.Address)
		found = append(found, &Origin{Content: named.Content, At: named.At, Name: address, Key: source.VersionInURL().ReplaceAllString(address, "*") + "//" + named.Path})
	}
	return found
}

// originsOfSource returns what an artifact is made from. Of its submodules, only those count that hold one of the used paths.
func (c *Cluster) originsOfSource(ref Ref, used func() []string, depth int) (found []*Origin) {
	if ref.Kind == kinds.ExternalArtifact {
		for _, from := range c.sourcesOfArtifact(ref) {
			if from.Kind != kinds.ExternalArtifact {
				found = append(found, c.originsOfSource(from, used, depth)...)
			}
		}
		return found
	}
	object, prefix := c.Find(ref), c.Root.Prefix
	spec := object.spec()
	if ref == c.ownSource {
		spec = c.ownSourceSpec()
	} else if !c.isThisCommit(ref, spec) {
		content := c.open(object)
		if content == nil {
			return nil
		}
		name := fmt.Sprintf("%s %s", ref.Kind, ref)
		found, prefix = []*Origin{{Content: content, Object: object, At: object.Location("spec", "ref"), Key: name, Name: name, OwnTag: c.followsOwnTag(object)}}, content.Dir
	}
	if prefix == "" {
		return found
	}
	for _, module := range c.Repository.submodulesOf(prefix, spec) {
		if slices.ContainsFunc(used(), func(name string) bool {
			return source.Under(name, module.path) || module.Read() && source.Under(name, module.Dir)
		}) {
			found = append(found, &Origin{Content: module.Content, At: release.Location{Path: module.path}, Key: source.Unversioned(module.path), Name: module.path})
		}
	}
	for _, include := range spec.Items("include") {
		if depth < maxIncluded {
			found = append(found, c.originsOfSource(includedRef(ref, include), used, depth+1)...)
		}
	}
	return found
}

// OriginsOf returns the origins that lead to some files of an applier or of its release, which may be nil. The nearest come first.
func (c *Cluster) OriginsOf(applier *Applier, r *Release, paths ...string) []*Origin {
	if len(c.Origins()) == 0 {
		return nil
	}
	var found []*Origin
	seen := map[string]bool{"": true}
	for queue := slices.Clone(paths); len(queue) > 0; queue = queue[1:] {
		dir := source.FetchedDirOf(queue[0])
		if seen[dir] {
			continue
		}
		seen[dir] = true
		// Several may name one version.
		all := c.origins.byDir[dir]
		own := slices.DeleteFunc(slices.Clone(all), func(o *Origin) bool { return !o.Feeds(applier, r) })
		if len(own) == 0 {
			own = all
		}
		for _, o := range own {
			found, queue = append(found, o), append(queue, o.At.Path)
		}
	}
	return found
}

// Feeds reports whether the origin is that of a release's chart, or of a build at or above an applier.
func (o *Origin) Feeds(applier *Applier, r *Release) bool {
	if o.Release != nil && o.Release == r {
		return true
	}
	for ; applier != nil; applier = applier.Parent {
		if o.Release == nil && o.Applier == applier || o.Release != nil && o.Release.AppliedObject == applier.Object {
			return true
		}
	}
	return false
}

// InRepository returns a location, or for one in a fetched file the line of this repository that leads there.
func (c *Cluster) InRepository(applier *Applier, at release.Location) release.Location {
	if !source.IsFetched(at.Path) {
		return at
	}
	for _, o := range c.OriginsOf(applier, nil, at.Path) {
		if !source.IsFetched(o.At.Path) {
			return o.At
		}
	}
	return release.Location{Path: cmp.Or(c.Root.File, c.Root.Folder())}
}

// AtNextTag returns the cluster as it is once the tags of this repository that it follows hold this commit, and nil if it follows none.
func (c *Cluster) AtNextTag() *Cluster {
	if !slices.ContainsFunc(c.Origins(), func(o *Origin) bool { return o.OwnTag }) {
		return nil
	}
	return c.Repository.AtNextTag().EvaluateRoot(c.Root)
}

// SameSettings reports whether an applier does to any content what its counterpart, which may be nil, does.
func (u *Applier) SameSettings(counterpart *Applier) bool {
	settings := func(of *Applier) string {
		spec := of.Spec
		for _, unused := range []string{"interval", "retryInterval", "timeout", "images", "dependsOn", "healthChecks", "wait"} {
			if spec.Get(unused).Node != nil {
				spec = spec.With(yamlnode.Node{}, unused)
			}
		}
		return spec.Flow() + of.KubeConfig
	}
	return counterpart != nil && settings(u) == settings(counterpart) && u.SameVariables(counterpart)
}

// SameContentSettings reports whether two origins take the same of one version.
func (o *Origin) SameContentSettings(other *Origin) bool {
	return maps.Equal(contentSettings(o.Object.spec()), contentSettings(other.Object.spec()))
}
