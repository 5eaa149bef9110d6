package cli_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

func TestPullChartsFetchesOnlyWhatBaseNames(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HELM_CACHE_HOME", home)
	t.Setenv("HELM_REPOSITORY_CONFIG", filepath.Join(home, "repositories.yaml"))
	_, err := chartutil.Save(&chart.Chart{
		Metadata:  &chart.Metadata{APIVersion: "v2", Name: "web", Version: "1.0.0"},
		Templates: []*chart.File{{Name: "templates/a.yaml", Data: []byte("{kind: PersistentVolumeClaim, metadata: {name: uploads}}")}},
	}, filepath.Join(home, "old"))
	if err == nil {
		err = os.WriteFile(filepath.Join(home, "old", "index.yaml"), []byte("entries: {web: [{version: 1.0.0, urls: [web-1.0.0.tgz]}]}"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	requests := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests <- r.URL.Path
		http.FileServer(http.Dir(home)).ServeHTTP(w, r)
	}))
	defer server.Close()
	side := func(name string) map[string][]byte {
		return map[string][]byte{"Pulumi.yaml": []byte("name: shop\nruntime: yaml\nresources:\n  web:\n    type: kubernetes:helm.sh/v3:Release\n" +
			"    properties: {chart: web, namespace: " + name + ", repositoryOpts: {repo: '" + server.URL + "/" + name + "'}}\n")}
	}
	c := &casefile.Case{Base: side("old"), Head: side("new")}
	dir := unpack(t, c)

	if got := run(t, dir, checkArgs(c)...); len(requests) > 0 || !strings.Contains(got.stdout, "--pull-charts") {
		t.Errorf("without the flag there are %d requests, and this output: %s", len(requests), got.stdout)
	}
	if got := run(t, dir, checkArgs(c, "--pull-charts")...); !strings.Contains(got.stdout, "deletes claim uploads") {
		t.Errorf("the claim is not named: %s%s", got.stdout, got.stderr)
	}
	for len(requests) > 0 {
		if path := <-requests; !strings.HasPrefix(path, "/old/") {
			t.Errorf("%s is requested, which base does not name", path)
		}
	}
}
