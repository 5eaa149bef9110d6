package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// This file mirrors autoSync and finalizeApplicationDeletion of Argo CD v3.5, and deleteInCluster of its
// ApplicationSet controller. An object's own protections count from base, since one that is dropped is never updated.

type state int

// What becomes of an object, from the mildest.
const (
	kept state = iota
	// byHand is left to a person, or to a setting outside the repository.
	byHand
	deleted
)

// fate is what becomes of an object of base that its owner lets go of.
type fate struct {
	state state
	// why is a clause in which "it" is the object.
	why string
	// cascaded is set where it goes with its owner, and not by a prune.
	cascaded bool
}

func newFate(s state, format string, arguments ...any) fate {
	return fate{state: s, why: fmt.Sprintf(format, arguments...)}
}

// option returns the value of one of an object's own sync options. The object may be nil.
func option(object *kustomize.Object, name string) string {
	if object == nil {
		return ""
	}
	return kube.SyncOption(object.Node.Text("metadata", "annotations", kube.SyncOptions), name)
}

// maxChain ends a chain of owners that apply each other.
const maxChain = 64

// fateOf says what becomes of an owner of base that head does not have.
func (d *diff) fateOf(was *deploy.Owner, depth int) fate {
	if was.Appliers == nil || depth > maxChain {
		return newFate(byHand, "nothing in the repository applies it")
	}
	// Of several, any may be the one that tracks it. A cycle goes no further than the parent.
	var worst fate
	for i, applier := range was.Appliers {
		f := newFate(byHand, "it is applied only by what it applies itself")
		if applier == was.Parent || d.other[applier] != nil {
			f = d.leaving(applier, was.Object, depth+1)
		}
		if i == 0 || f.state > worst.state {
			worst = f
		}
	}
	return worst
}

// leaving says what becomes of an object that an owner of base no longer applies. With nil, that is a release's.
func (d *diff) leaving(was *deploy.Owner, object *kustomize.Object, depth int) fate {
	is := d.other[was]
	switch {
	case was.IsTop():
		return newFate(byHand, "nothing in the repository applies it")
	case is == nil:
		return cascade(was, d.fateOf(was, depth), object)
	}
	f := d.pruning(was, is, object)
	if t := d.transferOf(was, is, depth); t != nil {
		if with := cascade(was, t.fate, object); with.state >= f.state || t.state == deleted {
			// The owner that is made anew does not track what the old one had.
			return with
		}
	}
	return f
}

// pruning goes by the policy of head, which arrives with the edit.
func (d *diff) pruning(was, is *deploy.Owner, object *kustomize.Object) fate {
	if is.Kind == deploy.ApplicationSet {
		if policy := is.Spec().Text("syncPolicy", "applicationsSync"); keepsApplications(policy) {
			return newFate(kept, "%s has applicationsSync: %s", is, policy)
		}
		return newFate(deleted, "%s deletes what it no longer generates", is)
	}
	own, general := option(object, "Prune"), is.SyncOption("Prune")
	switch {
	case own == "false":
		return newFate(kept, "it is annotated Prune=false")
	case was.Cluster().Compare(is.Cluster()) == release.Different:
		return newFate(kept, "%s no longer looks at that cluster", is)
	case withholdsEdits(is) && was.Spec().Flow() != is.Spec().Flow():
		return newFate(byHand, "%s does not update its Applications, unless the controller overrides that", is.Parent)
	case !is.SyncsItself():
		return newFate(byHand, "%s is synced by hand", is)
	case own == "confirm" || own == "" && (general == "confirm" || general == "false"):
		return newFate(byHand, "%s has Prune=%s", is, cmp.Or(own, general))
	case !is.Automated("prune"):
		return newFate(kept, "%s does not prune", is)
	case isEmpty(is) && !is.Automated("allowEmpty"):
		return newFate(kept, "%s would become empty, and without allowEmpty does not sync", is)
	default:
		return newFate(deleted, "%s prunes", is)
	}
}

func keepsApplications(policy string) bool {
	return policy == "create-only" || policy == "create-update"
}

func withholdsEdits(app *deploy.Owner) bool {
	policy := app.Parent.Spec().Text("syncPolicy", "applicationsSync")
	return app.Generated != nil && (policy == "create-only" || policy == "create-delete")
}

// isEmpty reports whether an Application is known to render nothing.
func isEmpty(app *deploy.Owner) bool {
	return !slices.ContainsFunc(app.Outputs, func(output *deploy.Output) bool {
		if len(output.Objects)+len(output.Unread) > 0 || slices.ContainsFunc(output.Releases, func(r *deploy.Release) bool { return !r.OnlyArgoCD }) {
			return true
		}
		objects, err := output.Complete()
		return len(objects) > 0 || err != nil
	})
}

// cascade says what becomes of an object, given the fate of its owner.
func cascade(owner *deploy.Owner, f fate, object *kustomize.Object) fate {
	own, general := option(object, "Delete"), owner.SyncOption("Delete")
	switch policy := owner.Spec().Text("syncPolicy", "applicationsSync"); {
	case f.state == kept:
		return newFate(kept, "%s lives on", owner)
	case owner.Kind == deploy.ApplicationSet && keepsApplications(policy) && owner.HasFinalizer():
		return newFate(byHand, "%s is deleted, and whether its applicationsSync holds then depends on how", owner)
	case owner.Kind == deploy.ApplicationSet:
	case !owner.HasFinalizer():
		return newFate(kept, "%s has no finalizer", owner)
	case own == "false":
		return newFate(kept, "it is annotated Delete=false")
	case object != nil && (object.Kind == kube.CRD || object.Node.Text("metadata", "annotations", kube.ResourcePolicy) == "keep"):
		return newFate(kept, "the deletion of an Application spares it")
	case own == "confirm" || own == "" && (general == "confirm" || general == "false"):
		f = newFate(byHand, "%s has Delete=%s", owner, cmp.Or(own, general))
		f.cascaded = true
		return f
	}
	if f.state == byHand {
		f = newFate(byHand, "it goes with %s, which is left to a person to delete", owner)
	} else {
		f = newFate(deleted, "%s is deleted with all that it owns", owner)
	}
	f.cascaded = true
	return f
}

// transfer is an owner that both sides have, and that its old parent lets go of on the way.
type transfer struct {
	fate
	// before and after are the owner that changes parents: the one asked about, or one above it.
	before, after *deploy.Owner
}

// transferOf returns nil unless an owner passes to another parent, or one above it does and takes it along.
func (d *diff) transferOf(was, is *deploy.Owner, depth int) *transfer {
	if was.Appliers == nil || depth > maxChain {
		// Whoever applies a root has no reason to delete what is still declared.
		return nil
	}
	for _, applier := range was.Appliers {
		if !slices.Contains(is.Appliers, d.other[applier]) {
			continue
		}
		if applier != was.Parent {
			return nil
		}
		above := d.transferOf(applier, d.other[applier], depth+1)
		if above == nil {
			return nil
		}
		if f := cascade(applier, above.fate, was.Object); f.state != kept {
			return &transfer{f, above.before, above.after}
		}
		return nil
	}
	return &transfer{d.fateOf(was, depth), was, is}
}
