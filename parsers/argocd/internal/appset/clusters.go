package appset

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// The cluster that Argo CD itself runs in.
const (
	LocalName   = "in-cluster"
	LocalServer = "https://kubernetes.default.svc"
)

// Cluster is what a cluster Secret says.
type Cluster struct {
	Name, Server, Project string
	Labels, Annotations   map[string]string
	// File declares the Secret.
	File string
}

// clusters takes the Secrets of the repository for all that there are, if the selector matches any.
func (s *set) clusters(settings yamlnode.Node) ([]parameters, error) {
	s.UsesClusters = true
	selector := settings.Get("selector")
	var all []parameters
	for _, c := range s.Clusters {
		if matches(selector, func(key string) (string, bool) {
			value, found := c.Labels[key]
			return value, found
		}) {
			all = append(all, s.cluster(c))
		}
	}
	selects := selector.Get("matchLabels").IsMapping() && len(selector.Get("matchLabels").Content) > 0 || len(selector.Items("matchExpressions")) > 0
	switch hasLocal := slices.ContainsFunc(s.Clusters, func(c Cluster) bool { return c.Server == LocalServer }); {
	// Without a Secret the local cluster has no labels, so a set that reads them is meant for others.
	case len(all) == 0 && (selects || strings.Contains(s.spec.Flow(), "metadata.")):
		all = append(all, s.unseen(clustersKind, settings))
	case !selects && !hasLocal:
		all = append(all, s.cluster(Cluster{Name: LocalName, Server: LocalServer}))
		if len(s.Clusters) == 0 {
			s.addUnknown(clustersKind, "{}")
		}
	}
	all, err := s.withValues(settings, all...)
	if settings.True("flatList") && err == nil {
		return flatList(all), nil
	}
	return all, err
}

func (s *set) cluster(c Cluster) parameters {
	values := table{"name": c.Name, "nameNormalized": normalize(c.Name), "server": c.Server, "project": c.Project}
	if c.File == "" {
		return parameters{values: values}
	}
	metadata := table{}
	for key, pairs := range map[string]map[string]string{"labels": c.Labels, "annotations": c.Annotations} {
		if len(pairs) > 0 {
			metadata[key] = pairs
		}
	}
	return parameters{values: s.with(values, table{"metadata": metadata}), Origin: Origin{Files: []string{c.File}}}
}

// flatList puts all clusters into one set of parameters.
func flatList(all []parameters) []parameters {
	var one parameters
	var clusters []any
	for _, p := range all {
		one, clusters = one.joined(p, nil), append(clusters, p.values)
	}
	one.values = table{clustersKind: clusters}
	return []parameters{one}
}
