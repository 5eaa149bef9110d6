package deploy

import (
	"errors"
	"fmt"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/parsers/flux/internal/resourceset"
	"github.com/helmguard/helmguard/release"
)

// render gives the objects of a ResourceSet whose inputs are in the repository.
func (c *Cluster) render(applier *Applier) *applyResult {
	inputs := applier.Spec.Items("inputs")
	for _, from := range applier.Spec.Items("inputsFrom") {
		provider := c.lookup(Ref{applier.ID.KubeConfig, kinds.InputProvider, applier.ID.Namespace, from.Text("name")})
		if provider != nil && provider.Node.Text("spec", "type") == "Static" {
			inputs, applier.Variables = append(inputs, provider.Node.Get("spec", "defaultValues")), append(applier.Variables, provider)
		} else {
			applier.Partial = true
		}
	}
	if applier.Partial && len(inputs) == 0 || applier.Spec.Text("inputStrategy", "name") == "Permute" {
		applier.Unreadable = "its inputs are known only in the cluster"
		return nil
	}
	key := applyKey{object: applier.Object.Object, vars: fmt.Sprint(applier.Partial)}
	for _, provider := range applier.Variables {
		key.vars += provider.Node.Get("spec").Flow()
	}
	return c.Repository.evaluator.results.Get(key, func() *applyResult { return renderSet(applier, inputs) })
}

func renderSet(applier *Applier, inputs []yamlnode.Node) *applyResult {
	rendered, err := resourceset.Render(applier.Spec, inputs)
	if err != nil {
		failure := source.NewError(release.Location{Path: applier.Object.Path}, err)
		failure.Unreadable = errors.Is(err, resourceset.ErrUnsupported)
		return &applyResult{err: failure}
	}
	result := &applyResult{}
	if applier.Partial {
		result.gaps = []release.Gap{{Path: applier.Object.Path, Reason: fmt.Sprintf("some inputs of %s are known only in the cluster", applier)}}
	}
	for _, one := range rendered {
		object := &kustomize.Object{Node: one, Meta: manifest.MetaOf(one), Doc: applier.Object.Doc, Path: applier.Object.Path, Inclusion: applier.Object.Inclusion}
		result.add(object, nil, nil, false)
	}
	return result
}
