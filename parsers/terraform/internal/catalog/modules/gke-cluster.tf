# Stands for the modules gke-standard-cluster and gke-autopilot-cluster of terraform-google-modules/kubernetes-engine/google,
# which pass their inputs on by name; read from their main.tf at v44.2.0.

resource "google_container_cluster" "main" {
  name                        = var.name
  project                     = try(coalesce(var.project_id, var.project), null)
  location                    = var.location
  network                     = var.network
  subnetwork                  = var.subnetwork
  description                 = var.description
  cluster_autoscaling         = var.cluster_autoscaling
  cluster_ipv4_cidr           = var.cluster_ipv4_cidr
  confidential_nodes          = var.confidential_nodes
  datapath_provider           = var.datapath_provider
  default_max_pods_per_node   = var.default_max_pods_per_node
  deletion_protection         = coalesce(var.deletion_protection, false)
  dns_config                  = var.dns_config
  enable_autopilot            = strcontains(path.module, "autopilot-")
  enable_fqdn_network_policy  = var.enable_fqdn_network_policy
  enable_k8s_beta_apis        = var.enable_k8s_beta_apis
  enable_kubernetes_alpha     = var.enable_kubernetes_alpha
  enable_l4_ilb_subsetting    = var.enable_l4_ilb_subsetting
  enable_multi_networking     = var.enable_multi_networking
  enable_tpu                  = var.enable_tpu
  ip_allocation_policy        = var.ip_allocation_policy
  master_auth                 = var.master_auth
  node_config                 = var.node_config
  private_cluster_config      = var.private_cluster_config
  authenticator_groups_config = var.authenticator_groups_config
}

output "cluster_name" { value = google_container_cluster.main.name }
output "location" { value = google_container_cluster.main.location }
output "cluster_id" { value = google_container_cluster.main.id }
output "endpoint" { value = google_container_cluster.main.endpoint }
output "endpoint_dns" { value = google_container_cluster.main.control_plane_endpoints_config }
output "ca_certificate" { value = google_container_cluster.main.cluster_ca_certificate }

locals {
  in_place = <<-END
    addons_config allow_net_admin binary_authorization cluster_telemetry control_plane_endpoints_config cost_management_config
    database_encryption default_snat_status disable_l4_lb_firewall_reconciliation enable_cilium_clusterwide_network_policy
    enable_intranode_visibility enable_legacy_abac enable_shielded_nodes enterprise_config fleet gateway_api_config identity_service_config
    in_transit_encryption_config initial_node_count logging_* maintenance_policy master_authorized_networks_config mesh_certificates
    min_master_version monitoring_* network_policy node_locations node_pool* node_version notification_config pod_* private_ipv6_google_access
    protect_config release_channel remove_default_node_pool resource_* secret_* security_posture_config service_external_ips_config timeouts
    vertical_pod_autoscaling workload_*
  END
}
