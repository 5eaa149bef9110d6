package compare

import (
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// loss is the deletion of an object of base that holds data.
type loss struct {
	object *deploy.AppliedObject
	cause  func() release.Location
	// detail says in whole sentences how Flux comes to delete it, and is empty where it is simply pruned.
	detail, assumes string
	// forced is set where it is deleted to be made anew, which no mark against pruning stops.
	forced bool
}

// lossOf returns nil unless Flux deletes an object, or nothing keeps it from that. Is, which may be nil, is the object in head.
func (d *clusterDiff) lossOf(was, is *deploy.AppliedObject) *loss {
	if is == nil {
		return d.pruned(was)
	}
	if t := d.transferOf(was, is); t != nil && (!t.ofSync || !d.syncIsRefused()) {
		l := &loss{
			object: was, assumes: t.assumes, cause: func() release.Location { return d.causeOfTransfer(t) },
			detail: fmt.Sprintf("%s %s moves from %s to %s. Unless the new one takes it over in time, the old one prunes it.", was.Kind, was.Ref, t.before.Applier(), t.after.Applier()),
		}
		if t.ofSync {
			l.detail = fmt.Sprintf("Kustomization %s is deleted. Unless its successor takes over %s %s in time, it prunes that.", d.base.Sync, was.Kind, was.Ref)
		} else if counterpart(t.before.Applier(), d.head) != nil {
			// One that is deleted always acts first; between two that stay, the new one mostly does.
			l.assumes = "the old one acts first"
		}
		return l
	}
	for i := 0; len(was.Appliers) > 1 && i < len(was.Appliers); i++ {
		if applier := was.Appliers[i]; !slices.Contains(is.Appliers, counterpart(applier, d.head)) {
			if l := d.pruned(was.By(applier)); l != nil {
				l.detail = fmt.Sprintf("Several Kustomizations apply %s %s. The one that drops it prunes it, whenever it was the last to apply it.", was.Kind, was.Ref)
				return l
			}
		}
	}
	return d.recreated(was, is)
}

// pruned is lossOf for an object that its applier no longer has.
func (d *clusterDiff) pruned(was *deploy.AppliedObject) *loss {
	p := d.pruningOf(was)
	if !p.deleted || failsIn(was.Applier(), d.head) {
		return nil
	}
	l := &loss{object: was, assumes: p.assumes, cause: func() release.Location { return d.causes.removal(was, d.base) }}
	if d.mayBeRespelled(was) {
		l.assumes = "its new name, which holds a variable that is not known, is another"
	} else if d.hiddenBy(was) != "" {
		l.assumes = fmt.Sprintf("the content that cannot be read offline does not hold the %s", was.Kind)
	}
	return l
}

// mayBeRespelled reports whether head has a new object that may be one of base under other variables.
func (d *clusterDiff) mayBeRespelled(was *deploy.AppliedObject) bool {
	return d.head != nil && slices.ContainsFunc(d.head.Objects, func(is *deploy.AppliedObject) bool {
		return is.Kind == was.Kind && token.In(was.Ref.Namespace+was.Name+is.Ref.Namespace+is.Name) && mayBeSameObject(was.Ref, is.Ref) && d.base.Find(is.Ref) == nil
	})
}

// recreated finds a claim that Flux deletes in order to change an immutable field.
func (d *clusterDiff) recreated(was, is *deploy.AppliedObject) *loss {
	if was.Kind != kinds.PVC || was.Object == is.Object {
		return nil
	}
	// As in shouldForceApply of fluxcd/pkg/ssa, a mark that only the claim in the cluster has counts too.
	marks := is.Applier().Marks()
	_, forced := is.Marked(marks.Force)
	_, wasForced := was.Marked(marks.Force)
	_, spared := is.Marked(slices.Concat(marks.Once, marks.Skip))
	if spared || !forced && !wasForced && !is.Applier().Forces() {
		return nil
	}
	before, _ := was.Complete()
	after, _ := is.Complete()
	for _, key := range []string{"storageClassName", "accessModes", "volumeName"} {
		if old, now := before.Get("spec", key), after.Get("spec", key); old.Exists() && now.Exists() && old.Flow() != now.Flow() && !token.In(old.Flow()+now.Flow()) {
			return &loss{
				object: was, forced: true, detail: fmt.Sprintf("A PVC's %s cannot change, so with force Flux deletes the PVC and makes it anew.", key),
				cause: func() release.Location {
					q := cause.Query{Old: []string{old.Text()}, New: []string{now.Text()}, Keys: map[string]int{key: cause.MaxWeight}}
					q.Base, q.Head = objectSpans(was, d.base.Repository), objectSpans(is, d.head.Repository)
					at, _ := d.causes.Find(q)
					return at
				},
			}
		}
	}
	return nil
}

// inHead returns the object of head that has a Ref, or nil.
func (d *clusterDiff) inHead(ref deploy.Ref) *deploy.AppliedObject {
	if d.head == nil {
		return nil
	}
	return d.head.Find(ref)
}

// changedOthers returns the objects of a kind that only a complete build shows, from the appliers that the change touches.
func changedOthers(c *deploy.Cluster, kind string) []*deploy.AppliedObject {
	var objects []*deploy.AppliedObject
	for _, applier := range c.Appliers {
		if applier.Changed() {
			objects = append(objects, c.Others(applier, kind)...)
		}
	}
	return objects
}

func modelOf(ref deploy.Ref) release.Object {
	return release.Object{Kind: string(ref.Kind), Namespace: token.Show(ref.Namespace), Name: token.Show(ref.Name)}
}

// addTo lists the object in an effect, with the step that keeps it if that is not a Kustomization's usual one.
func (l *loss) addTo(effect *release.Effect) {
	effect.Pruned = append(effect.Pruned, l.model())
	if applier := l.object.Applier(); l.forced {
		effect.ToKeep = "add a PVC under a new name beside the old one, and copy the data into it"
	} else if applier.ID.Kind == kinds.ResourceSet {
		effect.ToKeep = fmt.Sprintf("annotate what is pruned `%s` in an earlier merge", applier.Marks().Keep[0])
	}
}

func (l *loss) model() release.Object {
	object := modelOf(l.object.Ref)
	if object.Fate = release.Pruned; l.object.Kind == kinds.PVC {
		complete, _ := l.object.Complete()
		object.Size = token.Show(complete.Text("spec", "resources", "requests", "storage"))
	}
	return object
}
