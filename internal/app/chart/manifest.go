package chart

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"

	"helm.sh/helm/v3/pkg/releaseutil"
	"sigs.k8s.io/yaml"
)

const (
	maxObjects = 10_000
	// maxName is the longest name that Kubernetes gives any object.
	maxName = 253
)

type manifest struct {
	Kind     string
	Metadata struct {
		Name, Namespace string
		Annotations     map[string]string
	}
	// Spec has another shape for each kind.
	Spec  json.RawMessage
	Items json.RawMessage
}

// spec joins the few fields that matter of claims, volumes, Services and StatefulSets.
type spec struct {
	Type                                 string
	Capacity                             storage
	Resources                            struct{ Requests storage }
	VolumeClaimTemplates                 []manifest
	PersistentVolumeClaimRetentionPolicy struct{ WhenDeleted string }
}

type storage struct{ Storage json.RawMessage }

var quantity = regexp.MustCompile(`^[0-9.]{1,20}([KMGTPE]i|[kMGTPE])?$`)

func (s storage) String() string { return quantity.FindString(strings.Trim(string(s.Storage), `"`)) }

// readManifests returns the objects in the order of their files.
func readManifests(files map[string]string) (objects []Object, reason string) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		documents := releaseutil.SplitManifests(files[name])
		order := slices.Collect(maps.Keys(documents))
		sort.Sort(releaseutil.BySplitManifestsOrder(order))
		for _, key := range order {
			var m manifest
			if yaml.Unmarshal([]byte(documents[key]), &m) != nil {
				return nil, "the template " + name + " does not give valid manifests"
			}
			if objects = m.appendTo(objects); len(objects) > maxObjects {
				return nil, fmt.Sprintf("the chart makes more than the limit of %d objects", maxObjects)
			}
		}
	}
	for _, object := range objects {
		for _, part := range append(object.Claims, object) {
			if max(len(part.Kind), len(part.Name), len(part.Namespace)) > maxName {
				return nil, "the chart makes an object whose name is longer than Kubernetes allows"
			}
		}
	}
	return objects, ""
}

func (m *manifest) appendTo(objects []Object) []Object {
	var items []manifest
	if strings.HasSuffix(m.Kind, "List") && json.Unmarshal(m.Items, &items) == nil {
		for _, item := range items {
			objects = item.appendTo(objects)
		}
		return objects
	}
	annotations := m.Metadata.Annotations
	hook := annotations["helm.sh/hook"]
	// Tests run on demand, and a hook that is deleted on success is not there to lose.
	if m.Kind == "" || strings.HasPrefix(hook, "test") || hook != "" && strings.Contains(annotations["helm.sh/hook-delete-policy"], "hook-succeeded") {
		return objects
	}
	object := m.object()
	object.Hook = hook != ""
	object.Kept = object.Hook || strings.EqualFold(strings.TrimSpace(annotations["helm.sh/resource-policy"]), "keep")
	return append(objects, object)
}

func (m *manifest) object() Object {
	object := Object{Kind: m.Kind, Name: m.Metadata.Name, Namespace: m.Metadata.Namespace}
	var s spec
	_ = json.Unmarshal(m.Spec, &s) // A field of another type is skipped, and the rest is still read.
	object.Size = s.Resources.Requests.String() + s.Capacity.String()
	object.LoadBalancer = m.Kind == "Service" && s.Type == "LoadBalancer"
	object.DeletesClaims = s.PersistentVolumeClaimRetentionPolicy.WhenDeleted == "Delete"
	for _, template := range s.VolumeClaimTemplates {
		object.Claims = append(object.Claims, template.object())
	}
	return object
}
