//go:build unix

package benchmark

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/recipe"
)

var chartFolder = flag.String("chart", "", "the folder of a chart with its dependencies; by default one is generated")

// withChart returns a Flux repository with one release of the chart in charts/web.
func withChart(b *testing.B) map[string][]byte {
	b.Helper()
	if *chartFolder == "" {
		files, err := recipe.Common("../testdata/recipes", "chart", "flux")
		must(b, err)
		for i := range 30 {
			name := fmt.Sprintf("part%d", i)
			files["charts/web/templates/"+name+".yaml"] = []byte(strings.Replace(string(files["charts/web/templates/workload.yaml"]), "  name: ", "  name: "+name+"-", 1))
		}
		return files
	}
	files, err := recipe.Common("../testdata/recipes", "flux")
	must(b, err)
	chart := os.DirFS(*chartFolder)
	must(b, fs.WalkDir(chart, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files["charts/web/"+name], err = fs.ReadFile(chart, name)
		}
		return err
	}))
	return files
}

// BenchmarkValuesEdit reports the processor time of checking a values edit, against `helm template` of both sides.
func BenchmarkValuesEdit(b *testing.B) {
	if _, err := exec.LookPath("helm"); err != nil {
		b.Skip("helm is not on PATH")
	}
	program, dir := buildProgram(b), checkout(b, "", func() []map[string][]byte { return []map[string][]byte{withChart(b)} })
	template := func(flags ...string) cost {
		return median(b, 15, dir, append([]string{"helm", "template", "web", filepath.Join("charts", "web"), "--namespace", "shop", "--skip-schema-validation"}, flags...)...)
	}
	check := func(values, want string) cost {
		defer rewrite(b, dir, []string{"apps/web.yaml"}, "values: {}", "values: {"+values+"}")()
		c := median(b, 15, dir, program, "check", "--base", "HEAD")
		if !strings.Contains(c.output, want) || strings.Contains(c.output, "not rendered") {
			b.Fatalf("want %q, got:\n%s", want, c.output)
		}
		return c
	}
	for b.Loop() {
		both := template().cpu + template("--set", "podLabels.team=shop").cpu
		harmless := check("podLabels: {team: shop}", "No findings.")
		b.ReportMetric(ratio(harmless.cpu, both), "of-helm-harmless")
		b.ReportMetric(float64(harmless.cpu), "ns/op")
		// Which edit does harm is known only for the generated chart.
		if *chartFolder == "" {
			b.ReportMetric(ratio(check("nameOverride: site", "1 error.").cpu, both), "of-helm-harmful")
		}
	}
}
