//go:build unix

package benchmark

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var parentChart = flag.String("parent-chart", "", "a repository whose Argo CD roots are the values files of one chart, as PATH or PATH@REVISION; by default one is generated")

// withParentChart returns a chart that makes an Application for each app, in each environment.
func withParentChart(environments, apps int) map[string][]byte {
	files := map[string][]byte{"environments/Chart.yaml": []byte("apiVersion: v2\nname: environments\nversion: 1.0.0\n")}
	for i := range environments {
		files[fmt.Sprintf("environments/values-env%d.yaml", i)] = fmt.Appendf(nil, "name: env%d\n", i)
	}
	for i := range apps {
		files[fmt.Sprintf("environments/templates/app%d.yaml", i)] = fmt.Appendf(nil, `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: app%[1]d
  namespace: argocd
spec:
  destination:
    server: https://kubernetes.default.svc
    namespace: app%[1]d
  source:
    repoURL: https://git.example.com/acme/fleet
    path: applications/app%[1]d
    helm:
      parameters:
        - {name: environment, value: {{ .Values.name | quote }}}
`, i)
		dir := fmt.Sprintf("applications/app%d/", i)
		files[dir+"Chart.yaml"] = fmt.Appendf(nil, "apiVersion: v2\nname: app%d\nversion: 1.0.0\nappVersion: 1.0.0\n", i)
		files[dir+"templates/pod.yaml"] = []byte("apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n    - name: web\n      image: web:{{ .Chart.AppVersion }}\n")
	}
	return files
}

// BenchmarkParentChart reports the processor time of checking an edit to a chart of Applications, and of an
// image bump in one app, against `helm template` of each environment at both commits.
func BenchmarkParentChart(b *testing.B) {
	if _, err := exec.LookPath("helm"); err != nil {
		b.Skip("helm is not on PATH")
	}
	program := buildProgram(b)
	dir := checkout(b, *parentChart, func() []map[string][]byte { return []map[string][]byte{withParentChart(20, 30)} })
	var listed struct {
		Roots    []struct{ Name string }
		Releases []struct {
			Chart    string
			Location struct{ Path string }
		}
	}
	must(b, json.Unmarshal([]byte(once(b, dir, program, "list", "--format", "json").output), &listed))
	var templates, charts []string
	for _, r := range listed.Releases {
		templates = append(templates, r.Location.Path)
		if name := filepath.Join("applications", r.Chart, "Chart.yaml"); !hasDependencies(filepath.Join(dir, name)) {
			charts = append(charts, name)
		}
	}
	check := func(files []string, old, replacement, want string) cost {
		defer rewrite(b, dir, files, old, replacement)()
		c := median(b, 7, dir, program, "check", "--base", "HEAD")
		if !strings.Contains(c.output, want) {
			b.Fatalf("want %q, got:\n%s", want, c.output)
		}
		return c
	}
	for b.Loop() {
		var both time.Duration
		for _, root := range listed.Roots {
			both += 2 * median(b, 3, dir, "helm", "template", path.Dir(root.Name), "--values", root.Name, "--skip-schema-validation").cpu
		}
		harmless := check(templates, "\nspec:\n", "\nspec:\n  revisionHistoryLimit: 3\n", "No findings.")
		b.ReportMetric(ratio(harmless.cpu, both), "of-helm-harmless")
		b.ReportMetric(ratio(check(templates, "\n    helm:\n", "\n    helm:\n      namespace: elsewhere\n", "namespace-changed").cpu, both), "of-helm-move")
		b.ReportMetric(ratio(check(charts, "appVersion: 1", "appVersion: 91", "no changed file").cpu, both), "of-helm-bump")
		b.ReportMetric(float64(harmless.cpu), "ns/op")
	}
}

// withApplicationSet returns an ApplicationSet that makes an Application for each folder with a chart.
func withApplicationSet(apps int) map[string][]byte {
	files := withParentChart(0, apps)
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return strings.HasPrefix(name, "environments/") })
	files["argocd/apps.yaml"] = []byte(`apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: apps, namespace: argocd}
spec:
  generators:
    - git:
        repoURL: https://git.example.com/acme/fleet
        revision: HEAD
        directories: [{path: applications/*}]
  template:
    metadata: {name: "{{path.basename}}"}
    spec:
      destination: {server: "https://kubernetes.default.svc", namespace: "apps-{{path.basename}}"}
      source: {repoURL: "https://git.example.com/acme/fleet", path: "{{path}}"}
`)
	return files
}

// BenchmarkApplicationSet reports how a check that moves all Applications of a set grows from 200 to 2,000.
func BenchmarkApplicationSet(b *testing.B) {
	program := buildProgram(b)
	repository := func(apps int) string {
		return checkout(b, "", func() []map[string][]byte { return []map[string][]byte{withApplicationSet(apps)} })
	}
	small, large := repository(200), repository(2000)
	for b.Loop() {
		move := func(dir string) cost { return moveIn(b, program, dir, "argocd/apps.yaml", `namespace: "apps`) }
		reportGrowth(b, move(small), move(large))
	}
}

func hasDependencies(chartFile string) bool {
	data, _ := os.ReadFile(chartFile)
	return strings.Contains(string(data), "dependencies:")
}
