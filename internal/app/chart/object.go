package chart

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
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
	// For a templated release it is what a prune spares, and Spared what the deletion of the Application does.
	Kept, Spared bool
	// Forced is set where the tool deletes and makes anew what it cannot update.
	Forced bool
	Hook   bool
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

func readObjects(manifests []manifest, in *input) (objects []Object, err error) {
	for _, m := range manifests {
		// Tests run on demand.
		if strings.HasPrefix(m.hook(), "test") {
			continue
		}
		annotation := func(key string) string { return cmp.Or(in.Annotations[key], m.Metadata.Annotations[key]) }
		deletion := m.Metadata.Annotations["helm.sh/hook-delete-policy"]
		object := m.object()
		object.Hook, object.Immutable = m.hook() != "", immutableFields(&m)
		object.Kept = object.Hook || strings.EqualFold(strings.TrimSpace(annotation(kube.ResourcePolicy)), "keep")
		object.Transient = object.Hook && strings.Contains(deletion, "hook-succeeded")
		object.Recreated = strings.Contains(m.hook(), "-upgrade") && (deletion == "" || strings.Contains(deletion, "before-hook-creation"))
		if in.Templated {
			object.markAsArgoCD(annotation)
		}
		for _, part := range append(object.Claims, object) {
			if max(len(part.Kind), len(part.Name), len(part.Namespace)) > maxName {
				return nil, errors.New("the chart makes an object whose name is longer than Kubernetes allows")
			}
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// markAsArgoCD mirrors isPruningDisabled and shouldBeDeleted of Argo CD v3.5.
func (o *Object) markAsArgoCD(annotation func(key string) string) {
	options, hook := annotation(kube.SyncOptions), annotation(kube.SyncHook)
	// What waits for a confirmation is not deleted by the change.
	spares := func(option string) bool {
		return slices.Contains([]string{"false", "confirm"}, kube.SyncOption(options, option))
	}
	deletion := annotation(kube.SyncHookDeletion) + annotation("helm.sh/hook-delete-policy")
	o.Hook = o.Hook || hook != ""
	o.Transient = o.Transient || o.Hook && strings.Contains(deletion, "HookSucceeded")
	// Hooks for an install run at every sync too.
	o.Recreated = o.Hook && hook != "Skip" && (deletion == "" || strings.Contains(deletion, "BeforeHookCreation") || strings.Contains(deletion, "before-hook-creation"))
	o.Kept, o.Forced = o.Hook || spares("Prune"), kube.SyncOption(options, "Force") == "true"
	o.Spared = o.Kind == kube.CRD || spares("Delete") || annotation(kube.ResourcePolicy) == "keep"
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
