package chart

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/release"
)

// Object is the part of a manifest that decides its fate.
type Object struct {
	Kind, Name string
	// Namespace is empty where the manifest names none.
	Namespace string
	// Size is the storage of a claim or a volume.
	Size string
	// Filled is set for a claim that names its volume, or where its content comes from.
	Filled bool
	// Kept is set for what an uninstall spares: hooks, and the resource policy keep.
	Kept bool
	Hook bool
	// Recreated is set for a hook that each upgrade deletes, and Transient for one that is gone once it has run.
	Recreated, Transient bool
	LoadBalancer         bool
	NodePorts            []int
	// Claims are a StatefulSet's claim templates, which go with it only if DeletesClaims is set.
	Claims        []Object
	DeletesClaims bool
	// Replicas is -1 where the manifest leaves it open. With ScalesClaims, a replica's claims go with it.
	Replicas     int
	ScalesClaims bool
	// Mounts are the claims that a workload mounts by name, and Images those that it runs.
	Mounts, Images []string
	// Immutable holds the values that an update cannot change, by their paths.
	Immutable map[string]string
}

// ClaimOf returns the claims that one of a StatefulSet's templates makes, with * for the replica.
func (o *Object) ClaimOf(template Object) Object {
	return Object{
		Kind: kube.Claim, Namespace: o.Namespace, Name: template.Name + "-" + o.Name + "-*", Size: template.Size,
		Filled: template.Filled, Kept: o.Kept || !o.DeletesClaims,
	}
}

// spec joins the few fields that matter of claims, volumes, Services and workloads.
type spec struct {
	Type                                 string
	Ports                                []struct{ NodePort int }
	Capacity                             storage
	Resources                            struct{ Requests storage }
	VolumeName                           string
	DataSource, DataSourceRef            struct{ Name string }
	Replicas                             int
	VolumeClaimTemplates                 []manifest
	PersistentVolumeClaimRetentionPolicy struct{ WhenDeleted, WhenScaled string }
	Template, JobTemplate                struct{ Spec *spec }
	Containers                           []struct{ Image string }
	Volumes                              []struct{ PersistentVolumeClaim struct{ ClaimName string } }
}

type storage struct{ Storage json.RawMessage }

var quantity = regexp.MustCompile(`^[0-9.]{1,20}([KMGTPE]i|[kMGTPE])?$`)

func (s storage) String() string { return quantity.FindString(strings.Trim(string(s.Storage), `"`)) }

// readObjects takes the annotations that the tool sets on every object.
func readObjects(manifests []manifest, common map[string]string) (objects []Object, err error) {
	for _, m := range manifests {
		// Tests run on demand.
		if strings.HasPrefix(m.hook(), "test") {
			continue
		}
		const resourcePolicy = "helm.sh/resource-policy"
		policy, deletion := cmp.Or(common[resourcePolicy], m.Metadata.Annotations[resourcePolicy]), m.Metadata.Annotations["helm.sh/hook-delete-policy"]
		object := m.object()
		object.Hook, object.Immutable = m.hook() != "", immutableFields(&m)
		object.Kept = object.Hook || strings.EqualFold(strings.TrimSpace(policy), "keep")
		object.Transient = object.Hook && strings.Contains(deletion, "hook-succeeded")
		object.Recreated = strings.Contains(m.hook(), "-upgrade") && (deletion == "" || strings.Contains(deletion, "before-hook-creation"))
		for _, part := range append(object.Claims, object) {
			if max(len(part.Kind), len(part.Name), len(part.Namespace)) > maxName {
				return nil, errors.New("the chart makes an object whose name is longer than Kubernetes allows")
			}
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func (m *manifest) object() Object {
	s := &spec{Replicas: -1}
	_ = json.Unmarshal(m.Spec, s) // A field of another type is skipped, and the rest is still read.
	retention := s.PersistentVolumeClaimRetentionPolicy
	object := Object{
		Kind: m.Kind, Name: m.Metadata.Name, Namespace: m.Metadata.Namespace,
		Size: s.Resources.Requests.String() + s.Capacity.String(), Filled: s.VolumeName+s.DataSource.Name+s.DataSourceRef.Name != "",
		LoadBalancer: m.Kind == "Service" && s.Type == "LoadBalancer",
		Replicas:     s.Replicas, DeletesClaims: retention.WhenDeleted == "Delete", ScalesClaims: retention.WhenScaled == "Delete",
	}
	for _, port := range s.Ports {
		if port.NodePort != 0 {
			object.NodePorts = append(object.NodePorts, port.NodePort)
		}
	}
	for _, template := range s.VolumeClaimTemplates {
		object.Claims = append(object.Claims, template.object())
	}
	for ; s != nil; s = cmp.Or(s.Template.Spec, s.JobTemplate.Spec) {
		for _, container := range s.Containers {
			object.Images = append(object.Images, kube.ChartName(container.Image))
		}
		for _, volume := range s.Volumes {
			if name := volume.PersistentVolumeClaim.ClaimName; name != "" {
				object.Mounts = append(object.Mounts, name)
			}
		}
	}
	return object
}

// NamespaceIn returns the object's effective namespace, given that of its release.
func (o *Object) NamespaceIn(namespace string) string {
	if kube.ClusterScoped(o.Kind) {
		return ""
	}
	return cmp.Or(o.Namespace, namespace)
}

// HoldsData reports whether deleting the object certainly deletes data.
func (o *Object) HoldsData() bool {
	return o.Kind == kube.Claim || o.Kind == kube.CRD || o.Kind == kube.Namespace && !kube.Undeletable(o.Name)
}

// Model returns the object as findings name it.
func (o *Object) Model(fate release.Fate) release.Object {
	return release.Object{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Size: o.Size, Fate: fate}
}

// Listed converts the objects that a tool knows only by kind and name.
func Listed(objects []release.Object) []Object {
	converted := make([]Object, len(objects))
	for i, object := range objects {
		converted[i] = Object{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name, Size: object.Size}
	}
	return converted
}
