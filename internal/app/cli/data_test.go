package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/internal/testkit/recipe"
)

// dataCase is a change to the chart and the Flux release that the recipes start from.
type dataCase struct {
	name string
	// base makes the first commit, and head the second from the first.
	base, head recipe.Edits
	// want is as in a case's header, and empty where there must be no finding at all.
	want            string
	says, neverSays string
}

func runDataCases(t *testing.T, cases []dataCase) {
	for _, test := range cases {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			files, err := recipe.Common(projectRoot+"/testdata/recipes", "chart", "flux")
			c := &casefile.Case{Says: []string{test.says}}
			if err == nil {
				c.Base, err = test.base.Apply(files)
			}
			if err == nil {
				c.Head, err = test.head.Apply(c.Base)
			}
			if err != nil {
				t.Fatal(err)
			}
			if c.Omits = []string{"helmguardunknown", "hunter2"}; test.neverSays != "" {
				c.NeverSays = []string{test.neverSays}
			}
			if test.want != "" {
				c.Wants = [][]string{strings.Fields(test.want)}
			}
			f := &folder{t, unpack(t, c)}
			for _, full := range []string{"--full=false", "--full"} {
				got := f.run(nil, checkArgs(c, full, "--output=text=.git/report")...)
				expect(t, c, got)
				expectText(t, c, f.read(".git/report"))
				if found := got.findings(t); len(found) != len(c.Wants) {
					t.Errorf("with %s, the findings are %v", full, found)
				}
			}
		})
	}
}

func all(edits ...recipe.Edits) recipe.Edits { return slices.Concat(edits...) }

func file(path, text string) recipe.Edits { return recipe.Edits{"-- " + path + " --", text} }

func template(text string) recipe.Edits { return file("charts/web/templates/more.yaml", text) }

func values(entries string) recipe.Edits {
	return recipe.Edits{"values: {", "values: {" + entries + ", "}
}

// spec adds a line to the HelmRelease's spec, and applierSpec to that of its Kustomization.
func spec(line string) recipe.Edits {
	return recipe.Edits{"\n  values:", "\n  " + line + "\n  values:"}
}

func applierSpec(line string) recipe.Edits {
	return recipe.Edits{"path: ./apps\n", "path: ./apps\n  " + line + "\n"}
}

func statefulSet(more string) recipe.Edits {
	return all(file("charts/web/templates/claim.yaml", ""), file("charts/web/templates/workload.yaml", `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: {{ include "fullname" . }}}
spec:
  replicas: 3
  `+more+`
  template: {spec: {containers: [{name: app, image: "app:1"}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 8Gi}}}}]
`))
}

var (
	renameAll   = values("fullnameOverride: site")
	renameClaim = recipe.Edits{"-data", "-store", "version: 1.0.0", "version: 2.0.0"}
	keepClaim   = values("persistence: {annotations: {helm.sh/resource-policy: keep}}")
	remoteChart = recipe.Edits{"chart: ./charts/web, sourceRef: {kind: GitRepository", "chart: web, version: 7.0.0, sourceRef: {kind: HelmRepository"}
	// unknownVars gives the Kustomization variables that only the cluster has.
	unknownVars = applierSpec("postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}")
	otherFolder = recipe.Edits{"path: ./apps", "path: ./other", "-- other/a.yaml --", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}"}
)

const deletesClaim = "data-deleted error deleted "

func TestUpgrades(t *testing.T) {
	unknownNamespace := all(unknownVars, recipe.Edits{"namespace: shop", `namespace: "${TEAM}"`})
	runDataCases(t, []dataCase{
		{name: "a values edit that harms nothing", head: values("replicas: 2"), says: "No findings", neverSays: "not rendered"},
		{name: "the value among several that does the harm", base: spec("interval: 1m"), head: recipe.Edits{"values: {}", "values:\n    a: 1\n    fullnameOverride: site\n    z: 2"}, want: deletesClaim + "apps/web.yaml:9"},
		{name: "a default of the chart", head: recipe.Edits{"persistence: {}\n", "persistence: {}\nfullnameOverride: site\n", "1.0.0", "1.0.1"}, want: deletesClaim + "charts/web/values.yaml:2"},
		{name: "a deleted template", head: all(file("charts/web/templates/claim.yaml", ""), recipe.Edits{"1.0.0", "1.0.1"}), want: deletesClaim + "charts/web/templates/claim.yaml"},
		{name: "a chart that keeps its version", head: recipe.Edits{"-data", "-store"}, want: deletesClaim + "charts/web/templates/claim.yaml:5", says: "when the chart's version next changes"},
		{name: "the same, by revision", base: recipe.Edits{"chart: ./charts/web,", "chart: ./charts/web, reconcileStrategy: Revision,"}, head: recipe.Edits{"-data", "-store"}, want: deletesClaim + "-", neverSays: "next changes"},
		{name: "a suspended release", base: spec("suspend: true"), head: renameAll, want: deletesClaim + "-", says: "resumed"},
		{name: "a patch of the Kustomization", head: applierSpec(`patches: [{target: {kind: HelmRelease}, patch: '- {op: add, path: /spec/values/fullnameOverride, value: site}'}]`), want: deletesClaim + "clusters/prod/apps.yaml:6"},
		{name: "a variable", base: all(applierSpec("postBuild:\n    substitute:\n      NAME: one"), values(`fullnameOverride: "${NAME}"`)), head: recipe.Edits{"NAME: one", "NAME: two"}, want: deletesClaim + "clusters/prod/apps.yaml:8"},
		{name: "a values file of the chart", base: all(recipe.Edits{"chart: ./charts/web,", "chart: ./charts/web, reconcileStrategy: Revision, valuesFiles: [charts/web/values.yaml, prod.yaml],"}, file("prod.yaml", "fullnameOverride: one\n")), head: recipe.Edits{": one", ": two"}, want: deletesClaim + "prod.yaml:1"},
		{name: "preserved values", base: all(spec("upgrade: {preserveValues: true}"), renameAll), head: recipe.Edits{"fullnameOverride: site", "a: 1"}},
		{name: "values that are reset", base: renameAll, head: recipe.Edits{"fullnameOverride: site", "a: 1"}, want: deletesClaim + "apps/web.yaml:6"},
		{name: "keep by commonMetadata", base: spec("commonMetadata: {annotations: {helm.sh/resource-policy: keep}}"), head: renameClaim, want: "data-detached warning detached -"},
		{name: "a disabled subchart", base: all(
			recipe.Edits{"version: 1.0.0", "version: 1.0.0\ndependencies: [{name: db, version: 2.0.0, condition: db.enabled}]"},
			file("charts/web/charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 2.0.0}"),
			file("charts/web/charts/db/templates/a.yaml", "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: db}}"),
		), head: values("db: {enabled: false}"), want: deletesClaim + "apps/web.yaml:6"},
		{name: "a CRD leaves crds/", base: file("charts/web/crds/a.yaml", crd), head: all(file("charts/web/crds/a.yaml", ""), recipe.Edits{"1.0.0", "1.0.1"})},
		{name: "a dropped hook claim", base: template("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, annotations: {helm.sh/hook: pre-install}}}"), head: template("")},
		{name: "a name from the clock", base: recipe.Edits{`"fullname" . }}-data`, `"fullname" . }}-{{ now | date "2006" }}`}, head: values("a: 1")},
		{name: "Helm 4's functions", base: template(`# {{ mustToYaml (dict "a" 1) }} {{ durationSeconds "1m" }}`), head: renameAll, want: deletesClaim + "-"},
		{name: "a StatefulSet scaled down", base: statefulSet("persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}"), head: recipe.Edits{"replicas: 3", "replicas: 1"}, want: deletesClaim + "charts/web/templates/workload.yaml:5", says: "from 3 replicas to 1"},
		{name: "the same, and its claims are retained", base: statefulSet(""), head: recipe.Edits{"replicas: 3", "replicas: 1"}},
		{name: "a StatefulSet that deletes its claims", base: statefulSet("persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}"), head: renameAll, want: deletesClaim + "-", says: "to `Retain` in an earlier merge", neverSays: "existingClaim"},
		{name: "a claim template renamed", base: statefulSet(""), head: recipe.Edits{"{name: data}", "{name: store}"}, want: "upgrade-rejected error fails -", says: "without its PVC data-web-*", neverSays: "kubectl delete"},
		{name: "a class where base has none", head: recipe.Edits{"  accessModes:", "  storageClassName: fast\n  accessModes:"}, want: "unread-change note unknown -", says: "unless the live object has the new value"},
		{name: "an uninstall without retries", base: spec("upgrade: {remediation: {strategy: uninstall}}"), head: recipe.Edits{"8Gi", "4Gi"}, want: "upgrade-rejected error fails -"},
		{name: "an unknown variable in the values", base: all(unknownVars, values(`fullnameOverride: "${NAME}"`)), head: renameClaim, want: "data-deleted warning deleted -", says: "${NAME}-data"},
		{name: "an unknown namespace", base: unknownNamespace, head: renameAll, want: deletesClaim + "-"},
		{name: "the same, which head may spell out", base: unknownNamespace, head: recipe.Edits{"-data\n  annotations", "-data\n  namespace: shop\n  annotations"}, want: "data-deleted warning deleted -", says: "namespace, which is not known"},
		{name: "values that only the cluster has", base: spec("valuesFrom: [{kind: Secret, name: more}]"), head: renameAll, want: "data-deleted warning deleted -", says: "Secret shop/more"},
		{name: "a secret in a name", base: all(spec("valuesFrom: [{kind: Secret, name: more}]"), file("apps/more.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: more, namespace: shop}, stringData: {values.yaml: 'fullnameOverride: hunter2'}}")), head: renameClaim, want: deletesClaim + "-"},
	})
}

func TestChartsThatDoNotRender(t *testing.T) {
	broken := template(`{{ required "give a host" .Values.host }}`)
	runDataCases(t, []dataCase{
		{name: "newly", head: broken, want: "render-failed error fails charts/web/templates/more.yaml:1"},
		{name: "for a value", base: all(template(`# {{ required "give a host" .Values.host }}`), values("host: a")), head: recipe.Edits{"host: a, ", ""}, want: "render-failed error fails apps/web.yaml:6"},
		{name: "with unknown values", base: spec("valuesFrom: [{kind: Secret, name: more}]"), head: broken, want: "unread-change note unknown -", says: "In head, the chart does not render"},
		{name: "on both sides", base: broken, head: values("a: 1"), want: "unread-change note unknown -", says: "In base, the chart does not render"},
		{name: "for an API", head: template(`{{ if not (.Capabilities.APIVersions.Has "example.com/v1") }}{{ fail "no" }}{{ end }}`), want: "unread-change note unknown -"},
		{name: "for a lookup", head: template(`{{ (lookup "v1" "Secret" "shop" "db").data.password }}`), want: "unread-change note unknown -"},
	})
}

func TestUpgradesWithoutTheChart(t *testing.T) {
	const renamed, closing = "resources-renamed warning unknown apps/web.yaml:6", "1 upgrade not rendered: --fetch"
	runDataCases(t, []dataCase{
		{name: "a version", base: remoteChart, head: recipe.Edits{"7.0.0", "8.0.0"}, says: closing},
		{name: "a value", base: all(remoteChart, values("tag: a")), head: recipe.Edits{"tag: a", "tag: b"}, says: closing},
		{name: "an edited override", base: all(remoteChart, renameAll), head: recipe.Edits{"site", "page"}, want: renamed},
		{name: "an override with a new version", base: remoteChart, head: all(renameAll, recipe.Edits{"7.0.0", "8.0.0"}), says: closing},
		{name: "a template for the same name", base: all(remoteChart, values("fullnameOverride: web")), head: recipe.Edits{"Override: web", `Override: "{{ .Release.Name }}"`}},
		{name: "the selector's name", base: all(remoteChart, renameAll), head: values("nameOverride: page"), want: renamed, says: "the upgrade fails"},
		{name: "another namespace", base: remoteChart, head: values("namespaceOverride: other"), want: renamed},
		{name: "existingClaim for a size", base: all(remoteChart, values("persistence: {size: 1Gi}")), head: recipe.Edits{"size: 1Gi", "existingClaim: web"}, want: renamed},
		{name: "the same, retained", base: all(remoteChart, values("persistence: {retain: true, size: 1Gi}")), head: recipe.Edits{"size: 1Gi", "existingClaim: web"}},
		{name: "a variable in the name", base: all(remoteChart, unknownVars, values(`fullnameOverride: "${A}"`)), head: recipe.Edits{"${A}", "${A}-web"}, want: renamed, says: "${A}-web"},
	})
}

const (
	crd        = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: pages.example.com}}"
	plainClaim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: pages\n  namespace: shop\nspec:\n  storageClassName: slow\n"
)

func TestObjectsBesideARelease(t *testing.T) {
	beside := all(remoteChart, values("persistence: {existingClaim: pages}"), file("apps/claim.yaml", plainClaim))
	drop, otherChart := file("apps/claim.yaml", ""), recipe.Edits{"chart: web", "chart: page"}
	runDataCases(t, []dataCase{
		{name: "a claim renamed", base: beside, head: recipe.Edits{"pages", "posts"}, want: deletesClaim + "apps/claim.yaml:4"},
		{name: "a claim that is not pruned", base: all(beside, recipe.Edits{"  name: pages", "  name: pages\n  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}"}), head: drop},
		{name: "keep does not stop a prune", base: all(beside, recipe.Edits{"  name: pages", "  name: pages\n  annotations: {helm.sh/resource-policy: keep}"}), head: drop, want: deletesClaim + "-"},
		{name: "a Kustomization that does not prune", base: all(beside, recipe.Edits{"./apps\n  prune: true", "./apps\n  prune: false"}), head: drop},
		{name: "a claim in another file", base: beside, head: all(drop, file("apps/volumes.yaml", plainClaim))},
		{name: "a claim in another namespace", base: all(remoteChart, file("apps/claim.yaml", strings.Replace(plainClaim, "shop", "other", 1))), head: drop},
		{name: "a class changed by force", base: all(beside, applierSpec("force: true")), head: recipe.Edits{"slow", "fast"}, want: deletesClaim + "apps/claim.yaml:7"},
		{name: "a claim with another chart", base: beside, head: all(drop, otherChart), want: "chart-changed error reinstalled -", says: "deletes PVC pages"},
		{name: "the same, where that rule is off", base: all(beside, file(".helmguard.yaml", "rules: {chart-changed: off}\n")), head: all(drop, otherChart), want: deletesClaim + "-"},
		{name: "a CRD", base: all(remoteChart, file("apps/crd.yaml", crd)), head: file("apps/crd.yaml", ""), want: deletesClaim + "apps/crd.yaml"},
		{name: "stateless does not lower a pruned claim", base: all(beside, file(".helmguard.yaml", "stateless: note\n")), head: all(drop, spec("releaseName: site")), want: "release-name-changed error reinstalled -"},
	})
}

func TestSeverityFollowsTheLoss(t *testing.T) {
	stateless := file("charts/web/templates/claim.yaml", "")
	deleted := all(file("apps/web.yaml", ""), file("apps/a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}"))
	runDataCases(t, []dataCase{
		{name: "deleted, with a claim", head: deleted, want: "release-removed warning uninstalled -"},
		{name: "deleted, with a kept claim", base: keepClaim, head: deleted, want: "release-removed note uninstalled -", neverSays: "are deleted"},
		{name: "dropped, with a claim", head: otherFolder, want: "release-removed error uninstalled clusters/prod/apps.yaml:5"},
		{name: "dropped, and stateless", base: stateless, head: otherFolder, want: "release-removed note uninstalled -", neverSays: "keep the data"},
		{name: "dropped, with an unknown chart", base: remoteChart, head: otherFolder, want: "release-removed note uninstalled -"},
	})
}

func TestAdviceFitsTheSituation(t *testing.T) {
	move, rename := recipe.Edits{"namespace: shop", "namespace: store"}, spec("releaseName: site")
	const moved, renamed = "namespace-changed error reinstalled -", "release-name-changed error reinstalled -"
	runDataCases(t, []dataCase{
		{name: "another name", head: rename, want: renamed, says: "2. Have `existingClaim` name the old PVC"},
		{name: "another name, with a kept claim", base: keepClaim, head: rename, want: renamed, says: "1. Have `existingClaim`"},
		{name: "another name for a StatefulSet", base: statefulSet(""), head: rename, want: renamed, says: "1. Keep the StatefulSet's name"},
		{name: "another namespace", head: move, want: moved, says: "`volumeName`", neverSays: "existingClaim"},
		{name: "another namespace, with a kept claim", base: keepClaim, head: move, want: moved, says: "1. For the new namespace"},
	})
}
