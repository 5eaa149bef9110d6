package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// addInputs finds every file that a kustomization names beside its resources.
func (p *Planner) addInputs(kust *Kustomization) {
	k := kust.fields
	references := slices.Concat(k.Configurations, k.Crds)
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) {
		references = append(references, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge {
		if !p.isInline(kust, string(patch)) {
			references = append(references, string(patch))
		}
	}
	for _, replacement := range k.Replacements {
		references = append(references, replacement.Path)
	}
	for _, generator := range generatorsOf(k) {
		references = append(references, generator.EnvSources...)
		for _, file := range generator.FileSources {
			_, reference := cutFileSource(file)
			references = append(references, reference)
		}
	}
	for _, reference := range references {
		p.addInput(kust, reference)
	}
	for list, items := range [][]string{generators: k.Generators, transformers: k.Transformers, validators: k.Validators} {
		for _, item := range items {
			p.addPlugin(kust, item, pluginList(list))
		}
	}
}

func (p *Planner) addInput(kust *Kustomization, reference string) {
	if reference == "" {
		return
	}
	if _, found := p.find(kust, reference, false); found.Type == File {
		kust.Inputs = append(kust.Inputs, Input{reference, found})
	} else {
		p.addMissing(kust, reference, found, "is not a file", false)
	}
}

// isInline tells YAML text from a path in the lists that take either.
func (p *Planner) isInline(kust *Kustomization, item string) bool {
	return (strings.Contains(item, "\n") || strings.HasPrefix(item, "{")) && p.stat(kust, item).Type != File
}

func (p *Planner) addPlugin(kust *Kustomization, item string, list pluginList) {
	resource := Resource{Reference: item}
	var configurations []*manifest.File
	if p.isInline(kust, item) {
		configurations = append(configurations, p.builder.Files.Inline(item))
	} else if found, ok := p.resource(kust, item, false); !ok {
		return
	} else if resource = found; resource.Kustomization == nil {
		kust.Inputs = append(kust.Inputs, Input{item, resource.File})
		configurations = append(configurations, p.builder.read(resource.File))
		p.addChartGenerators(kust, resource.File)
	} else {
		resource.Kustomization.files(func(file PathInfo) {
			configurations = append(configurations, p.builder.read(file))
		})
	}
	kust.plugins = append(kust.plugins, plugin{resource, list})
	for _, file := range configurations {
		for _, doc := range file.Docs {
			mapFileFields(doc.Node, func(reference string) string {
				if !p.isInline(kust, reference) && p.stat(kust, reference).Type == File {
					p.addInput(kust, reference)
				} else if !p.isInline(kust, reference) && isRemote(reference) {
					kust.addURL(reference, false)
				}
				return reference
			})
		}
	}
}

// mapFileFields returns a plugin's configuration with each reference to a file
// replaced. kustomize decodes these keys without regard to case.
func mapFileFields(configuration yamlnode.Node, replace func(reference string) string) yamlnode.Node {
	result := configuration
	for key, value := range configuration.Entries() {
		switch strings.ToLower(strings.ToUpper(key)) {
		case "path", "paths", "env", "envs", "targetfilepath":
			result = result.With(mapItems(value, func(item yamlnode.Node) yamlnode.Node {
				return yamlnode.String(replace(item.Text()))
			}), key)
		case "files":
			result = result.With(mapItems(value, func(item yamlnode.Node) yamlnode.Node {
				name, reference := cutFileSource(item.Text())
				return yamlnode.String(name + "=" + replace(reference))
			}), key)
		case "replacements":
			result = result.With(mapItems(value, func(item yamlnode.Node) yamlnode.Node { return mapFileFields(item, replace) }), key)
		}
	}
	return result
}

// mapItems applies change to each item of a sequence, or else to the node itself.
func mapItems(node yamlnode.Node, change func(yamlnode.Node) yamlnode.Node) yamlnode.Node {
	if node.IsScalar() || node.IsMapping() {
		return change(node)
	}
	copied := *node.Node
	copied.Content = nil
	for _, item := range node.Items() {
		copied.Content = append(copied.Content, change(item).Node)
	}
	return yamlnode.Node{Node: &copied}
}

// cutFileSource splits a generator's KEY=PATH, where the key defaults to the file's name.
func cutFileSource(file string) (key, reference string) {
	if key, reference, ok := strings.Cut(file, "="); ok && !strings.Contains(key, "/") {
		return key, reference
	}
	return file[strings.LastIndex(file, "/")+1:], file
}

func generatorsOf(k *types.Kustomization) []*types.GeneratorArgs {
	var all []*types.GeneratorArgs
	for i := range k.ConfigMapGenerator {
		all = append(all, &k.ConfigMapGenerator[i].GeneratorArgs)
	}
	for i := range k.SecretGenerator {
		all = append(all, &k.SecretGenerator[i].GeneratorArgs)
	}
	return all
}
