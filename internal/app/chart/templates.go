package chart

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	helm "helm.sh/helm/v3/pkg/chart"

	"github.com/helmguard/helmguard/release"
)

// maxFailing bounds how often a chart is rendered again without a template that fails.
const maxFailing = 64

// templates renders what can be rendered, and keeps each template's objects apart. A template that
// needs the cluster must not hide what the others make.
func (j *job) templates() ([]release.Template, error) {
	prepared, err := j.prepare(&Rendering{})
	if err != nil {
		return nil, err
	}
	var templates []release.Template
	files, err := prepared.render()
	for tries := 0; err != nil; tries++ {
		match := templateLocation.FindStringSubmatch(err.Error())
		if match == nil || tries == maxFailing || !leaveOut(prepared.chart, match[1]) {
			return nil, errors.New("the chart does not render" + failingTemplate(prepared.chart, err))
		}
		templates = append(templates, release.Template{Path: inChart(match[1]), Failed: true})
		files, err = prepared.render()
	}
	var manifests []manifest
	origins := map[[2]string]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		own, err := readManifests(map[string]string{name: files[name]})
		if errors.Is(err, errTooMany) || len(manifests)+len(own) > maxObjects {
			return nil, errTooMany
		} else if err != nil {
			templates = append(templates, release.Template{Path: inChart(name), Failed: true})
		}
		for _, m := range own {
			m.template, origins[[2]string{m.Kind, m.Metadata.Name}] = inChart(name), inChart(name)
			manifests = append(manifests, m)
		}
	}
	if manifests, err = j.postRender(manifests); err != nil {
		return nil, err
	}
	for _, m := range manifests {
		if m.template == "" {
			m.template = origins[[2]string{m.Kind, m.Metadata.Name}]
		}
		if m.hook() != "" {
			continue
		}
		if n := len(templates); n == 0 || templates[n-1].Failed || templates[n-1].Path != m.template {
			templates = append(templates, release.Template{Path: m.template})
		}
		templates[len(templates)-1].Objects = append(templates[len(templates)-1].Objects, m.json)
	}
	return templates, nil
}

// inChart drops the chart's own name from that of a template.
func inChart(template string) string {
	_, name, _ := strings.Cut(template, "/")
	return name
}

// leaveOut makes a template a partial, whose definitions others can still use. One that
// is a partial already fails to parse, and is removed.
func leaveOut(chart *helm.Chart, name string) bool {
	for i, file := range chart.Templates {
		if file == nil || path.Join(chart.ChartFullPath(), file.Name) != name {
			continue
		}
		if dir, base := path.Split(file.Name); strings.HasPrefix(base, "_") {
			chart.Templates = slices.Delete(slices.Clone(chart.Templates), i, i+1)
		} else {
			chart.Templates = slices.Clone(chart.Templates)
			chart.Templates[i] = &helm.File{Name: dir + "_" + base, Data: file.Data}
		}
		return true
	}
	return slices.ContainsFunc(chart.Dependencies(), func(c *helm.Chart) bool { return leaveOut(c, name) })
}
