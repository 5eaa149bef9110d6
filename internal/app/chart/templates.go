package chart

import (
	"cmp"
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
	manifests, failed, err := j.renderApart(false)
	if err != nil {
		return nil, err
	}
	guessed := map[string]bool{}
	if len(failed) > 0 && !j.Input.Templated {
		// Most such templates only read a label or a key of an object that they look up.
		again, _, _ := j.renderApart(true)
		for _, m := range again {
			if slices.Contains(failed, m.template) {
				manifests, guessed[m.template] = append(manifests, m), true
			}
		}
	}
	var templates []release.Template
	for _, name := range failed {
		if !guessed[name] {
			templates = append(templates, release.Template{Path: name, Failed: true})
		}
	}
	origins := map[[2]string]string{}
	for _, m := range manifests {
		origins[[2]string{m.Kind, m.Metadata.Name}] = m.template
	}
	if manifests, err = j.postRender(manifests); err != nil {
		return nil, err
	}
	for _, m := range slices.DeleteFunc(manifests, func(m manifest) bool { return m.hook() != "" }) {
		name := cmp.Or(m.template, origins[[2]string{m.Kind, m.Metadata.Name}])
		if n := len(templates); n == 0 || templates[n-1].Path != name {
			templates = append(templates, release.Template{Path: name, Guessed: guessed[name]})
		}
		templates[len(templates)-1].Objects = append(templates[len(templates)-1].Objects, m.json)
	}
	return templates, nil
}

// renderApart returns the objects of the templates that render, and names the others.
func (j *job) renderApart(findsEmpty bool) (manifests []manifest, failed []string, err error) {
	var notes Rendering
	prepared, err := j.prepare(&notes)
	if err != nil {
		return nil, nil, err
	}
	prepared.cluster.findsEmpty = findsEmpty
	files, err := prepared.render()
	for ; err != nil; files, err = prepared.render() {
		match := templateLocation.FindStringSubmatch(err.Error())
		if match == nil || len(failed) == maxFailing || !leaveOut(prepared.chart, match[1]) {
			return nil, nil, errors.New("the chart does not render" + failingTemplate(prepared.chart, err))
		}
		if failed = append(failed, inChart(match[1])); j.Input.Templated && notes.Absent == nil {
			// It lacks nothing that the tool has, so the tool applies none of the chart.
			return nil, failed, nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		own, err := readManifests(map[string]string{name: files[name]})
		if errors.Is(err, errTooMany) || len(manifests)+len(own) > maxObjects {
			return nil, nil, errTooMany
		} else if err != nil {
			failed = append(failed, inChart(name))
		}
		for _, m := range own {
			m.template = inChart(name)
			manifests = append(manifests, m)
		}
	}
	return manifests, failed, nil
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
