package kustomize

import (
	"io/fs"
	"path"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// Named is a remote base or a URL that a kustomization names, read or not.
type Named struct {
	*remote.Content
	// Path is the folder or the file in the source.
	Path      string
	At        release.Location
	reference string
}

// WithRemotes lets a new planner follow URLs into the sources that a tree holds. Remotes may be nil.
func (p *Planner) WithRemotes(tree fs.FS, remotes *remote.Side) *Planner {
	p.view, p.remotes = fetchedView{p.View, Checkout{tree}}, remotes
	return p
}

// Named returns the sources that the build names.
func (kust *Kustomization) Named() []Named {
	var named []Named
	if kust.reachesNamed {
		kust.Walk(func(below *Kustomization) { named = append(named, below.named...) })
	}
	return named
}

func (kust *Kustomization) contentOf(reference string) *remote.Content {
	for _, named := range kust.named {
		if named.reference == reference {
			return named.Content
		}
	}
	return nil
}

// find returns the name in the view that a path or a URL leads to, and what is there.
func (p *Planner) find(kust *Kustomization, reference string, mayBeFolder bool) (string, PathInfo) {
	found := p.stat(kust, reference)
	if found.Type != Absent || p.remotes == nil || !isRemote(reference) {
		return path.Join(kust.name, reference), found
	}
	target, ok := remote.Kustomize(reference, mayBeFolder)
	if !ok {
		return "", found
	}
	target.Nested = source.IsFetched(kust.File)
	content := p.remotes.Open(remote.Use{User: kust.File, Source: target.Source})
	kust.named = append(kust.named, Named{content, target.Path, kust.Location(reference), reference})
	if name := path.Join(content.Dir, target.Path); content.Read() && source.Under(name, content.Dir) {
		return name, p.view.Stat(name)
	}
	return "", found
}

// fetchedView adds the sources of a tree to a view. Kustomize clones them whole.
type fetchedView struct {
	View
	whole Checkout
}

func (v fetchedView) Stat(name string) PathInfo {
	if !source.IsFetched(name) {
		return v.View.Stat(name)
	}
	return v.whole.Stat(name)
}

func (v fetchedView) List(dir string) []string {
	if !source.IsFetched(dir) {
		return v.View.List(dir)
	}
	return v.whole.List(dir)
}

// Settings returns what is equal for two plans that differ at most in the content of their plain resources.
func (kust *Kustomization) Settings() string {
	var text strings.Builder
	kust.Walk(func(below *Kustomization) {
		if !below.reachesNamed && !below.reachesRemote && !below.IsComponent() && below != kust {
			return
		}
		text.WriteString(below.file.ID)
		for _, input := range below.Inputs {
			text.WriteString(input.File.ID)
		}
		if below.fields != nil && len(below.fields.Replacements)+len(below.plugins) > 0 {
			// Those may take a value from any resource.
			text.Write(below.digest[:])
		}
	})
	return text.String()
}
