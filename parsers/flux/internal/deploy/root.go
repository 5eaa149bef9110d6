package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// RootKind is how an entry point is known.
type RootKind int

// The kinds of entry points, from the surest to the least.
const (
	Configured RootKind = iota
	// Instance is the sync of a FluxInstance.
	Instance
	// Synced is a Kustomization that applies itself.
	Synced
	// Inferred is where Kustomizations lie that nothing else reaches.
	Inferred
	// Plain is an outermost kustomization that nothing applies, in a tree without entry points.
	Plain
	// Loose is the manifests that no kustomization uses, in such a tree.
	Loose
	// Umbrella is a chart that makes HelmReleases, and that no Flux release installs.
	Umbrella
)

// Root is the start of one cluster.
type Root struct {
	Kind RootKind
	Name string
	// Prefix is the folder that the cluster's source is made from, and Path is relative to it.
	Prefix, Path string
	// File declares the root, if any does.
	File string
	// Files, if any, are applied instead of the whole folder. They are relative to Path.
	Files   []string
	Vars    map[string]string
	Version string
	// Installed is the release of another tool that installs an Umbrella. Without one, the chart has its defaults.
	Installed  *release.Release
	Confidence release.Confidence
	// SyncAt is where the name of the root's Kustomization is decided. NamesSync is set for a FluxInstance that gives one.
	SyncAt    release.Location
	NamesSync bool

	// entryPoint is the Kustomization that applies Path, and source is its source,
	// as far as they are known before anything is built.
	entryPoint, source yamlnode.Node
	// instance is the spec of its FluxInstance.
	instance yamlnode.Node
}

// Folder returns the root's folder in the repository.
func (r *Root) Folder() string { return path.Join(r.Prefix, r.Path) }

// IsDeclared reports whether the configuration or one of Flux's objects says that the folder is synced.
func (r *Root) IsDeclared() bool { return r.Kind < Inferred }

// UsesFlux reports whether Flux's own objects say how the root is applied.
func (r *Root) UsesFlux() bool { return r.Kind < Plain }

// HasDefaults reports whether the root is a chart that nothing is known to install.
func (r *Root) HasDefaults() bool { return r.Kind == Umbrella && r.Installed == nil }

// Model returns the root as reports show it.
func (r *Root) Model() release.Root {
	foundBy := map[RootKind]string{
		Configured: "configured",
		Instance:   "the sync of the FluxInstance in " + r.File,
		Synced:     "the Kustomization in " + r.File + " applies itself",
		Inferred:   "holds Kustomizations that no other reaches",
		Plain:      "an outermost kustomization; no Flux entry point was found",
		Loose:      "manifests that no kustomization uses; no Flux entry point was found",
		Umbrella:   "a chart that makes HelmReleases, with its defaults; no Flux entry point was found",
	}[r.Kind]
	if r.Installed != nil {
		foundBy = "a chart that makes HelmReleases, as " + r.Installed.Owner + " installs it"
	}
	return release.Root{Tool: release.Flux, Name: r.Name, Path: r.Folder(), FoundBy: foundBy, Confidence: r.Confidence}
}

// nameRoots names each root by what follows "clusters/" in its path, unless that is ambiguous.
func nameRoots(roots []*Root) {
	short := func(r *Root) string {
		segments := strings.Split(r.Folder(), "/")
		if i := slices.Index(segments, "clusters"); i >= 0 && i+1 < len(segments) {
			return path.Join(segments[i+1:]...)
		}
		return r.Folder()
	}
	uses := map[string]int{}
	for _, r := range roots {
		uses[short(r)]++
	}
	for _, r := range roots {
		switch {
		case r.Name != "":
		case r.Kind == Loose:
			r.Name = "manifests"
		case r.Folder() == ".":
			r.Name = "default"
		case uses[short(r)] > 1:
			r.Name = r.Folder()
		default:
			r.Name = short(r)
		}
	}
}

// isHidden reports whether a path has a folder that starts with a dot, as archives do, or is a scaffold's.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") && strings.Contains(name, "/") || strings.Contains(path.Dir(name), "/.") || layout.IsScaffold(name)
}
