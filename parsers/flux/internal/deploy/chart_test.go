package deploy

import (
	"testing"

	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

func TestChartInRegistry(t *testing.T) {
	for ref, want := range map[string]struct {
		chart, version string
		unknown        bool
	}{
		`{}`:                              {"web", "latest", false},
		`{tag: 1.2.3}`:                    {"web", "1.2.3", false},
		`{tag: "1.2"}`:                    {"web:1.2", "", false},
		`{tag: 1.2.3, semver: 2.x}`:       {"web", "2.x", false},
		`{semver: 2.x, semverFilter: rc}`: {"web", "2.x", true},
		`{semver: 2.x, semverFilter: rc, digest: "sha256:0a"}`: {"web", "sha256:0a", false},
	} {
		reader := yamlnode.Reader{Limits: yamlnode.Limits{Values: 100, Depth: 10}}
		source, err := reader.First("{url: oci://registry.example/charts/web, ref: " + ref + "}")
		if err != nil {
			t.Fatal(err)
		}
		got := chartInRegistry(source).Install
		if got.Repository != "oci://registry.example/charts" || got.ChartName != want.chart || got.Version != want.version || (got.Unknown != nil) != want.unknown {
			t.Errorf("%s: got %+v, want %+v", ref, got, want)
		}
	}
}
