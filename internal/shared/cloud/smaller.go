package cloud

import (
	"regexp"
	"slices"
	"strconv"
)

// smaller holds the clusters of the smaller clouds, and kind.
var smaller = map[string]*Resource{
	// terraform-provider-digitalocean 2.99.1.
	"digitalocean_kubernetes_cluster": {
		Cluster:   true,
		replacing: "region version vpc_uuid? cluster_subnet? service_subnet? worker_subnet_uuid? isolated_workers node_pool{ size gpu_partition_mode }",
		rules:     map[string]func(Edit) Impact{"version": lowered},
		inPlace: `name amd_gpu_device_metrics_exporter_plugin amd_gpu_device_plugin amd_gpu_dra_driver auto_upgrade
			cluster_autoscaler_configuration control_plane_firewall coredns_autoscaler destroy_all_associated_resources ha
			kubeconfig_expire_seconds maintenance_policy nvidia_gpu_device_plugin nvidia_gpu_dra_driver p2p_oci_registry_plugin
			rdma_shared_device_plugin registry_integration routing_agent sso surge_upgrade tags
			node_pool{ auto_scale labels max_nodes min_nodes name node_count tags taint }`,
	},
	"digitalocean_vpc": {replacing: "region ip_range?", inPlace: "name description"},
	// terraform-provider-linode 6aef35f5.
	"linode_lke_cluster": {
		Cluster:   true,
		replacing: "region tier?standard apl_enabled?false",
		inPlace:   "control_plane external_pool_tags k8s_version label pool stack_type subnet_id tags vpc_id",
	},
	// terraform-provider-scaleway b2d45ed4b.
	"scaleway_k8s_cluster": {
		Cluster: true, Inherits: []string{"region", "project_id"},
		replacing: "cni pod_cidr? private_network_id project_id? region? service_cidr? service_dns_ip? type?kapsule",
		// The provider asks the cloud which types the cluster can take on.
		rules:  map[string]func(Edit) Impact{"private_network_id": onceSet, "type": func(Edit) Impact { return MayReplace }},
		byName: "private_network_id",
		inPlace: `admission_plugins apiserver_cert_sans auto_upgrade autoscaler_config delete_additional_resources description
			feature_gates name open_id_connect_config tags upgrade_pools version`,
	},
	// terraform-provider-kind cc46593, which can update nothing.
	"kind_cluster": {Cluster: true, replacing: "name kind_config kubeconfig_path? node_image? wait_for_ready"},
}

var releaseNumber = regexp.MustCompile(`\d+`)

// lowered is a downgrade. Versions are like 1.31.1-do.4, and are often looked up.
func lowered(e Edit) Impact {
	numbers := func(version string) (parts []int) {
		for _, part := range releaseNumber.FindAllString(version, -1) {
			n, _ := strconv.Atoi(part)
			parts = append(parts, n)
		}
		return parts
	}
	old, now := numbers(e.From), numbers(e.To)
	shared := min(len(old), len(now))
	if shared == 0 && e.From != "latest" && e.To != "latest" {
		return Unlisted
	}
	return when(slices.Compare(now[:shared], old[:shared]) < 0)
}
