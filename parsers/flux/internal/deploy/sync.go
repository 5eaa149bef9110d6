package deploy

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// DropsSync reports whether the tree has the FluxInstance of another tree's root, without a sync.
func (repo *Repository) DropsSync(root *Root) bool {
	var specs []yamlnode.Node
	for i := 0; root.Kind == Instance && i < len(repo.Read(root.File).Docs); i++ {
		specs = append(specs, instanceSpecs(repo.Read(root.File).Docs[i].Node)...)
	}
	return specs != nil && !slices.ContainsFunc(specs, func(spec yamlnode.Node) bool { return spec.Get("sync").Exists() })
}

// SyncIsKept returns the mark by which the Kustomization of the entry point is not pruned.
func (c *Cluster) SyncIsKept() (Mark, bool) {
	if c.Root.Kind == Instance {
		sync := &AppliedObject{Object: &Object{Object: &kustomize.Object{Node: c.Root.entryPoint}}, Appliers: []*Applier{{Spec: c.Root.instance}}}
		return sync.Marked(operatorMarks.Keep)
	}
	if sync := c.Appliers[0].Object; sync != nil {
		return sync.Marked(kustomizationMarks.Keep)
	}
	return Mark{}, false
}

// unreadComponents stands for the controllers of the root's FluxInstance that apply releases.
func (c *Cluster) unreadComponents() []*UnreadInput {
	if c.Root.Kind != Instance {
		return nil
	}
	listed := c.Root.instance.Texts("components")
	needed := slices.DeleteFunc([]string{"kustomize-controller", "helm-controller"}, func(name string) bool { return listed != nil && !slices.Contains(listed, name) })
	return []*UnreadInput{{
		Key: "components", Name: "the FluxInstance", Settings: map[string]string{"components": strings.Join(needed, " ")}, At: release.Location{Path: c.Root.File},
		Reason: "The operator deletes a controller that is no longer listed, with its CRD and so with every object of that kind.",
	}}
}
