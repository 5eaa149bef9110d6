package catalog

import (
	"cmp"
	"fmt"
	"strings"
)

// addOn holds the defaults of one add-on. An empty one is the key with hyphens.
type addOn struct{ key, name, namespace, chart string }

// addOnBlocks writes one block for each add-on. The format takes the fields of an [addOn] by their numbers.
func addOnBlocks(format string, table []addOn) []byte {
	var text []byte
	for _, a := range table {
		hyphenated := strings.ReplaceAll(a.key, "_", "-")
		text = fmt.Appendf(text, format, a.key, cmp.Or(a.name, hyphenated), cmp.Or(a.namespace, hyphenated), cmp.Or(a.chart, hyphenated))
	}
	return text
}

// addOns lists the add-ons of aws-ia/eks-blueprints-addons/aws at d78fb74.
var addOns = []addOn{
	{"argo_events", "", "", ""},
	{"argo_rollouts", "", "", ""},
	{"argo_workflows", "", "", ""},
	{"argocd", "argo-cd", "", "argo-cd"},
	{"aws_cloudwatch_metrics", "", "amazon-cloudwatch", ""},
	{"aws_efs_csi_driver", "", "kube-system", ""},
	{"aws_for_fluentbit", "aws-for-fluent-bit", "kube-system", "aws-for-fluent-bit"},
	{"aws_fsx_csi_driver", "", "kube-system", ""},
	{"aws_gateway_api_controller", "", "aws-application-networking-system", "aws-gateway-controller-chart"},
	{"aws_load_balancer_controller", "", "kube-system", ""},
	{"aws_node_termination_handler", "", "", ""},
	{"aws_privateca_issuer", "", `${try(var.cert_manager.namespace, "cert-manager")}`, ""},
	{"bottlerocket_update_operator", "brupop-operator", "brupop-bottlerocket-aws", "bottlerocket-update-operator"},
	{"cert_manager", "", "", ""},
	{"cluster_autoscaler", "", "kube-system", ""},
	{"cluster_proportional_autoscaler", "", "kube-system", ""},
	{"external_dns", "", "", ""},
	{"external_secrets", "", "", ""},
	{"gatekeeper", "", "gatekeeper-system", ""},
	{"ingress_nginx", "", "", ""},
	{"karpenter", "", "", ""},
	{"kube_prometheus_stack", "", "", ""},
	{"metrics_server", "", "kube-system", ""},
	{"secrets_store_csi_driver", "", "kube-system", ""},
	{"secrets_store_csi_driver_provider_aws", "", "kube-system", ""},
	{"velero", "", "", ""},
	{"vpa", "", "", ""},
}

const addOnCall = `
module "%[1]s" {
  source         = "aws-ia/eks-blueprints-addon/aws"
  create         = coalesce(var.enable_%[1]s, false)
  create_release = var.create_kubernetes_resources
  name           = try(var.%[1]s.name, "%[2]s")
  namespace      = try(var.%[1]s.namespace, "%[3]s")
  chart          = try(var.%[1]s.chart, "%[4]s")
}
`

// dataAddOns lists the add-ons of aws-ia/eks-data-addons/aws at v1.38.0.
var dataAddOns = []addOn{
	{"airflow", "", "", ""},
	{"aws_efa_k8s_device_plugin", "", "kube-system", ""},
	// Version 1.35.0 changed this name, so it is the call of a function that does not exist, and stays unknown.
	{"aws_neuron_device_plugin", "${default_name(path.module)}", "kube-system", "neuron-helm-chart"},
	{"cnpg_operator", "cnpg", "cnpg-system", "cloudnative-pg"},
	{"dask_operator", "", "", "dask-kubernetes-operator"},
	{"daskhub", "dask-hub", "dask-hub", ""},
	{"emr_flink_operator", "flink-kubernetes-operator", "flink-kubernetes-operator", "flink-kubernetes-operator"},
	{"emr_spark_operator", "", "", "spark-operator"},
	{"flink_operator", "flink-kubernetes-operator", "flink-kubernetes-operator", "flink-kubernetes-operator"},
	{"jupyterhub", "", "", ""},
	{"kubecost", "", "", "cost-analyzer"},
	{"kuberay_operator", "", "", ""},
	{"mlflow_tracking", "", "mlflow", ""},
	{"nvidia_device_plugin", "neuron-device-plugin", "", ""},
	{"nvidia_gpu_operator", "", "gpu-operator", "gpu-operator"},
	{"nvidia_triton_server", "", "", ""},
	{"pinot", "", "", ""},
	{"qdrant", "", "", ""},
	{"spark_history_server", "", "", ""},
	{"spark_operator", "", "", ""},
	{"strimzi_kafka_operator", "strimzi-operator", "", ""},
	{"superset", "", "", ""},
	{"trino", "", "", ""},
	{"volcano", "", "volcano-system", ""},
	{"yunikorn", "", "", ""},
}

const dataAddOnRelease = `
resource "helm_release" "%[1]s" {
  count     = coalesce(var.enable_%[1]s, false) ? 1 : 0
  name      = try(var.%[1]s_helm_config["name"], "%[2]s")
  namespace = try(var.%[1]s_helm_config["namespace"], "%[3]s")
  chart     = try(var.%[1]s_helm_config["chart"], "%[4]s")
}
`
