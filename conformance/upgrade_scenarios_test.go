//go:build conformance

package conformance

import (
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/recipe"
	"github.com/helmguard/helmguard/release"
)

// upgrade is a change to the release that the recipes start from.
type upgrade struct {
	name string
	// stateful takes the chart with a StatefulSet, and template is a further one for it.
	stateful bool
	template string
	// base makes the first commit, and head the second from the first.
	base, head recipe.Edits
	// rule is what helmguard must report, or empty for nothing. The upgrade must bear out its outcome.
	rule string
	// unseen is the outcome where helmguard has no chart or cluster to tell it by.
	unseen release.Outcome
}

func (u upgrade) sides(t *testing.T) (base, head recipe.Files) {
	t.Helper()
	parts := []string{"chart", "flux"}
	if u.stateful {
		parts = append(parts, "statefulset")
	}
	base, err := recipe.Common(recipesDir, parts...)
	must(t, err)
	base["charts/web/templates/more.yaml"] = []byte(u.template)
	base, err = u.base.Apply(base)
	must(t, err)
	head, err = append(recipe.Edits{"version: 1.0.0", "version: 2.0.0"}, u.head...).Apply(base)
	must(t, err)
	return base, head
}

// values adds to the release's values.
func values(entries string) recipe.Edits {
	return recipe.Edits{"values: {", "values: {" + entries + ", "}
}

func claimSpec(field string) recipe.Edits {
	return recipe.Edits{"\n  accessModes:", "\n  " + field + "\n  accessModes:"}
}

func annotated(annotation string) recipe.Edits {
	return values("persistence: {annotations: {" + annotation + "}}")
}

func job(metadata string) string {
	return "apiVersion: batch/v1\nkind: Job\nmetadata: {" + metadata + `}
spec:
  template: {spec: {restartPolicy: Never, containers: [{name: job, image: "app:1"}]}}
`
}

func service(spec string) string {
	return "apiVersion: v1\nkind: Service\nmetadata: {name: front}\nspec: {" + spec + "}\n"
}

const (
	roleBinding = `apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
`
	// pinnedSuffix is random at the install, and read back from the cluster afterwards.
	pinnedSuffix = `{{- define "suffix" }}
{{- $live := lookup "v1" "ConfigMap" .Release.Namespace "suffix" }}
{{- $_ := set .Values "suffix" (.Values.suffix | default (dig "data" "suffix" (randAlpha 8 | lower) $live)) }}
{{- .Values.suffix }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {name: suffix}
data: {suffix: {{ include "suffix" . }}}
`
)

var (
	renameClaim = recipe.Edits{"-data", "-store"}
	renameAll   = values("fullnameOverride: site")
	newImage    = recipe.Edits{"app:1", "app:2"}
	keep        = annotated("helm.sh/resource-policy: keep")
	// remote hides the chart from helmguard. Helm is still given the folder.
	remote = recipe.Edits{"chart: ./charts/web, sourceRef: {kind: GitRepository", "chart: web, sourceRef: {kind: HelmRepository"}
)

// The recipes add existingClaim after keep, a CRD that leaves templates/, and claims beside the release.
var upgrades = []upgrade{
	{name: "claim renamed", head: renameClaim, rule: "data-deleted"},
	{name: "existingClaim names the chart's claim", head: values("persistence: {existingClaim: web-data}"), rule: "data-deleted"},
	{name: "keep only in head", head: append(keep, renameClaim...), rule: "data-deleted"},
	{name: "claim becomes a hook", head: annotated("helm.sh/hook: pre-upgrade"), rule: "data-deleted"},
	{name: "Namespace renamed", template: "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop-jobs}\n", head: recipe.Edits{"-jobs", "-tasks"}, rule: "data-deleted"},
	{name: "StatefulSet that deletes its claims renamed", stateful: true, base: values("whenDeleted: Delete"), head: renameAll, rule: "data-deleted"},

	{name: "kept claim renamed", base: keep, head: renameClaim, rule: "data-detached"},
	{name: "StatefulSet renamed", stateful: true, head: renameAll, rule: "data-detached"},
	{name: "whenDeleted only in head", stateful: true, head: values("whenDeleted: Delete, fullnameOverride: site"), rule: "data-detached"},

	{name: "claim template grows", stateful: true, head: recipe.Edits{"8Gi", "16Gi"}, rule: "upgrade-rejected"},
	{name: "claim template labelled", stateful: true, head: recipe.Edits{"{name: data}", "{name: data, labels: {tier: db}}"}, rule: "upgrade-rejected"},
	{name: "serviceName", stateful: true, head: recipe.Edits{"serviceName: web", "serviceName: peers"}, rule: "upgrade-rejected"},
	{name: "selector", head: values("nameOverride: site, fullnameOverride: web"), rule: "upgrade-rejected"},
	{name: "selector, and claim renamed", head: append(recipe.Edits{"{app: ", "{name: "}, renameClaim...), rule: "upgrade-rejected"},
	{name: "Job template", template: job("name: migrate"), head: newImage, rule: "upgrade-rejected"},
	{name: "class", base: claimSpec("storageClassName: standard"), head: recipe.Edits{"standard", "fast"}, rule: "upgrade-rejected"},
	{name: "access mode", head: recipe.Edits{"ReadWriteOnce", "ReadWriteMany"}, rule: "upgrade-rejected"},
	{name: "claim shrinks", head: recipe.Edits{"8Gi", "4Gi"}, rule: "upgrade-rejected"},
	{name: "roleRef", template: roleBinding, head: recipe.Edits{"name: view", "name: edit"}, rule: "upgrade-rejected"},
	{name: "Service made headless", template: service("ports: [{port: 80}]"), head: recipe.Edits{"ports:", "clusterIP: None, ports:"}, rule: "upgrade-rejected"},
	{name: "nodePort taken", template: service("type: NodePort, ports: [{port: 80, nodePort: 30080}]"), head: recipe.Edits{"front", "edge"}, rule: "upgrade-rejected"},

	{name: "remote chart's full name", base: remote, head: renameAll, rule: "resources-renamed", unseen: release.DataDeleted},
	{name: "remote chart's selector", base: remote, head: values("nameOverride: we"), rule: "resources-renamed", unseen: release.Fails},
	{name: "remote chart's names spelled out", base: remote, head: values("fullnameOverride: web")},

	{name: "claim grows", head: recipe.Edits{"8Gi", "16Gi"}},
	{name: "size respelled", head: recipe.Edits{"8Gi", "8192Mi"}},
	{name: "volume mode spelled out", head: claimSpec("volumeMode: Filesystem")},
	{name: "default class spelled out", head: claimSpec("storageClassName: standard"), rule: "unread-change", unseen: release.NoOutcome},
	{name: "own namespace spelled out", head: recipe.Edits{"\n  annotations:", "\n  namespace: {{ .Release.Namespace }}\n  annotations:"}},
	{name: "claim template respelled", stateful: true, head: recipe.Edits{
		"8Gi", "8192Mi", "- metadata:", "- apiVersion: v1\n      kind: PersistentVolumeClaim\n      metadata:", "serviceName:", "podManagementPolicy: OrderedReady\n  serviceName:",
	}},
	{name: "headless no longer", template: service("clusterIP: None, ports: [{port: 80}]"), head: recipe.Edits{"clusterIP: None, ", ""}},
	{name: "hook Job", template: job("name: clean, annotations: {helm.sh/hook: pre-delete}"), head: newImage},
	{name: "Job named by revision", template: job("name: migrate-{{ .Release.Revision }}"), head: newImage},
	{name: "random name pinned by lookup", template: pinnedSuffix, base: recipe.Edits{".Values.fullnameOverride", `include "suffix" .`}, head: newImage},
}
