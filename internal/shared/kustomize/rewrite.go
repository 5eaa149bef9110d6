package kustomize

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// rewritten is what a kustomization does to its objects, in the form that kustomize gets:
// every file is under a made-up name, and deprecated fields, for which
// kustomize writes warnings to standard error, are spelled the new way.
type rewritten struct {
	// fields has no resources, components or patches. Images and the order of the
	// output affect no release, and a custom schema would be global state.
	fields  types.Kustomization
	patches []patch
	// files holds the content for each made-up name.
	files map[string]string
	// crossObject is set when what happens to one object depends on others.
	crossObject bool
	// affectsParents is set when the kustomization changes how the kustomizations above it work.
	affectsParents bool
	partial        bool
	// weight is that of its replacements, transformers and configurations.
	weight int
}

// rewriter rewrites one kustomization.
type rewriter struct {
	*expansion
	*rewritten
	kustomization *Kustomization
	inputs        map[string]PathInfo
}

func (x *expansion) rewrite(kust *Kustomization) *rewritten {
	k := kust.fields
	r := &rewritten{files: map[string]string{}, fields: types.Kustomization{
		TypeMeta: k.TypeMeta, Namespace: k.Namespace, NamePrefix: k.NamePrefix, NameSuffix: k.NameSuffix,
		Labels: slices.Clip(k.Labels), CommonAnnotations: k.CommonAnnotations, Replicas: k.Replicas,
		ConfigMapGenerator: slices.Clone(k.ConfigMapGenerator), SecretGenerator: slices.Clone(k.SecretGenerator),
		GeneratorOptions: k.GeneratorOptions,
	}}
	p := rewriter{x, r, kust, make(map[string]PathInfo, len(kust.Inputs))}
	for _, input := range kust.Inputs {
		p.inputs[input.Reference] = input.File
	}
	if len(k.CommonLabels) > 0 {
		r.fields.Labels = append(r.fields.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true})
	}
	r.crossObject = len(k.Replicas) > 0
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
	p.addTransformers()
	for _, item := range kust.plugins {
		p.addPlugin(item)
	}
	return r
}

// file hands an input to kustomize, and returns "" for one that cannot be had.
func (p rewriter) file(reference string) string {
	info, ok := p.inputs[reference]
	if !ok {
		return ""
	}
	data, err := p.builder.readBytes(info)
	if err != nil && !errors.Is(err, source.ErrAbsent) {
		p.fail(source.NewError(p.kustomization.Location(reference), err))
	}
	name := fmt.Sprintf("input%d", len(p.files))
	p.files[name] = string(data)
	return name
}

// yamlFile is file for YAML, which must be within the limits before kustomize parses it.
func (p rewriter) yamlFile(reference string) (string, *manifest.File) {
	info, ok := p.inputs[reference]
	if !ok {
		return "", nil
	}
	parsed := p.builder.read(info)
	p.fail(parsed.Err.In(info.Path))
	p.weight += weightOf(parsed)
	return p.file(reference), parsed
}

func (p rewriter) addGenerators() {
	for _, generator := range generatorsOf(&p.fields) {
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
			p.crossObject = true
			p.patched.add("ConfigMap|Secret", anywhere)
		}
	}
}

func (p rewriter) addConfigurations() {
	for _, reference := range p.kustomization.fields.Configurations {
		name, parsed := p.yamlFile(reference)
		if name == "" {
			continue
		}
		if p.kustomization.laxConfigurations && parsed.Err == nil {
			p.files[name] = withoutUnknownKeys(p.files[name])
		}
		p.fields.Configurations, p.affectsParents = append(p.fields.Configurations, name), true
		p.patched.usesVars = p.patched.usesVars || strings.Contains(parsed.Text, "varReference")
	}
	for _, reference := range p.kustomization.fields.Crds {
		if name, _ := p.yamlFile(reference); name != "" {
			p.fields.Crds, p.affectsParents = append(p.fields.Crds, name), true
		}
	}
	if len(p.kustomization.fields.Vars) > 0 {
		p.affectsParents = true
		p.patched.add("", anywhere)
		p.patched.readsSecrets = p.patched.readsSecrets || slices.ContainsFunc(p.kustomization.fields.Vars, func(v types.Var) bool { return v.ObjRef.Kind == "Secret" })
	}
}
