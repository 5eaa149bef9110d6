package deploy

import (
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/parsers/flux/internal/subst"
)

// Changed reports whether [Cluster.BuildChanged] has found the applier to differ in the other cluster.
func (u *Applier) Changed() bool { return u.builtCompletely }

// Others returns an applier's objects that package kinds does not list, without their bodies.
// It takes a complete build. The empty kind stands for all.
func (c *Cluster) Others(applier *Applier, kind string) []*AppliedObject {
	if applier.Plan == nil || applier.Failure() != nil {
		return nil
	}
	var others []*AppliedObject
	for _, built := range c.Repository.evaluator.Builder.Build(applier.Plan).Objects {
		if kind != "" && built.Kind != kind || kinds.Of(built.Meta) != "" {
			continue
		}
		expanded := *built
		if substitutes(built, applier.vars) {
			run := subst.Run{Cache: &c.Repository.evaluator.texts, Vars: applier.vars}
			expanded.Node = built.Node.With(run.Apply(built.Node.Get("metadata")), "metadata")
			expanded.Meta = manifest.MetaOf(expanded.Node)
		}
		ref := Ref{applier.KubeConfig, kinds.Kind(built.Kind), expanded.Namespace, expanded.Name}
		if kube.ClusterScoped(built.Kind) {
			ref.Namespace = ""
		}
		others = append(others, &AppliedObject{Object: &Object{Object: &expanded, Kind: ref.Kind}, Ref: ref, Appliers: []*Applier{applier}})
	}
	return others
}

// By returns the object as one of its appliers has it.
func (p *AppliedObject) By(applier *Applier) *AppliedObject {
	own := &AppliedObject{Object: p.Object, Ref: p.Ref, Appliers: []*Applier{applier}}
	for _, object := range applier.result.objects {
		if object.Kind == p.Kind && object.Name == p.Name && (p.Ref.Namespace == "" || object.Namespace == p.Namespace) {
			own.Object = object
		}
	}
	return own
}
