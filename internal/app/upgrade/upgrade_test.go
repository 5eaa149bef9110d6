package upgrade_test

import (
	"fmt"
	"testing"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/upgrade"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/release"
)

// judge upgrades one release in each of some clusters from the values `claim: old`, and counts the renderings.
func judge(t *testing.T, clusters int, values string) (comparison release.Comparison, renderings int) {
	t.Helper()
	dir := t.TempDir()
	err := casefile.Import(dir, map[string][]byte{
		"web/Chart.yaml":       []byte("{apiVersion: v2, name: web, version: 1.0.0}"),
		"web/templates/a.yaml": []byte("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: {{ .Values.claim }} }}"),
	})
	if err != nil {
		t.Fatal(err)
	}
	repo, err := gittree.Open(t.Context(), dir, casefile.Env())
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	commit, err := repo.Head()
	if err != nil {
		t.Fatal(err)
	}
	for i := range clusters {
		with := func(values string) *release.Release {
			return &release.Release{
				Identity: release.Identity{Cluster: release.Known(fmt.Sprint(i)), Namespace: release.Known("shop"), Name: release.Known("web")},
				Install:  &release.Install{ChartPath: "web", Values: []release.Values{{YAML: []byte(values)}}},
			}
		}
		comparison.Updates = append(comparison.Updates, release.Update{Before: with("claim: old"), After: with(values)})
	}
	charts := chart.NewRenderer(nil)
	defer charts.Close()
	tree := commit.Tree
	upgrade.Judge(t.Context(), upgrade.Request{Base: tree, Head: tree, Delta: source.NewDelta(tree, tree), Charts: charts}, &comparison)
	return comparison, charts.Renderings()
}

func TestClustersWithEqualValuesShareTheirRenderings(t *testing.T) {
	if got, renderings := judge(t, 200, "{claim: old, replicas: 2}"); renderings != 2 || len(got.Changes)+len(got.Unread) > 0 {
		t.Errorf("a harmless upgrade takes %d renderings, and gives %d changes and %v", renderings, len(got.Changes), got.Unread)
	}
	// A finding takes more, to rule out chance and to find its line.
	_, forOne := judge(t, 1, "{claim: new, replicas: 2}")
	if got, renderings := judge(t, 200, "{claim: new, replicas: 2}"); renderings != forOne || len(got.Changes) != 200 {
		t.Errorf("200 clusters take %d renderings and give %d changes; one takes %d", renderings, len(got.Changes), forOne)
	}
}
