package chart

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	helm "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/helmguard/helmguard/release"
)

// This file and manifest.go run in the child.

// job is one rendering.
type job struct {
	// Time is the processor time that it may take.
	Time            time.Duration
	Chart           *bundle
	ValuesFiles     []valuesFile
	Values          []release.Values
	Name, Namespace string
}

// valuesFile takes the place of a chart's own values.
type valuesFile struct {
	Name string
	// InChart is set when the content is the chart's file of that name, and not Data.
	InChart bool
	Data    []byte
}

type response struct {
	// Time is the processor time that it took.
	Time time.Duration
	Rendering
	// Reason says why there is no rendering.
	Reason string
}

// kubeVersion is what charts are told of a cluster that nobody can ask. Helm's own default is 1.20.
var kubeVersion = chartutil.KubeVersion{Version: "v1.35.0", Major: "1", Minor: "35"}

// run mirrors what `helm install` does up to the manifest. It leaves out the
// values' schema, whose references can reach the network. The engine has no
// client and no DNS, so `lookup` and `getHostByName` give nothing.
func (j *job) run() response {
	chart, err := j.Chart.load()
	if err != nil {
		return response{Reason: "Helm cannot load the chart: its Chart.yaml, values.yaml or an archive is invalid or too large"}
	}
	values, reason := j.values(chart)
	if reason != "" {
		return response{Reason: reason}
	}
	addStubs(chart)
	if chartutil.ProcessDependenciesWithMerge(chart, values) != nil {
		return response{Reason: "the chart's dependencies cannot be resolved with these values"}
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion = kubeVersion
	options := chartutil.ReleaseOptions{Name: j.Name, Namespace: j.Namespace, Revision: 1, IsInstall: true}
	all, err := chartutil.ToRenderValuesWithSchemaValidation(chart, values, options, capabilities, true)
	if err != nil {
		return response{Reason: "the values do not fit the chart's"}
	}
	absent := stubs(chart)
	files, err := engine.Render(chart, all)
	if err != nil {
		reason = "the chart does not render" + failingTemplate(chart, err)
		if absent != nil {
			reason += ", and lacks its dependency " + strings.Join(absent, ", ")
		}
		return response{Reason: reason}
	}
	objects, reason := readManifests(files)
	return response{Rendering: Rendering{Objects: objects, Absent: absent}, Reason: reason}
}

func (b *bundle) load() (*helm.Chart, error) {
	var chart *helm.Chart
	var err error
	if b.Archive != nil {
		chart, err = loader.LoadArchive(bytes.NewReader(b.Archive))
	} else {
		chart, err = loader.LoadFiles(b.Files)
	}
	for _, dependency := range b.Dependencies {
		if err != nil {
			break
		}
		var loaded *helm.Chart
		if loaded, err = dependency.load(); err == nil && !hasDependency(chart, loaded.Name()) {
			chart.AddDependency(loaded)
		}
	}
	return chart, err
}

func hasDependency(chart *helm.Chart, name string) bool {
	return slices.ContainsFunc(chart.Dependencies(), func(c *helm.Chart) bool { return c.Name() == name })
}

// stubMark is the description of an empty chart that stands for an absent one.
const stubMark = "\x00absent"

// addStubs fills in for absent dependencies, so that Helm tells which of them are enabled.
func addStubs(chart *helm.Chart) {
	for _, dependency := range chart.Dependencies() {
		addStubs(dependency)
	}
	var absent []*helm.Dependency
	for _, wanted := range chart.Metadata.Dependencies {
		if wanted != nil && !hasDependency(chart, wanted.Name) {
			absent = append(absent, wanted)
		}
	}
	for _, wanted := range absent {
		if wanted.Version = "1.0.0"; !hasDependency(chart, wanted.Name) {
			chart.AddDependency(&helm.Chart{Metadata: &helm.Metadata{Name: wanted.Name, Version: wanted.Version, Description: stubMark}})
		}
	}
}

func stubs(chart *helm.Chart) []string {
	var names []string
	for _, dependency := range chart.Dependencies() {
		if dependency.Metadata.Description == stubMark {
			names = append(names, dependency.Name())
		}
		names = append(names, stubs(dependency)...)
	}
	return names
}

// values returns the release's values, and puts the values files in place of the chart's.
func (j *job) values(chart *helm.Chart) (values map[string]any, reason string) {
	if j.ValuesFiles != nil {
		chart.Values = map[string]any{}
	}
	for _, file := range j.ValuesFiles {
		if file.InChart {
			i := slices.IndexFunc(chart.Raw, func(f *helm.File) bool { return f.Name == path.Clean(file.Name) })
			if i < 0 {
				return nil, "the chart has no values file " + file.Name
			}
			file.Data = chart.Raw[i].Data
		}
		layer, err := chartutil.ReadValues(file.Data)
		if err != nil {
			return nil, "the values file " + file.Name + " is not a YAML mapping"
		}
		merge(chart.Values, layer)
	}
	values = map[string]any{}
	for _, given := range j.Values {
		layer, err := chartutil.ReadValues(given.YAML)
		if err != nil {
			return nil, "some of the release's values are not a YAML mapping"
		}
		merge(values, layer)
		if strvals.ParseInto(given.Set, values) != nil || strvals.ParseIntoString(given.SetString, values) != nil {
			return nil, "one of the values that the release sets by name is malformed"
		}
	}
	return values, ""
}

// merge works as Helm does for several values files: a null stays, to remove the chart's default later.
func merge(into, layer map[string]any) {
	for key, value := range layer {
		old, wasTable := into[key].(map[string]any)
		if table, isTable := value.(map[string]any); isTable && wasTable {
			merge(old, table)
		} else {
			into[key] = value
		}
	}
}

var templateLocation = regexp.MustCompile(`^(?:template: |(?:parse|execution) error (?:at|in) \()([^:\s]+):(\d+)`)

// failingTemplate takes only the location from an error, and only if the chart has such a file.
func failingTemplate(chart *helm.Chart, err error) string {
	if match := templateLocation.FindStringSubmatch(err.Error()); match != nil && hasTemplate(chart, match[1]) {
		return fmt.Sprintf(" at %s:%s", match[1], match[2])
	}
	return ""
}

func hasTemplate(chart *helm.Chart, name string) bool {
	return slices.ContainsFunc(chart.Templates, func(f *helm.File) bool { return f != nil && path.Join(chart.ChartFullPath(), f.Name) == name }) ||
		slices.ContainsFunc(chart.Dependencies(), func(c *helm.Chart) bool { return hasTemplate(c, name) })
}
