package compare

import (
	"cmp"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// referencesTo returns the places of head that still name a release's old
// object, or the Kustomization that applied it, where head no longer has it.
func (d *diff) referencesTo(old *deploy.Release) []release.Related {
	if d.head == nil {
		return nil
	}
	if d.references == nil {
		d.references = map[deploy.Ref][]release.Related{}
		for _, object := range d.head.Objects {
			d.indexObject(object)
		}
		for _, unit := range d.head.Units {
			d.indexPatches(unit)
		}
	}
	var related []release.Related
	if d.head.Find(old.Ref) == nil {
		related = append(related, d.references[old.Ref]...)
		related = append(related, d.references[deploy.Ref{Remote: old.Ref.Remote, Role: old.Role, Name: old.Name}]...)
	}
	if unit := old.Unit(); !unit.IsEntry() && d.head.Unit(unit.ID) == nil {
		related = append(related, d.references[unit.ID]...)
	}
	return related
}

func (d *diff) indexObject(object *deploy.Placed) {
	add := func(field string, role manifest.Role, remote string) {
		for i, item := range object.Node.Items("spec", field) {
			if kind := item.Text("kind"); kind != "" && kind != string(role) {
				continue
			}
			ref := deploy.Ref{Remote: remote, Role: role, Namespace: cmp.Or(item.Text("namespace"), object.Ref.Namespace), Name: item.Text("name")}
			at := object.Place("spec", field)
			if object.Doc != nil && i < len(object.Doc.Items("spec", field)) {
				at = object.Doc.Items("spec", field)[i].Location(object.Path)
			}
			d.references[ref] = append(d.references[ref], release.Related{Location: at, Label: field + " still names " + string(role) + " " + ref.String()})
		}
	}
	if object.Role == manifest.HelmRelease || object.Role == manifest.Kustomization {
		add("dependsOn", object.Role, object.Ref.Remote)
	}
	if unit := d.head.Unit(object.Ref); unit != nil {
		add("healthChecks", manifest.HelmRelease, unit.Remote)
	}
}

// indexPatches finds the targets that name a HelmRelease and match none. kustomize is silent about those.
func (d *diff) indexPatches(unit *deploy.Unit) {
	if unit.Plan == nil {
		return
	}
	unit.Plan.Walk(func(layer *kustomize.Layer) {
		for _, patch := range layer.TargetedPatches() {
			target := patch.Target
			if target.Kind != string(manifest.HelmRelease) || target.Name == "" || d.matches(unit, target) {
				continue
			}
			at := layer.Place(target.Name)
			if at.Line == 0 && unit.Object != nil {
				at = unit.Object.Place("spec", "patches")
			}
			ref := deploy.Ref{Remote: unit.Remote, Role: manifest.HelmRelease, Namespace: target.Namespace, Name: target.Name}
			d.references[ref] = append(d.references[ref], release.Related{Location: at, Label: "a patch still targets HelmRelease " + ref.String()})
		}
	})
}

// matches reports whether a unit has a release that is, or was written as, a target.
func (d *diff) matches(unit *deploy.Unit, target *types.Selector) bool {
	if d.names == nil {
		d.names = map[namedIn]bool{}
		for _, r := range d.head.Releases {
			metas := []manifest.Meta{r.Meta}
			if r.Doc != nil {
				metas = append(metas, r.Doc.Meta)
			}
			for _, meta := range metas {
				d.names[namedIn{r.Unit(), "", meta.Name}], d.names[namedIn{r.Unit(), meta.Namespace, meta.Name}] = true, true
			}
		}
	}
	return d.names[namedIn{unit, target.Namespace, target.Name}]
}

type namedIn struct {
	unit            *deploy.Unit
	namespace, name string
}
