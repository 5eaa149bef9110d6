//go:build conformance

package conformance

import (
	"fmt"
	"strings"
)

// scenario is a change to a root with one release. In its texts, NS stands for a
// namespace of its own, and OLD and NEW for the kubeconfigs of two clusters.
type scenario struct {
	name       string
	base, head string
	// rule is what helmguard must report, or empty for nothing. The outcome is
	// not listed: the apply must bear out whatever helmguard predicts.
	rule string
	// fixable is set where `helmguard fix` must repair the change.
	fixable bool
	// race is set where the install may win, so that the release is reinstalled and not missing.
	race bool
	// planBlind is set where the plan fails, or has no cluster of a known type.
	planBlind bool
	provider  string
}

func helmRelease(label, name, namespace string, more ...string) string {
	return fmt.Sprintf(`
resource "helm_release" %q {
  name             = %q
  namespace        = %s
  chart            = "${path.root}/../chart"
  create_namespace = true
  wait             = false
  %s
}
`, label, name, namespace, strings.Join(more, "\n  "))
}

func web(more ...string) string { return helmRelease("web", "web", `"NS"`, more...) }

func lifecycle(argument string) string { return "lifecycle {\n    " + argument + "\n  }" }

func withNamespace(resourceType, label string) string {
	return fmt.Sprintf("resource %q %q {\n  metadata {\n    name = \"NS\"\n  }\n}\n", resourceType, label) +
		helmRelease("web", "web", resourceType+"."+label+".metadata[0].name")
}

func triggered(input, attribute string) string {
	return fmt.Sprintf("resource \"terraform_data\" \"rollout\" {\n  input = %q\n}\n", input) +
		web(lifecycle("replace_triggered_by = [terraform_data.rollout"+attribute+"]"))
}

func helmProvider(arguments string) string { return "provider \"helm\" {\n  " + arguments + "\n}\n" }

const (
	forgetWeb = "removed {\n  from = helm_release.web\n  lifecycle {\n    destroy = false\n  }\n}\n"
	// kindCluster is what helmguard reads. No cluster provider is ever run:
	// Terraform gets the stand-in below, which switches between two API servers.
	kindCluster = "resource \"kind_cluster\" \"dev\" {\n  node_image      = %q\n  kubeconfig_path = \"dev.kubeconfig\"\n}\n"
)

var standIn = strings.NewReplacer(
	"kind_cluster.dev.kubeconfig_path", `"dev.kubeconfig"`,
	"kind_cluster.dev.endpoint", "terraform_data.dev.output",
	"kind_cluster", "terraform_data",
	"node_image ", "triggers_replace ",
	`kubeconfig_path = "dev.kubeconfig"`, `input = "dev.kubeconfig"
  provisioner "local-exec" {
    command = "cp '${self.triggers_replace}' dev.kubeconfig"
  }`,
)

func clusterScenario(name, provider, syntax, attribute string, fixable bool, more ...string) scenario {
	rest := helmProvider(syntax+" {\n    config_path = kind_cluster.dev."+attribute+"\n  }") + web(append(more, "depends_on = [kind_cluster.dev]")...)
	return scenario{
		name: name, provider: provider, rule: "cluster-replaced", fixable: fixable, planBlind: true,
		base: fmt.Sprintf(kindCluster, "OLD") + rest, head: fmt.Sprintf(kindCluster, "NEW") + rest,
	}
}

var scenarios = []scenario{
	{name: "namespace", base: web(), head: helmRelease("web", "web", `"NS-new"`), rule: "namespace-changed"},
	{name: "name with provider 2", provider: "~> 2.17", base: web(), head: helmRelease("web", "site", `"NS"`), rule: "release-name-changed"},
	{name: "invalid name", base: web(), head: helmRelease("web", "Web_Site", `"NS"`), rule: "invalid-name"},
	{name: "long name", base: web(), head: helmRelease("web", strings.Repeat("a", 54), `"NS"`), rule: "invalid-name", planBlind: true},
	{name: "ignored", base: web(), head: helmRelease("web", "web", `"NS-new"`, lifecycle("ignore_changes = [namespace]"))},
	{
		name: "protected", base: web(), head: helmRelease("web", "site", `"NS"`, lifecycle("prevent_destroy = true")),
		rule: "release-name-changed", planBlind: true,
	},
	{name: "count added", base: web(), head: web("count = 1")},
	{name: "label", base: web(), head: helmRelease("site", "web", `"NS"`), rule: "owner-changed", fixable: true, race: true},
	{name: "for_each", base: web("count = 1"), head: web(`for_each = toset(["a"])`), rule: "owner-changed", fixable: true, race: true},
	{name: "not imported", base: web(), head: helmRelease("site", "web", `"NS"`) + forgetWeb, rule: "owner-changed", fixable: true},
	{
		name: "import elsewhere", base: web(), rule: "import-mismatch",
		head: helmRelease("site", "web", `"NS-new"`) + forgetWeb + "import {\n  to = helm_release.site\n  id = \"NS/web\"\n}\n",
	},
	{name: "collision", base: web(), head: web() + helmRelease("copy", "web", `"NS"`), rule: "release-collision"},
	{name: "trigger", base: triggered("1", ""), head: triggered("2", ""), rule: "release-replaced"},
	{name: "trigger on an id that stays", base: triggered("1", ".id"), head: triggered("2", ".id")},
	{name: "deleted", base: web(), rule: "release-removed"},
	{name: "forgotten", base: web(), head: forgetWeb, rule: "release-removed"},
	{
		name: "namespace retyped", rule: "namespace-deleted", fixable: true,
		base: withNamespace("kubernetes_namespace", "a"), head: withNamespace("kubernetes_namespace_v1", "a"),
	},
	{name: "namespace dropped", base: withNamespace("kubernetes_namespace_v1", "a"), head: web(), rule: "namespace-deleted", fixable: true},
	{
		name: "driver", base: web(), rule: "storage-driver-changed",
		head: web() + helmProvider("helm_driver = \"configmap\"\n  kubernetes = { config_path = \"OLD\" }"),
	},
	{
		name: "context", rule: "cluster-changed",
		base: web() + helmProvider(`kubernetes = { config_path = "OLD", config_context = "OLD_CONTEXT" }`),
		head: web() + helmProvider(`kubernetes = { config_path = "NEW", config_context = "NEW_CONTEXT" }`),
	},
	clusterScenario("cluster behind a kubeconfig", "~> 3.1", "kubernetes =", "kubeconfig_path", true),
	clusterScenario("cluster behind an attribute", "~> 3.1", "kubernetes =", "endpoint", true),
	clusterScenario("tied cluster with provider 2", "~> 2.17", "kubernetes", "endpoint", false, lifecycle("replace_triggered_by = [kind_cluster.dev.id]")),
}
