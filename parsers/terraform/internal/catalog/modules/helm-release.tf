# Stands for cloudposse/helm-release/aws; read from its main.tf at a1a601c.

locals {
  enabled = coalesce(var.enabled, try(var.context.enabled, null), true)
  # The label keeps only letters, digits and hyphens, in lower case.
  label = try(lower(replace(coalesce(var.name, try(var.context.name, null)), "/[^-a-zA-Z0-9]/", "")), null)
}

resource "kubernetes_namespace" "default" {
  count = local.enabled && coalesce(var.create_namespace_with_kubernetes, false) ? 1 : 0

  metadata {
    name = var.kubernetes_namespace
  }
}

resource "helm_release" "this" {
  count     = local.enabled ? 1 : 0
  name      = coalesce(var.release_name, local.label, var.chart)
  namespace = var.kubernetes_namespace
  chart     = var.chart
}
