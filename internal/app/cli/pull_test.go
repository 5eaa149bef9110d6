package cli_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

// serveCharts serves the repository /old, where version 2.0.0 of the chart web renames the
// claim of 1.0.0. It returns the server's URL, and a function that drains the requested paths.
func serveCharts(t *testing.T) (url string, requested func() []string) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HELM_CACHE_HOME", home)
	t.Setenv("HELM_REPOSITORY_CONFIG", filepath.Join(home, "repositories.yaml"))
	for version, claim := range map[string]string{"1.0.0": "uploads", "2.0.0": "files"} {
		if _, err := chartutil.Save(&chart.Chart{
			Metadata:  &chart.Metadata{APIVersion: "v2", Name: "web", Version: version},
			Templates: []*chart.File{{Name: "templates/a.yaml", Data: []byte("{kind: PersistentVolumeClaim, metadata: {name: " + claim + "}}")}},
		}, filepath.Join(home, "old")); err != nil {
			t.Fatal(err)
		}
	}
	const index = "entries: {web: [{version: 1.0.0, urls: [web-1.0.0.tgz]}, {version: 2.0.0, urls: [web-2.0.0.tgz]}]}"
	if err := os.WriteFile(filepath.Join(home, "old", "index.yaml"), []byte(index), 0o600); err != nil {
		t.Fatal(err)
	}
	requests := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests <- r.URL.Path
		http.FileServer(http.Dir(home)).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, func() (paths []string) {
		for len(requests) > 0 {
			paths = append(paths, <-requests)
		}
		return paths
	}
}

func notUnderOld(path string) bool { return !strings.HasPrefix(path, "/old/") }

func TestPullChartsFetchesOnlyWhatBaseNames(t *testing.T) {
	url, requested := serveCharts(t)
	side := func(name string) map[string][]byte {
		return map[string][]byte{"Pulumi.yaml": []byte("name: shop\nruntime: yaml\nresources:\n  web:\n    type: kubernetes:helm.sh/v3:Release\n" +
			"    properties: {chart: web, version: 1.0.0, namespace: " + name + ", repositoryOpts: {repo: '" + url + "/" + name + "'}}\n")}
	}
	c := &casefile.Case{Base: side("old"), Head: side("new")}
	dir := unpack(t, c)

	if got := run(t, dir, checkArgs(c)...); requested() != nil || !strings.Contains(got.stdout, "--pull-charts") {
		t.Errorf("without the flag there are requests, or this output: %s", got.stdout)
	}
	if got := run(t, dir, checkArgs(c, "--pull-charts")...); !strings.Contains(got.stdout, "deletes PVC uploads") {
		t.Errorf("the claim is not named: %s%s", got.stdout, got.stderr)
	}
	if paths := requested(); slices.ContainsFunc(paths, notUnderOld) {
		t.Errorf("of %v, base does not name all", paths)
	}
}

func TestUpgradesOfPulledCharts(t *testing.T) {
	sides := map[string]func(url, version string) map[string][]byte{
		"flux": func(url, version string) map[string][]byte {
			return map[string][]byte{"web.yaml": []byte("{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: a, namespace: shop}, spec: {url: '" + url + "'}}\n---\n" +
				"apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}\n" +
				"spec: {chart: {spec: {chart: web, version: " + version + ", sourceRef: {kind: HelmRepository, name: a}}}}\n")}
		},
		"argocd": func(url, version string) map[string][]byte {
			return map[string][]byte{"web.yaml": []byte("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web, namespace: argocd}\n" +
				"spec:\n  destination: {name: in-cluster, namespace: shop}\n  syncPolicy: {automated: {prune: true}}\n" +
				"  source: {chart: web, repoURL: '" + url + "', targetRevision: " + version + "}\n")}
		},
		"helmfile": func(url, version string) map[string][]byte {
			return map[string][]byte{"helmfile.yaml": []byte("repositories: [{name: acme, url: '" + url + "'}]\nreleases: [{name: web, chart: acme/web, version: " + version + "}]\n")}
		},
		"terraform": func(url, version string) map[string][]byte {
			return map[string][]byte{"main.tf": []byte("provider \"helm\" {}\nresource \"helm_release\" \"web\" {\n  name = \"web\"\n  chart = \"web\"\n" +
				"  repository = \"" + url + "\"\n  version = \"" + version + "\"\n}\n")}
		},
		"pulumi": func(url, version string) map[string][]byte {
			return map[string][]byte{"Pulumi.yaml": []byte("name: shop\nruntime: yaml\nresources:\n  web:\n    type: kubernetes:helm.sh/v3:Release\n" +
				"    properties: {name: web, chart: web, version: " + version + ", repositoryOpts: {repo: '" + url + "'}}\n")}
		},
	}
	for tool, side := range sides {
		for _, test := range []struct {
			name, flag, repository, version, says string
			connects                              bool
		}{
			{"offline", "--full=false", "/old", "2.0.0", "1 upgrade not rendered: --fetch", false},
			{"pulled", "--pull-charts", "/old", "2.0.0", "error data-deleted", true},
			{"fetched", "--fetch", "/old", "2.0.0", "error data-deleted", true},
			{"no such version", "--fetch", "/old", "3.0.0", "warning unread-change", true},
			{"a new address", "--fetch", "/new", "2.0.0", "an address that base does not name", true},
		} {
			t.Run(tool+"/"+test.name, func(t *testing.T) {
				url, requested := serveCharts(t)
				c := &casefile.Case{Base: side(url+"/old", "1.0.0"), Head: side(url+test.repository, test.version)}
				if got := run(t, unpack(t, c), checkArgs(c, test.flag, "--format=text")...); !strings.Contains(got.stdout, test.says) {
					t.Errorf("want %q, got: %s%s", test.says, got.stdout, got.stderr)
				}
				if paths := requested(); (paths != nil) != test.connects || slices.ContainsFunc(paths, notUnderOld) {
					t.Errorf("the requests are %v", paths)
				}
			})
		}
	}
}
