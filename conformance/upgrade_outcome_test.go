//go:build conformance

package conformance

import (
	"cmp"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/recipe"
	"github.com/helmguard/helmguard/release"
)

const recipesDir = "../testdata/recipes"

// TestData holds helmguard's verdicts on upgrades, and the guide's recipes, against
// what Helm and the API server do to the data.
func TestData(t *testing.T) {
	c := startCluster(t, "data")
	(&site{cluster: c, home: t.TempDir()}).kubectl(t, `apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: standard, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: example.com/none
allowVolumeExpansion: true
`, "create")
	run := func(name string, test func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
	for _, u := range upgrades {
		run("upgrade/"+u.name, func(t *testing.T) { predictAndUpgrade(t, c, u) })
	}
	recipes, err := recipe.Load(recipesDir)
	must(t, err)
	for _, r := range recipes {
		if r.Steps[0].Files["Pulumi.yaml"] == nil {
			run("recipe/"+r.Name, func(t *testing.T) { follow(t, c, r) })
			run("hasty/"+r.Name, func(t *testing.T) { hurry(t, c, r) })
		}
	}
}

func predictAndUpgrade(t *testing.T, c *cluster, u upgrade) {
	base, head := u.sides(t)
	s := newSite(t, c, base)
	failure := s.deploy(t, head)
	observed, predicted := s.observe(t, failure), judge(t, base, head)
	if predicted.Rule != u.rule {
		t.Errorf("helmguard reports %+v, want %q", predicted, u.rule)
	}
	if want := cmp.Or(u.unseen, predicted.Outcome); observed != want {
		t.Errorf("the outcome is %s, want %s (%v)", observed, want, failure)
	}
}

// follow takes the steps of a recipe. None may lose data, and the last leaves it in use.
func follow(t *testing.T, c *cluster, r recipe.Recipe) {
	s := newSite(t, c, r.Steps[0].Files)
	for i, step := range r.Steps[1:] {
		if step.Commands != "" {
			s.tool("sh").mustRun(t, "-ec", s.names.Replace(step.Commands))
		} else {
			must(t, s.deploy(t, step.Files))
		}
		last := i+2 == len(r.Steps)
		if observed := s.observe(t, nil); observed == release.DataDeleted || last && observed != release.NoOutcome {
			t.Fatalf("after step %d, the data is %s", i+1, observed)
		}
	}
}

// hurry shows that a recipe is needed: its change in one merge does the harm that helmguard reports.
func hurry(t *testing.T, c *cluster, r recipe.Recipe) {
	want := release.DataDeleted
	if strings.HasSuffix(r.HastyFinding, string(release.Fails)) {
		want = release.Fails
	}
	s := newSite(t, c, r.Steps[0].Files)
	if observed := s.observe(t, s.deploy(t, r.Hasty())); observed != want {
		t.Errorf("the outcome is %s, want %s", observed, want)
	}
}
