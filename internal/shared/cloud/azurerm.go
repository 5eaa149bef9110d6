package cloud

import "strings"

// azurerm is read from terraform-provider-azurerm 69697b7fe6. The versions come from the
// schema of each minor release since 3.0.
var azurerm = map[string]*Resource{
	"azurerm_kubernetes_cluster": {
		Cluster: true, Setting: "subscription_id",
		replacing: `name location resource_group_name disk_encryption_set_id dns_prefix dns_prefix_private_cluster edge_zone
			node_resource_group? oidc_issuer_enabled? private_cluster_enabled private_dns_zone_id? public_network_access_enabled=true<3.71
			role_based_access_control_enabled=true custom_ca_trust_certificates_base64<4.8
			api_server_access_profile.subnet_id http_proxy_config{ http_proxy<3.79 https_proxy<3.79 no_proxy<3.57 }
			kubelet_identity{ client_id? object_id? user_assigned_identity_id? }
			linux_profile{ admin_username ssh_key.key_data } service_principal.client_id
			windows_profile{ admin_username? gmsa{ # dns_server root_domain } }
			default_node_pool{ name type=VirtualMachineScaleSets capacity_reservation_group_id gpu_driver gpu_instance host_group_id
				message_of_the_day node_network_profile.node_public_ip_tags node_public_ip_prefix_id proximity_placement_group_id
				upgrade_settings{ drain_timeout_in_minutes undrainable_node_behavior }
				enable_host_encryption<3.59 enable_node_public_ip<3.59 fips_enabled<4.24 kubelet_config<3.59 linux_os_config<3.59
				linux_os_config.sysctl_config<3.87 max_pods?<3.59 node_labels<3.6 node_taints<3.59 only_critical_addons_enabled<3.59
				os_disk_size_gb?<3.59 os_disk_type=Managed<3.59 os_sku?<3.59 pod_subnet_id<3.59 scale_down_mode=Delete<3.38
				ultra_ssd_enabled<3.59 vm_size<3.47 vnet_subnet_id<3.59 }
			network_profile{ dns_service_ip? docker_bridge_cidr?<3.49 ebpf_data_plane=azure ip_versions?["IPv4"] load_balancer_sku=standard
				network_data_plane=azure network_mode? network_plugin network_plugin_mode network_policy?
				outbound_type=loadBalancer<3.94 pod_cidr? pod_cidrs? service_cidr? service_cidrs? }`,
		rules: map[string]func(Edit) Impact{
			"oidc_issuer_enabled": oidcIssuer, "custom_ca_trust_certificates_base64": removed, "api_server_access_profile.subnet_id": removed,
			"linux_profile.ssh_key.key_data": sshKey, "service_principal.client_id": fromIdentity, "default_node_pool.name": defaultPoolName,
			"windows_profile.gmsa.#": removed, "windows_profile.gmsa.dns_server": removed, "windows_profile.gmsa.root_domain": removed,
			"default_node_pool.upgrade_settings.drain_timeout_in_minutes":  removed,
			"default_node_pool.upgrade_settings.undrainable_node_behavior": removed,
			"network_profile.ebpf_data_plane":                              dataPlane, "network_profile.network_data_plane": dataPlane,
			"network_profile.network_plugin": networkPlugin, "network_profile.network_plugin_mode": pluginMode,
			"network_profile.network_policy": networkPolicy, "network_profile.pod_cidr": podRange, "network_profile.pod_cidrs": podRange,
		},
		spellings: map[string]func(string) string{
			"location": azureLocation, "edge_zone": azureLocation, "network_profile.load_balancer_sku": strings.ToLower,
		},
		inPlace: `aci_connector_linux ai_toolchain_operator_enabled api_server_access_profile api_server_authorized_ip_ranges
			auto_scaler_profile automatic_channel_upgrade automatic_upgrade_channel azure_active_directory_role_based_access_control
			azure_policy_enabled bootstrap_profile confidential_computing cost_analysis_enabled enable_pod_security_policy
			http_application_routing_enabled http_proxy_config identity image_cleaner_enabled image_cleaner_interval_hours
			ingress_application_gateway key_management_service key_vault_secrets_provider kubernetes_version local_account_disabled
			maintenance_window maintenance_window_auto_upgrade maintenance_window_node_os microsoft_defender monitor_metrics
			node_os_channel_upgrade node_os_upgrade_channel node_provisioning_profile oms_agent open_service_mesh_enabled
			private_cluster_public_fqdn_enabled run_command_enabled service_mesh_profile service_principal.client_secret sku_tier
			storage_profile support_plan tags upgrade_override web_app_routing windows_profile{ admin_password license }
			workload_autoscaler_profile workload_identity_enabled
			default_node_pool{ auto_scaling_enabled custom_ca_trust_enabled enable_auto_scaling host_encryption_enabled kubelet_disk_type
				max_count min_count node_count node_network_profile node_public_ip_enabled orchestrator_version snapshot_id tags
				temporary_name_for_rotation upgrade_settings workload_runtime zones }
			network_profile{ advanced_networking load_balancer_profile nat_gateway_profile }`,
		computed: "kubelet_identity network_profile windows_profile",
	},
	"azurerm_resource_group":         located("", "managed_by"),
	"azurerm_user_assigned_identity": located("", "isolation_scope"),
	"azurerm_virtual_network": located("edge_zone", `address_space bgp_community ddos_protection_plan dns_servers encryption
		flow_timeout_in_minutes ip_address_pool private_endpoint_vnet_policies subnet`),
	"azurerm_disk_encryption_set": located("encryption_type=EncryptionAtRestWithCustomerKey",
		"auto_key_rotation_enabled federated_client_id key_vault_key_id"),
	"azurerm_private_dns_zone":          located("", ""),
	"azurerm_proximity_placement_group": located("zone", ""),
	"azurerm_subnet": located("virtual_network_name", `address_prefixes default_outbound_access_enabled delegation ip_address_pool
		private_endpoint_network_policies private_link_service_network_policies_enabled service_endpoint service_endpoints
		service_endpoint_policy_ids sharing_scope`),
}

// located returns a resource that is known by its name, group and location.
func located(replacing, inPlace string) *Resource {
	return &Resource{
		replacing: "name location resource_group_name " + replacing, inPlace: "tags " + inPlace,
		spellings: map[string]func(string) string{"location": azureLocation},
	}
}

func azureLocation(location string) string {
	return strings.ToLower(strings.ReplaceAll(location, " ", ""))
}

// oidcIssuer cannot be switched off, which replaces the cluster since 4.68. It is on by default since 5.0.
func oidcIssuer(e Edit) Impact {
	switch {
	case e.To == "true" || e.older("4.68"):
		return Keeps
	case e.From == "":
		return MayReplace
	default:
		return switchedOff(e)
	}
}

func sshKey(e Edit) Impact { return when(e.older("3.36") || !e.older("4.0")) }

// fromIdentity is the move from a managed identity to a service principal. The way back is made in place.
func fromIdentity(e Edit) Impact { return when(e.From == "" || e.From == "msi") }

// defaultPoolName lets a pool get its name back after a rotation that failed.
func defaultPoolName(e Edit) Impact {
	_, temporary := e.other("default_node_pool.temporary_name_for_rotation")
	return when(e.From != temporary)
}

func dataPlane(e Edit) Impact { return when(e.To != "cilium" || e.older("3.71")) }

func networkPlugin(e Edit) Impact {
	_, mode := e.other("network_profile.network_plugin_mode")
	migrates := e.From == "kubenet" && e.To == "azure" && !e.older("4.66")
	if e.From == "" || e.To == "" || migrates && mode == Unknown {
		return MayReplace
	}
	return when(!migrates || !strings.EqualFold(mode, "overlay"))
}

func pluginMode(e Edit) Impact { return when(!strings.EqualFold(e.To, "overlay") || e.older("3.72")) }

// networkPolicy can be added, and can become Cilium's.
func networkPolicy(e Edit) Impact {
	switch {
	case e.From == "":
		return when(e.older("3.75") || e.older("3.110") && e.To != "cilium")
	case e.From == "azure" && e.To == "cilium":
		return when(e.older("4.58"))
	default:
		return when(e.From != "calico" || e.To != "cilium" || e.older("4.59"))
	}
}

// podRange can be given to a cluster that has none, as one with Azure CNI and without an overlay.
func podRange(e Edit) Impact {
	if e.From != "" {
		return Replaces
	}
	plugin, _ := e.other("network_profile.network_plugin")
	if mode, _ := e.other("network_profile.network_plugin_mode"); plugin == "azure" && mode == "" {
		return when(e.older("4.66"))
	}
	return MayReplace
}
