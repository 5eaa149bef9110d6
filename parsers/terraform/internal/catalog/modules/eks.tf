# Stands for terraform-aws-modules/eks/aws; read from its main.tf at v21.19.0 and
# v20.37.2. Version 21 dropped "cluster_" from the names of the inputs.

resource "aws_eks_cluster" "this" {
  count    = coalesce(var.create, var.create_eks, true) ? 1 : 0
  name     = try(coalesce(var.name, var.cluster_name), null)
  role_arn = try(coalesce(var.iam_role_arn, var.iam_role_name), null)

  kubernetes_network_config {
    ip_family         = coalesce(var.ip_family, var.cluster_ip_family, "ipv4")
    service_ipv4_cidr = try(coalesce(var.service_ipv4_cidr, var.cluster_service_ipv4_cidr), null)
  }
}

output "cluster_name" { value = try(aws_eks_cluster.this[0].name, null) }
output "cluster_arn" { value = try(aws_eks_cluster.this[0].arn, null) }
output "cluster_endpoint" { value = try(aws_eks_cluster.this[0].endpoint, null) }
output "cluster_certificate_authority_data" { value = try(aws_eks_cluster.this[0].certificate_authority, null) }

# Before version 19 this was the cluster's name; since then it is empty outside
# Outposts. Neither changes when only another input replaces the cluster.
output "cluster_id" { value = try(aws_eks_cluster.this[0].name, null) }
