# Stands for aws-ia/eks-blueprints-addons/aws; read from it at d78fb74. A call
# for each add-on is appended from the table in addons.go.

variable "create_kubernetes_resources" { default = true }
variable "helm_releases" { default = {} }

resource "helm_release" "this" {
  for_each  = var.create_kubernetes_resources ? var.helm_releases : {}
  name      = try(each.value.name, each.key)
  namespace = try(each.value.namespace, null)
  chart     = each.value.chart
}

# These CRDs have no switch and no namespace of their own.
module "bottlerocket_shadow" {
  source         = "aws-ia/eks-blueprints-addon/aws"
  create         = coalesce(var.enable_bottlerocket_update_operator, false)
  create_release = var.create_kubernetes_resources
  name           = try(var.bottlerocket_shadow.name, "brupop-crds")
  chart          = try(var.bottlerocket_shadow.chart, "bottlerocket-shadow")
}
