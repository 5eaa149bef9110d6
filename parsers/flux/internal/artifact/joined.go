package artifact

import (
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// Joined is a source with folders that other repositories fill: its submodules, and what it includes.
type Joined struct {
	*Source
	// Parts are laid over the source in order.
	Parts []Part
}

// Part is what one other repository puts into an artifact.
type Part struct {
	// View is nil where it is not read.
	View     kustomize.View
	From, To string
}

// inner returns where the part has a name that lies under To.
func (p Part) inner(name string) string {
	if p.To != "." {
		name = strings.TrimPrefix(name, p.To)
	}
	return Clean(path.Join(p.From, name))
}

// Stat implements [kustomize.View].
func (j *Joined) Stat(name string) kustomize.PathInfo {
	own := j.Source.Stat(name)
	for _, part := range slices.Backward(j.Parts) {
		switch {
		case !source.Under(name, part.To):
			if source.Under(part.To, name) && own.Type == kustomize.Absent {
				own.Type = kustomize.Folder
			}
			continue
		case part.View == nil:
			return kustomize.PathInfo{Type: kustomize.Foreign, Path: name}
		}
		info := part.View.Stat(part.inner(name))
		if info.Type == kustomize.File && j.Ignore.matches(name, false) {
			info.Type = kustomize.Ignored
		}
		// To the source itself, all of a submodule is foreign.
		if info.Type != kustomize.Absent || own.Type == kustomize.Foreign {
			return info
		}
	}
	return own
}

// List implements [kustomize.View].
func (j *Joined) List(dir string) []string {
	names := slices.Clone(j.Source.List(dir))
	for _, part := range j.Parts {
		if part.To != dir && source.Under(part.To, dir) {
			first, _, _ := strings.Cut(Part{To: dir}.inner(part.To), "/")
			names = append(names, first)
		} else if part.View != nil && source.Under(dir, part.To) {
			names = append(names, part.View.List(part.inner(dir))...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
