package chart

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmguard/helmguard/internal/shared/kube"
)

var (
	selector = []string{"spec.selector"}
	roleRef  = []string{"roleRef.kind", "roleRef.name"}
	// content is immutable only in an object that says so.
	content = []string{"immutable", "data", "binaryData", "stringData"}
)

// immutablePaths mirrors the update validation of Kubernetes 1.35. A claim may grow.
var immutablePaths = map[string][]string{
	"Deployment": selector, "DaemonSet": selector, "ReplicaSet": selector,
	"RoleBinding": roleRef, "ClusterRoleBinding": roleRef,
	"StatefulSet":   {"spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"},
	"Job":           {"spec.template", "spec.completionMode"},
	"Service":       {"spec.clusterIP"},
	"ConfigMap":     nil,
	"Secret":        {"type"},
	"StorageClass":  {"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"},
	"PriorityClass": {"value", "preemptionPolicy"},
	"IngressClass":  {"spec.controller"},
	"RuntimeClass":  {"handler"},
	kube.Claim: {
		"spec.accessModes", "spec.storageClassName", "spec.volumeMode", "spec.volumeName", "spec.selector",
		"spec.resources.requests.storage", "spec.dataSource.name", "spec.dataSourceRef.name",
	},
}

// defaults are what the API server fills in under a key, so that spelling one out changes nothing.
// The pull policy depends on the tag.
var defaults = map[string][]string{
	"podManagementPolicy": {"OrderedReady"}, "volumeMode": {"Filesystem"}, "completionMode": {"NonIndexed"}, "type": {"Opaque"},
	"reclaimPolicy": {"Delete"}, "volumeBindingMode": {"Immediate"}, "preemptionPolicy": {"PreemptLowerPriority"},
	"dnsPolicy": {"ClusterFirst"}, "schedulerName": {"default-scheduler"}, "terminationGracePeriodSeconds": {"30"},
	"imagePullPolicy": {"IfNotPresent", "Always"}, "protocol": {"TCP"}, "defaultMode": {"420"}, "scheme": {"HTTP"},
	"terminationMessagePath": {"/dev/termination-log"}, "terminationMessagePolicy": {"File"},
	"timeoutSeconds": {"1"}, "periodSeconds": {"10"}, "successThreshold": {"1"}, "failureThreshold": {"3"},
	"apiVersion": {"v1"}, "kind": {kube.Claim}, "phase": {"Pending"},
}

// IsDefault reports whether the API server may give a field that is not set this value.
func IsDefault(path, value string) bool {
	return slices.Contains(defaults[path[strings.LastIndexByte(path, '.')+1:]], value)
}

// immutableFields reads a manifest through Kubernetes' own type, which drops what the API
// server would drop. It returns nil for an object that it cannot read.
func immutableFields(m *manifest) map[string]string {
	paths, listed := immutablePaths[m.Kind]
	if !listed {
		return nil
	}
	typed, _, err := scheme.Codecs.UniversalDeserializer().Decode(m.json, nil, nil)
	if err != nil {
		return nil
	}
	text, _ := json.Marshal(typed) // It was just read from JSON.
	var tree any
	_ = json.Unmarshal(text, &tree)
	fields := map[string]string{}
	flatten(fields, "", tree)
	switch {
	// Such a Job is deleted once it has run, or has not run yet. Such a Service has no address.
	case fields["spec.ttlSecondsAfterFinished"] != "", fields["spec.suspend"] == "true", fields["spec.type"] == "ExternalName":
		return nil
	case fields["immutable"] == "true":
		paths = slices.Concat(paths, content)
	}
	maps.DeleteFunc(fields, func(path, _ string) bool {
		return !slices.ContainsFunc(paths, func(prefix string) bool { return Within(path, prefix) })
	})
	// An empty map would reach the parent as nil.
	fields["kind"] = m.Kind
	return fields
}

// Within reports whether a path is a field, or lies in it.
func Within(path, field string) bool {
	rest, ok := strings.CutPrefix(path, field)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// flatten adds each scalar by its path. Empty lists and mappings are as good as absent.
func flatten(into map[string]string, path string, node any) {
	switch node := node.(type) {
	case map[string]any:
		for key, value := range node {
			flatten(into, strings.TrimPrefix(path+"."+key, "."), value)
		}
	case []any:
		for i, item := range node {
			flatten(into, fmt.Sprintf("%s[%d]", path, i), item)
		}
	case nil:
	default:
		into[path] = fmt.Sprint(node)
	}
}
