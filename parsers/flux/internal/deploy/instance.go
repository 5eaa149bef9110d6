package deploy

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/artifact"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// instanceRoots returns the sync of each FluxInstance, written as an object or
// as the values of the operator's chart.
func (repo *Repository) instanceRoots() []*Root {
	var roots []*Root
	for _, file := range repo.filesWith(discover.FluxInstance) {
		if isHidden(file.Path) {
			continue
		}
		for _, doc := range repo.parse(file).Docs {
			for _, spec := range instanceSpecs(doc.Node) {
				if root := repo.instanceRoot(file.Path, doc.Node, spec); root != nil {
					roots = append(roots, root)
				}
			}
		}
	}
	return roots
}

// instanceSpecs returns what a document holds of a FluxInstance's spec.
func instanceSpecs(doc yamlnode.Node) []yamlnode.Node {
	specs := []yamlnode.Node{doc.Get("instance"), doc.Get("spec", "values", "instance")}
	switch kinds.Of(manifest.MetaOf(doc)) {
	case kinds.FluxInstance:
		specs = append(specs, doc.Get("spec"))
	case kinds.ConfigMap:
		for _, value := range doc.Get("data").Entries() {
			if strings.Contains(value.Value, "instance:") {
				specs = append(specs, manifest.ParseOne(value.Value).Get("instance"))
			}
		}
	default:
	}
	return slices.DeleteFunc(specs, func(spec yamlnode.Node) bool {
		return !spec.Get("sync").IsMapping() && !spec.Get("distribution").IsMapping()
	})
}

func (repo *Repository) instanceRoot(file string, doc, spec yamlnode.Node) *Root {
	sync := spec.Get("sync")
	// The defaults of the operator's own chart have a sync without an address.
	if url := sync.Get("url"); !sync.Get("path").Exists() || url.Exists() && url.Value == "" {
		return nil
	}
	root := &Root{Kind: Instance, File: file, Prefix: ".", Path: artifact.Clean(sync.Text("path"))}
	kind, found := cmp.Or(sync.Text("kind"), string(kinds.GitRepository)), repo.isFolder(root.Path)
	if kind != string(kinds.GitRepository) {
		if root.Prefix, found = repo.artifactFolder(root.Path, slices.Collect(source.Folders(file))); !found {
			root.Prefix, found = repo.artifactFolder(root.Path, repo.shallowFolders())
		}
	}
	if !found {
		repo.Gaps = append(repo.Gaps, release.Gap{Path: file, Reason: fmt.Sprintf(
			"a FluxInstance syncs %s, which is no single folder of this repository: list the cluster under flux.roots", root.Path)})
		return nil
	}
	root.Version, root.instance = spec.Text("distribution", "version"), spec
	key, _ := spec.Entry("sync")
	root.SyncAt, root.NamesSync = cmp.Or(sync.Get("name"), key).Location(file), sync.Text("name") != ""
	if kinds.Of(manifest.MetaOf(doc)) == kinds.ConfigMap {
		// Its values are text, with lines of their own.
		root.SyncAt = doc.Get("metadata", "name").Location(file)
	}
	root.source, root.entryPoint = repo.syncObjects(kind, repo.instanceNamespace(file, doc), root.Path, spec)
	return root
}

// instanceNamespace returns the namespace of the FluxInstance that a document is or makes.
func (repo *Repository) instanceNamespace(file string, doc yamlnode.Node) string {
	namespace := doc.Text("metadata", "namespace")
	for _, name := range manifest.KustomizationNames {
		namespace = cmp.Or(repo.Read(path.Join(path.Dir(file), name)).First().Text("namespace"), namespace)
	}
	if namespace = cmp.Or(doc.Text("spec", "targetNamespace"), namespace); namespace == "" || strings.ContainsAny(namespace, "${") {
		return bootstrapName
	}
	return namespace
}

// syncObjects mirrors syncTmpl of flux-operator v0.58: it makes the source and the
// Kustomization that the operator would, with the instance's own patches applied.
func (repo *Repository) syncObjects(kind, namespace, dir string, spec yamlnode.Node) (source, entry yamlnode.Node) {
	sync := spec.Get("sync")
	content := `url: %q, ref: {name: %q}`
	switch kinds.Kind(kind) {
	case kinds.OCIRepository:
		content = `url: %q, ref: {tag: %q}`
	case kinds.Bucket:
		content = `endpoint: %q, bucketName: %q`
	default:
	}
	text := fmt.Sprintf(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: %[1]q, metadata: {name: %[2]q, namespace: %[3]q}, spec: {%[4]s}}
---
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: %[2]q, namespace: %[3]q}, spec: {path: %[5]q, prune: true, sourceRef: {kind: %[1]q, name: %[2]q}}}
`, kind, cmp.Or(sync.Text("name"), namespace), namespace, fmt.Sprintf(content, sync.Text("url"), sync.Text("ref")), path.Clean(dir))
	plain := repo.evaluator.Builder.Files.Inline(text).Docs
	if len(plain) != 2 {
		return source, entry
	}
	own := kustomize.Spec{Inline: text}
	for _, patch := range patchesOf(spec.Items("kustomize", "patches")) {
		// Most patches are for the controllers, and one without a target fails where its object is missing.
		patched := manifest.ParseOne(patch.Patch).Text("kind")
		if patch.Target != nil && patch.Target.Kind != string(kinds.Controller) || patch.Target == nil && (patched == kind || patched == string(kinds.Kustomization)) {
			own.Patches = append(own.Patches, patch)
		}
	}
	if len(own.Patches) > 0 {
		if patched := repo.evaluator.Builder.Build(repo.rawPlanner(".").Plan(own)).Objects; len(patched) == len(plain) {
			return patched[0].Node, patched[1].Node
		}
	}
	return plain[0].Node, plain[1].Node
}
