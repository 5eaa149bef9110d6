package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/release"
)

// patch is one patch. One without a target is a single document, which names it.
type patch struct {
	types.Patch
	doc    *manifest.Doc
	at     release.Location
	weight int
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
		p.fail(&Error{At: at, Reason: "a patch cannot be read: " + file.Err.Reason, Limit: file.Err.Limit})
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
			p.patches = append(p.patches, patch{Patch: item, at: at, weight: weightOf(file)})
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
		p.patches = append(p.patches, patch{item, doc, place, doc.Weight})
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
			p.weight += weightOf(file)
			p.addBuiltin(builtin{Kind: "PatchJson6902Transformer", Target: target, JSONOp: text})
		}
	}
	for _, item := range p.layer.k.Replacements {
		p.entangled = true
		if item.Path == "" {
			text, _ := json.Marshal(item)
			file := manifest.Parse(text)
			p.weight += weightOf(file)
			p.reach.addReplacements(file)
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
