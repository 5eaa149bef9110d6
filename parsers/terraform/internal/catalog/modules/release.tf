# Stands for terraform-module/release/helm; read from its main.tf at v2.9.1.

resource "helm_release" "this" {
  count           = contains(["0", "false"], tostring(try(var.app["deploy"], true))) ? 0 : 1
  name            = var.app["name"]
  namespace       = var.namespace
  chart           = var.app["chart"]
  upgrade_install = try(var.app["upgrade_install"], false)
}
