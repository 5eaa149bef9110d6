package deploy

import (
	"encoding/json"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

const valueFiles = "valueYamlFiles"

// renderedFrom are the inputs that decide a release's objects.
var renderedFrom = []string{"values", valueFiles, "chart", "version", "repositoryOpts", "postrender"}

// withFilesRead returns a release's properties with the text of each values file in place of its asset.
func (e *evaluator) withFilesRead(properties value) value {
	assets := properties.get(valueFiles)
	if assets.items == nil {
		return properties
	}
	contents := make([]value, len(assets.items))
	for i, asset := range assets.items {
		content, name := asset.fields["fn::stringasset"], asset.fields["fn::fileasset"]
		if file, ok := name.known(); ok {
			content = e.readFile(file).from(name)
		} else if name.unknown() {
			content = e.readAny(name)
		}
		if !content.Set || !e.withinLimits(content.size(), release.Location{Path: e.project.Program}) {
			content = unknownValue(asset.canonical())
		}
		contents[i] = content.from(asset)
	}
	properties.fields = maps.Clone(properties.fields)
	properties.fields[valueFiles] = list(contents).from(assets)
	return properties
}

// helm returns the chart and values. The provider merges valueYamlFiles in
// order, and then values.
func (r *resource) helm(p *discover.Project, inputs value) *plan.Helm {
	h := plan.NewHelm(func(path ...string) plan.Input { return inputs.get(path...).input() })
	h.Install = WithLocalChart(p, h.Install)
	files := inputs.get(valueFiles)
	if files.unknown() {
		h.AddUnknownValue(valueFiles, files.canonical())
	}
	for _, content := range files.items {
		if s, ok := content.known(); ok {
			h.Install.Values = append(h.Install.Values, release.Values{YAML: []byte(s)})
		} else {
			h.AddUnknownValue("an entry of "+valueFiles, content.canonical())
		}
	}
	if values := inputs.get("values").forJSON("values", h.AddUnknownValue); values != nil {
		data, _ := json.Marshal(values)
		h.Install.Values = append(h.Install.Values, release.Values{YAML: data})
	}
	for key := range r.node.Get("properties").Entries() {
		if slices.Contains(renderedFrom, key.Value) {
			h.From = append(h.From, key.At())
		}
	}
	for _, name := range renderedFrom {
		origins := inputs.get(name).origins()
		slices.Reverse(origins)
		h.From = append(h.From, origins...)
	}
	return h
}

// WithLocalChart gives an install the path of its chart, where the project's tree has that.
func WithLocalChart(p *discover.Project, install release.Install) release.Install {
	if install.Repository != "" || install.ChartName == "" {
		return install
	}
	local := repositoryPath(p, install.ChartName)
	if _, err := fs.Stat(p.Tree, local); err == nil {
		install.ChartPath, install.ChartName = local, ""
	}
	return install
}

// upgrade returns what an upgrade gives to Helm, which has the old value of each ignored input.
func (s simulation) upgrade(old, now *resource) *plan.Helm {
	inputs := now.inputs
	for _, path := range now.ignoreChanges {
		inputs = inputs.keeping(old.inputs, splitPath(path))
	}
	// The old values that Pulumi keeps have the old files merged in.
	if now.ignores("values") {
		inputs = inputs.keeping(old.inputs, []string{valueFiles})
	}
	h := now.helm(s.head.project, inputs)
	h.Assumes = inputs.changeAssumes(old.inputs)
	ignoresPart := slices.ContainsFunc(now.ignoreChanges, func(path string) bool { return strings.HasPrefix(path, "values") })
	if ignoresPart && inputs.get(valueFiles).canonical() != old.inputs.get(valueFiles).canonical() {
		h.Install.Unknown = append(h.Install.Unknown, "what ignoreChanges keeps of "+valueFiles)
	}
	return h
}
