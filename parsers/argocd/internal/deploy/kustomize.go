package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// plan takes what only kustomize 4 builds too, since Argo CD's version is not known. It then also says why today's refuses it.
func (repo *Repository) plan(spec kustomize.Spec) (plan *kustomize.Kustomization, outdated *source.Error) {
	if plan = repo.planners[kustomize.Current].Plan(spec); plan.Err != nil {
		if old := repo.planners[kustomize.Version4].Plan(spec); old.Err == nil {
			return old, plan.Err
		}
	}
	return plan, nil
}

// reads reports whether a build reads a file with one of some hints.
func (repo *Repository) reads(plan *kustomize.Kustomization, hints discover.Hint) bool {
	return plan.ReadsAny(func(name string) bool { return repo.Scans.File(repo.Tree, name).Has(hints) })
}

// kustomize builds a folder with the settings of a source.
func (repo *Repository) kustomize(out *Output, owner *Owner, settings yamlnode.Node) {
	spec := kustomize.Spec{
		Path: out.Dir, TargetNamespace: settings.Text("namespace"), NamePrefix: settings.Text("namePrefix"), NameSuffix: settings.Text("nameSuffix"),
		Components: settings.Texts("components"), IgnoreMissingComponents: settings.True("ignoreMissingComponents"),
	}
	if kubeyaml.Unmarshal([]byte(settings.Get("patches").Flow()), &spec.Patches) != nil {
		out.fail(&source.Error{At: owner.Location(), Reason: "its kustomize.patches are no list of patches"})
	}
	// A patch in a file would have to be planned.
	spec.Patches = slices.DeleteFunc(spec.Patches, func(patch types.Patch) bool { return patch.Patch == "" })
	plan, outdated := repo.plan(spec)
	out.Key, out.Outdated = plan.Key(), outdated
	plan.Paths(func(name string) { out.Files = append(out.Files, name) })
	repo.addRemotes(out, plan)
	if out.fail(plan.Err); plan.Err != nil {
		out.add(repo.Builder.Unbuilt(plan))
	} else if repo.reads(plan, discover.Application|discover.ClusterSecret) || repo.generatesSecrets(plan) {
		repo.build(out, plan)
	}
	out.complete = sync.OnceValues(func() ([]*kustomize.Object, *source.Error) {
		built := repo.Builder.Build(plan)
		if built.Err != nil && built.Err.Unreadable {
			return repo.Builder.Unbuilt(plan), nil
		}
		return built.Objects, built.Err
	})
	for _, chart := range plan.Charts() {
		repo.addEntry(out, owner, chart, settings)
	}
}

// generatesSecrets reports whether a build may make a cluster Secret that no manifest holds.
func (repo *Repository) generatesSecrets(plan *kustomize.Kustomization) (found bool) {
	plan.Walk(func(kust *kustomize.Kustomization) {
		found = found || kust.File != "" && strings.Contains(repo.Read(kust.File).Text, discover.SecretType)
	})
	return found
}

func (repo *Repository) build(out *Output, plan *kustomize.Kustomization) {
	built := repo.Builder.BuildIdentities(plan)
	if built.Err == nil {
		out.secrets = built.Secrets
		out.add(built.Objects)
		return
	}
	if out.add(repo.Builder.Unbuilt(plan)); built.Err.Unreadable {
		out.Assumes = cmp.Or(out.Assumes, "the kustomization "+source.ShowFetched(plan.Dir)+", which needs content that is not read, leaves its Applications as they are written")
	} else {
		out.fail(built.Err)
	}
}

func (repo *Repository) addRemotes(out *Output, plan *kustomize.Kustomization) {
	for _, named := range plan.Named() {
		out.Remotes = append(out.Remotes, named.Content)
	}
	for _, r := range plan.Remotes() {
		part := Unread{Name: cmp.Or(r.URL, r.Path), Version: r.Ref, Reason: "it is in another repository", At: r.At, Fetchable: r.URL != "", Err: r.Err}
		if r.Err != nil {
			part.Reason = "it could not be fetched: " + r.Err.Error()
		}
		if r.URL == "" {
			part.Path = cmp.Or(source.SubmoduleOf(repo.Tree, r.Path), r.Path)
		}
		out.Unread = append(out.Unread, part)
	}
}

// addEntry mirrors the HelmChartInflationGenerator of kustomize v5.8.
func (repo *Repository) addEntry(out *Output, owner *Owner, chart kustomize.Chart, settings yamlnode.Node) {
	entry, name := chart.Entry, chart.Entry.Text("name")
	nearest, outermost := chart.Inclusion.Namespaces()
	r := &Release{
		Application: owner, Output: out, Entry: &chart, Written: entry, Chart: kube.ChartName(name), Overridden: owner.text(outermost),
		Name:      cmp.Or(owner.text(entry.Text("releaseName")), "release-name"),
		Namespace: cmp.Or(owner.text(cmp.Or(entry.Text("namespace"), nearest)), owner.DestinationNamespace(), noNamespace),
		Declared:  cmp.Or(entry.Get("name"), entry).Location(chart.File),
		remote:    release.Install{Repository: entry.Text("repo"), ChartName: name, Version: entry.Text("version"), SkipsCRDs: !entry.True("includeCRDs")},
	}
	if template := entry.Text("nameTemplate"); template != "" {
		r.Name = owner.text(template)
	}
	for key, value := range settings.Get("commonAnnotations").Entries() {
		r.annotations = append(r.annotations, [2]string{key, value.Text()})
	}
	if dir := path.Join(chart.Home, name); entry.Text("repo") == "" {
		if source.ValidPath(dir) && source.FetchedDirOf(dir) == source.FetchedDirOf(chart.Dir) && install.IsChart(repo.Tree, dir) {
			r.ChartPath = dir
		} else if !source.IsSubmodule(repo.Tree, dir) {
			out.fail(&source.Error{At: r.Declared, Reason: "the chart " + name + " has no repo, and is not in " + source.ShowFetched(chart.Home)})
		}
	}
	file := func(name yamlnode.Node) {
		if name.Text() != "" {
			r.addValueFile(chart.Dir, name.Text(), false, name.Location(chart.File))
		}
	}
	inline, mode := layer{node: entry.Get("valuesInline")}, entry.Text("valuesMerge")
	if mode == "merge" {
		r.layers = append(r.layers, inline)
	}
	if mode != "replace" || !inline.node.Exists() {
		file(entry.Get("valuesFile"))
	}
	if mode != "merge" {
		r.layers = append(r.layers, inline)
	}
	for _, name := range entry.Items("additionalValuesFiles") {
		file(name)
	}
	repo.addRelease(r)
}
