package kustomize

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/artifact"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// Planner plans builds in one artifact. It is safe for concurrent use.
type Planner struct {
	View    artifact.View
	builder *Builder
	tree    fs.FS

	mu sync.Mutex
	// layers holds nil for a folder that is being planned.
	layers map[string]*Layer
}

// Planner returns a planner for an artifact that is made from tree.
func (b *Builder) Planner(tree fs.FS, view artifact.View) *Planner {
	return &Planner{View: view, builder: b, tree: tree, layers: map[string]*Layer{}}
}

// Plan mirrors GenerateManifest of fluxcd/pkg/kustomize v1.35: it finds or
// generates the kustomization, and merges the Flux fields into it.
func (p *Planner) Plan(spec Spec) *Layer {
	p.mu.Lock()
	defer p.mu.Unlock()
	name := artifact.Clean(spec.Path)
	var top Layer
	switch folder := p.View.Stat(name); {
	case spec.Inline != "":
		top = Layer{Dir: name, name: name, inline: spec.Inline}
	case folder.Kind != artifact.Folder:
		top = Layer{Dir: folder.Path, name: name}
		top.Err = &Error{Reason: fmt.Sprintf("path %s %s", name, whyNot(folder, "is not a folder")), Opaque: folder.Kind == artifact.Foreign}
		if top.Err.Opaque {
			top.remotes = []Remote{{Path: folder.Path, Objects: true}}
		}
	case len(spec.Files) > 0:
		top = Layer{Dir: folder.Path, name: name}
		for _, file := range spec.Files {
			p.addEntry(&top, file, false)
		}
	case p.fileOf(name).Kind == artifact.File:
		top = *p.layer(name)
		top.Entries, top.gaps, top.remotes = slices.Clip(top.Entries), slices.Clip(top.gaps), slices.Clip(top.remotes)
	default:
		top = Layer{Dir: folder.Path, name: name}
		p.scan(&top, ".")
	}
	p.merge(&top, spec)
	top.seal(string(top.digest[:]) + spec.key())
	return &top
}

func (p *Planner) merge(top *Layer, spec Spec) {
	k := &types.Kustomization{}
	if top.k != nil {
		*k = *top.k
	}
	top.k = k
	k.Namespace = cmp.Or(spec.TargetNamespace, k.Namespace)
	k.NamePrefix = cmp.Or(spec.NamePrefix, k.NamePrefix)
	k.NameSuffix = cmp.Or(spec.NameSuffix, k.NameSuffix)
	k.Patches = slices.Concat(k.Patches, spec.Patches)
	k.PatchesJson6902 = slices.Concat(k.PatchesJson6902, spec.JSONPatches)
	k.PatchesStrategicMerge = slices.Concat(k.PatchesStrategicMerge, spec.MergePatches)
	for _, component := range spec.Components {
		entry := p.stat(top, component)
		switch {
		case path.IsAbs(component) || isRemote(component):
			top.fail(&Error{Reason: fmt.Sprintf("component %s is not a local, relative path", redact.Address(component))})
		case entry.Kind == artifact.Folder || entry.Kind == artifact.Foreign:
			p.addEntry(top, component, true)
		case !spec.IgnoreMissingComponents:
			top.fail(&Error{Reason: fmt.Sprintf("component %s %s", component, whyNot(entry, "is not a folder"))})
		}
	}
}

// scan lists a folder as Flux does where there is no kustomization file.
func (p *Planner) scan(top *Layer, dir string) {
	for _, child := range p.View.List(path.Join(top.name, dir)) {
		reference := path.Join(dir, child)
		switch entry := p.stat(top, reference); {
		case entry.Kind == artifact.File && manifest.IsYAML(child):
			top.Entries = append(top.Entries, Entry{Reference: reference, File: entry})
		case entry.Kind == artifact.Foreign:
			top.skip(entry.Path, "it is another repository")
			top.remotes = append(top.remotes, Remote{Path: entry.Path, Objects: true})
		case entry.Kind != artifact.Folder:
		case p.fileOf(path.Join(top.name, reference)).Kind == artifact.File:
			p.addEntry(top, reference, false)
		default:
			p.scan(top, reference)
		}
	}
}

func (p *Planner) filesOf(dir string) []artifact.Entry {
	var files []artifact.Entry
	for _, name := range p.View.List(dir) {
		if !slices.Contains(manifest.KustomizationNames, name) {
			continue
		}
		if entry := p.View.Stat(path.Join(dir, name)); entry.Kind == artifact.File {
			files = append(files, entry)
		}
	}
	return files
}

func (p *Planner) fileOf(dir string) artifact.Entry {
	if files := p.filesOf(dir); len(files) > 0 {
		return files[0]
	}
	return artifact.Entry{}
}

// layer plans a folder that has a kustomization file. It returns nil in a cycle.
func (p *Planner) layer(name string) *Layer {
	if known, ok := p.layers[name]; ok {
		return known
	}
	p.layers[name] = nil
	files := p.filesOf(name)
	layer := &Layer{Dir: path.Dir(files[0].Path), File: files[0].Path, name: name, written: p.builder.kustomization(p.tree, files[0])}
	layer.k = &layer.written.Kustomization
	if layer.written.fault != nil {
		layer.fail(faultError(layer.File, layer.written.fault))
	}
	if len(files) > 1 {
		layer.fail(&Error{At: release.Location{Path: files[1].Path, Line: 1}, Reason: "its folder has two kustomization files"})
	}
	for _, resource := range layer.k.Resources {
		p.addEntry(layer, resource, false)
	}
	for _, component := range layer.k.Components {
		p.addEntry(layer, component, true)
	}
	p.addInputs(layer)
	layer.seal(files[0].ID)
	if layer.depth >= maxLayerDepth {
		layer.fail(NewError(layer.Place(""), source.Limit("its kustomizations nest deeper than the limit of %d", maxLayerDepth)))
	}
	p.layers[name] = layer
	return layer
}

func (p *Planner) addEntry(layer *Layer, reference string, component bool) {
	if entry, ok := p.entry(layer, reference, component); ok {
		layer.Entries = append(layer.Entries, entry)
	}
}

func (p *Planner) entry(layer *Layer, reference string, component bool) (Entry, bool) {
	found := p.stat(layer, reference)
	entry := Entry{Reference: reference, File: found, Component: component}
	if found.Kind == artifact.File && !component {
		return entry, true
	}
	if found.Kind != artifact.Folder {
		layer.lacks(reference, found, "is not a folder", true)
		return entry, false
	}
	name := path.Join(layer.name, reference)
	if p.fileOf(name).Kind != artifact.File {
		layer.failAt(reference, "has no kustomization.yaml")
		return entry, false
	}
	if entry.Layer = p.layer(name); entry.Layer == nil || source.Under(layer.name, name) {
		layer.failAt(reference, "leads back to this kustomization, or to a folder above it")
		return entry, false
	}
	layer.fail(entry.Layer.Err)
	if fault := entry.Layer.written.nestedFault; fault != nil {
		layer.fail(faultError(entry.Layer.File, fault))
	}
	if component && !entry.Layer.IsComponent() {
		layer.failAt(reference, "is listed as a component, but its kind is not "+types.ComponentKind)
	} else if !component && entry.Layer.IsComponent() {
		layer.failAt(reference, "is a Component, and so cannot be a resource")
	}
	return entry, true
}

// stat looks a reference up. One that leaves the artifact is absent.
func (p *Planner) stat(layer *Layer, reference string) artifact.Entry {
	name := path.Join(layer.name, reference)
	if reference == "" || path.IsAbs(reference) || !source.ValidPath(name) {
		return artifact.Entry{}
	}
	return p.View.Stat(name)
}

func (l *Layer) fail(err *Error) {
	if l.Err == nil {
		l.Err = err
	}
}

func (l *Layer) failAt(reference, predicate string) {
	at := l.Place(reference)
	if l.File == "" {
		// Flux generated the list, so the entry itself is the nearest place.
		at = release.Location{}
	}
	if !isPath(reference) {
		// It may be a literal or a patch in the wrong list.
		reference, at.EndColumn = "an entry that is no path", 0
	}
	l.fail(&Error{At: at, Reason: cmp.Or(reference, "an empty entry") + " " + predicate})
}

func isPath(reference string) bool { return !strings.ContainsAny(reference, "=:\n") }

func (l *Layer) skip(path, reason string) {
	l.gaps = append(l.gaps, release.Gap{Path: path, Reason: reason})
}

// lacks records a reference that leads to nothing usable: as a gap if its
// content is elsewhere, and else as a failure.
func (l *Layer) lacks(reference string, found artifact.Entry, otherwise string, objects bool) {
	switch {
	case found.Kind == artifact.Foreign:
		l.skip(cmp.Or(l.File, l.Dir), reference+" is in another repository")
		l.remotes = append(l.remotes, Remote{Path: found.Path, At: l.Place(reference), Objects: objects})
	case found.Kind == artifact.Absent && isRemote(reference):
		l.skip(cmp.Or(l.File, l.Dir), "remote content is not fetched: "+redact.Address(reference))
		l.addURL(reference, objects)
	default:
		l.failAt(reference, whyNot(found, otherwise))
	}
}

func whyNot(entry artifact.Entry, otherwise string) string {
	switch entry.Kind {
	case artifact.Absent:
		return "does not exist in the repository"
	case artifact.Ignored:
		return "is left out of the Flux source by an ignore rule"
	case artifact.Symlink:
		return "is a symlink, which Flux leaves out of its source"
	case artifact.Foreign:
		return "is in another repository"
	default:
		return otherwise
	}
}
