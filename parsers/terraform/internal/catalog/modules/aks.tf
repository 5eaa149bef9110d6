# Stands for Azure/aks/azurerm; read from its main.tf at 11.5.0, and from the inputs of each major version since 6.

variable "prefix" { default = "" }
variable "agents_pool_max_surge" { default = "10%" }

resource "tls_private_key" "ssh" {
  count     = var.admin_username == null ? 0 : 1
  algorithm = "RSA"
}

resource "azurerm_kubernetes_cluster" "main" {
  name                                = coalesce(var.cluster_name, var.prefix == "" ? "aks" : "${var.prefix}-aks")
  location                            = var.location
  resource_group_name                 = var.resource_group_name
  custom_ca_trust_certificates_base64 = var.custom_ca_trust_certificates_base64
  disk_encryption_set_id              = var.disk_encryption_set_id
  dns_prefix                          = var.prefix
  dns_prefix_private_cluster          = var.dns_prefix_private_cluster
  node_resource_group                 = var.node_resource_group
  oidc_issuer_enabled                 = coalesce(var.oidc_issuer_enabled, false)
  private_cluster_enabled             = var.private_cluster_enabled
  private_dns_zone_id                 = var.private_dns_zone_id
  public_network_access_enabled       = var.public_network_access_enabled
  role_based_access_control_enabled   = coalesce(var.role_based_access_control_enabled, false)
  http_proxy_config                   = var.http_proxy_config
  kubelet_identity                    = var.kubelet_identity
  windows_profile                     = var.windows_profile
  api_server_access_profile           = { subnet_id = var.api_server_subnet_id }
  service_principal                   = { client_id = var.client_secret == null || var.client_secret == "" ? null : var.client_id }

  linux_profile = var.admin_username == null ? [] : [{
    admin_username = var.admin_username
    ssh_key        = { key_data = trimspace(coalesce(var.public_ssh_key, tls_private_key.ssh[0].public_key_openssh)) }
  }]

  default_node_pool {
    name                         = coalesce(var.agents_pool_name, "nodepool")
    type                         = var.agents_type
    enable_host_encryption       = var.enable_host_encryption
    enable_node_public_ip        = var.enable_node_public_ip
    fips_enabled                 = var.default_node_pool_fips_enabled
    kubelet_config               = var.agents_pool_kubelet_configs
    linux_os_config              = var.agents_pool_linux_os_configs
    max_pods                     = var.agents_max_pods
    node_network_profile         = var.node_network_profile
    node_taints                  = var.agents_taints
    only_critical_addons_enabled = var.only_critical_addons_enabled
    os_disk_size_gb              = coalesce(var.os_disk_size_gb, 50)
    os_disk_type                 = var.os_disk_type
    os_sku                       = var.os_sku
    pod_subnet_id                = try(var.pod_subnet.id, var.pod_subnet_id)
    proximity_placement_group_id = var.agents_proximity_placement_group_id
    scale_down_mode              = var.scale_down_mode
    temporary_name_for_rotation  = var.temporary_name_for_rotation
    ultra_ssd_enabled            = var.ultra_ssd_enabled
    vm_size                      = coalesce(var.agents_size, "Standard_D2s_v3")
    vnet_subnet_id               = try(var.vnet_subnet.id, var.vnet_subnet_id)

    upgrade_settings = var.agents_pool_max_surge == null && var.agents_pool_undrainable_node_behavior == null ? [] : [{
      drain_timeout_in_minutes  = var.agents_pool_drain_timeout_in_minutes
      undrainable_node_behavior = var.agents_pool_undrainable_node_behavior
    }]
  }

  network_profile {
    dns_service_ip      = var.net_profile_dns_service_ip
    docker_bridge_cidr  = var.net_profile_docker_bridge_cidr
    ip_versions         = var.network_ip_versions
    load_balancer_sku   = var.load_balancer_sku
    network_data_plane  = try(coalesce(var.ebpf_data_plane, var.network_data_plane), null)
    network_mode        = var.network_mode
    network_plugin      = coalesce(var.network_plugin, "kubenet")
    network_plugin_mode = var.network_plugin_mode
    network_policy      = var.network_policy
    outbound_type       = var.net_profile_outbound_type
    pod_cidr            = var.net_profile_pod_cidr
    pod_cidrs           = var.net_profile_pod_cidrs
    service_cidr        = var.net_profile_service_cidr
    service_cidrs       = var.net_profile_service_cidrs
  }
}

output "aks_name" { value = azurerm_kubernetes_cluster.main.name }
output "aks_id" { value = azurerm_kubernetes_cluster.main.id }
output "host" { value = azurerm_kubernetes_cluster.main.kube_config[0].host }
output "admin_host" { value = azurerm_kubernetes_cluster.main.kube_admin_config[0].host }
output "cluster_ca_certificate" { value = azurerm_kubernetes_cluster.main.kube_config[0].cluster_ca_certificate }
output "kube_config_raw" { value = azurerm_kubernetes_cluster.main.kube_config_raw }

locals {
  in_place = <<-END
    aci_connector_linux_* agents_availability_zones agents_count agents_labels agents_max_count agents_min_count
    agents_pool_node_soak_duration_in_minutes ai_toolchain_operator_enabled api_server_authorized_ip_ranges api_server_vnet_integration_enabled
    *application_gateway* attached_acr_id_map auto_scaler_profile_* *auto_scaling* automatic_channel_upgrade azure_policy_enabled
    bootstrap_profile cluster_name_random_suffix confidential_computing cost_analysis_enabled create_role_assignment_network_contributor
    *data_collection_* host_encryption_enabled http_application_routing_enabled identity_* image_cleaner_* interval_before_cluster_update
    key_vault_secrets_provider_enabled kms_* kubernetes_version load_balancer_profile_* local_account_disabled *local_dns_config
    *log_analytics_* log_retention_in_days maintenance_window* microsoft_defender_enabled monitor_metrics msi_auth_for_monitoring_enabled
    nat_gateway_profile network_contributor_role_assigned_subnet_ids network_profile_advanced_networking node_os_channel_upgrade node_pools
    node_provisioning_profile node_public_ip_enabled oms_agent_enabled open_service_mesh_enabled orchestrator_version
    private_cluster_public_fqdn_enabled rbac_aad* run_command_enabled secret_rotation_* service_mesh_profile sku_tier snapshot_id
    storage_profile_* support_plan *tags* upgrade_override web_app_routing windows_profile_admin_password workload_*
  END
}
