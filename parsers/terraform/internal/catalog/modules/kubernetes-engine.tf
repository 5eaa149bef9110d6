# Stands for terraform-google-modules/kubernetes-engine/google and its variants; read from the
# templates under autogen at v44.2.0, and from the defaults of each major version.

variable "regional" { default = true }

locals {
  safer     = strcontains(path.module, "safer-")
  autopilot = strcontains(path.module, "autopilot-")
  project   = coalesce(var.network_project_id, var.project_id)
  private   = local.safer || strcontains(path.module, "private-") && coalesce(var.enable_private_nodes, local.major >= 33)
  # Later versions leave the range to GKE, and a cluster keeps the one that it has.
  range = local.safer || local.major < (local.autopilot ? 30 : 35) ? "10.0.0.0/28" : null
}

resource "google_container_cluster" "primary" {
  name                       = var.name
  project                    = var.project_id
  location                   = var.regional ? var.region : var.zones[0]
  network                    = "projects/${local.project}/global/networks/${var.network}"
  subnetwork                 = var.subnetwork
  description                = var.description
  cluster_ipv4_cidr          = var.cluster_ipv4_cidr
  datapath_provider          = coalesce(var.datapath_provider, local.safer ? "ADVANCED_DATAPATH" : "DATAPATH_PROVIDER_UNSPECIFIED")
  default_max_pods_per_node  = coalesce(var.default_max_pods_per_node, 110)
  deletion_protection        = coalesce(var.deletion_protection, local.major >= 29)
  enable_autopilot           = local.autopilot
  enable_fqdn_network_policy = var.enable_fqdn_network_policy
  enable_kubernetes_alpha    = var.enable_kubernetes_alpha
  enable_l4_ilb_subsetting   = coalesce(var.enable_l4_ilb_subsetting, false)
  enable_multi_networking    = var.enable_multi_networking
  enable_tpu                 = coalesce(var.enable_tpu, false)
  user_managed_keys_config   = var.user_managed_keys_config
  confidential_nodes         = var.enable_confidential_nodes == true ? [{ enabled = true }] : []

  authenticator_groups_config = var.authenticator_security_group == null ? [] : [{ security_group = var.authenticator_security_group }]
  enable_k8s_beta_apis        = { enabled_apis = var.enable_k8s_beta_apis }
  master_auth                 = { client_certificate_config = { issue_client_certificate = coalesce(var.issue_client_certificate, false) } }

  cluster_autoscaling = {
    auto_provisioning_defaults = local.autopilot || try(var.cluster_autoscaling.enabled, false) ? [{ boot_disk_kms_key = var.boot_disk_kms_key }] : []
  }

  private_cluster_config = !local.private ? [] : [{
    enable_private_nodes        = true
    enable_private_endpoint     = coalesce(var.enable_private_endpoint, local.safer)
    master_ipv4_cidr_block      = var.private_endpoint_subnetwork != null ? null : try(coalesce(var.master_ipv4_cidr_block, local.range), null)
    private_endpoint_subnetwork = var.private_endpoint_subnetwork
  }]

  ip_allocation_policy {
    cluster_secondary_range_name  = var.ip_range_pods
    services_secondary_range_name = var.ip_range_services
    stack_type                    = var.stack_type
  }
}

output "name" { value = google_container_cluster.primary.name }
output "location" { value = google_container_cluster.primary.location }
output "cluster_id" { value = google_container_cluster.primary.id }
output "endpoint" { value = google_container_cluster.primary.endpoint }
output "endpoint_dns" { value = google_container_cluster.primary.control_plane_endpoints_config }
output "ca_certificate" { value = google_container_cluster.primary.cluster_ca_certificate }

locals {
  # The module ignores all changes to the cluster's own node pool.
  in_place = <<-END
    add_* additional_* additive_vpc_scope_dns_domain allow_net_admin anonymous_authentication_config_mode cloudrun* cluster_dns_*
    cluster_resource_labels cluster_telemetry_type config_connector configure_ip_masq *csi_driver database_encryption
    default_compute_class_enabled deploy_using_private_endpoint disable_* dns_* enable_binary_authorization
    enable_cilium_clusterwide_network_policy enable_cost_allocation enable_default_node_pools_metadata enable_gcfs enable_identity_service
    enable_intranode_visibility enable_legacy_lustre_port enable_mesh_certificates enable_network_egress_export enable_pod_security_policy
    enable_resource_consumption_export enable_secret_* enable_shielded_nodes enable_vertical_pod_autoscaling enterprise_config firewall_*
    fleet_* gateway_api_channel gcloud_upgrade gcp_public_cidrs_access_enabled gke_* grant_registry_access horizontal_pod_autoscaling
    hpa_profile http_load_balancing identity_namespace impersonate_service_account in_transit_encryption_config initial_node_count
    insecure_kubelet_readonly_port_enabled ip_endpoints_enabled ip_masq_* istio* kalm_config kubernetes_version logging_* maintenance_*
    master_authorized_networks master_global_access_enabled monitoring_* network_policy* network_tags network_tier_config node_metadata
    *node_pools* non_masquerade_cidrs notification_* ray_operator_config rbac_binding_config registry_project_ids release_channel
    remove_default_node_pool resource_* sandbox_enabled security_posture_* *service_account* service_external_ips shadow_firewall_*
    skip_provisioners stateful_ha stub_domains timeouts total_egress_bandwidth_tier upstream_nameservers workload_*
  END
}
