package chart

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	helm "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// Jobs run in the child.

// job is one rendering.
type job struct {
	// Time is the processor time that it may take.
	Time            time.Duration
	Name, Namespace string
	Options
	Input *input
	// Live is what the release was rendered from before, or nil.
	Live *input
}

// input is a chart with all that a release gives it.
type input struct {
	// Digest is equal only for equal inputs.
	Digest        [sha256.Size]byte
	Chart         *bundle
	ValuesFiles   []valuesFile
	Values        []release.Values
	PostRenderers [][]byte
	Annotations   map[string]string
	// Templated and SkipsCRDs are those of [release.Install].
	Templated, SkipsCRDs bool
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
	// Limit is set when that is a limit.
	Limit bool
}

func (j *job) run() response {
	var resp response
	var manifests []manifest
	var err error
	if j.ByTemplate {
		resp.Templates, err = j.templates()
	} else if manifests, err = j.manifests(&resp.Rendering); err == nil {
		resp.Objects, err = readObjects(manifests, j.Input)
	}
	if err != nil {
		resp.Reason, resp.Limit = err.Error(), errors.Is(err, source.ErrLimit)
	}
	return resp
}

// prepared is a chart with all that its templates get.
type prepared struct {
	chart   *helm.Chart
	values  chartutil.Values
	cluster *cluster
}

func (p *prepared) render() (map[string]string, error) {
	return engine.RenderWithClientProvider(p.chart, p.values, p.cluster)
}

// prepare mirrors what Helm does before it renders, and notes what it lacked. It leaves out
// the values' schema, whose references can reach the network. The engine has no DNS.
func (j *job) prepare(notes *Rendering) (*prepared, error) {
	chart, err := j.Input.Chart.load()
	if err != nil {
		return nil, errors.New("the chart cannot be loaded: its Chart.yaml, values.yaml or an archive is invalid or too large")
	}
	if err := j.Input.replaceDefaults(chart); err != nil {
		return nil, err
	}
	values, err := mergeLayers(j.Input.Values)
	if err != nil {
		return nil, err
	}
	addStubs(chart)
	if chartutil.ProcessDependenciesWithMerge(chart, values) != nil {
		return nil, errors.New("the chart's dependencies cannot be resolved with these values")
	}
	notes.Absent = stubs(chart)
	options := chartutil.ReleaseOptions{Name: j.Name, Namespace: j.Namespace, Revision: j.Upgrades + 1, IsInstall: !j.AsUpgrade, IsUpgrade: j.AsUpgrade}
	setFunctions(options.Revision)
	if j.Input.Templated {
		options.Revision, options.IsInstall, options.IsUpgrade = 1, true, false
	}
	all, err := chartutil.ToRenderValuesWithSchemaValidation(chart, values, options, nil, true)
	if err != nil {
		return nil, errors.New("the values do not fit the chart's")
	}
	c := &cluster{live: sync.OnceValue(j.live), namespace: j.Namespace, allAPIs: j.AllAPIs, absent: j.Input.Templated}
	all["Capabilities"] = c.capabilities()
	return &prepared{chart, all, c}, nil
}

// manifests gives the release's manifest, and notes what it lacked.
func (j *job) manifests(notes *Rendering) ([]manifest, error) {
	p, err := j.prepare(notes)
	if err != nil {
		return nil, err
	}
	files, err := p.render()
	if notes.Guesses = p.cluster.Guesses; err != nil {
		reason := "the chart does not render" + failingTemplate(p.chart, err)
		if notes.Absent != nil {
			reason += ", and lacks its dependency " + strings.Join(notes.Absent, ", ")
		}
		return nil, errors.New(reason)
	}
	if j.Input.Templated && !j.Input.SkipsCRDs {
		for _, crd := range p.chart.CRDObjects() {
			files[crd.Filename] = string(crd.File.Data)
		}
	}
	manifests, err := readManifests(files)
	if err != nil {
		return nil, err
	}
	return j.postRender(manifests)
}

func (j *job) postRender(manifests []manifest) (_ []manifest, err error) {
	for i, renderer := range j.Input.PostRenderers {
		if manifests, err = postRender(manifests, renderer); err != nil {
			return nil, fmt.Errorf("post-renderer %d fails", i+1)
		}
	}
	return manifests, nil
}

// live renders the release as it was installed. Most charts look nothing up, and never need it.
func (j *job) live() []manifest {
	if j.Live == nil {
		return nil
	}
	// This runs inside a template of the upgrade, which goes on afterwards.
	defer func(c *cluster) { asked = c }(asked)
	installed := job{Name: j.Name, Namespace: j.Namespace, Options: Options{AllAPIs: j.AllAPIs}, Input: j.Live}
	manifests, _ := installed.manifests(&Rendering{}) // The parent has seen it render.
	return manifests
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

// replaceDefaults puts the values files in place of the chart's own values.
func (in *input) replaceDefaults(chart *helm.Chart) error {
	if in.ValuesFiles != nil {
		chart.Values = map[string]any{}
	}
	for _, file := range in.ValuesFiles {
		if file.InChart {
			i := slices.IndexFunc(chart.Raw, func(f *helm.File) bool { return f.Name == path.Clean(file.Name) })
			if i < 0 {
				return errors.New("the chart has no values file " + file.Name)
			}
			file.Data = chart.Raw[i].Data
		}
		layer, err := chartutil.ReadValues(file.Data)
		if err != nil {
			return errors.New("the values file " + file.Name + " is not a YAML mapping")
		}
		merge(chart.Values, layer)
	}
	return nil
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
