package deploy

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// open returns what is known of the content of a GitRepository or an OCIRepository.
// It returns nil for any other object, and for one that does not say what it holds.
func (c *Cluster) open(object *AppliedObject) *remote.Content {
	spec := object.spec()
	if text := spec.Text("url") + spec.Get("ref").Flow(); spec.Text("url") == "" || token.In(text) || strings.Contains(text, "${") {
		return nil
	}
	var from release.Source
	switch object.Kind {
	case kinds.GitRepository:
		from = GitSource(spec)
		from.Own = c.hasOwnURL(object)
	case kinds.OCIRepository:
		from = ociSource(spec)
	default:
		return nil
	}
	from.Nested = source.IsFetched(object.Path)
	return c.Repository.options.Remotes.Open(remote.Use{User: fmt.Sprint(c.Root.Folder(), " ", object.Ref), Source: from})
}

// GitSource mirrors the order of Clone in fluxcd/pkg/git: a commit wins over a name, that over a range, a tag and a branch.
func GitSource(spec yamlnode.Node) release.Source {
	from, ref := release.Source{Kind: release.GitSource, Address: spec.Text("url")}, spec.Get("ref")
	switch {
	case ref.Text("commit")+ref.Text("name") != "":
		from.Ref = cmp.Or(ref.Text("commit"), ref.Text("name"))
	case ref.Text("semver") != "":
		from.Range = ref.Text("semver")
	case ref.Text("tag") != "":
		from.Ref = "refs/tags/" + ref.Text("tag")
	default:
		from.Ref = "refs/heads/" + cmp.Or(ref.Text("branch"), "master")
	}
	return from
}

func ociSource(spec yamlnode.Node) release.Source {
	from, ref := release.Source{Kind: release.OCISource, Address: spec.Text("url"), Layer: spec.Text("layerSelector", "mediaType")}, spec.Get("ref")
	if ref.Text("digest") == "" && ref.Text("semver") != "" {
		from.Range, from.Filter = ref.Text("semver"), ref.Text("semverFilter")
	} else {
		from.Ref = cmp.Or(ref.Text("digest"), ref.Text("tag"), "latest")
	}
	return from
}

func (c *Cluster) hasOwnURL(object *AppliedObject) bool {
	return sameURL(object.spec(), c.ownSourceSpec()) || c.ownSource.Name == "" && c.sameAsGuessed(object.Ref, object.spec(), sameURL)
}

// followsOwnTag reports whether an object, which may be nil, holds this repository at a tag or a commit.
func (c *Cluster) followsOwnTag(object *AppliedObject) bool {
	if object == nil || object.Kind != kinds.GitRepository || !c.hasOwnURL(object) {
		return false
	}
	ref := GitSource(object.spec()).Ref
	return !strings.HasPrefix(ref, "refs/") || strings.HasPrefix(ref, "refs/tags/")
}

// submodule is one that a source checks out.
type submodule struct {
	*remote.Content
	path string
}

// submodulesOf returns the submodules under a prefix. A GitRepository has them only with recurseSubmodules.
func (repo *Repository) submodulesOf(prefix string, spec yamlnode.Node) []submodule {
	if url := spec.Text("url"); url != "" && !strings.HasPrefix(url, "oci://") && !spec.True("recurseSubmodules") {
		return nil
	}
	return repo.submodules.Get(prefix, func() (found []submodule) {
		for _, name := range remote.Submodules(repo.Tree, source.FetchedDirOf(prefix)) {
			if source.Under(name, prefix) {
				found = append(found, submodule{repo.options.Remotes.Open(remote.Use{User: name, Source: remote.Submodule(repo.Tree, name)}), name})
			}
		}
		return found
	})
}
