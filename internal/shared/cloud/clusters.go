package cloud

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// Cluster is a resource type that makes a cluster.
type Cluster struct {
	// Source says where the attributes were read.
	Source     string
	Attributes []Attribute
	// Provider and Setting name a provider argument that decides where the
	// cluster lives, unless the resource has an argument of that name.
	Provider, Setting string
	// ProtectedFrom is the major version of Provider from which
	// deletion_protection is on by default.
	ProtectedFrom int
}

// Attribute is an argument, or a dotted path into blocks, that can replace a cluster.
type Attribute struct {
	// Path ends in ".#" for the number of blocks.
	Path string
	// Replaces gives the impact of a change between known values, where "" is unset. Without
	// it, any other value replaces, and setting or unsetting it may.
	Replaces func(from, to string) Impact
	// Normal, if set, makes equal the spellings of one value.
	Normal func(string) string
}

// Clusters holds the cluster types, with their main attributes.
var Clusters = map[string]Cluster{
	"google_container_cluster": {
		Source: "terraform-provider-google e03b7622a2, resource_container_cluster.go and node_config.go",
		Attributes: append(always(`name location project description initial_node_count cluster_ipv4_cidr enable_autopilot
			enable_kubernetes_alpha enable_tpu networking_mode datapath_provider default_max_pods_per_node confidential_nodes.enabled
			ip_allocation_policy.cluster_ipv4_cidr_block ip_allocation_policy.services_ipv4_cidr_block
			ip_allocation_policy.cluster_secondary_range_name ip_allocation_policy.services_secondary_range_name
			private_cluster_config.master_ipv4_cidr_block private_cluster_config.private_endpoint_subnetwork
			node_config.service_account node_config.preemptible node_config.spot node_config.metadata node_pool.#`),
			Attribute{Path: "node_config.oauth_scopes", Normal: sortedNames},
			Attribute{Path: "network", Normal: path.Base},
			Attribute{Path: "subnetwork", Normal: path.Base},
			Attribute{Path: "enable_l4_ilb_subsetting", Replaces: switchedOff},
			Attribute{Path: "enable_fqdn_network_policy", Replaces: switchedOff}),
		Provider: "google", ProtectedFrom: 5,
	},
	"aws_eks_cluster": {
		Source: "terraform-provider-aws 00555dc5, eks/cluster.go; 54551aa7, sdkv2/region.go",
		Attributes: append(always(`name region role_arn bootstrap_self_managed_addons access_config.bootstrap_cluster_creator_admin_permissions
			kubernetes_network_config.ip_family kubernetes_network_config.service_ipv4_cidr
			outpost_config.control_plane_instance_type outpost_config.control_plane_placement.group_name
			remote_network_config.remote_node_networks.cidrs remote_network_config.remote_pod_networks.cidrs`),
			Attribute{Path: "encryption_config.#", Replaces: removed},
			Attribute{Path: "compute_config.node_role_arn", Replaces: onceSet}),
		Provider: "aws", Setting: "region",
	},
	"azurerm_kubernetes_cluster": {
		Source: "terraform-provider-azurerm 69697b7fe6, kubernetes_cluster_resource.go and its documentation",
		Attributes: append(always(`name resource_group_name dns_prefix dns_prefix_private_cluster node_resource_group edge_zone
			private_cluster_enabled private_dns_zone_id disk_encryption_set_id role_based_access_control_enabled
			kubelet_identity.client_id kubelet_identity.object_id kubelet_identity.user_assigned_identity_id
			linux_profile.admin_username linux_profile.ssh_key.key_data default_node_pool.type default_node_pool.name
			network_profile.service_cidr network_profile.service_cidrs network_profile.dns_service_ip
			network_profile.load_balancer_sku network_profile.network_mode network_profile.ip_versions`),
			Attribute{Path: "location", Normal: azureLocation},
			Attribute{Path: "network_profile.network_plugin", Replaces: azurePlugin},
			Attribute{Path: "network_profile.network_policy", Replaces: azurePolicy},
			Attribute{Path: "network_profile.pod_cidr", Replaces: onceSet},
			Attribute{Path: "oidc_issuer_enabled", Replaces: switchedOff}),
		Provider: "azurerm", Setting: "subscription_id",
	},
	"digitalocean_kubernetes_cluster": {
		Source: "terraform-provider-digitalocean v2.99.1",
		Attributes: append(always("region vpc_uuid cluster_subnet service_subnet worker_subnet_uuid isolated_workers node_pool.size"),
			Attribute{Path: "version", Replaces: lowered}),
	},
	"kind_cluster": {
		Source:     "terraform-provider-kind cc46593",
		Attributes: always("name node_image kind_config kubeconfig_path wait_for_ready"),
	},
	"linode_lke_cluster": {
		Source:     "terraform-provider-linode 6aef35f5, lke/schema_resource.go",
		Attributes: always("region tier apl_enabled"),
	},
	"scaleway_k8s_cluster": {
		Source: "terraform-provider-scaleway b2d45ed4b, k8s/cluster.go",
		Attributes: append(always("cni pod_cidr service_cidr service_dns_ip"),
			Attribute{Path: "private_network_id", Replaces: decidedAtPlan},
			Attribute{Path: "type", Replaces: decidedAtPlan}),
	},
}

// always returns attributes of which any other value replaces the cluster.
func always(paths string) []Attribute {
	var attributes []Attribute
	for name := range strings.FieldsSeq(paths) {
		attributes = append(attributes, Attribute{Path: name})
	}
	return attributes
}

// ImpactOf says what a change between two known values does, where "" is unset.
func (a Attribute) ImpactOf(from, to string) Impact {
	if a.Normal != nil && from != "" && to != "" {
		from, to = a.Normal(from), a.Normal(to)
	}
	switch {
	case from == to:
		return Keeps
	case a.Replaces != nil:
		return a.Replaces(from, to)
	case from == "" || to == "":
		// The side that sets it may only spell out the default.
		return MayReplace
	default:
		return Replaces
	}
}

func when(replaces bool) Impact {
	if replaces {
		return Replaces
	}
	return Keeps
}

func switchedOff(from, to string) Impact {
	if from == "true" && to == "" {
		return MayReplace
	}
	return when(from == "true")
}

func removed(_, to string) Impact { return when(to == "0") }

func onceSet(from, to string) Impact { return when(from != "" && to != "") }

func decidedAtPlan(_, _ string) Impact { return MayReplace }

func azurePlugin(from, to string) Impact {
	if from == "" || to == "" || from == "kubenet" && to == "azure" {
		// That move is in place only with network_plugin_mode = "overlay".
		return MayReplace
	}
	return Replaces
}

func azurePolicy(from, to string) Impact {
	if from != "" && to == "" {
		return MayReplace
	}
	return when(from != "" && to != "cilium")
}

func azureLocation(location string) string {
	return strings.ToLower(strings.ReplaceAll(location, " ", ""))
}

// sortedNames makes equal the lists that hold the same last path elements.
func sortedNames(list string) string {
	names := strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(`[]",`, r) })
	for i := range names {
		names[i] = path.Base(names[i])
	}
	slices.Sort(names)
	return strings.Join(names, ",")
}

func lowered(from, to string) Impact {
	numbers := func(version string) (parts []int) {
		for part := range strings.FieldsFuncSeq(version, func(r rune) bool { return r < '0' || r > '9' }) {
			n, _ := strconv.Atoi(part)
			parts = append(parts, n)
		}
		return parts
	}
	old, now := numbers(from), numbers(to)
	shared := min(len(old), len(now))
	return when(slices.Compare(now[:shared], old[:shared]) < 0)
}
