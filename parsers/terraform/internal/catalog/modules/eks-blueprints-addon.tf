# Stands for aws-ia/eks-blueprints-addon/aws; read from its main.tf at 0f109f7.

variable "create" { default = true }
variable "create_release" { default = true }

resource "helm_release" "this" {
  count     = var.create && var.create_release ? 1 : 0
  name      = coalesce(var.name, var.chart)
  namespace = var.namespace
  chart     = var.chart
}

output "name" { value = try(helm_release.this[0].name, null) }
output "namespace" { value = try(helm_release.this[0].namespace, null) }
