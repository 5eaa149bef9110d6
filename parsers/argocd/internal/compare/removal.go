package compare

import (
	"slices"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

func (d *diff) removal(r *deploy.Release, candidates []*deploy.Release) *release.Effect {
	was := r.Application
	effect := d.objectsOf(r)
	effect.Detail += pair.Undecided(candidates, func(r *deploy.Release) string { return r.Model("").String() })
	d.addPruned(effect, r)
	declared := d.isStillDeclared(r)
	effect.Cause, effect.StillDeclared = d.causeOfRemoval(r, declared), declared && effect.Outcome != release.UnknownOutcome
	effect.Remedy = "Restore it."
	switch is := d.other[was]; {
	case effect.Outcome != release.Orphaned:
		if effect.ByPrune {
			effect.Successors = successors(is)
		}
	case is == nil && was.Generated != nil && !was.HasFinalizer() && was.Parent.Spec().True("syncPolicy", "preserveResourcesOnDeletion"):
		effect.Policy = "preserveResourcesOnDeletion"
	case is == nil && !was.HasFinalizer():
		effect.Remedy = "Restore it. To delete its objects too, first give the Application the resources finalizer, in an earlier merge."
	default:
		effect.Remedy = "Restore it, or acknowledge it and prune what is left by hand."
	}
	return effect
}

// successors returns what an Application of head, which may be nil, applies as plain manifests.
func successors(app *deploy.Owner) (objects []release.Object) {
	if app == nil {
		return nil
	}
	for _, object := range objectsOf(app) {
		objects = append(objects, keyOf(app, object).model())
	}
	return objects
}

// isStillDeclared reports whether head has the lines of a release that nothing applies any more.
func (d *diff) isStillDeclared(r *deploy.Release) bool {
	if r.Entry != nil {
		inFile := slices.ContainsFunc(d.head.Read(r.Entry.File).First().Items("helmCharts"), func(entry yamlnode.Node) bool {
			return entry.Text("name") == r.Written.Text("name") && entry.Text("releaseName") == r.Written.Text("releaseName")
		})
		if !inFile || d.other[r.Application] != nil {
			return inFile
		}
	}
	return d.other[r.Application] == nil && d.isOwnerStillDeclared(r.Application)
}

func (d *diff) isOwnerStillDeclared(was *deploy.Owner) bool {
	switch object := was.Object; {
	case was.IsTop() || d.other[was] != nil:
		return false
	case was.Generated != nil && was.Generated.Path != "":
		name := was.Generated.Path
		return source.ID(d.trees.Head, name) != "" && !d.lines.Differs(name)
	case object.Doc != nil:
		return slices.ContainsFunc(d.head.Read(object.Path).Docs, func(doc *manifest.Doc) bool { return doc.Meta == object.Doc.Meta })
	default:
		// A template makes it, from a list or from values.
		return d.isOwnerStillDeclared(was.Parent)
	}
}

// isHidden reports whether an owner of base may well be in head, in something that cannot be read there.
func (d *diff) isHidden(was *deploy.Owner) bool {
	for at := was; ; at = at.Parent {
		if is := d.other[at]; is != nil {
			if was.Unseen() && at.Kind == deploy.ApplicationSet && at.Spec().Get("generators").Flow() == is.Spec().Get("generators").Flow() && unreadOf(is) == nil {
				// It stood for clusters of which head has the Secrets.
				return true
			}
			return slices.ContainsFunc(unreadOf(is), func(part deploy.Unread) bool {
				// A set whose last cluster Secret goes has really lost that cluster.
				return !slices.ContainsFunc(unreadOf(at), func(old deploy.Unread) bool { return d.isSame(old, part) }) &&
					(!part.Selects || at.Spec().Get("generators").Flow() != is.Spec().Get("generators").Flow())
			})
		}
		if at.IsTop() {
			return false
		}
	}
}
