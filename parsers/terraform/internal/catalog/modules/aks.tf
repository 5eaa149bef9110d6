# Stands for Azure/aks/azurerm; read from its main.tf at 11.5.0.

resource "azurerm_kubernetes_cluster" "main" {
  name                    = coalesce(var.cluster_name, "${coalesce(var.prefix, "-")}-aks")
  dns_prefix              = var.prefix
  location                = var.location
  resource_group_name     = var.resource_group_name
  node_resource_group     = var.node_resource_group
  private_cluster_enabled = var.private_cluster_enabled
  private_dns_zone_id     = var.private_dns_zone_id

  default_node_pool {
    name = var.agents_pool_name
  }

  network_profile {
    network_plugin = var.network_plugin
    service_cidr   = var.net_profile_service_cidr
  }
}

output "aks_name" { value = azurerm_kubernetes_cluster.main.name }
output "aks_id" { value = azurerm_kubernetes_cluster.main.id }
output "host" { value = azurerm_kubernetes_cluster.main.kube_config[0].host }
output "admin_host" { value = azurerm_kubernetes_cluster.main.kube_admin_config[0].host }
output "cluster_ca_certificate" { value = azurerm_kubernetes_cluster.main.kube_config[0].cluster_ca_certificate }
output "kube_config_raw" { value = azurerm_kubernetes_cluster.main.kube_config_raw }
