package cloud

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestImpact(t *testing.T) {
	const eks, gke, aks = "aws_eks_cluster", "google_container_cluster", "azurerm_kubernetes_cluster"
	for _, test := range []struct {
		kind, path, from, to string
		want                 Impact
	}{
		{eks, "name", "a", "a", Keeps},
		{eks, "name", "a", "b", Replaces},
		{eks, "name", "a", Unknown, MayReplace},
		{eks, "role_arn", "a", AfterApply, Replaces},
		{eks, "invented", "a", "b", Unlisted},
		{eks, "vpc_config.invented", "a", "b", Unlisted},
		{eks, "tags.team", "a", Unknown, Keeps},
		{eks, "bootstrap_self_managed_addons", "", "true", Keeps},
		{eks, "bootstrap_self_managed_addons", "", "false", Replaces},
		{eks, "encryption_config.#", "", "1", Keeps},
		{eks, "encryption_config.#", "1", "0", Replaces},
		{eks, "kubernetes_network_config.service_ipv4_cidr", "", "10.0.0.0/16", MayReplace},
		{eks, "kubernetes_network_config.service_ipv4_cidr", "10.0.0.0/16", "", Keeps},
		{gke, "node_config.oauth_scopes", List("storage-ro", "b"), List("b", "https://www.googleapis.com/auth/devstorage.read_only"), Keeps},
		{gke, "network", "main", "projects/p/global/networks/main", Keeps},
		{gke, "network", "https://www.googleapis.com/compute/v1/projects/p/global/networks/main", "projects/p/global/networks/main", Keeps},
		{gke, "network", "projects/q/global/networks/main", "projects/p/global/networks/main", Replaces},
		{gke, "ip_allocation_policy.cluster_ipv4_cidr_block", "10.0.0.0/14", "/14", Keeps},
		{gke, "master_auth.client_certificate_config.issue_client_certificate", "false", "true", Replaces},
		{gke, "node_pool.node_config.guest_accelerator.count", "1", "2", Replaces},
		{gke, "node_config.boot_disk_kms_key", "", "key", Replaces},
		{gke, "enable_l4_ilb_subsetting", "false", "true", Keeps},
		{gke, "enable_l4_ilb_subsetting", "true", "false", Replaces},
		{aks, "location", "West Europe", "westeurope", Keeps},
		{aks, "network_profile.network_plugin_mode", "", "overlay", Keeps},
		{aks, "network_profile.network_plugin_mode", "overlay", "", Replaces},
		{aks, "network_profile.network_policy", "calico", "cilium", Keeps},
		{aks, "network_profile.network_policy", "cilium", "calico", Replaces},
		{aks, "network_profile.pod_cidrs", List("10.0.0.0/16"), List("10.1.0.0/16"), Replaces},
		{aks, "default_node_pool.upgrade_settings.undrainable_node_behavior", "Cordon", "", Replaces},
		{aks, "default_node_pool.upgrade_settings.undrainable_node_behavior", "Cordon", "Schedule", Keeps},
		{"digitalocean_kubernetes_cluster", "version", "1.31.1-do.4", "1.32.0-do.0", Keeps},
		{"digitalocean_kubernetes_cluster", "version", "1.31.1-do.4", "1.30.9-do.0", Replaces},
		{"linode_lke_cluster", "tier", "", "standard", Keeps},
		{"scaleway_k8s_cluster", "private_network_id", "", "a", Keeps},
		{"scaleway_k8s_cluster", "private_network_id", "a", "b", Replaces},
		{"kind_cluster", "kind_config.node.role", "worker", "control-plane", Replaces},
		{"terraform_data", "input.a", "1", "2", Keeps},
		{"invented", "tags.team", "a", "b", Keeps},
		{"invented", "name", "a", "b", Unlisted},
	} {
		if got := (Edit{Type: test.kind, Path: test.path, From: test.from, To: test.to}).Impact(); got != test.want {
			t.Errorf("%+v: got %d", test, got)
		}
	}
}

func TestImpactFollowsTheProviderVersion(t *testing.T) {
	edit := Edit{Type: "aws_eks_cluster", Path: "remote_network_config.remote_node_networks.cidrs", From: List("a"), To: List("b")}
	if got := edit.Impact(); got != Keeps {
		t.Errorf("with the newest provider: got %d", got)
	}
	if edit.Older = func(version string) bool { return version == "6.11" }; edit.Impact() != Replaces {
		t.Errorf("before 6.11: got %d", edit.Impact())
	}
}

// A rule under a misspelt path would never run.
func TestRulesHaveTheirPaths(t *testing.T) {
	for name, r := range resources {
		paths := slices.Concat(slices.Collect(maps.Keys(r.rules)), slices.Collect(maps.Keys(r.spellings)), expand(r.byName))
		for _, path := range paths {
			if a := tableOf(name).attributes[path]; a == nil || a.inPlace {
				t.Errorf("%s: %s is not listed as replacing", name, path)
			}
		}
		for _, list := range []string{r.replacing, r.inPlace, r.computed} {
			if strings.Count(list, "{") != strings.Count(list, "}") {
				t.Errorf("%s: a brace is not closed", name)
			}
		}
	}
}
