package chart

import (
	"encoding/json"
	"errors"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"
)

// postRenderer holds nothing that names a file or a URL.
type postRenderer struct {
	Patches []struct {
		Patch  string
		Target *types.Selector
	}
	Images []types.Image
	// Flux dropped these two in 2.3.
	PatchesStrategicMerge []json.RawMessage
	PatchesJSON6902       []struct {
		Patch  json.RawMessage
		Target *types.Selector
	}
}

const renderedFile = "rendered.yaml"

func (p *postRenderer) kustomization() types.Kustomization {
	k := types.Kustomization{Resources: []string{renderedFile}, Images: p.Images}
	for _, patch := range p.PatchesStrategicMerge {
		k.Patches = append(k.Patches, types.Patch{Patch: string(patch)})
	}
	for _, patch := range p.Patches {
		k.Patches = append(k.Patches, types.Patch{Patch: patch.Patch, Target: patch.Target})
	}
	for _, patch := range p.PatchesJSON6902 {
		k.Patches = append(k.Patches, types.Patch{Patch: string(patch.Patch), Target: patch.Target})
	}
	return k
}

// postRender runs one post-renderer on all manifests but the hooks, which may repeat a name.
func postRender(manifests []manifest, written []byte) ([]manifest, error) {
	var renderer postRenderer
	if err := yaml.Unmarshal(written, &renderer); err != nil {
		return nil, err
	}
	var hooks []manifest
	var rendered []byte
	for _, m := range manifests {
		if m.hook() != "" {
			hooks = append(hooks, m)
		} else {
			rendered = append(append(rendered, "\n---\n"...), m.json...)
		}
	}
	kustomization, err := json.Marshal(renderer.kustomization())
	files := filesys.MakeFsInMemory()
	if err = errors.Join(err, files.WriteFile("/kustomization.yaml", kustomization), files.WriteFile("/"+renderedFile, rendered)); err != nil {
		return nil, err
	}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, "/")
	if err != nil {
		return nil, err
	}
	manifests = hooks
	for _, resource := range built.Resources() {
		text, err := resource.MarshalJSON()
		if err == nil {
			manifests, err = appendManifest(manifests, text)
		}
		if err != nil {
			return nil, err
		}
	}
	return manifests, nil
}
