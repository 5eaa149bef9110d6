package kustomize

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

const chartGenerator = "HelmChartInflationGenerator"

// Chart is an entry of helmCharts. kustomize never gets one, since it would download the chart and run Helm.
type Chart struct {
	// Entry is as File writes it, under the keys of helmCharts.
	Entry yamlnode.Node
	File  string
	// Dir is the folder that the entry's paths start from, and Home the one of its local charts.
	Dir, Home string
	// Inclusion leads from the entry's kustomization up to the top.
	Inclusion *Inclusion
}

// oldKeys are those of helmChartInflationGenerator, by the key that helmCharts has for each.
var oldKeys = map[string]string{
	"name": "chartName", "version": "chartVersion", "repo": "chartRepoUrl", "valuesFile": "values", "valuesInline": "valuesLocal",
	"valuesMerge": "valuesMerge", "releaseName": "releaseName",
}

func (p *Planner) addCharts(kust *Kustomization) {
	if len(kust.fields.HelmCharts) == 0 {
		return
	}
	written, home := p.builder.read(kust.file).First().LastKeyWins(), ""
	if kust.fields.HelmGlobals != nil {
		home = kust.fields.HelmGlobals.ChartHome
	}
	for _, entry := range written.Items("helmCharts") {
		kust.addChart(entry, kust.File, home)
	}
	for _, old := range written.Items("helmChartInflationGenerator") {
		var entry yamlnode.Node
		for _, key := range slices.Sorted(maps.Keys(oldKeys)) {
			entry = entry.With(old.Get(oldKeys[key]), key)
		}
		entry.Line, entry.Column = old.Line, old.Column
		kust.addChart(entry, kust.File, home)
	}
}

// addChartGenerators adds the entries that a file of generators holds.
func (p *Planner) addChartGenerators(kust *Kustomization, file PathInfo) {
	for _, doc := range p.builder.read(file).Docs {
		if doc.Kind == chartGenerator && p.builder.profile.RunsCommand {
			kust.addChart(doc.Node, file.Path, doc.Text("chartHome"))
		}
	}
}

func (kust *Kustomization) addChart(entry yamlnode.Node, file, home string) {
	kust.charts = append(kust.charts, Chart{Entry: entry, File: file, Dir: kust.Dir, Home: path.Join(kust.Dir, cmp.Or(home, "charts"))})
}

// Charts returns the entries of a build, one for each way in which it includes them.
func (kust *Kustomization) Charts() []Chart {
	var charts []Chart
	visits := 0
	var walk func(*Kustomization, *Inclusion)
	walk = func(below *Kustomization, parent *Inclusion) {
		if visits++; visits > maxRepeats {
			// The build fails at this limit.
			return
		}
		for _, chart := range below.charts {
			chart.Inclusion = &Inclusion{Kustomization: below, Parent: parent}
			charts = append(charts, chart)
		}
		for i := range below.Resources {
			if resource := &below.Resources[i]; resource.Kustomization != nil {
				walk(resource.Kustomization, &Inclusion{Kustomization: below, Resource: resource, Parent: parent})
			}
		}
	}
	walk(kust, nil)
	return charts
}

// Namespaces returns the first and the last namespace that the kustomizations of a chain set.
func (in *Inclusion) Namespaces() (nearest, outermost string) {
	for ; in != nil; in = in.Parent {
		if k := in.Kustomization.fields; k != nil && k.Namespace != "" {
			nearest, outermost = cmp.Or(nearest, k.Namespace), k.Namespace
		}
	}
	return nearest, outermost
}

// PostRendering returns what the kustomizations above an entry do to its objects, in the form of [release.Install].
func (b *Builder) PostRendering(chart Chart) (postRenderers [][]byte, annotations map[string]string) {
	var add func(*Kustomization, bool)
	add = func(kust *Kustomization, withComponents bool) {
		for _, resource := range kust.Resources {
			if resource.Component && withComponents {
				add(resource.Kustomization, false)
			}
		}
		if patches := b.patchesWithTargets(kust); patches != nil {
			// Nothing in a patch is beyond JSON.
			text, _ := json.Marshal(types.Kustomization{Patches: patches})
			postRenderers = append(postRenderers, text)
		}
		for key, value := range kust.fields.CommonAnnotations {
			if annotations == nil {
				annotations = map[string]string{}
			}
			annotations[key] = value
		}
	}
	for in := chart.Inclusion; in != nil; in = in.Parent {
		add(in.Kustomization, true)
	}
	return postRenderers, annotations
}

// patchesWithTargets gives each patch its text and a target, so that one for an object which is not the chart's does nothing.
func (b *Builder) patchesWithTargets(kust *Kustomization) (patches []types.Patch) {
	all := slices.Concat(kust.fields.Patches, kust.fields.PatchesJson6902)
	for _, item := range kust.fields.PatchesStrategicMerge {
		all = append(all, types.Patch{Path: string(item), Patch: string(item)})
	}
	for _, item := range all {
		var file *manifest.File
		if i := slices.IndexFunc(kust.Inputs, func(input Input) bool { return input.Reference == item.Path }); i >= 0 {
			file = b.read(kust.Inputs[i].File)
		} else {
			file = b.Files.Inline(item.Patch)
		}
		for _, doc := range file.Docs {
			target := cmp.Or(item.Target, &types.Selector{ResId: resid.NewResIdKindOnly(doc.Kind, doc.Name)})
			if !doc.IsScalar() {
				patches = append(patches, types.Patch{Patch: "# YAML\n" + doc.Flow(), Target: target})
			}
		}
	}
	return patches
}
