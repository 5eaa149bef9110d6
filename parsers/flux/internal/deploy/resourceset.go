package deploy

import (
	"errors"
	"fmt"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/resourceset"
	"github.com/helmguard/helmguard/release"
)

// render gives the objects of a ResourceSet whose inputs are in the repository.
func (c *Cluster) render(unit *Unit) *applied {
	inputs := unit.Spec.Items("inputs")
	for _, from := range unit.Spec.Items("inputsFrom") {
		provider := c.find(Ref{unit.ID.Remote, manifest.InputProvider, unit.ID.Namespace, from.Text("name")})
		if provider != nil && provider.Node.Text("spec", "type") == "Static" {
			inputs, unit.Variables = append(inputs, provider.Node.Get("spec", "defaultValues")), append(unit.Variables, provider)
		} else {
			unit.Partial = true
		}
	}
	if unit.Partial && len(inputs) == 0 || unit.Spec.Text("inputStrategy", "name") == "Permute" {
		unit.Opaque = "its inputs are known only in the cluster"
		return nil
	}
	key := appliedKey{object: unit.Object.Object, vars: fmt.Sprint(unit.Partial)}
	for _, provider := range unit.Variables {
		key.vars += provider.Node.Get("spec").Flow()
	}
	return c.Fleet.loader.applied.Get(key, func() *applied { return renderSet(unit, inputs) })
}

func renderSet(unit *Unit, inputs []yamlnode.Node) *applied {
	rendered, err := resourceset.Render(unit.Spec, inputs)
	if err != nil {
		failure := kustomize.NewError(release.Location{Path: unit.Object.Path}, err)
		failure.Opaque = errors.Is(err, resourceset.ErrUnsupported)
		return &applied{err: failure}
	}
	result := &applied{}
	if unit.Partial {
		result.gaps = []release.Gap{{Path: unit.Object.Path, Reason: fmt.Sprintf("some inputs of %s are known only in the cluster", unit)}}
	}
	for _, one := range rendered {
		object := &kustomize.Object{Node: one, Meta: manifest.MetaOf(one), Doc: unit.Object.Doc, Path: unit.Object.Path, Trail: unit.Object.Trail}
		result.add(object, nil, nil, false)
	}
	return result
}
