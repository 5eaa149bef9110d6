package deploy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/argocd/internal/appset"
	"github.com/helmguard/helmguard/release"
)

// Output is what one source renders, one set generates, or a root holds.
type Output struct {
	// Key is equal while its objects are, but for those of the charts that are not rendered.
	Key string
	// Dir is its folder, if it has one. Pinned is that folder in this commit, where another revision is read.
	Dir, Pinned string
	// Objects are those that lead further. With Err, they are what it likely applied before.
	Objects  []*kustomize.Object
	Releases []*Release
	// Files are those that it reads, and Feeds the ones among them that can change any of its objects.
	Files, Feeds []string
	Err          *source.Error
	// Outdated is why today's kustomize refuses what version 4 builds.
	Outdated *source.Error
	Unread   []Unread
	// Assumes names, as a clause, what had to be assumed to read it.
	Assumes string
	Remotes []*remote.Content

	// generated is indexed like Objects.
	generated []appset.Application
	secrets   []string
	// rendered holds all objects of the charts that are rendered.
	rendered []*kustomize.Object
	// complete returns all objects. Few changes need those, so they are read on demand.
	complete func() ([]*kustomize.Object, *source.Error)
}

// Unread is a part of an output that cannot be read offline.
type Unread struct {
	// Name says what it is, and Version what of it is asked for.
	Name, Version string
	// Reason is a clause.
	Reason string
	// Path, if set, is a file or a folder of this commit whose edits change it.
	Path string
	At   release.Location
	// Fetchable is set for what --source or --fetch would read, and Err is why that has failed.
	Fetchable bool
	Err       error
	// Selects is set for a part of a set that only decides which Applications there are.
	Selects bool
}

// Complete returns all objects, but for those of the charts that are not rendered.
func (o *Output) Complete() ([]*kustomize.Object, *source.Error) {
	switch {
	case o.Err != nil:
		return o.Objects, o.Err
	case o.complete != nil:
		objects, err := o.complete()
		return slices.Concat(objects, o.rendered), err
	case o.rendered != nil:
		return o.rendered, nil
	default:
		return o.Objects, nil
	}
}

func (o *Output) fail(err *source.Error) { o.Err = cmp.Or(o.Err, err) }

// add keeps the objects that lead further.
func (o *Output) add(objects []*kustomize.Object) {
	o.Objects = append(o.Objects, slices.DeleteFunc(slices.Clone(objects), func(object *kustomize.Object) bool { return !leadsFurther(object) })...)
}

// feed notes a file that can change any object.
func (o *Output) feed(names ...string) {
	o.Files, o.Feeds = append(o.Files, names...), append(o.Feeds, names...)
}

func (o *Output) gaps(owner *Owner) (gaps []release.Gap) {
	for _, unread := range o.Unread {
		at := cmp.Or(unread.At, owner.Location())
		gaps = append(gaps, release.Gap{Path: at.Path, Reason: fmt.Sprintf("%s is not read: %s", unread.Name, unread.Reason)})
	}
	if o.Err != nil {
		gaps = append(gaps, FailureGap(owner, o.Err))
	}
	return gaps
}

// FailureGap returns the gap for an owner that does not render.
func FailureGap(owner *Owner, err *source.Error) release.Gap {
	return release.Gap{Path: cmp.Or(err.At.Path, owner.Location().Path), Reason: fmt.Sprintf("%s does not render: %s", owner, err.Reason)}
}
