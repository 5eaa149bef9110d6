package build

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/artifact"
	"github.com/helmguard/helmguard/parsers/flux/internal/manifest"
	"github.com/helmguard/helmguard/release"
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
}

// patch is one patch. One without a target is a single document, which names it.
type patch struct {
	types.Patch
	doc *manifest.Doc
	at  release.Location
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
	if len(k.CommonLabels) > 0 { //nolint:staticcheck // Deprecated fields are still in use.
		r.k.Labels = append(r.k.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true}) //nolint:staticcheck // As above.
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
		p.fail(&Error{At: p.layer.Place(reference), Reason: err.Error()})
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
	return p.file(reference), parsed
}

func (p preparer) addGenerators() {
	for _, generator := range generatorsOf(&p.k) {
		var envs, files []string
		for _, reference := range generator.EnvSources {
			if name := p.file(reference); name != "" {
				envs = append(envs, name)
			}
		}
		for _, item := range generator.FileSources {
			key, reference := cutFileSource(item)
			if name := p.file(reference); name != "" {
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
	if len(p.layer.k.Vars) > 0 { //nolint:staticcheck // Deprecated fields are still in use.
		p.global = true
		p.reach.add("", anywhere)
	}
}

// patchText returns a patch's content and place, and nil if it cannot be had.
func (p preparer) patchText(item types.Patch) (*manifest.File, release.Location) {
	entry, isFile := p.inputs[item.Path]
	switch {
	case isFile && p.read(entry).Locked != "":
		p.gaps = append(p.gaps, release.Gap{Path: entry.Path, Reason: p.read(entry).Locked})
		return nil, release.Location{}
	case isFile:
		file := p.read(entry)
		if file.Err != nil {
			p.fail(faultError(entry.Path, file.Err))
		}
		return file, release.Location{Path: entry.Path}
	case item.Path != "":
		return nil, release.Location{}
	}
	file, at := p.builder.Files.Inline(strings.TrimSpace(item.Patch)), p.layer.Place(item.Patch)
	if at.Column, at.EndColumn = 0, 0; at.Line == 0 {
		at.Path = ""
	}
	if file.Err != nil {
		p.fail(&Error{At: at, Reason: "a patch cannot be read: " + file.Err.Reason})
	} else if file.Text == "" {
		p.fail(&Error{At: at, Reason: "a patch has neither a path nor any text"})
	}
	return file, at
}

func (p preparer) addPatch(item types.Patch) {
	file, at := p.patchText(item)
	if file == nil || len(file.Docs) == 0 {
		return
	}
	item.Path = ""
	p.reach.notice(item, file)
	if item.Target != nil {
		if item.Patch = p.targetedText(item.Target, file); item.Patch != "" {
			p.patches = append(p.patches, patch{Patch: item, at: at})
		}
		return
	}
	for _, doc := range file.Docs {
		if item.Patch = doc.Flow(); p.sketch {
			item.Patch = p.sketchOfNaming(doc)
		}
		if item.Patch == "" {
			continue
		}
		p.reach.addDoc(regexp.QuoteMeta(doc.Kind), doc, p.sketch && doc.Role.IsRelease())
		place := at
		place.Line = cmp.Or(at.Line, nameLine(doc))
		p.patches = append(p.patches, patch{item, doc, place})
	}
}

// targetedText returns the text of a patch that has a target, or "" where it is left out.
func (p preparer) targetedText(target *types.Selector, file *manifest.File) string {
	text := file.Text
	if p.sketch {
		text = p.sketchOfTargeted(target, file)
	}
	if text != file.Text {
		file = p.builder.Files.Inline(text)
	}
	p.reach.addPatch(target, file)
	return text
}

func nameLine(doc *manifest.Doc) int {
	if name := doc.Get("metadata", "name"); name.Node != nil {
		return name.Line
	}
	return doc.Line
}

// builtin is the configuration of one of kustomize's own transformers.
type builtin struct {
	APIVersion   string                   `json:"apiVersion"`
	Kind         string                   `json:"kind"`
	Metadata     types.ObjectMeta         `json:"metadata"`
	Target       *types.Selector          `json:"target,omitempty"`
	JSONOp       string                   `json:"jsonOp,omitempty"`
	Replacements []types.ReplacementField `json:"replacements,omitempty"`
}

func (p preparer) addBuiltin(step builtin) {
	step.APIVersion, step.Metadata.Name = "builtin", fmt.Sprintf("helmguard-%d", len(p.k.Transformers))
	// Nothing in it is beyond JSON.
	text, _ := json.Marshal(step)
	p.k.Transformers = append(p.k.Transformers, string(text))
}

// addLateSteps adds patchesJson6902 and replacements. As transformers they keep
// their place: after the namespace and the prefix, and before any plugin.
func (p preparer) addLateSteps() {
	for _, item := range p.layer.k.PatchesJson6902 {
		file, _ := p.patchText(item)
		if file == nil {
			continue
		}
		p.reach.notice(item, file)
		target := cmp.Or(item.Target, &types.Selector{})
		if text := p.targetedText(target, file); text != "" {
			p.addBuiltin(builtin{Kind: "PatchJson6902Transformer", Target: target, JSONOp: text})
		}
	}
	for _, item := range p.layer.k.Replacements {
		p.entangled = true
		if item.Path == "" {
			text, _ := json.Marshal(item)
			p.reach.addReplacements(manifest.Parse(text))
		} else if name, file := p.yamlFile(item.Path); name != "" {
			item.Path = name
			p.reach.addReplacements(file)
		} else {
			continue
		}
		p.k.Replacements = append(p.k.Replacements, item)
	}
	if len(p.k.Transformers) > 0 && len(p.k.Replacements) > 0 {
		p.addBuiltin(builtin{Kind: "ReplacementTransformer", Replacements: p.k.Replacements})
		p.k.Replacements = nil
	}
}
