package deploy

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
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

// planner returns a planner for a source's artifact, or nil if its content is
// not this commit of this repository.
func (c *Cluster) planner(ref Ref) *kustomize.Planner {
	if ref.Kind == kinds.ExternalArtifact {
		return c.generated(ref)
	}
	if ref == c.ownSource {
		return c.Repository.sourcePlanner(c.Root.Prefix, c.ownSourceSpec(), c.dialect)
	}
	if ref.Kind != kinds.GitRepository && ref.Kind != kinds.OCIRepository {
		return nil
	}
	var spec yamlnode.Node
	found := c.lookup(ref)
	if found != nil {
		spec = found.Node.Get("spec")
	}
	isOwn := sameContent(spec, c.ownSourceSpec())
	if !isOwn && c.ownSource.Name == "" && ref.KubeConfig == "" {
		isOwn = c.Repository.ownSources()[ref.Name] || c.sameAsGuessed(ref, spec)
	}
	if !isOwn {
		return nil
	}
	return c.Repository.sourcePlanner(c.Root.Prefix, spec, c.dialect)
}

func (c *Cluster) sameAsGuessed(ref Ref, spec yamlnode.Node) bool {
	for name := range c.Repository.ownSources() {
		if other := c.lookup(Ref{Kind: ref.Kind, Namespace: bootstrapName, Name: name}); other != nil && sameContent(spec, other.Node.Get("spec")) {
			return true
		}
	}
	return false
}

// sameContent reports whether two sources follow one branch of one repository,
// or one stream of OCI artifacts.
func sameContent(a, b yamlnode.Node) bool {
	url := a.Text("url")
	if url == "" || plainURL(url) != plainURL(b.Text("url")) {
		return false
	}
	return revision(a) == revision(b)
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
