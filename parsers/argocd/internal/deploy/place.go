package deploy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/release"
)

// place is a repository at a revision.
type place struct {
	url, revision string
	// top is the folder of the tree that holds it, or "" if none does.
	top string
	// own is set for this repository, at any revision.
	own     bool
	content *remote.Content
}

// locate finds a repository. One that may be this one is so if what is read from it exists here.
func (repo *Repository) locate(out *Output, owner *Owner, use, url, revision string, exists func() bool) place {
	key := urlKey(url)
	at := place{url: url, revision: revision, own: repo.facts.URLs[key] || !isOCI(url) && (key == "" || isMirror(key, repo.facts.URLs)) && exists()}
	revision = owner.text(revision)
	if at.own && repo.isUnderTest(revision) {
		at.top = "."
		return at
	}
	if key == "" && !isOCI(url) || token.In(url+revision) {
		return at
	}
	wanted := release.Source{Kind: release.GitSource, Address: url, Own: at.own, Nested: !owner.IsTop() && source.IsFetched(owner.Object.Path)}
	switch {
	case strings.ContainsAny(revision, "*^~<>=| "):
		wanted.Range = revision
	case revision != "HEAD":
		wanted.Ref = revision
	}
	if isOCI(url) {
		wanted.Kind = release.OCISource
	}
	at.content = repo.open(out, owner, use, wanted)
	at.top = at.content.Dir
	return at
}

func (repo *Repository) open(out *Output, owner *Owner, use string, wanted release.Source) *remote.Content {
	content := repo.remotes.Open(remote.Use{User: owner.ID() + " " + use, Source: wanted})
	out.Remotes = append(out.Remotes, content)
	return content
}

// isUnderTest reports whether a revision of this repository is the one that the change is merged into.
func (repo *Repository) isUnderTest(revision string) bool {
	branch := strings.TrimPrefix(revision, "refs/heads/")
	return slices.Contains([]string{"", "HEAD", "main", "master"}, branch) || token.In(revision) || slices.Contains(repo.options.Branches(), branch)
}

// find returns the name in the tree of a path in a place, or "" where that is not read. Argo CD checks submodules out too.
func (repo *Repository) find(out *Output, owner *Owner, at *place, name string) string {
	if at.top == "" {
		return ""
	}
	name = path.Join(at.top, name)
	submodule := source.SubmoduleOf(repo.Tree, name)
	if submodule == "" {
		return name
	}
	at.content = repo.open(out, owner, submodule, remote.Submodule(repo.Tree, submodule))
	if at.revision, at.own = at.content.Ref, false; !at.content.Read() {
		return ""
	}
	return path.Join(at.content.Dir, strings.TrimPrefix(name, submodule))
}

// reason says in a clause why a place is not read.
func (at place) reason() string {
	switch err := at.content.Failure(); {
	case err != nil:
		return fmt.Sprintf("it could not be fetched: %s", err)
	case at.content == nil:
		return "its repository or its revision is not known"
	case at.own:
		return "it is at another revision of this repository"
	default:
		return "it is in another repository"
	}
}

// unread describes a path of a place that is not read.
func (at place) unread(name string) Unread {
	return Unread{
		Name: strings.TrimSuffix(redact.Address(token.Show(at.url))+"//"+token.Show(name), "//."), Version: token.Show(at.revision),
		Reason: at.reason(), Fetchable: at.content != nil, Err: at.content.Failure(),
	}
}
