package cloud

import "regexp"

// aws is read from terraform-provider-aws: eks/cluster.go at 00555dc5, sdkv2/region.go at 54551aa7,
// iam/role.go at 0040ea69, the page on security groups at 03ffdb07, and the changelog up to 6.23.
var aws = map[string]*Resource{
	"aws_eks_cluster": {
		Cluster: true, Setting: "region", Inherits: []string{"region"},
		replacing: `name region? role_arn bootstrap_self_managed_addons=true
			access_config.bootstrap_cluster_creator_admin_permissions=true
			compute_config.node_role_arn encryption_config.#
			kubernetes_network_config{ ip_family?ipv4 service_ipv4_cidr? }
			outpost_config{ control_plane_instance_type control_plane_placement }
			remote_network_config{ #<6.11 remote_node_networks.cidrs<6.11 remote_pod_networks.cidrs<6.11 }
			vpc_config{ security_group_ids<5.25 subnet_ids<5.25 }`,
		rules: map[string]func(Edit) Impact{"encryption_config.#": removed, "compute_config.node_role_arn": autoModeRole},
		spellings: map[string]func(string) string{
			"vpc_config.security_group_ids": asSet, "remote_network_config.remote_node_networks.cidrs": asSet,
			"vpc_config.subnet_ids": asSet, "remote_network_config.remote_pod_networks.cidrs": asSet,
		},
		inPlace: `control_plane_scaling_config deletion_protection enabled_cluster_log_types force_update_version
			storage_config tags tags_all upgrade_policy version zonal_shift_config
			access_config.authentication_mode compute_config{ enabled node_pools } encryption_config{ provider resources }
			kubernetes_network_config{ elastic_load_balancing service_ipv6_cidr } outpost_config.outpost_arns
			vpc_config{ endpoint_private_access endpoint_public_access public_access_cidrs }`,
		computed: "access_config kubernetes_network_config remote_network_config.remote_pod_networks",
	},
	"aws_iam_role": {
		replacing: "name? name_prefix? path=/",
		rules:     map[string]func(Edit) Impact{"name": generatedName("name_prefix"), "name_prefix": generatedName("name")},
		inPlace: `assume_role_policy description force_detach_policies inline_policy managed_policy_arns
			max_session_duration permissions_boundary tags tags_all`,
	},
	"aws_security_group": {
		Inherits:  []string{"region"},
		replacing: "name? name_prefix? description? region? vpc_id?",
		rules:     map[string]func(Edit) Impact{"name": generatedName("name_prefix"), "name_prefix": generatedName("name")},
		inPlace:   "egress ingress revoke_rules_on_delete tags tags_all",
	},
}

// autoModeRole lets a role be added, and the block be removed.
func autoModeRole(e Edit) Impact {
	if _, blocks := e.other("compute_config.#"); e.From == "" || isZero(blocks) {
		return Keeps
	} else if e.To == "" {
		// Switching Auto Mode off was reworked after the commit that was read.
		return MayReplace
	}
	return Replaces
}

// generatedName is the rule of a name and of its prefix, of which only one is set. A name that
// was generated ends in 26 digits, so only a name of that form can spell it out.
func generatedName(counterpart string) func(Edit) Impact {
	return func(e Edit) Impact {
		name := e.To
		if counterpart == "name" {
			name, _ = e.other("name")
		}
		if e.From == "" && (name == Unknown || generatedSuffix.MatchString(name)) {
			return MayReplace
		}
		return Replaces
	}
}

var generatedSuffix = regexp.MustCompile(`[0-9a-f]{26}$`)
