package deploy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/discover"
	"github.com/helmguard/helmguard/release"
)

func isAppsChart(dependency yamlnode.Node) bool {
	return dependency.Text("name") == discover.AppsChartName
}

// addAppsValues reads the Applications and sets in the values of argocd-apps, which is seldom at hand.
func (repo *Repository) addAppsValues(r *Release) {
	if r.ChartPath == "" && r.Chart == discover.AppsChartName {
		repo.addApps(r, nil)
	}
	for i := 0; r.ChartPath != "" && i < len(repo.dependenciesOf(r.ChartPath)); i++ {
		dependency := repo.dependenciesOf(r.ChartPath)[i]
		if isAppsChart(dependency) && !isSwitchedOff(r.Values(), dependency.Text("condition")) {
			repo.addApps(r, []string{cmp.Or(dependency.Text("alias"), discover.AppsChartName)})
		}
	}
}

func isSwitchedOff(values yamlnode.Node, condition string) bool {
	first, _, _ := strings.Cut(condition, ",")
	return values.Text(strings.Split(strings.TrimSpace(first), ".")...) == "false"
}

func (repo *Repository) addApps(r *Release, under []string) {
	out, values := r.Output, r.Values().Get(under...)
	for _, l := range slices.Backward(r.withDefaults()) {
		if l.file != "" {
			out.feed(l.file)
			out.fail(repo.Read(l.file).Err.In(l.file))
		}
	}
	out.Key += values.Flow()
	for _, list := range [][2]string{{"applications", Application}, {"applicationsets", ApplicationSet}} {
		// Version 1 of the chart takes a list, and version 2 a mapping by names.
		for _, item := range values.Items(list[0]) {
			out.Objects = append(out.Objects, r.appOf(list[1], item.Get("name"), item, append(slices.Clip(under), list[0])))
		}
		for name, item := range values.Get(list[0]).Entries() {
			if item.IsMapping() {
				out.Objects = append(out.Objects, r.appOf(list[1], yamlnode.String(name), item, append(slices.Clip(under), list[0], name)))
			}
		}
	}
	if templates := values.Get("itemTemplates"); len(templates.Items()) > 0 {
		out.Unread = append(out.Unread, Unread{Name: "itemTemplates of " + discover.AppsChartName, Version: templates.Flow(), Reason: "it needs that chart"})
	}
	for _, unread := range r.Unreadable {
		out.Unread = append(out.Unread, Unread{Name: unread[0], Version: unread[1], Reason: "these values are not at hand"})
	}
}

// appOf mirrors the templates of argocd-apps 2.0. Keys lead to the item in the values.
func (r *Release) appOf(kind string, name, item yamlnode.Node, keys []string) *kustomize.Object {
	metadata := yamlnode.Node{}.With(name, "name").With(item.Get("namespace"), "namespace").
		With(item.Get("finalizers"), "finalizers").With(item.Get("additionalAnnotations"), "annotations")
	spec := item
	if kind == ApplicationSet {
		// The chart passes no finalizers of a template on.
		spec = spec.With(yamlnode.Node{}, "template", "metadata", "finalizers")
	}
	at := r.appLocation(name, keys)
	return &kustomize.Object{
		Meta: manifest.Meta{APIVersion: discover.Group + "/v1alpha1", Kind: kind, Namespace: item.Text("namespace"), Name: name.Text()},
		Node: yamlnode.Node{}.With(metadata, "metadata").With(spec, "spec"), Path: at.Path, Line: at.Line,
	}
}

// appLocation returns where the first values file has an item, or else where the release is written.
func (r *Release) appLocation(name yamlnode.Node, keys []string) release.Location {
	for _, l := range r.withDefaults() {
		key, value := r.values(l).Get(keys[:len(keys)-1]...).Entry(keys[len(keys)-1])
		switch {
		case l.file == "" || key.Node == nil:
		case name.Line == 0:
			return key.Location(l.file)
		case slices.ContainsFunc(value.Items(), func(item yamlnode.Node) bool { return item.Get("name") == name }):
			return name.Location(l.file)
		}
	}
	return cmp.Or(r.Declared, r.Application.Location())
}
