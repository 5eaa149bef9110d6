# Stands for terraform-google-modules/kubernetes-engine/google; read from its
# main.tf and cluster.tf at bb176b213.

variable "regional" { default = true }

resource "google_container_cluster" "primary" {
  name                      = var.name
  project                   = var.project_id
  location                  = var.regional ? var.region : var.zones[0]
  network                   = "projects/${coalesce(var.network_project_id, var.project_id)}/global/networks/${var.network}"
  subnetwork                = var.subnetwork
  description               = var.description
  datapath_provider         = var.datapath_provider
  default_max_pods_per_node = var.default_max_pods_per_node
  deletion_protection       = var.deletion_protection

  ip_allocation_policy {
    cluster_secondary_range_name  = var.ip_range_pods
    services_secondary_range_name = var.ip_range_services
  }
}

output "name" { value = google_container_cluster.primary.name }
output "location" { value = google_container_cluster.primary.location }
output "cluster_id" { value = google_container_cluster.primary.id }
output "endpoint" { value = google_container_cluster.primary.endpoint }
output "ca_certificate" { value = google_container_cluster.primary.master_auth }
