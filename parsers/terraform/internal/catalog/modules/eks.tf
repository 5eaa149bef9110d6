# Stands for terraform-aws-modules/eks/aws; read from its main.tf at v21.19.0, v20.37.2, v18.31.2
# and v17.24.0. Version 21 dropped "cluster_" from the names of the inputs.

variable "encryption_config" { default = {} }
variable "iam_role_use_name_prefix" { default = true }
variable "node_iam_role_use_name_prefix" { default = true }
variable "prefix_separator" { default = "-" }

locals {
  name      = try(coalesce(var.name, var.cluster_name), "")
  role_name = coalesce(var.iam_role_name, "${local.name}-cluster")
  node_name = coalesce(var.node_iam_role_name, "${local.name}-eks-auto")
  old_role  = try(coalesce(var.cluster_iam_role_name), null)
  own_role  = coalesce(var.create_iam_role, var.manage_cluster_iam_resources, true)
  group     = coalesce(var.cluster_security_group_name, "${local.name}-cluster")
  own_group = coalesce(var.create_cluster_security_group, var.cluster_create_security_group, true)
  compute   = try(coalesce(var.compute_config, var.cluster_compute_config), null)
  auto_mode = try(local.compute.enabled, false) == true
  node_role = local.auto_mode && coalesce(var.create_node_iam_role, true)
  remote    = try(coalesce(var.remote_network_config, var.cluster_remote_network_config), null)
  encrypted = var.cluster_encryption_config == null ? local.major >= 19 && var.encryption_config != null : length(var.cluster_encryption_config) > 0
}

resource "aws_iam_role" "this" {
  count       = local.own_role ? 1 : 0
  name        = local.major < 18 ? local.old_role : var.iam_role_use_name_prefix ? null : local.role_name
  name_prefix = local.major < 18 ? (local.old_role == null ? local.name : null) : var.iam_role_use_name_prefix ? "${local.role_name}${var.prefix_separator}" : null
  path        = local.major < 18 ? var.iam_path : var.iam_role_path
}

resource "aws_iam_role" "eks_auto" {
  count       = local.node_role ? 1 : 0
  name        = var.node_iam_role_use_name_prefix ? null : local.node_name
  name_prefix = var.node_iam_role_use_name_prefix ? "${local.node_name}-" : null
  path        = var.node_iam_role_path
}

# Only an old provider replaces the cluster for another group, and version 21 needs a new one.
resource "aws_security_group" "cluster" {
  count       = local.own_group ? 1 : 0
  name        = coalesce(var.cluster_security_group_use_name_prefix, true) ? null : local.group
  name_prefix = local.major < 18 ? local.name : coalesce(var.cluster_security_group_use_name_prefix, true) ? "${local.group}${var.prefix_separator}" : null
  description = local.major < 18 ? "EKS cluster security group." : coalesce(var.cluster_security_group_description, "EKS cluster security group")
  vpc_id      = var.vpc_id
}

resource "aws_eks_cluster" "this" {
  count                         = coalesce(var.create, var.create_eks, true) && coalesce(var.putin_khuylo, true) ? 1 : 0
  name                          = local.name
  region                        = var.region
  role_arn                      = local.own_role ? aws_iam_role.this[0].arn : local.major < 18 ? local.old_role : var.iam_role_arn
  deletion_protection           = var.deletion_protection
  bootstrap_self_managed_addons = local.auto_mode ? coalesce(var.bootstrap_self_managed_addons, false) : var.bootstrap_self_managed_addons
  encryption_config             = local.encrypted ? [{}] : []
  outpost_config                = var.outpost_config
  remote_network_config         = local.remote

  compute_config = !local.auto_mode ? [] : [{
    node_role_arn = length(try(coalesce(local.compute.node_pools), [])) == 0 ? null : (
      local.major >= 21 ? try(aws_iam_role.eks_auto[0].arn, local.compute.node_role_arn, null) : try(local.compute.node_role_arn, aws_iam_role.eks_auto[0].arn, null)
    )
  }]

  kubernetes_network_config {
    ip_family         = coalesce(var.ip_family, var.cluster_ip_family, "ipv4")
    service_ipv4_cidr = try(coalesce(var.service_ipv4_cidr, var.cluster_service_ipv4_cidr), null)
  }

  vpc_config {
    subnet_ids = try(coalescelist(var.control_plane_subnet_ids), coalesce(var.subnet_ids, var.subnets), null)
    security_group_ids = concat(
      coalesce(var.cluster_additional_security_group_ids, []),
      [local.own_group ? aws_security_group.cluster[0].id : var.cluster_security_group_id],
    )
  }

  lifecycle { ignore_changes = [bootstrap_self_managed_addons] } # since 21
}

output "cluster_name" { value = try(aws_eks_cluster.this[0].name, null) }
output "cluster_arn" { value = try(aws_eks_cluster.this[0].arn, null) }
output "cluster_endpoint" { value = try(aws_eks_cluster.this[0].endpoint, null) }
output "cluster_certificate_authority_data" { value = try(aws_eks_cluster.this[0].certificate_authority, null) }

# Before version 19 this was the cluster's name; since then it is empty outside
# Outposts. Neither changes when only another input replaces the cluster.
output "cluster_id" { value = try(aws_eks_cluster.this[0].name, null) }

locals {
  in_place = <<-END
    access_entries additional_security_group_ids *addons *addons_timeouts attach_* authentication_mode aws_auth_* cloudwatch_log_group_*
    cluster_create_endpoint_private_access_sg_rule cluster_egress_cidrs cluster_iam_role_dns_suffix cluster_log_* cluster_version
    control_plane_scaling_config create_auto_mode_iam_resources create_aws_auth_configmap create_cloudwatch_log_group
    create_cni_ipv6_iam_policy create_fargate_pod_execution_role create_kms_key create_node_security_group create_security_group
    custom_oidc_thumbprints dataplane_wait_duration default_platform eks_managed_node_group* eks_oidc_root_ca_thumbprint
    enable_auto_mode_custom_tags enable_cluster_creator_admin_permissions enable_efa_support enable_irsa enable_kms_key_rotation
    enable_security_groups_for_pods *enabled_log_types *encryption_policy_* *endpoint_private_access* *endpoint_public_access* fargate_*
    *force_update_version *iam_role_additional_policies *iam_role_description *identity_providers include_oidc_root_ca_thumbprint
    kms_key_* kubeconfig_* kubernetes_version manage_aws_auth* manage_worker_iam_resources map_* node_groups* node_security_group_*
    openid_connect_audiences *permissions_boundary security_group_* *security_group_additional_rules self_managed_node_group*
    *service_ipv6_cidr *tags *timeout *timeouts *upgrade_policy worker* write_kubeconfig *zonal_shift_config
  END
}
