package stake_test

import (
	"cmp"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/app/stake"
	"github.com/helmguard/helmguard/release"
)

const (
	deployment = "---\n{kind: Deployment, metadata: {name: web}}\n"
	claim      = "---\n{kind: PersistentVolumeClaim, metadata: {name: data, namespace: old}, spec: {resources: {requests: {storage: 20Gi}}}}\n"
	keptClaim  = "---\n{kind: PersistentVolumeClaim, metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}}\n"
	role       = "---\n{kind: ClusterRole, metadata: {name: web}}\n"
	definition = "---\n{kind: CustomResourceDefinition, metadata: {name: a.example.com}}\n"
)

func statefulSet(policy string) string {
	return "{kind: StatefulSet, metadata: {name: db}, spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: " + policy +
		"}, volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 8Gi}}}}]}}"
}

func TestAssess(t *testing.T) {
	oldNamespace := []release.Object{{Kind: "Namespace", Name: "old"}}
	for name, test := range map[string]struct {
		manifests string
		effect    release.Effect
		install   *release.Install
		// want is empty for no stake.
		want      string
		stateless bool
	}{
		"stateless": {manifests: deployment + role + "---\n{kind: Service, metadata: {name: web}}", want: "nothing stateful", stateless: true},
		"claim":     {manifests: deployment + claim, want: "deletes PVC data (20Gi)"},
		"all sorts": {
			manifests: "{kind: Service, metadata: {name: edge}, spec: {type: LoadBalancer}}\n" + definition + "---\n{kind: Namespace, metadata: {name: jobs}}\n" + claim,
			want:      "deletes PVC data (20Gi), Namespace jobs (with all in it), CRD a.example.com (with all its objects) and LoadBalancer edge",
		},
		"custom resource": {manifests: "{kind: Cluster, metadata: {name: pg}, spec: {type: {a: b}}}", want: "deletes Cluster pg"},
		"kept":            {manifests: keptClaim, want: "leaves PVC kept behind"},
		"hooks": {
			manifests: "{kind: Job, metadata: {name: a, annotations: {helm.sh/hook: pre-install}}}\n---\n" +
				"{kind: PersistentVolumeClaim, metadata: {name: b, annotations: {helm.sh/hook: pre-install}}}",
			want: "leaves PVC b behind",
		},
		"StatefulSet":             {manifests: statefulSet("Retain"), want: "leaves PVC data-db-* (8Gi) behind"},
		"StatefulSet that tidies": {manifests: statefulSet("Delete"), want: "deletes PVC data-db-* (8Gi)"},
		"stranded": {
			manifests: deployment + claim + role, effect: release.Effect{Strands: true},
			want: "deletes PVC data (20Gi); leaves Deployment web running in the old namespace",
		},
		"Namespace pruned": {
			manifests: deployment + keptClaim, effect: release.Effect{Strands: true, Pruned: oldNamespace},
			want: "deletes PVC kept; prunes Namespace old (with all in it)",
		},
		"no uninstall": {
			manifests: claim + definition, effect: release.Effect{Outcome: release.Missing, DeletedWith: release.Namespace, Pruned: oldNamespace},
			want: "deletes PVC data (20Gi); prunes Namespace old (with all in it)",
		},
		"cluster deleted": {
			manifests: keptClaim, effect: release.Effect{Outcome: release.Missing, DeletedWith: release.Cluster}, want: "deletes PVC kept",
		},
		"claim pruned beside it": {
			manifests: deployment, effect: release.Effect{Pruned: []release.Object{{Kind: "PersistentVolumeClaim", Name: "own", Size: "1Ti"}}},
			want: "prunes PVC own (1Ti)",
		},
		"blocking": {
			manifests: claim + role + "---\n{kind: ClusterRole, metadata: {name: 'web-{{ .Release.Namespace }}'}}",
			effect:    release.Effect{Outcome: release.Fails, InstallsFirst: true},
			want:      "the new install fails on ClusterRole web, which the old release still owns",
		},
		"fails for another reason": {manifests: claim + role, effect: release.Effect{Outcome: release.Fails}},
		"orphaned":                 {manifests: claim, effect: release.Effect{Outcome: release.Orphaned}},
		"unknown values": {
			manifests: deployment, install: &release.Install{ChartPath: "web", Unknown: []string{"Secret web-values"}},
			want: "unknown (the objects depend on Secret web-values)",
		},
		"broken chart": {manifests: "{{ end }}", want: "unknown (the chart does not render at web/templates/all.yaml:1)"},
		"remote chart": {
			install: &release.Install{Repository: "@acme", ChartName: "web"}, effect: release.Effect{Pruned: oldNamespace},
			want: "prunes Namespace old (with all in it); there may be more (the chart is not in the repository, and is downloaded only with --fetch or --pull-charts)",
		},
		"listed": {
			install: &release.Install{Objects: []release.Object{{Kind: "ConfigMap", Name: "a"}}}, want: "nothing stateful", stateless: true,
		},
		"listed StatefulSet": {
			install: &release.Install{Objects: []release.Object{{Kind: "StatefulSet", Name: "a"}}},
			want:    "unknown (the list of objects does not show whether a StatefulSet has PVCs)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			base := fstest.MapFS{
				"web/Chart.yaml":         {Data: []byte("{apiVersion: v2, name: web, version: 1.0.0}")},
				"web/templates/all.yaml": {Data: []byte(test.manifests)},
			}
			charts := chart.NewRenderer(nil)
			defer charts.Close()
			in := func(namespace string) *release.Release {
				return &release.Release{
					Identity: release.Identity{Namespace: release.Known(namespace), Name: release.Known("web")},
					Install:  cmp.Or(test.install, &release.Install{ChartPath: "web"}),
				}
			}
			got := stake.Assess(t.Context(), charts, base, &release.Finding{
				Outcome: cmp.Or(test.effect.Outcome, release.Reinstalled), Effect: &test.effect,
				Before: in("old"), After: in("new"), Changed: release.Namespace,
			})
			if (got == nil) != (test.want == "") || got != nil && (got.Summary != test.want || got.Stateless != test.stateless) {
				t.Errorf("got %+v, want %q with Stateless %t", got, test.want, test.stateless)
			}
		})
	}
}
