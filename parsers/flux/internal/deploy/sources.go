package deploy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/artifact"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
)

// sourceRef resolves a reference, whose namespace defaults to that of its holder.
func sourceRef(holder Ref, reference yamlnode.Node) Ref {
	return Ref{
		KubeConfig: holder.KubeConfig, Kind: kinds.Kind(reference.Text("kind")),
		Namespace: cmp.Or(reference.Text("namespace"), holder.Namespace), Name: reference.Text("name"),
	}
}

// ownSourceSpec returns the spec of the root's source, as far as it is known.
func (c *Cluster) ownSourceSpec() yamlnode.Node {
	own := c.ownSource
	if own.Name == "" {
		own = Ref{Kind: kinds.GitRepository, Namespace: bootstrapName, Name: bootstrapName}
	}
	if found := c.lookup(own); found != nil {
		return found.Node.Get("spec")
	}
	return c.Root.source.Get("spec")
}

// planner returns a planner for a source's artifact, or nil if that is not read.
func (c *Cluster) planner(ref Ref) *kustomize.Planner {
	switch {
	case ref.Kind == kinds.ExternalArtifact:
		return c.generated(ref)
	case ref == c.ownSource:
		return c.artifactPlanner(c.Root.Prefix, ref, c.ownSourceSpec())
	case ref.Kind != kinds.GitRepository && ref.Kind != kinds.OCIRepository:
		return nil
	}
	found := c.lookup(ref)
	if c.isThisCommit(ref, found.spec()) || c.Repository.options.atNextTag && c.followsOwnTag(found) {
		return c.artifactPlanner(c.Root.Prefix, ref, found.spec())
	}
	if content := c.open(found); content.Read() {
		return c.artifactPlanner(content.Dir, ref, found.spec())
	}
	return nil
}

// spec is empty for the nil object.
func (p *AppliedObject) spec() yamlnode.Node {
	if p == nil {
		return yamlnode.Node{}
	}
	return p.Node.Get("spec")
}

// isThisCommit reports whether a source holds what the root's does.
func (c *Cluster) isThisCommit(ref Ref, spec yamlnode.Node) bool {
	if ref == c.ownSource || sameContent(spec, c.ownSourceSpec()) {
		return true
	}
	return c.ownSource.Name == "" && ref.KubeConfig == "" && (c.Repository.ownSources()[ref.Name] || c.sameAsGuessed(ref, spec, sameContent))
}

// artifactPlanner sees a folder as a source does, with its submodules and what it includes.
func (c *Cluster) artifactPlanner(prefix string, ref Ref, spec yamlnode.Node) *kustomize.Planner {
	repo := c.Repository
	own := repo.sourcePlanner(prefix, spec, c.dialect)
	var parts []artifact.Part
	for _, module := range repo.submodulesOf(prefix, spec) {
		if module.Read() {
			parts = append(parts, artifact.Part{View: repo.rawPlanner(module.Dir).View, To: relative(module.path, prefix)})
		}
	}
	for _, include := range spec.Items("include") {
		part := artifact.Part{From: include.Text("fromPath"), To: artifact.Clean(cmp.Or(include.Text("toPath"), include.Text("repository", "name")))}
		if !slices.Contains(c.including, ref) && len(c.including) < maxIncluded {
			c.including = append(c.including, ref)
			if planner := c.planner(includedRef(ref, include)); planner != nil {
				part.View = planner.View
			}
			c.including = c.including[:len(c.including)-1]
		}
		parts = append(parts, part)
	}
	if parts == nil {
		return own
	}
	key := fmt.Sprintf("joined %p", own)
	for _, part := range parts {
		key += fmt.Sprintf(" %p %q %q", part.View, part.From, part.To)
	}
	return repo.planners.Get(key, func() *kustomize.Planner {
		return repo.newPlanner(&artifact.Joined{Source: own.View.(*artifact.Source), Parts: parts}, c.dialect)
	})
}

// maxIncluded bounds sources that include each other. Those past it are not read.
const maxIncluded = 4

func includedRef(holder Ref, include yamlnode.Node) Ref {
	return Ref{holder.KubeConfig, kinds.GitRepository, holder.Namespace, include.Text("repository", "name")}
}

func (c *Cluster) sameAsGuessed(ref Ref, spec yamlnode.Node, same func(a, b yamlnode.Node) bool) bool {
	for name := range c.Repository.ownSources() {
		if other := c.lookup(Ref{Kind: ref.Kind, Namespace: bootstrapName, Name: name}); other != nil && same(spec, other.Node.Get("spec")) {
			return true
		}
	}
	return false
}

// sameContent reports whether two sources follow one branch of one repository,
// or one stream of OCI artifacts.
func sameContent(a, b yamlnode.Node) bool {
	return sameURL(a, b) && revision(a) == revision(b)
}

func sameURL(a, b yamlnode.Node) bool {
	return a.Text("url") != "" && plainURL(a.Text("url")) == plainURL(b.Text("url"))
}

func revision(spec yamlnode.Node) string {
	ref := spec.Get("ref")
	if strings.HasPrefix(spec.Text("url"), "oci://") {
		// CI moves tags; only a digest certainly stands still.
		return fmt.Sprint(ref.Get("digest").Exists())
	}
	name := cmp.Or(ref.Text("commit"), ref.Text("name"), ref.Text("semver"), ref.Text("tag"), ref.Text("branch"), "master")
	return strings.TrimPrefix(strings.TrimPrefix(name, "refs/heads/"), "refs/tags/")
}

// plainURL makes the SSH and HTTPS addresses of one repository equal.
func plainURL(url string) string {
	url = strings.ToLower(url)
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	host, rest, _ := strings.Cut(url, "/")
	host, _, _ = strings.Cut(host[strings.LastIndex(host, "@")+1:], ":")
	return host + "/" + strings.TrimSuffix(strings.TrimSuffix(rest, "/"), ".git")
}
