//go:build conformance

package conformance

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/cli"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/release"
)

var claimChart = map[string]string{
	".gitignore":       "plan.json\n",
	"chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
	"chart/templates/claim.yaml": `apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name | lower | replace "_" "-" }}-data
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
`,
}

// TestTerraformOutcomes applies base and head of each scenario, and compares what
// happens with what helmguard predicts. It then does so again after `helmguard fix`.
func TestTerraformOutcomes(t *testing.T) {
	old, other := startCluster(t, "old"), startCluster(t, "new")
	for i, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			trial := newTrial(t, s, fmt.Sprintf("plain%02d", i), old, other)
			trial.predictAndApply(t)
		})
		if s.fixable {
			t.Run(s.name+" fixed", func(t *testing.T) {
				t.Parallel()
				trial := newTrial(t, s, fmt.Sprintf("fixed%02d", i), old, other)
				trial.fixAndApply(t)
			})
		}
	}
}

// trial is a scenario whose base has been applied.
type trial struct {
	scenario
	namespace, repository string
	old, other            *cluster
	workspace             workspace
	claim                 string
}

func newTrial(t *testing.T, s scenario, namespace string, old, other *cluster) *trial {
	t.Helper()
	r := &trial{scenario: s, namespace: namespace, repository: t.TempDir(), old: old, other: other}
	sides := &casefile.Case{Base: map[string][]byte{}, Head: map[string][]byte{}}
	for name, text := range claimChart {
		sides.Base[name], sides.Head[name] = []byte(text), []byte(text)
	}
	sides.Base["infra/main.tf"], sides.Head["infra/main.tf"] = []byte(r.complete(s.base)), []byte(r.complete(s.head))
	must(t, sides.Unpack(r.repository))

	dir := t.TempDir()
	writeFiles(t, dir, claimChart)
	r.workspace = newWorkspace(t, "terraform", filepath.Join(dir, "infra"))
	writeFiles(t, r.workspace.dir, map[string]string{"main.tf": standIn.Replace(r.complete(s.base))})
	r.workspace.init(t)
	r.workspace.mustRun(t, "apply", "-auto-approve")
	claims := old.live(t, "persistentvolumeclaims", namespace)
	if len(claims) != 1 {
		t.Fatalf("base made the claims %v, want one", claims)
	}
	r.claim = claims[0]
	return r
}

// complete adds the providers that a scenario leaves out, and fills in its names.
func (r *trial) complete(text string) string {
	requirements := []string{requirement("helm", cmp.Or(r.provider, "~> 3.1"))}
	if strings.Contains(r.base, "kubernetes_namespace") {
		requirements = append(requirements, requirement("kubernetes", "~> 3.1"))
		text += "provider \"kubernetes\" {\n  config_path = \"OLD\"\n}\n"
	}
	if syntax := "kubernetes ="; !strings.Contains(text, `provider "helm"`) {
		if r.provider != "" {
			syntax = "kubernetes"
		}
		text += helmProvider(syntax + " {\n    config_path = \"OLD\"\n  }")
	}
	return strings.NewReplacer("NS", r.namespace, "OLD_CONTEXT", "old", "NEW_CONTEXT", "new", "OLD", r.old.kubeconfig, "NEW", r.other.kubeconfig).
		Replace(text + settings(requirements...))
}

// stageHead gives Terraform the files of helmguard's work tree.
func (r *trial) stageHead(t *testing.T) {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(r.repository, "infra", "*.tf"))
	for _, name := range names {
		text, err := os.ReadFile(name)
		must(t, err)
		writeFiles(t, r.workspace.dir, map[string]string{filepath.Base(name): standIn.Replace(string(text))})
	}
}

func (r *trial) predictAndApply(t *testing.T) {
	predicted := verdictOn(t, r.repository)
	if predicted.Rule != r.rule {
		t.Fatalf("helmguard reports %+v, want %q", predicted, r.rule)
	}
	r.stageHead(t)
	plan, err := r.workspace.plan(t)
	if !r.planBlind {
		must(t, err)
		writeFiles(t, r.repository, map[string]string{"plan.json": plan})
		if planned := verdictOn(t, r.repository, "--terraform-plan", "plan.json"); planned != predicted {
			t.Errorf("helmguard reports %+v from the source, and %+v with the plan", predicted, planned)
		}
	}
	if err == nil {
		_, err = r.workspace.run(t, "apply", "tfplan")
	}
	if observed := r.observe(t, err); observed != predicted.Outcome && (!r.race || observed != release.Reinstalled) {
		t.Errorf("helmguard predicts %s, and the outcome is %s (%v)", predicted.Outcome, observed, err)
	}
}

func (r *trial) fixAndApply(t *testing.T) {
	if out, code := helmguard(t, r.repository, "fix"); code != cli.ExitClean {
		t.Fatalf("fix exits with %d: %s", code, out)
	}
	if left := verdictOn(t, r.repository); left.Rule != "" {
		t.Fatalf("after fix, helmguard reports %+v", left)
	}
	r.stageHead(t)
	_, err := r.workspace.run(t, "apply", "-auto-approve")
	must(t, err)
	// No claim survives its cluster. There, the fix must bring the release back.
	want := release.NoOutcome
	if r.rule == "cluster-replaced" {
		want = release.Reinstalled
	}
	if observed := r.observe(t, nil); observed != want {
		t.Errorf("after fix, the outcome is %s, want %s", observed, want)
	}
}

// observe names what an apply did, from the claims, Helm's records and the state.
func (r *trial) observe(t *testing.T, failure error) release.Outcome {
	t.Helper()
	current := r.old
	if data, _ := os.ReadFile(filepath.Join(r.workspace.dir, "dev.kubeconfig")); bytes.Contains(data, []byte(r.other.url)) {
		current = r.other
	}
	const records = "?labelSelector=owner%3Dhelm,status%3Ddeployed"
	claims := current.live(t, "persistentvolumeclaims", r.namespace)
	running := len(current.live(t, "secrets"+records, r.namespace)) + len(current.live(t, "configmaps"+records, r.namespace))
	if current == r.old {
		running += len(r.other.live(t, "secrets"+records, r.namespace))
	}
	managed := strings.Count(r.workspace.mustRun(t, "state", "list"), "helm_release.")
	switch kept := slices.Contains(claims, r.claim); {
	case kept && failure != nil:
		return release.Fails
	case kept && running > managed:
		return release.Orphaned
	case kept:
		return release.NoOutcome
	case len(claims) > 0 && running > 0 && failure == nil:
		return release.Reinstalled
	case strings.Contains(r.head, `resource "helm_release"`):
		return release.Missing
	default:
		return release.Uninstalled
	}
}
