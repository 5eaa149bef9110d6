package deploy

import (
	"cmp"
	"encoding/base64"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/appset"
	"github.com/helmguard/helmguard/parsers/argocd/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// Cluster is a destination. A part is empty where nothing tells it.
type Cluster struct{ Name, Server string }

var localCluster = Cluster{Server: appset.LocalServer}

// IsLocal reports whether it is the cluster that Argo CD runs in.
func (c Cluster) IsLocal() bool { return c.Server == appset.LocalServer }

// Key is equal for the destinations that are known to be one cluster.
func (c Cluster) Key() string { return cmp.Or(c.Server, c.Name) }

// Value returns the cluster as reports have it. A separate installation gives the local one its name.
func (c Cluster) Value(installation string) release.Value {
	if c.IsLocal() {
		return release.Known(cmp.Or(installation, appset.LocalName))
	}
	return token.Value(cmp.Or(c.Name, c.Server, token.Of("no destination")))
}

// Compare relates two clusters. A name and a server cannot be told apart, unless a Secret has both.
func (c Cluster) Compare(other Cluster) release.Relation {
	switch {
	case c.Server != "" && other.Server != "":
		return token.Value(c.Server).Compare(token.Value(other.Server))
	case c.Name != "" && other.Name != "":
		return token.Value(c.Name).Compare(token.Value(other.Name))
	case c == other:
		return release.Same
	default:
		return release.Unresolved
	}
}

// resolve completes a destination.
func (r *Root) resolve(c Cluster) Cluster {
	if c.Server == token.Of("clusters.server") {
		return Cluster{Name: token.Of("clusters.name")}
	}
	for _, secret := range r.clusters {
		if c.Server != "" && secret.Server == c.Server || c.Server == "" && secret.Name == c.Name {
			return Cluster{secret.Name, secret.Server}
		}
	}
	if c.Name == "" && !strings.ContainsAny(c.Server, ":.") && !token.In(c.Server) {
		// A name that is written as the server syncs nowhere, so its repair moves nothing.
		c = Cluster{Name: c.Server}
	}
	if c.Server == "" && c.Name == appset.LocalName {
		c.Server = appset.LocalServer
	}
	return c
}

// clusterOf reads a cluster Secret. Its name and server are what reports call the cluster, and so no secrets.
func clusterOf(secret yamlnode.Node, file string) (c appset.Cluster, credentials []string) {
	field := func(key string) string {
		text := secret.Text("stringData", key)
		if encoded := secret.Text("data", key); text == "" {
			decoded, err := base64.StdEncoding.DecodeString(encoded)
			if text = string(decoded); err != nil {
				text = encoded
			}
		}
		if manifest.IsEncrypted(text) || variable.MatchString(text) {
			return token.Of(key + " of Secret " + secret.Text("metadata", "name"))
		}
		return text
	}
	pairs := func(key string) map[string]string {
		all := map[string]string{}
		for name, value := range secret.Get("metadata", key).Entries() {
			all[name] = value.Text()
		}
		return all
	}
	c = appset.Cluster{
		Name: field("name"), Server: strings.TrimRight(field("server"), "/"), Project: field("project"),
		Labels: pairs("labels"), Annotations: pairs("annotations"), File: file,
	}
	for _, key := range []string{"name", "server", "project"} {
		secret = secret.With(yamlnode.Node{}, "stringData", key).With(yamlnode.Node{}, "data", key)
	}
	return c, manifest.SecretValues(secret)
}

// declaredClusters returns the cluster Secrets as their files have them.
func (repo *Repository) declaredClusters() (clusters []appset.Cluster) {
	for _, file := range repo.files {
		if !file.Has(discover.ClusterSecret) || install.IsTemplate(repo.Tree, file.Path) || repo.isSample(path.Dir(file.Path)) {
			continue
		}
		for _, doc := range repo.Read(file.Path).Docs {
			if secretType(doc.Meta, doc.Node) == "cluster" {
				c, _ := clusterOf(doc.Node, file.Path)
				clusters = append(clusters, c)
			}
		}
	}
	return distinctClusters(clusters)
}

// distinctClusters keeps the first of each name. What has none is a patch.
func distinctClusters(clusters []appset.Cluster) []appset.Cluster {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(clusters, func(c appset.Cluster) bool {
		repeated := seen[c.Name]
		seen[c.Name] = true
		return repeated
	})
}

// shareClusters gives each root the Secrets of its installation: those that it applies, and the declared
// ones that are applied by hand. It reports whether that changes what a root leads to.
func (repo *Repository) shareClusters(declared []appset.Cluster) (changed bool) {
	folders, applied := reachedFolders(repo.Roots), map[string]bool{}
	var shared []appset.Cluster
	for _, root := range repo.Roots {
		for _, c := range root.own {
			if applied[c.File] = true; !root.Separate {
				shared = append(shared, c)
			}
		}
	}
	for _, c := range declared {
		if !applied[c.File] && !slices.ContainsFunc(slices.Collect(source.Folders(c.File)), func(dir string) bool { return folders[dir] != nil }) {
			shared = append(shared, c)
		}
	}
	for _, root := range repo.Roots {
		clusters := distinctClusters(slices.Concat(root.own, shared))
		if len(clusters)+len(root.clusters) > 0 && !reflect.DeepEqual(clusters, root.clusters) {
			root.clusters, root.outdated = clusters, root.outdated || root.usesClusters
			changed = changed || root.outdated
		}
	}
	return changed
}

// SecretOf returns the file of a cluster's Secret, or "".
func (r *Root) SecretOf(c Cluster) string {
	if i := slices.IndexFunc(r.clusters, func(secret appset.Cluster) bool { return secret.Name == c.Name }); i >= 0 {
		return r.clusters[i].File
	}
	return ""
}
