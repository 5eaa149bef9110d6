package upgrade

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/release"
)

// effect is what an upgrade does to one object. The worse ones come first.
type effect int

const (
	rejected effect = iota
	deleted
	detached
	// undecided is rejected or accepted, by something that only the cluster knows.
	undecided
)

// harm is one thing that an upgrade does to one object of base. Equal harms are the same harm.
type harm struct {
	effect effect
	object release.Object
	// field is the path of what is rejected or decides the deletion, and old its value in base.
	field, old string
	// reason is a clause for what is rejected, undecided or scaled away.
	reason string
}

// objectKey is how Helm matches the objects of two manifests.
type objectKey struct{ kind, namespace, name string }

func keyOf(object *chart.Object) objectKey {
	return objectKey{object.Kind, object.Namespace, object.Name}
}

// manifest is a rendering, with each object's effective namespace.
type manifest struct {
	// objects are in order, and without the hooks.
	objects      []*chart.Object
	byKey, hooks map[objectKey]*chart.Object
	// prunesFirst is set where a rejection does not stop the deletions.
	prunesFirst bool
}

func newManifest(objects []chart.Object, namespace string) *manifest {
	m := &manifest{byKey: map[objectKey]*chart.Object{}, hooks: map[objectKey]*chart.Object{}}
	for _, object := range objects {
		if object.Namespace = object.NamespaceIn(namespace); object.Hook {
			m.hooks[keyOf(&object)] = &object
		} else {
			m.objects, m.byKey[keyOf(&object)] = append(m.objects, &object), &object
		}
	}
	return m
}

// compare returns all that Helm's upgrade from one manifest to another harms, the worst first.
func compare(base, head *manifest) []harm {
	var harms []harm
	for _, was := range base.objects {
		is, hook := head.byKey[keyOf(was)], head.hooks[keyOf(was)]
		switch {
		case is != nil:
			harms = slices.Concat(harms, updateHarms(was, is), scaledAway(was, is))
		case was.Kept && (hook == nil || !hook.Recreated && !hook.Transient):
		case was.HoldsData():
			harms = append(harms, loss(deleted, was))
		case was.DeletesClaims:
			harms = append(harms, claimLosses(was, "whenDeleted")...)
		}
		if is == nil {
			harms = append(harms, takenPorts(was, head)...)
		}
	}
	harms = append(harms, detachments(base, head, objectsOf(harms, deleted))...)
	rank := func(h harm) effect {
		if h.effect == deleted && base.prunesFirst {
			return rejected - 1
		}
		return h.effect
	}
	slices.SortStableFunc(harms, func(a, b harm) int { return cmp.Compare(rank(a), rank(b)) })
	return harms
}

// forced is the field of a deletion that takes the place of a rejection.
const forced = "Force=true"

// updateHarms are the rejections of an object that stays, or with force what becomes of them.
func updateHarms(was, is *chart.Object) []harm {
	harms := rejections(was, is)
	switch {
	case !was.Forced && !is.Forced:
		return harms
	case objectsOf(harms, rejected) == nil:
		return nil
	case was.HoldsData():
		return []harm{{effect: deleted, object: was.Model(release.Deleted), field: forced}}
	case was.DeletesClaims:
		harms = claimLosses(was, "whenDeleted")
		for i := range harms {
			harms[i].reason = "with " + forced + " it is deleted and made anew"
		}
		return harms
	default:
		return nil
	}
}

func loss(what effect, object *chart.Object) harm {
	fate := release.Deleted
	if what == detached {
		fate = release.LeftBehind
	}
	return harm{effect: what, object: object.Model(fate)}
}

const retentionPolicy = "persistentVolumeClaimRetentionPolicy."

// claimLosses are the deletions of the claims that a StatefulSet's templates made, by one key of its retention policy.
func claimLosses(set *chart.Object, policy string) []harm {
	var harms []harm
	for _, template := range set.Claims {
		harms = append(harms, harm{effect: deleted, object: new(set.ClaimOf(template)).Model(release.Deleted), field: retentionPolicy + policy})
	}
	return harms
}

// scaledAway are the claims that a StatefulSet deletes with the replicas that it loses.
func scaledAway(was, is *chart.Object) []harm {
	if !is.ScalesClaims || is.Replicas < 0 || is.Replicas >= was.Replicas {
		return nil
	}
	harms := claimLosses(was, "whenScaled")
	for i := range harms {
		harms[i].reason = fmt.Sprintf("it goes from %d replicas to %d", was.Replicas, is.Replicas)
	}
	return harms
}

// uninstalled returns what is lost when a failed upgrade is uninstalled. Helm then goes by
// the manifest of that upgrade, and by the keep that it has.
func uninstalled(base, head *manifest) []harm {
	var harms []harm
	for _, was := range base.objects {
		switch is := head.byKey[keyOf(was)]; {
		case is == nil || is.Kept:
		case was.HoldsData():
			harms = append(harms, loss(deleted, was))
		case was.DeletesClaims:
			harms = append(harms, claimLosses(was, "whenDeleted")...)
		}
	}
	return harms
}
