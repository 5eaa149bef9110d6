# Stands for the add-ons that are made from lablabs/terraform-aws-eks-universal-addon;
# read from that template at b380c1b. Each add-on has defaults of its own, so
# they are calls of a function that does not exist, and stay unknown.

locals {
  enabled = coalesce(var.enabled, true) && coalesce(var.helm_enabled, true) && !coalesce(var.argo_enabled, false)
}

resource "helm_release" "this" {
  count     = local.enabled ? 1 : 0
  name      = coalesce(var.helm_release_name, default_name(path.module))
  namespace = coalesce(var.namespace, default_namespace(path.module))
  chart     = coalesce(var.helm_chart_name, default_chart(path.module))
}

# This one holds the Argo CD Application that installs the add-on.
resource "helm_release" "argo_application" {
  count     = coalesce(var.enabled, true) && coalesce(var.argo_enabled, false) && coalesce(var.argo_helm_enabled, false) ? 1 : 0
  name      = coalesce(var.argo_name, var.helm_release_name, default_name(path.module))
  namespace = coalesce(var.argo_namespace, "argo")
  chart     = "argocd-application"
}

# Later versions have the release one module down, so a caller's moved block may name either.
moved {
  from = module.addon.helm_release.this
  to   = helm_release.this
}
