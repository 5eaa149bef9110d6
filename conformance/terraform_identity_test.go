//go:build conformance

package conformance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/tfsample"
	"github.com/helmguard/helmguard/parsers/terraform"
)

// TestTerraformIdentities compares the releases of generated configurations
// with those of a real plan, which needs no cluster.
func TestTerraformIdentities(t *testing.T) {
	nowhere := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(nowhere.Close)
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			w := newWorkspace(t, program, filepath.Join(dir, tfsample.Root))
			seeds := map[string][2]uint64{"terraform": {0, 24}, "tofu": {24, 32}}[program]
			for seed := seeds[0]; seed < seeds[1]; seed++ {
				files := tfsample.Sample{Seed: seed, Arrangement: seed}.Files()
				files["modules/app/versions.tf"] = settings(requirement("helm", "~> 3.1"))
				files[tfsample.Root+"/versions.tf"] = files["modules/app/versions.tf"] + helmProvider(fmt.Sprintf("kubernetes = { host = %q }", nowhere.URL))
				writeFiles(t, dir, files)
				w.init(t)
				if ours, theirs := listedIdentities(dir), plannedIdentities(t, w); !slices.Equal(ours, theirs) || len(ours) == 0 {
					t.Errorf("seed %d:\nhelmguard: %q\n%s: %q", seed, ours, program, theirs)
				}
				for name := range files {
					must(t, os.Remove(filepath.Join(dir, name)))
				}
			}
		})
	}
}

func listedIdentities(dir string) []string {
	var identities []string
	for _, r := range new(terraform.Parser).List(os.DirFS(dir), nil, terraform.Options{}).Releases {
		// A module that the sample does not call is listed as a library.
		if r.Root == tfsample.Root {
			identities = append(identities, r.Owner+" "+r.String())
		}
	}
	slices.Sort(identities)
	return identities
}

func plannedIdentities(t *testing.T, w workspace) []string {
	t.Helper()
	text, err := w.plan(t)
	must(t, err)
	var plan struct {
		Changes []struct {
			Address string
			Change  struct {
				After struct{ Name, Namespace string }
			}
		} `json:"resource_changes"`
	}
	must(t, json.Unmarshal([]byte(text), &plan))
	var identities []string
	for _, resource := range plan.Changes {
		identities = append(identities, resource.Address+" "+resource.Change.After.Namespace+"/"+resource.Change.After.Name)
	}
	slices.Sort(identities)
	return identities
}
