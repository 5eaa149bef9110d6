package deploy

import (
	"slices"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

func (repo *Repository) findReleaseTemplates() []string {
	return repo.releaseTemplatesAmong(repo.filesWith(discover.ReleaseTemplate))
}

func (repo *Repository) releaseTemplatesAmong(files []discover.File) (templates []string) {
	for _, file := range files {
		if file.Has(discover.ReleaseTemplate) && repo.options.Render != nil && repo.InChart(file.Path) {
			templates = append(templates, file.Path)
		}
	}
	return templates
}

// chartAppliers renders the charts that make HelmReleases, for the releases that have come since the last call.
func (c *Cluster) chartAppliers() (appliers []*Applier) {
	for ; c.rendered < len(c.Objects) && c.Repository.options.Render != nil; c.rendered++ {
		object := c.Objects[c.rendered]
		if object.Kind != kinds.HelmRelease || object.Applier().Failure() != nil || c.appliers[object.Ref] != nil {
			continue
		}
		if from := object.Node.Text("spec", "chart", "spec", "sourceRef", "kind"); c.Repository.releaseTemplates() == nil && from != string(kinds.GitRepository) {
			continue
		}
		r := c.newRelease(object)
		if r.Refused != "" || len(c.Repository.templatesOf(r.Chart.Install.ChartPath)) == 0 {
			continue
		}
		applier := newApplier(object)
		if appliers = append(appliers, applier); !c.withinLimits(applier, len(appliers)) {
			continue
		}
		install, secrets := r.Install()
		for _, from := range r.ValuesFrom() {
			applier.Variables = append(applier.Variables, from.Objects...)
		}
		applier.Rendering = c.Repository.render(request{install: install, namespace: r.namespace, name: r.name})
		applier.result, c.Secrets = applier.Rendering.result, append(c.Secrets, secrets...)
	}
	return appliers
}

// chartEntryPoint renders a root that is a chart.
func (c *Cluster) chartEntryPoint() *Applier {
	r := request{&release.Install{ChartPath: c.Root.Path}, token.Of(".Release.Namespace"), token.Of(".Release.Name"), true}
	if installed := c.Root.Installed; installed != nil {
		r = request{install: installed.Install, namespace: withTokens(installed.Namespace), name: withTokens(installed.Name)}
	}
	rendering := c.Repository.render(r)
	return &Applier{Rendering: rendering, result: rendering.result, confidence: c.Root.Confidence}
}

func withTokens(v release.Value) string {
	if text, known := v.Text(); known {
		return text
	}
	return token.Of(v.String())
}

// chartRoots returns the charts that make HelmReleases, and that another tool installs.
// Without an entry point, it adds those that nothing is known to install.
func (repo *Repository) chartRoots() (roots []*Root) {
	if repo.releaseTemplates() == nil {
		return nil
	}
	reached := repo.reached()
	for i := range repo.options.Installed {
		r := &repo.options.Installed[i]
		for n, template := range repo.templatesOf(r.Install.ChartPath) {
			if reached[template] = true; n == 0 {
				roots = append(roots, &Root{Kind: Umbrella, Name: r.Root + " " + r.Owner, Prefix: ".", Path: r.Install.ChartPath, Installed: r})
			}
		}
	}
	for _, template := range repo.releaseTemplates() {
		dir := install.OutermostChart(repo.Tree, template)
		isRoot := slices.ContainsFunc(roots, func(root *Root) bool { return root.Path == dir })
		if !repo.HasEntryPoint && !reached[template] && !isRoot && !isHidden(template) {
			roots = append(roots, &Root{Kind: Umbrella, Name: "chart " + dir, Prefix: ".", Path: dir})
		}
	}
	return roots
}
