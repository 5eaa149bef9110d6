# Stands for aws-ia/eks-data-addons/aws; read from it at v1.38.0. A release for
# each further add-on is appended from the table in addons.go.

variable "enable_karpenter_resources" { default = false }
variable "karpenter_resources_helm_config" { default = {} }

resource "helm_release" "karpenter_resources" {
  for_each  = var.enable_karpenter_resources ? var.karpenter_resources_helm_config : {}
  name      = each.key
  namespace = try(each.value["namespace"], "karpenter-resources")
  chart     = try(each.value["chart"], "karpenter-resources")
}
