package cloud

import (
	"cmp"
	"net/netip"
	"path"
	"slices"
	"strings"
)

// google is read from terraform-provider-google e03b7622a2 and terraform-provider-google-beta 93c65b2d60.
// The versions come from the schema of each minor release since 3.0.
var google = map[string]*Resource{
	"google_container_cluster": {
		Cluster: true, Inherits: []string{"project"}, ProtectedFrom: 5,
		replacing: `name location? project? description initial_node_count network=default subnetwork?
			cluster_ipv4_cidr? datapath_provider? dataplane_optimization_mode default_max_pods_per_node?110 networking_mode?
			enable_autopilot enable_fqdn_network_policy enable_k8s_beta_apis.enabled_apis enable_kubernetes_alpha
			enable_l4_ilb_subsetting enable_multi_networking<6.37 enable_tpu?false
			authenticator_groups_config.security_group<4.33 database_encryption<3.30 release_channel<3.23
			cluster_autoscaling.auto_provisioning_defaults.boot_disk_kms_key
			confidential_nodes{ #? enabled confidential_instance_type }
			dns_config{ #<5.9 additive_vpc_scope_dns_domain }
			ip_allocation_policy{ cluster_ipv4_cidr_block? services_ipv4_cidr_block? stack_type=IPV4<6.37
				cluster_secondary_range_name? services_secondary_range_name? }
			master_auth.client_certificate_config.issue_client_certificate
			private_cluster_config{ enable_private_endpoint<4.45 enable_private_nodes<7.13 master_ipv4_cidr_block? private_endpoint_subnetwork }
			tpu_config{ enabled use_service_networking }
			user_managed_keys_config{ #<6.48 aggregation_ca cluster_ca etcd_api_ca etcd_peer_ca }
			node_config{ ` + nodeConfigReplacing + ` labels<6.10 workload_metadata_config<6.10 }
			node_pool{ #? name? name_prefix? initial_node_count? max_pods_per_node? placement_policy{ # policy_name } queued_provisioning
				network_config{ accelerator_network_profile additional_node_network_configs? additional_pod_network_configs
					create_pod_range pod_ipv4_cidr_block? pod_range? subnetwork? }
				node_config{ ` + nodeConfigReplacing + ` labels<4.48 workload_metadata_config<3.23 } }`,
		rules: map[string]func(Edit) Impact{
			"enable_fqdn_network_policy": switchedOff, "enable_l4_ilb_subsetting": subsetting, "enable_k8s_beta_apis.enabled_apis": shrunk,
			"dns_config.additive_vpc_scope_dns_domain": underAutopilot, "private_cluster_config.private_endpoint_subnetwork": endpointSubnetwork,
			"ip_allocation_policy.cluster_ipv4_cidr_block": rangeOrSize, "ip_allocation_policy.services_ipv4_cidr_block": rangeOrSize,
			"node_pool.network_config.pod_ipv4_cidr_block": rangeOrSize,
		},
		spellings: map[string]func(string) string{
			"node_config.oauth_scopes": scopes, "node_pool.node_config.oauth_scopes": scopes, "datapath_provider": datapath,
			"node_config.reservation_affinity.values": asSet, "node_pool.node_config.reservation_affinity.values": asSet,
		},
		byName: `network subnetwork private_cluster_config.private_endpoint_subnetwork node_config.guest_accelerator.type
			node_pool{ network_config.subnetwork node_config.guest_accelerator.type }`,
		inPlace: `addons_config allow_net_admin anonymous_authentication_config autopilot_cluster_policy_config
			autopilot_privileged_admission binary_authorization cluster_autoscaling cluster_telemetry control_plane_endpoints_config
			cost_management_config default_snat_status deletion_policy deletion_protection desired_emulated_version
			disable_l4_lb_firewall_reconciliation dns_config enable_binary_authorization enable_cilium_clusterwide_network_policy
			enable_intranode_visibility enable_legacy_abac enable_shielded_nodes enterprise_config fleet gateway_api_config
			gke_auto_upgrade_config identity_service_config ignore_node_count_changes in_transit_encryption_config logging_config
			logging_service maintenance_policy managed_machine_learning_diagnostics_config managed_opentelemetry_config master_auth
			master_authorized_networks_config mesh_certificates min_master_version monitoring_config monitoring_service
			network_performance_config network_policy node_creation_config node_locations node_pool_auto_config node_pool_defaults
			node_version notification_config pod_autoscaling pod_security_policy_config private_ipv6_google_access protect_config
			rbac_binding_config remove_default_node_pool resource_labels resource_usage_export_config rollback_safe_upgrade
			secret_manager_config secret_sync_config security_posture_config service_external_ips_config skip_node_pool_refresh
			user_managed_keys_config vertical_pod_autoscaling workload_alts_config workload_identity_config
			ip_allocation_policy{ additional_ip_ranges_config additional_pod_ranges_config auto_ipam_config network_tier_config
				pod_cidr_overprovision_config }
			private_cluster_config.master_global_access_config
			node_config{ ` + nodeConfigInPlace + ` }
			node_pool{ autoscaling ignore_node_count_changes maintenance_policy management node_count node_drain_config node_locations
				upgrade_settings version placement_policy{ tpu_topology type }
				network_config{ enable_private_nodes network_performance_config pod_cidr_overprovision_config }
				node_config{ ` + nodeConfigInPlace + ` } }`,
		computed: `authenticator_groups_config cluster_autoscaling cluster_autoscaling.auto_provisioning_defaults confidential_nodes
			database_encryption ip_allocation_policy master_auth private_cluster_config release_channel tpu_config
			node_config node_config{ ` + nodeConfigComputed + ` }
			node_pool node_pool{ network_config node_config node_config{ ` + nodeConfigComputed + ` } }`,
	},
	"google_compute_network": {
		Inherits:  []string{"project"},
		replacing: "name auto_create_subnetworks=true description internal_ipv6_range? network_profile params project?",
		inPlace: `bgp_always_compare_med bgp_best_path_selection_mode bgp_inter_region_cost delete_bgp_always_compare_med
			delete_default_routes_on_create deletion_policy network_firewall_policy_enforcement_order routing_mode`,
	},
	"google_compute_subnetwork": {
		Inherits: []string{"project", "region"},
		replacing: `name network description external_ipv6_prefix? internal_ipv6_prefix? ip_cidr_range? params project? region?
			reserved_internal_range resolve_subnet_mask`,
		rules:  map[string]func(Edit) Impact{"ip_cidr_range": narrowed},
		byName: "network region",
		inPlace: `allow_subnet_cidr_routes_overlap deletion_policy ip_collection ipv6_access_type log_config private_ip_google_access
			private_ipv6_google_access purpose role secondary_ip_range send_secondary_ip_range_if_empty stack_type`,
	},
	"google_service_account": {
		Inherits: []string{"project"}, Predictable: true,
		replacing: "account_id project?",
		inPlace:   "create_ignore_already_exists deletion_policy description disabled display_name",
	},
	"google_project": {
		replacing: "project_id tags",
		inPlace:   "auto_create_network billing_account deletion_policy folder_id labels name org_id",
	},
	"google_kms_key_ring": {Inherits: []string{"project"}, replacing: "name location project?"},
	"google_kms_crypto_key": {
		replacing: "name key_ring crypto_key_backend? destroy_scheduled_duration? import_only?false purpose=ENCRYPT_DECRYPT",
		inPlace:   "deletion_policy labels rotation_period skip_initial_version_creation version_template",
	},
}

// The lists of a node_config, in a cluster or in one of its own node pools.
const (
	nodeConfigReplacing = `boot_disk_kms_key disk_size_gb?<5.10 disk_type?<5.10 enable_confidential_storage flex_start
		local_ssd_count?0 local_ssd_encryption_mode machine_type?<5.10 max_run_duration min_cpu_platform? node_group oauth_scopes?
		preemptible resource_manager_tags<6.10 service_account?default spot storage_pools<6.36 tags<4.42 taint<5.4
		advanced_machine_features{ # enable_nested_virtualization threads_per_core }
		confidential_nodes{ confidential_instance_type enabled<6.31 }
		ephemeral_storage_config ephemeral_storage_local_ssd_config gcfs_config.enabled<5.45 gvnic<6.33 host_maintenance_policy
		guest_accelerator{ count gpu_driver_installation_config.gpu_driver_version? gpu_partition_size gpu_sharing_config type }
		local_nvme_ssd_block_config metadata metadata{ #? disable-legacy-endpoints=true }
		reservation_affinity reservation_affinity.values sandbox_config.# secondary_boot_disks
		shielded_instance_config{ enable_integrity_monitoring=true enable_secure_boot } sole_tenant_config{ # node_affinity }`
	nodeConfigInPlace = `advanced_machine_features.performance_monitoring_unit boot_disk containerd_config fast_socket gpudirect_strategy
		image_type kubelet_config linux_node_config logging_variant node_image_config resource_labels sandbox_config
		sole_tenant_config.min_node_cpus taint_config windows_node_config`
	nodeConfigComputed = "confidential_nodes gcfs_config guest_accelerator metadata shielded_instance_config"
)

// subsetting cannot be switched off. Since 7.13 it is computed, so leaving it out does not try to.
func subsetting(e Edit) Impact { return when(e.From == "true" && (e.To != "" || e.older("7.13"))) }

func shrunk(e Edit) Impact {
	kept := itemsOf(e.To)
	return when(slices.ContainsFunc(itemsOf(e.From), func(item string) bool { return !slices.Contains(kept, item) }))
}

func underAutopilot(e Edit) Impact {
	_, autopilot := e.other("enable_autopilot")
	if autopilot == Unknown {
		return MayReplace
	}
	return when(autopilot == "true" && !e.older("6.18"))
}

// endpointSubnetwork mirrors containerClusterPrivateClusterConfigSuppress: GKE makes a subnetwork for a control plane's range.
func endpointSubnetwork(e Edit) Impact {
	was, is := e.other("private_cluster_config.master_ipv4_cidr_block")
	if e.From == "" && was != "" && e.To != AfterApply {
		return MayReplace
	}
	return when(e.To != "" || is == "")
}

// rangeOrSize mirrors CidrOrSizeDiffSuppress: "/14" is any range of that size.
func rangeOrSize(e Edit) Impact {
	switch {
	case strings.HasPrefix(e.To, "/") && strings.HasSuffix(e.From, e.To):
		return Keeps
	case e.From == "" && e.To != AfterApply, strings.HasPrefix(e.From, "/") && strings.HasSuffix(e.To, e.From):
		return MayReplace
	default:
		return Replaces
	}
}

// narrowed mirrors IsShrinkageIpCidr: a subnetwork can only grow.
func narrowed(e Edit) Impact {
	from, errFrom := netip.ParsePrefix(e.From)
	to, errTo := netip.ParsePrefix(e.To)
	if errFrom != nil || errTo != nil {
		return MayReplace
	}
	return when(to.Bits() > from.Bits() || !to.Contains(from.Addr()))
}

// datapath takes the value that the provider suppresses for none.
func datapath(provider string) string {
	return strings.TrimPrefix(provider, "DATAPATH_PROVIDER_UNSPECIFIED")
}

// scopes makes equal the URL of a scope and its alias, as CanonicalizeServiceScope does.
func scopes(list string) string {
	names := itemsOf(list)
	for i, name := range names {
		names[i] = cmp.Or(scopeAliases[name], path.Base(name))
	}
	return asSet(List(names...))
}

var scopeAliases = map[string]string{
	"cloud-source-repos": "source.full_control", "cloud-source-repos-ro": "source.read_only", "compute-ro": "compute.readonly", "compute-rw": "compute",
	"logging-write": "logging.write", "monitoring-read": "monitoring.read", "monitoring-write": "monitoring.write", "service-control": "servicecontrol",
	"service-management": "service.management.readonly", "sql": "sqlservice", "sql-admin": "sqlservice.admin", "storage-full": "devstorage.full_control",
	"storage-ro": "devstorage.read_only", "storage-rw": "devstorage.read_write", "trace": "trace.append", "useraccounts-ro": "cloud.useraccounts.readonly",
	"useraccounts-rw": "cloud.useraccounts", "userinfo-email": "userinfo.email",
}
