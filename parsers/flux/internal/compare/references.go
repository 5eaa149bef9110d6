package compare

import (
	"cmp"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// referencesTo returns the lines of head that still name a release's old
// object, or the Kustomization that applied it, where head no longer has it.
func (d *clusterDiff) referencesTo(old *deploy.Release) []release.Related {
	if d.head == nil {
		return nil
	}
	if d.references == nil {
		d.references = map[deploy.Ref][]release.Related{}
		for _, object := range d.head.Objects {
			d.indexObject(object)
		}
		for _, applier := range d.head.Appliers {
			d.indexPatches(applier)
		}
	}
	var related []release.Related
	if d.head.Find(old.Ref) == nil {
		related = append(related, d.references[old.Ref]...)
		related = append(related, d.references[deploy.Ref{KubeConfig: old.Ref.KubeConfig, Kind: old.Kind, Name: old.Name}]...)
	}
	if applier := old.Applier(); !applier.IsEntryPoint() && d.head.Applier(applier.ID) == nil {
		related = append(related, d.references[applier.ID]...)
	}
	return related
}

func (d *clusterDiff) indexObject(object *deploy.AppliedObject) {
	add := func(field string, kind kinds.Kind, kubeConfig string) {
		for i, item := range object.Node.Items("spec", field) {
			if written := item.Text("kind"); written != "" && written != string(kind) {
				continue
			}
			ref := deploy.Ref{KubeConfig: kubeConfig, Kind: kind, Namespace: cmp.Or(item.Text("namespace"), object.Ref.Namespace), Name: item.Text("name")}
			at := object.Location("spec", field)
			if object.Doc != nil && i < len(object.Doc.Items("spec", field)) {
				at = object.Doc.Items("spec", field)[i].Location(object.Path)
			}
			d.references[ref] = append(d.references[ref], release.Related{Location: at, Label: field + " still names " + string(kind) + " " + ref.String()})
		}
	}
	if object.Kind == kinds.HelmRelease || object.Kind == kinds.Kustomization {
		add("dependsOn", object.Kind, object.Ref.KubeConfig)
	}
	if applier := d.head.Applier(object.Ref); applier != nil {
		add("healthChecks", kinds.HelmRelease, applier.KubeConfig)
	}
}

// indexPatches finds the targets that name a HelmRelease and match none. kustomize is silent about those.
func (d *clusterDiff) indexPatches(applier *deploy.Applier) {
	if applier.Plan == nil {
		return
	}
	applier.Plan.Walk(func(kust *kustomize.Kustomization) {
		for _, patch := range kust.TargetedPatches() {
			target := patch.Target
			if target.Kind != string(kinds.HelmRelease) || target.Name == "" || d.matches(applier, target) {
				continue
			}
			at := kust.Location(target.Name)
			if at.Line == 0 && applier.Object != nil {
				at = applier.Object.Location("spec", "patches")
			}
			ref := deploy.Ref{KubeConfig: applier.KubeConfig, Kind: kinds.HelmRelease, Namespace: target.Namespace, Name: target.Name}
			d.references[ref] = append(d.references[ref], release.Related{Location: at, Label: "a patch still targets HelmRelease " + ref.String()})
		}
	})
}

// matches reports whether an applier has a release that is, or was written as, a target.
func (d *clusterDiff) matches(applier *deploy.Applier, target *types.Selector) bool {
	if d.names == nil {
		d.names = map[namedIn]bool{}
		for _, r := range d.head.Releases {
			metas := []manifest.Meta{r.Meta}
			if r.Doc != nil {
				metas = append(metas, r.Doc.Meta)
			}
			for _, meta := range metas {
				d.names[namedIn{r.Applier(), "", meta.Name}], d.names[namedIn{r.Applier(), meta.Namespace, meta.Name}] = true, true
			}
		}
	}
	return d.names[namedIn{applier, target.Namespace, target.Name}]
}

type namedIn struct {
	applier         *deploy.Applier
	namespace, name string
}
