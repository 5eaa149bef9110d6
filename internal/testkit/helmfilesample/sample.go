// Package helmfilesample generates repositories for Helmfile, for tests against the real tool and for benchmarks.
package helmfilesample

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// EntryPoint is the file that Helmfile is given, in each of Environments.
const EntryPoint = "helmfile.yaml.gotmpl"

// Environments are those that the entry point declares.
var Environments = []string{"east", "west"}

// Sample says which repository to make. Each release takes its name, namespace and context by another way.
type Sample struct {
	Seed     uint64
	Releases int
}

type generator struct {
	*rand.Rand
	files map[string]string
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) maybe(text string) string { return g.pick(text, "") }

// Files returns the repository.
func (s Sample) Files() map[string]string {
	g := generator{rand.New(rand.NewPCG(s.Seed, 0)), map[string]string{
		"chart/Chart.yaml":   "apiVersion: v2\nname: app\nversion: 1.0.0\n",
		"_helpers.tpl":       `{{ define "space" }}helper-{{ . }}{{ end }}`,
		"parts/_helpers.tpl": `{{ define "space" }}inner-{{ . | upper | lower }}{{ end }}`,
		"site.txt":           "namespace: read\n",
		"parts/site.txt":     "namespace: beside\n",
	}}
	g.files["values/common.yaml"] = "team: {name: core, size: 3}\nzones: [a, b]\nweb: {enabled: true}\ndb: {enabled: false}\n"
	g.files["values/east.yaml"] = "team: {name: east}\n" + g.maybe("db: {enabled: true}\n") + g.maybe("extra: {space: given}\n")
	g.files["values/west.yaml.gotmpl"] = "team: {size: 5}\nzones: [{{ .Environment.Name }}]\n" + g.maybe("web: {enabled: false}\n")
	environments := func(up string) string {
		return "environments:\n  east:\n" + g.maybe("    kubeContext: of-east\n") + "    values: [" + up + "values/common.yaml, " + up + "values/east.yaml]\n" +
			"  west:\n    values:\n      - " + up + "values/common.yaml\n      - " + up + "values/west.*\n" + g.maybe("      - team: {name: inline}\n")
	}
	g.files["bases/environments.yaml"] = environments("")
	g.files["bases/defaults.yaml.gotmpl"] = "helmDefaults:\n  timeout: 60\n" + g.maybe("  kubeContext: default-{{ .Environment.Name }}\n")
	third := s.Releases / 3
	g.files["parts/a.yaml.gotmpl"] = environments("../") + "---\n" + g.state("a", third, "../chart")
	g.files["parts/b.yaml.gotmpl"] = "values:\n  - ../values/common.yaml\n---\n" + g.state("b", third, "../chart")
	g.files[EntryPoint] = g.maybe("values:\n  - extra: {space: weakest}\n---\n") + "bases:\n  - bases/environments.yaml\n  - bases/defaults.yaml.gotmpl\n---\n" +
		"helmfiles:\n  - path: parts/a.*\n" + g.maybe("    selectors: [tier=edge, 'tier!=edge,size=big']\n") +
		"  - path: parts/b.yaml.gotmpl\n    values:\n      - team: {name: passed-{{ .Values.team.name }}}\n" + g.state("top", s.Releases-2*third, "./chart")
	return g.files
}

func (g generator) state(prefix string, releases int, chart string) string {
	var text strings.Builder
	text.WriteString(g.pick("namespace: override\n", "kubeContext: override\n", "", "", "", ""))
	fmt.Fprintf(&text, `{{ $space := printf "var-%%s" .Values.team.name }}
templates:
  anchored: &anchored
    namespace: anchored
  plain:
    chart: %s
  named:
    inherit: [{template: plain}]
    namespace: '{{ "{{ .Release.Name }}" }}-space'
  on:
    installed: true
    namespace: later
    kubeContext: inherited
`, chart)
	text.WriteString(g.maybe("defaultInherit: plain\n") + "releases:\n")
	for i := range releases {
		name, end := fmt.Sprintf("%s%d", prefix, i), ""
		switch g.IntN(8) {
		case 0:
			text.WriteString("{{- range $zone := $.Values.zones }}\n")
			name, end = name+"-{{ $zone }}", "{{- end }}\n"
		case 1:
			text.WriteString(g.pick(`{{- if eq .Environment.Name "east" }}`, "{{- if gt .Values.team.size 3 }}", `{{- if hasKey .Values "extra" }}`) + "\n")
			end = "{{- end }}\n"
		}
		fmt.Fprintf(&text, "  - name: %s\n    chart: %s\n", name, chart)
		text.WriteString(g.pick("", "    namespace: literal\n", "    namespace: {{ $.Values.team.name }}\n", "    namespace: {{ $space }}\n",
			"    namespace: {{ $.Values | get \"extra.space\" \"fallback\" }}\n", "    namespace: {{ $.Values | getOrNil \"extra.space\" | default \"none\" | quote }}\n",
			"    namespace: {{ include \"space\" $.Environment.Name }}\n", "    namespace: {{ (readFile \"site.txt\" | fromYaml).namespace }}\n",
			"    namespace: {{ tpl \"t-{{ .name }}\" $.Values.team }}\n", "    namespace: {{ env \"HELMGUARD_NOT_SET\" | default \"unset\" }}\n",
			"    namespace: {{ index $.Values.zones 0 }}-{{ dig \"team\" \"size\" 0 $.Values }}\n", "    namespace: '{{`{{ .Values.team.name }}-{{ .Release.Name }}`}}'\n"))
		text.WriteString(g.pick("", "", "    <<: *anchored\n", "    inherit: [{template: named}]\n", "    inherit: [{template: named}, {template: 'on'}]\n"))
		text.WriteString(g.pick("", "", "", "    installed: false\n", "    installed: {{ $.Values.db.enabled }}\n", "    installedTemplate: '{{`{{ .Values.web.enabled }}`}}'\n"))
		text.WriteString(g.pick("", "", "", "    condition: web.enabled\n", "    condition: db.enabled\n"))
		text.WriteString(g.pick("", "", "", "    kubeContext: own\n") + g.pick("", "    labels: {tier: edge}\n", "    labels: {size: big}\n") + end)
	}
	return text.String()
}
