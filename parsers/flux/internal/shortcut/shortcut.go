// Package shortcut tells, from the changed files alone, that a change cannot
// affect any Flux release or build. It says so only when that is certain.
package shortcut

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// Past these, a change is simply built, which parses only what is applied.
const (
	maxChanged = 200
	// maxParsed is in bytes, for all changed files.
	maxParsed = 2 << 20
)

// Change is the files that differ between two trees.
type Change struct {
	// Fetch is head's, and may be nil.
	Fetch release.Fetch

	evaluator  *deploy.Evaluator
	trees      release.Trees
	base, head fs.FS
	// files and references are head's. Whatever they rest on is the same in base, or
	// else the file that differs is not harmless.
	files       []discover.File
	references  func() *discover.References
	localCharts func() *localCharts
	// merged returns the paths that an ArtifactGenerator lays over other files.
	merged func() []string
	// umbrellas returns the folders that feed the HelmReleases which charts make, and nil if none does.
	umbrellas func() []string
	// upgraded holds the documents whose values or version are edited.
	upgraded map[*manifest.Doc]upgrade
}

// upgrade is what the edits of one document's values or version touch.
type upgrade struct{ namesObjects, beyondImages bool }

// New returns a Change that shares the evaluator's caches.
func New(evaluator *deploy.Evaluator, trees release.Trees) *Change {
	c := &Change{evaluator: evaluator, trees: trees, base: trees.Base, head: trees.Head, files: evaluator.Scans.Scan(trees.Head), upgraded: map[*manifest.Doc]upgrade{}}
	c.localCharts, c.umbrellas = sync.OnceValue(c.findLocalCharts), sync.OnceValue(c.findUmbrellas)
	c.merged = sync.OnceValue(func() []string {
		return c.copiedPaths(func(_ string, rule yamlnode.Node) bool { return rule.Text("strategy") == "Merge" })
	})
	c.references = sync.OnceValue(func() *discover.References {
		return evaluator.Scans.References(c.head, c.files, &evaluator.Builder.Files)
	})
	return c
}

// Harmless reports whether both trees deploy the same, and build alike.
func (c *Change) Harmless() bool {
	changed := source.Changed(c.base, c.head)
	if len(changed) == 0 {
		return false
	}
	if scans, parsed := c.evaluator.Scans, &c.evaluator.Builder.Files; !scans.HasFlux(c.head, c.files, parsed) {
		return !scans.HasFlux(c.base, scans.Scan(c.base), parsed)
	}
	if len(changed) > maxChanged {
		return false
	}
	size := 0
	for _, name := range changed {
		size += c.size(name)
	}
	return size <= maxParsed && !slices.ContainsFunc(changed, c.Matters) && !c.hasUpgradesToJudge(changed)
}

// Matters reports whether the change of one file may affect a release or a build.
func (c *Change) Matters(name string) bool { return c.size(name) > maxParsed || !c.harmless(name) }

// size is how much of a file would be parsed.
func (c *Change) size(name string) int {
	if !discover.IsScanned(path.Base(name)) {
		return 0
	}
	return c.evaluator.Scans.File(c.base, name).Size + c.evaluator.Scans.File(c.head, name).Size
}

func (c *Change) harmless(name string) bool {
	before, errBefore := fs.Lstat(c.base, name)
	after, errAfter := fs.Lstat(c.head, name)
	edited := errBefore == nil && errAfter == nil
	if edited && !(before.Mode() | after.Mode()).IsRegular() {
		return false
	}
	if c.feedsReleaseTemplate(name) || liesIn(name, c.merged()) {
		return false
	}
	if !discover.IsScanned(path.Base(name)) {
		return !c.Named(name) && (edited || c.keepsFolder(name))
	}
	if !edited {
		return false
	}
	was, is := c.evaluator.Scans.File(c.base, name), c.evaluator.Scans.File(c.head, name)
	if was.Hints == is.Hints && is.Has(discover.KustomizationFile) {
		return !c.references().Embedded[path.Base(name)] && kustomize.OnlyImagesDiffer(c.evaluator.Builder.Files.ReadID(c.base, name, was.ID), c.evaluator.Builder.Files.ReadID(c.head, name, is.ID))
	}
	if was.Hints != is.Hints || is.Has(discover.SourceIgnore|discover.GotkComponents|discover.FeatureGate|discover.GarbageCollection) || !c.evaluator.Scans.SameUses(c.base, c.head, name, &c.evaluator.Builder.Files) {
		return false
	}
	return c.harmlessEdit(name, c.evaluator.Builder.Files.ReadID(c.base, name, was.ID), c.evaluator.Builder.Files.ReadID(c.head, name, is.ID))
}

// Named reports whether a kustomization or a plugin may name a file.
func (c *Change) Named(name string) bool { return c.references().Named[path.Base(name)] }

// keepsFolder reports whether a file's coming or going leaves every path as it
// was. A folder that is gone, or wholly ignored, fails the Kustomization that names it.
func (c *Change) keepsFolder(name string) bool {
	for _, tree := range []fs.FS{c.base, c.head} {
		if info, err := fs.Lstat(tree, path.Dir(name)); err != nil || !info.IsDir() {
			return false
		}
		if info, err := fs.Lstat(tree, name); err == nil && !info.Mode().IsRegular() {
			return false
		}
	}
	return path.Ext(name) != ".tgz" && !slices.ContainsFunc(c.files, func(file discover.File) bool { return file.Has(discover.SourceIgnore | discover.IgnoreRules) })
}

func (c *Change) harmlessEdit(name string, before, after *manifest.File) bool {
	if path.Base(name) == "Chart.yaml" && before.First().Text("name") != after.First().Text("name") {
		return false
	}
	if isNoManifest(before) && isNoManifest(after) {
		// It fails a build that scans it, on both sides; but it may be a patch, or values.
		return !c.Named(name) && !c.evaluator.Scans.File(c.head, name).Has(discover.Flux)
	}
	// Where a generator takes a manifest as text, even comments count.
	if before.Err != nil || after.Err != nil || len(before.Docs) != len(after.Docs) || c.references().Embedded[path.Base(name)] {
		return false
	}
	for i, doc := range after.Docs {
		if doc.Meta != before.Docs[i].Meta || doc.Invalid() != "" || (doc.JSONErr == nil) != (before.Docs[i].JSONErr == nil) ||
			!c.sameButForUnusedValues(doc, nil, before.Docs[i].Node, doc.Node) {
			return false
		}
	}
	return true
}

func isNoManifest(file *manifest.File) bool {
	if file.Err.IsLimit() {
		return false
	}
	return file.Err != nil && file.Unreadable == "" || slices.ContainsFunc(file.Docs, func(doc *manifest.Doc) bool { return doc.Invalid() != "" })
}

// sameButForUnusedValues reports whether two nodes have one shape, and differ only in scalars that nothing reads.
func (c *Change) sameButForUnusedValues(doc *manifest.Doc, keys []string, before, after yamlnode.Node) bool {
	if before.Kind != after.Kind || len(before.Content) != len(after.Content) || before.Exists() != after.Exists() {
		return false
	}
	if after.IsScalar() {
		return before.Value == after.Value && before.Tag == after.Tag && before.Style == after.Style || c.isUnused(doc, keys, before.Value, after.Value)
	}
	for i := range after.Content {
		key := "-"
		if after.IsMapping() {
			if key = after.Content[i&^1].Value; before.Content[i&^1].Value != key || before.Content[i&^1].Tag != after.Content[i&^1].Tag {
				return false
			}
		}
		if !c.sameButForUnusedValues(doc, append(keys, key), yamlnode.Node{Node: before.Content[i]}, yamlnode.Node{Node: after.Content[i]}) {
			return false
		}
	}
	return true
}

// mergeKeys are those by which Kubernetes' schema merges lists, and kustomize's own directive.
var mergeKeys = []string{"name", "key", "type", "uid", "ip", "port", "containerPort", "protocol", "mountPath", "devicePath", "topologyKey", "$patch"}

func (c *Change) isUnused(doc *manifest.Doc, keys []string, before, after string) bool {
	if len(keys) == 0 || strings.Contains(before, "${") || strings.Contains(after, "${") || slices.Contains(mergeKeys, keys[len(keys)-1]) {
		return false
	}
	if slices.ContainsFunc(c.references().Reads, func(field discover.Field) bool { return field.Covers(keys) }) {
		return false
	}
	under := func(prefix ...string) bool {
		return len(keys) >= len(prefix) && slices.Equal(keys[:len(prefix)], prefix)
	}
	upgrades, unused := false, false
	switch kinds.Of(doc.Meta) {
	case kinds.HelmRelease, kinds.OperatorRelease:
		upgrades = under("spec", "values") && !under("spec", "values", "instance") || under("spec", "chart", "spec", "version") || under("spec", "chart", "version")
		unused = under("spec", "interval") || under("spec", "timeout")
	case kinds.OCIRepository:
		// The tag of a chart decides no identity, and that of manifests may decide any.
		upgrades, unused = under("spec", "ref") && !c.references().Applies(doc.Name), under("spec", "interval")
	case kinds.Kustomization:
		unused = under("spec", "images") && kube.NamesImage(keys)
	case kinds.HelmChart:
		upgrades = under("spec", "version")
	case "":
		// With a target, a patch of any kind can be merged into an object of Flux.
		unused = doc.APIVersion != "builtin" && !under("metadata") && !under("data") && !under("stringData") && len(keys) > 1 &&
			(!under("spec") || !slices.Contains(fluxFields, keys[1])) && !under("instance")
	default:
	}
	if upgrades {
		known := c.upgraded[doc]
		c.upgraded[doc] = upgrade{known.namesObjects || kube.NamesObjects(keys[len(keys)-1]), known.beyondImages || !kube.NamesImage(keys)}
	}
	return upgrades || unused
}

// fluxFields are the fields of Flux's objects that affect releases or builds.
var fluxFields = strings.Fields(`artifacts chart chartRef commonMetadata components defaultValues deletionPolicy distribution force
	helmVersion ignore ignoreMissingComponents include inputs inputsFrom inputStrategy install kubeConfig kustomize namePrefix
	nameSuffix patches patchesJson6902 patchesStrategicMerge path pathPattern postBuild postRenderers prune ref releaseName resources
	resourcesTemplate sourceRef sources sparseCheckout steps storageNamespace suspend sync targetNamespace type uninstall upgrade url values valuesFrom
	bucketName endpoint layerSelector prefix recurseSubmodules`)
