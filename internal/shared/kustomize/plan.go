package kustomize

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// Planner plans builds in one view. It is safe for concurrent use.
type Planner struct {
	View View
	// view is View, and what remotes has opened.
	view    View
	remotes *remote.Side
	dialect Dialect
	builder *Builder

	mu sync.Mutex
	// planned holds nil for a folder that is being planned.
	planned map[string]*Kustomization
}

// Planner returns a planner for a view.
func (b *Builder) Planner(view View, dialect Dialect) *Planner {
	return &Planner{View: view, view: view, dialect: dialect, builder: b, planned: map[string]*Kustomization{}}
}

// Plan mirrors GenerateManifest of fluxcd/pkg/kustomize v1.35: it finds or
// generates the kustomization, and merges the Spec into it.
func (p *Planner) Plan(spec Spec) *Kustomization {
	p.mu.Lock()
	defer p.mu.Unlock()
	name := path.Clean(spec.Path)
	var top Kustomization
	switch folder := p.view.Stat(name); {
	case spec.Inline != "":
		top = Kustomization{Dir: name, name: name, inline: spec.Inline}
	case folder.Type != Folder:
		top = Kustomization{Dir: folder.Path, name: name}
		top.Err = &source.Error{Reason: fmt.Sprintf("path %s %s", name, p.whyNot(folder, "is not a folder")), Unreadable: folder.Type == Foreign}
		if top.Err.Unreadable {
			top.remotes = []Remote{{Path: folder.Path, Objects: true}}
		}
	case len(spec.Files) > 0:
		top = Kustomization{Dir: folder.Path, name: name}
		for _, file := range spec.Files {
			p.addResource(&top, file, false)
		}
	case p.fileOf(name).Type == File:
		top = *p.kustomization(name)
		top.Resources, top.gaps, top.remotes = slices.Clip(top.Resources), slices.Clip(top.gaps), slices.Clip(top.remotes)
	default:
		top = Kustomization{Dir: folder.Path, name: name}
		p.scan(&top, ".")
	}
	p.merge(&top, spec)
	top.setDigest(string(top.digest[:]) + spec.key())
	return &top
}

func (p *Planner) merge(top *Kustomization, spec Spec) {
	k := &types.Kustomization{}
	if top.fields != nil {
		*k = *top.fields
	}
	top.fields = k
	k.Namespace = cmp.Or(spec.TargetNamespace, k.Namespace)
	k.NamePrefix = cmp.Or(spec.NamePrefix, k.NamePrefix)
	k.NameSuffix = cmp.Or(spec.NameSuffix, k.NameSuffix)
	k.Patches = slices.Concat(k.Patches, spec.Patches)
	k.PatchesJson6902 = slices.Concat(k.PatchesJson6902, spec.JSONPatches)
	k.PatchesStrategicMerge = slices.Concat(k.PatchesStrategicMerge, spec.MergePatches)
	for _, component := range spec.Components {
		info := p.stat(top, component)
		switch {
		case path.IsAbs(component) || isRemote(component):
			top.fail(&source.Error{Reason: fmt.Sprintf("component %s is not a local, relative path", redact.Address(component))})
		case info.Type == Folder || info.Type == Foreign:
			p.addResource(top, component, true)
		case !spec.IgnoreMissingComponents:
			top.fail(&source.Error{Reason: fmt.Sprintf("component %s %s", component, p.whyNot(info, "is not a folder"))})
		}
	}
}

// scan lists a folder as Flux does where there is no kustomization file.
func (p *Planner) scan(top *Kustomization, dir string) {
	for _, child := range p.view.List(path.Join(top.name, dir)) {
		reference := path.Join(dir, child)
		switch info := p.stat(top, reference); {
		case info.Type == File && manifest.IsYAML(child):
			top.Resources = append(top.Resources, Resource{Reference: reference, File: info})
		case info.Type == Foreign:
			top.addGap(info.Path, "it is another repository")
			top.remotes = append(top.remotes, Remote{Path: info.Path, Objects: true})
		case info.Type != Folder:
		case p.fileOf(path.Join(top.name, reference)).Type == File:
			p.addResource(top, reference, false)
		default:
			p.scan(top, reference)
		}
	}
}

func (p *Planner) filesOf(dir string) []PathInfo {
	var files []PathInfo
	for _, name := range p.view.List(dir) {
		if !slices.Contains(manifest.KustomizationNames, name) {
			continue
		}
		if info := p.view.Stat(path.Join(dir, name)); info.Type == File {
			files = append(files, info)
		}
	}
	return files
}

func (p *Planner) fileOf(dir string) PathInfo {
	if files := p.filesOf(dir); len(files) > 0 {
		return files[0]
	}
	return PathInfo{}
}

// kustomization plans a folder that has a kustomization file. It returns nil in a cycle.
func (p *Planner) kustomization(name string) *Kustomization {
	if known, ok := p.planned[name]; ok {
		return known
	}
	p.planned[name] = nil
	files := p.filesOf(name)
	kust := &Kustomization{Dir: path.Dir(files[0].Path), File: files[0].Path, name: name, file: files[0], parsed: p.builder.readKustomization(files[0], p.dialect)}
	kust.fields = &kust.parsed.Kustomization
	if kust.parsed.err != nil {
		kust.fail(kust.parsed.err.In(kust.File))
	}
	if len(files) > 1 {
		kust.fail(&source.Error{At: release.Location{Path: files[1].Path, Line: 1}, Reason: "its folder has two kustomization files"})
	}
	for _, resource := range kust.fields.Resources {
		p.addResource(kust, resource, false)
	}
	for _, component := range kust.fields.Components {
		p.addResource(kust, component, true)
	}
	p.addInputs(kust)
	p.addCharts(kust)
	kust.laxConfigurations = p.dialect >= Version53 && len(kust.fields.Configurations) > 0
	own := files[0].ID
	if kust.laxConfigurations || p.dialect == Version4 {
		own += strconv.Itoa(int(p.dialect))
	}
	kust.setDigest(own)
	if kust.depth >= maxDepth {
		kust.fail(source.NewError(kust.Location(""), source.Limit("its kustomizations nest deeper than the limit of %d", maxDepth)))
	}
	p.planned[name] = kust
	return kust
}

func (p *Planner) addResource(kust *Kustomization, reference string, component bool) {
	if resource, ok := p.resource(kust, reference, component); ok {
		kust.Resources = append(kust.Resources, resource)
	}
}

func (p *Planner) resource(kust *Kustomization, reference string, component bool) (Resource, bool) {
	name, found := p.find(kust, reference, true)
	resource := Resource{Reference: reference, File: found, Component: component}
	if found.Type == File && !component {
		return resource, true
	}
	if found.Type != Folder {
		p.addMissing(kust, reference, found, "is not a folder", true)
		return resource, false
	}
	if p.fileOf(name).Type != File {
		kust.failAt(reference, "has no kustomization.yaml")
		return resource, false
	}
	if resource.Kustomization = p.kustomization(name); resource.Kustomization == nil || source.Under(kust.name, name) {
		kust.failAt(reference, "leads back to this kustomization, or to a folder above it")
		return resource, false
	}
	kust.fail(resource.Kustomization.Err)
	if err := resource.Kustomization.parsed.nestedErr; err != nil {
		kust.fail(err.In(resource.Kustomization.File))
	}
	if component && !resource.Kustomization.IsComponent() {
		kust.failAt(reference, "is listed as a component, but its kind is not "+types.ComponentKind)
	} else if !component && resource.Kustomization.IsComponent() {
		kust.failAt(reference, "is a Component, and so cannot be a resource")
	}
	return resource, true
}

// stat looks a local reference up. One that leaves the view, or the repository of its kustomization, is absent.
func (p *Planner) stat(kust *Kustomization, reference string) PathInfo {
	name := path.Join(kust.name, reference)
	if reference == "" || path.IsAbs(reference) || !source.ValidPath(name) || source.FetchedDirOf(name) != source.FetchedDirOf(kust.name) {
		return PathInfo{}
	}
	return p.view.Stat(name)
}

func (kust *Kustomization) fail(err *source.Error) {
	if kust.Err == nil {
		kust.Err = err
	}
}

func (kust *Kustomization) failAt(reference, predicate string) {
	at := kust.Location(reference)
	if kust.File == "" {
		// The list is generated, so no file has a line for the reference.
		at = release.Location{}
	}
	if isRemote(reference) && kust.contentOf(reference) != nil {
		reference = redact.Address(reference)
	} else if !isPath(reference) {
		// It may be a literal or a patch in the wrong list.
		reference, at.EndColumn = "an entry that is no path", 0
	}
	kust.fail(&source.Error{At: at, Reason: cmp.Or(reference, "an empty entry") + " " + predicate})
}

func isPath(reference string) bool { return !strings.ContainsAny(reference, "=:\n") }

func (kust *Kustomization) addGap(path, reason string) {
	kust.gaps = append(kust.gaps, release.Gap{Path: path, Reason: reason})
}

// addMissing records a reference that leads to nothing usable: as a gap if its
// content is elsewhere, and else as a failure.
func (p *Planner) addMissing(kust *Kustomization, reference string, found PathInfo, otherwise string, objects bool) {
	switch {
	case found.Type == Foreign:
		kust.addGap(cmp.Or(kust.File, kust.Dir), redact.Address(reference)+" is in another repository")
		kust.remotes = append(kust.remotes, Remote{Path: found.Path, At: kust.Location(reference), Objects: objects})
	case found.Type == Absent && isRemote(reference) && kust.contentOf(reference).Read():
		kust.failAt(reference, "does not exist in that version of its repository")
	case found.Type == Absent && isRemote(reference):
		reason := "remote content is not fetched: " + redact.Address(reference)
		if err := kust.contentOf(reference).Failure(); err != nil {
			reason = fmt.Sprintf("%s could not be fetched: %s", redact.Address(reference), err)
		}
		kust.addGap(cmp.Or(kust.File, kust.Dir), reason)
		kust.addURL(reference, objects)
	default:
		kust.failAt(reference, p.whyNot(found, otherwise))
	}
}

func (p *Planner) whyNot(info PathInfo, otherwise string) string {
	switch info.Type {
	case Absent:
		return "does not exist in the repository"
	case Ignored:
		return "is left out of the " + p.builder.profile.Tool + " source by an ignore rule"
	case Symlink:
		return "is a symlink, which " + p.builder.profile.Tool + " leaves out of its source"
	case Foreign:
		return "is in another repository"
	default:
		return otherwise
	}
}
