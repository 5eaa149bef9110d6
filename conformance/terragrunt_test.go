//go:build conformance

package conformance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/internal/testkit/terragruntsample"
	"github.com/helmguard/helmguard/parsers/terraform"
)

var generatedContext = regexp.MustCompile(`config_context = "(.*)"`)

// TestTerragruntIdentities compares the releases of generated repositories with the inputs and the provider that `terragrunt render` gives each unit.
func TestTerragruntIdentities(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		dir := t.TempDir()
		files, units := terragruntsample.Sample{Seed: seed, Units: 15}.Files()
		writeFiles(t, dir, files)
		_, err := casefile.Git(dir, "init", "--quiet")
		must(t, err)
		var ours, theirs []string
		for _, r := range new(terraform.Parser).List(os.DirFS(dir), nil, terraform.Options{}).Releases {
			// The real tool has no unknowns, and that variable is not set.
			ours = append(ours, strings.ReplaceAll(fmt.Sprintln(r.Root, r.Cluster, r.Identity), `${get_env("HELMGUARD_NOT_SET", "unset")}`, "unset"))
		}
		w := newWorkspace(t, "terragrunt", filepath.Join(dir, terragruntsample.Stack))
		w.env = []string{"TG_NON_INTERACTIVE=true", "TG_TELEMETRY_TRACE_EXPORTER=none", "TG_TELEMETRY_METRIC_EXPORTER=none"}
		w.mustRun(t, "stack", "generate")
		for _, unit := range units {
			w.dir = filepath.Join(dir, unit)
			theirs = append(theirs, fmt.Sprintln(unit, renderedIdentity(t, w)))
		}
		slices.Sort(ours)
		if slices.Sort(theirs); !slices.Equal(ours, theirs) {
			t.Errorf("seed %d:\nhelmguard:\n%s\nterragrunt:\n%s", seed, ours, theirs)
		}
	}
}

// renderedIdentity does with the inputs what the sample's module does.
func renderedIdentity(t *testing.T, w workspace) string {
	t.Helper()
	var rendered struct {
		Generate struct{ Helm struct{ Contents string } }
		Inputs   struct {
			Name string
			App  struct {
				Namespace json.RawMessage
				Parts     []string
			}
		}
	}
	must(t, json.Unmarshal([]byte(w.mustRun(t, "render", "--json")), &rendered))
	app := rendered.Inputs.App
	namespace := strings.Join(append([]string{cmp.Or(strings.Trim(string(app.Namespace), `"`), "none")}, app.Parts...), "-")
	return generatedContext.FindStringSubmatch(rendered.Generate.Helm.Contents)[1] + " " + namespace + "/" + rendered.Inputs.Name
}
