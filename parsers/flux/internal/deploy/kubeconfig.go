package deploy

import (
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
)

// kubeConfigOf extends a chain of kubeConfigs by that of an object's spec. A Secret
// of one name in two namespaces is two clusters.
func kubeConfigOf(holder Ref, spec yamlnode.Node) string {
	config := spec.Get("kubeConfig")
	segment := ""
	if name := config.Text("secretRef", "name"); name != "" {
		segment = "kubeConfig " + holder.Namespace + "/" + name
		if key := config.Text("secretRef", "key"); key != "" && key != "value" && key != "value.yaml" {
			segment += " key " + key
		}
	} else if name := config.Text("configMapRef", "name"); name != "" {
		segment = "kubeConfig map " + holder.Namespace + "/" + name
	}
	if holder.KubeConfig == "" || segment == "" {
		return holder.KubeConfig + segment
	}
	return holder.KubeConfig + ", " + segment
}

// Remote is what the repository tells of the cluster behind one kubeConfig.
type Remote struct {
	// Key says how the cluster is named, and is empty if it is not. Text may hold tokens.
	Key, Text string
	// From are the objects that say so.
	From []*AppliedObject
}

// Remotes returns one for each kubeConfig on the way to the release, the nearest first.
func (r *Release) Remotes() []Remote {
	var remotes []Remote
	for at := r.AppliedObject; at != nil && r.KubeConfig != ""; at = at.Applier().Object {
		if config := at.Node.Get("spec", "kubeConfig"); config.Exists() && (at == r.AppliedObject || at.Kind == kinds.Kustomization) {
			remotes = append(remotes, r.Cluster.remoteOf(at.Ref, config))
		}
		if at.Applier().IsEntryPoint() {
			break
		}
	}
	return remotes
}

// remoteOf mirrors GetRESTConfig of fluxcd/pkg/auth, at kustomize/v1.39. A Secret's content is
// left aside, since it changes with each new credential.
func (c *Cluster) remoteOf(holder Ref, config yamlnode.Node) Remote {
	ref := Ref{holder.KubeConfig, kinds.ConfigMap, holder.Namespace, config.Text("configMapRef", "name")}
	if ref.Name == "" {
		ref.Kind, ref.Name = kinds.Secret, config.Text("secretRef", "name")
	}
	data := c.dataAt(ref)
	if data.Original != nil && ref.Kind == kinds.ConfigMap {
		entries := data.Original.Data()
		entries["Secret"] = data.Original.metadata("annotations", operatorGroup+"convertKubeConfigFrom").Text()
		for _, key := range []string{"cluster", "address", "Secret"} {
			if entries[key] != "" {
				return Remote{key, entries[key], data.Objects}
			}
		}
	}
	if data.Ref != ref {
		return Remote{string(ref.Kind), data.Ref.Namespace + "/" + data.Ref.Name, data.Objects}
	}
	return Remote{}
}
