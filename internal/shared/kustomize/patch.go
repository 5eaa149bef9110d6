package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// patch is one patch. One without a target is a single document, which names it.
type patch struct {
	types.Patch
	doc    *manifest.Doc
	at     release.Location
	weight int
}

// patchText returns a patch's content and location, and nil if it cannot be had.
func (p rewriter) patchText(item types.Patch) (*manifest.File, release.Location) {
	info, isFile := p.inputs[item.Path]
	switch {
	case isFile && p.builder.read(info).Unreadable != "":
		p.gaps = append(p.gaps, release.Gap{Path: info.Path, Reason: p.builder.read(info).Unreadable})
		return nil, release.Location{}
	case isFile:
		file := p.builder.read(info)
		p.fail(file.Err.In(info.Path))
		return file, release.Location{Path: info.Path}
	case item.Path != "":
		return nil, release.Location{}
	}
	file, at := p.builder.Files.Inline(strings.TrimSpace(item.Patch)), p.kustomization.Location(item.Patch)
	if at.Column, at.EndColumn = 0, 0; at.Line == 0 {
		at.Path = ""
	}
	if file.Err != nil {
		p.fail(&source.Error{At: at, Reason: "a patch cannot be read: " + file.Err.Reason, Limit: file.Err.Limit})
	} else if file.Text == "" {
		p.fail(&source.Error{At: at, Reason: "a patch has neither a path nor any text"})
	}
	return file, at
}

func (p rewriter) addPatch(item types.Patch) {
	file, at := p.patchText(item)
	if file == nil || len(file.Docs) == 0 {
		return
	}
	item.Path = ""
	p.patched.noteCopies(item, file)
	if item.Target != nil {
		if item.Patch = p.targetedText(item.Target, file); item.Patch != "" {
			p.patches = append(p.patches, patch{Patch: item, at: at, weight: weightOf(file)})
		}
		return
	}
	for _, doc := range file.Docs {
		if item.Patch = doc.Flow(); p.identitiesOnly {
			item.Patch = p.reduceUntargeted(doc)
		}
		if item.Patch == "" {
			continue
		}
		p.patched.addDoc(regexp.QuoteMeta(doc.Kind), doc, p.identitiesOnly && p.profile.KindOf(doc.Meta).Release)
		place := at
		place.Line = cmp.Or(at.Line, nameLine(doc))
		p.patches = append(p.patches, patch{item, doc, place, doc.Weight})
	}
}

// targetedText returns the text of a patch that has a target, or "" where it is left out.
func (p rewriter) targetedText(target *types.Selector, file *manifest.File) string {
	text := file.Text
	if p.identitiesOnly {
		text = p.reduceTargeted(target, file)
	}
	if text != file.Text {
		file = p.builder.Files.Inline(text)
	}
	p.patched.addPatch(target, file)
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

func (p rewriter) addBuiltin(transformer builtin) {
	transformer.APIVersion, transformer.Metadata.Name = "builtin", fmt.Sprintf("helmguard-%d", len(p.fields.Transformers))
	// Nothing in it is beyond JSON.
	text, _ := json.Marshal(transformer)
	p.fields.Transformers = append(p.fields.Transformers, string(text))
}

// addTransformers adds patchesJson6902 and replacements. As transformers they keep
// their order: after the namespace and the prefix, and before any plugin.
func (p rewriter) addTransformers() {
	for _, item := range p.kustomization.fields.PatchesJson6902 {
		file, _ := p.patchText(item)
		if file == nil {
			continue
		}
		p.patched.noteCopies(item, file)
		target := cmp.Or(item.Target, &types.Selector{})
		if text := p.targetedText(target, file); text != "" {
			p.weight += weightOf(file)
			p.addBuiltin(builtin{Kind: "PatchJson6902Transformer", Target: target, JSONOp: text})
		}
	}
	for _, item := range p.kustomization.fields.Replacements {
		p.crossObject = true
		if item.Path == "" {
			text, _ := json.Marshal(item)
			file := manifest.Parse(text)
			p.weight += weightOf(file)
			p.patched.addReplacements(file)
		} else if name, file := p.yamlFile(item.Path); name != "" {
			item.Path = name
			p.patched.addReplacements(file)
		} else {
			continue
		}
		p.fields.Replacements = append(p.fields.Replacements, item)
	}
	if len(p.fields.Transformers) > 0 && len(p.fields.Replacements) > 0 {
		p.addBuiltin(builtin{Kind: "ReplacementTransformer", Replacements: p.fields.Replacements})
		p.fields.Replacements = nil
	}
}
