package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/artifact"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// recipe is what a layer does to its objects, in the form that kustomize gets:
// every file is under a made-up name, and deprecated fields, for which
// kustomize writes warnings to standard error, are spelled the new way.
type recipe struct {
	// k has no resources, components or patches. Images and the order of the
	// output bear on no release, and a custom schema would be global state.
	k       types.Kustomization
	patches []patch
	// files holds the content for each made-up name.
	files map[string]string
	// entangled is set when what happens to one object depends on others.
	entangled bool
	// global is set when the layer changes how the layers above it work.
	global  bool
	partial bool
	// weight is that of its replacements, transformers and configurations.
	weight int
}

// preparer makes the recipe of one layer.
type preparer struct {
	*expansion
	*recipe
	layer  *Layer
	inputs map[string]artifact.Entry
}

func (x *expansion) prepare(layer *Layer) *recipe {
	k := layer.k
	r := &recipe{files: map[string]string{}, k: types.Kustomization{
		TypeMeta: k.TypeMeta, Namespace: k.Namespace, NamePrefix: k.NamePrefix, NameSuffix: k.NameSuffix,
		Labels: slices.Clip(k.Labels), CommonAnnotations: k.CommonAnnotations, Replicas: k.Replicas,
		ConfigMapGenerator: slices.Clone(k.ConfigMapGenerator), SecretGenerator: slices.Clone(k.SecretGenerator),
		GeneratorOptions: k.GeneratorOptions,
	}}
	p := preparer{x, r, layer, make(map[string]artifact.Entry, len(layer.Inputs))}
	for _, input := range layer.Inputs {
		p.inputs[input.Reference] = input.File
	}
	if len(k.CommonLabels) > 0 {
		r.k.Labels = append(r.k.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true})
	}
	r.entangled = len(k.Replicas) > 0
	p.addGenerators()
	p.addConfigurations()
	for _, item := range k.PatchesStrategicMerge {
		if _, isFile := p.inputs[string(item)]; isFile {
			p.addPatch(types.Patch{Path: string(item)})
		} else if !isRemote(string(item)) || strings.ContainsAny(string(item), "{\n") {
			p.addPatch(types.Patch{Patch: string(item)})
		}
	}
	for _, item := range k.Patches {
		p.addPatch(item)
	}
	p.addLateSteps()
	for _, item := range layer.plugins {
		p.addPlugin(item)
	}
	return r
}

// file hands an input to kustomize, and returns "" for one that cannot be had.
func (p preparer) file(reference string) string {
	entry, ok := p.inputs[reference]
	if !ok {
		return ""
	}
	data, err := fs.ReadFile(p.tree, entry.Path)
	if err != nil && !errors.Is(err, source.ErrAbsent) {
		p.fail(NewError(p.layer.Place(reference), err))
	}
	name := fmt.Sprintf("input%d", len(p.files))
	p.files[name] = string(data)
	return name
}

// yamlFile is file for YAML, which must be within the limits before kustomize parses it.
func (p preparer) yamlFile(reference string) (string, *manifest.File) {
	entry, ok := p.inputs[reference]
	if !ok {
		return "", nil
	}
	parsed := p.read(entry)
	if parsed.Err != nil {
		p.fail(faultError(entry.Path, parsed.Err))
	}
	p.weight += weightOf(parsed)
	return p.file(reference), parsed
}

func (p preparer) addGenerators() {
	for _, generator := range generatorsOf(&p.k) {
		var envs, files []string
		for _, reference := range generator.EnvSources {
			if name := p.envFile(reference); name != "" {
				envs = append(envs, name)
			}
		}
		for _, item := range generator.FileSources {
			key, reference := cutFileSource(item)
			if name := p.valueFile(reference); name != "" {
				files = append(files, key+"="+name)
			}
		}
		generator.EnvSources, generator.FileSources, generator.EnvSource = envs, files, ""
		if generator.Behavior != "" && generator.Behavior != "create" {
			p.entangled = true
			p.reach.add("ConfigMap|Secret", anywhere)
		}
	}
}

func (p preparer) addConfigurations() {
	for _, reference := range p.layer.k.Configurations {
		name, parsed := p.yamlFile(reference)
		if name == "" {
			continue
		}
		p.k.Configurations, p.global = append(p.k.Configurations, name), true
		p.reach.usesVars = p.reach.usesVars || strings.Contains(parsed.Text, "varReference")
	}
	for _, reference := range p.layer.k.Crds {
		if name, _ := p.yamlFile(reference); name != "" {
			p.k.Crds, p.global = append(p.k.Crds, name), true
		}
	}
	if len(p.layer.k.Vars) > 0 {
		p.global = true
		p.reach.add("", anywhere)
		p.reach.readsSecrets = p.reach.readsSecrets || slices.ContainsFunc(p.layer.k.Vars, func(v types.Var) bool { return v.ObjRef.Kind == "Secret" })
	}
}
