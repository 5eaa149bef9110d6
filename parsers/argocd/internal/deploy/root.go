package deploy

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/appset"
	"github.com/helmguard/helmguard/parsers/argocd/internal/discover"
	"github.com/helmguard/helmguard/release"
)

type rootKind int

// The kinds of roots, in the order in which they are preferred where two reach each other.
const (
	chartRoot rootKind = iota
	kustomizationRoot
	folderRoot
	fileRoot
)

// Root is what something outside the repository applies: a file, a folder, a kustomization, or a chart with its values.
type Root struct {
	Repository *Repository
	Name, Path string
	// Owners starts with the root's own, and has each parent before its children.
	Owners []*Owner
	// Separate is set for a root that is an installation of Argo CD to itself. All others share one.
	Separate bool

	kind       rootKind
	valueFiles []string
	// entry is the file by whose use another root reaches this one.
	entry              string
	configured, sample bool

	// clusters are the Secrets that its sets see, and own those that it applies itself.
	clusters, own []appset.Cluster
	credentials   []string
	usesClusters  bool
	// managed holds, for an object of the root itself, the other version of it that an Application applies.
	managed map[ownerKey]*kustomize.Object
	// outdated is set when it was followed with less than is known now.
	outdated bool
}

// Top is the owner of the root's own objects.
func (r *Root) Top() *Owner { return r.Owners[0] }

// Installation returns the name of a separate one, and else "".
func (r *Root) Installation() string {
	if r.Separate {
		return r.Name
	}
	return ""
}

// Confidence is that of the root's own files. What an Application reaches is always declared.
func (r *Root) Confidence() release.Confidence {
	if r.configured {
		return release.Declared
	}
	return release.Inferred
}

// Model returns the root as reports have it.
func (r *Root) Model() release.Root {
	foundBy := []string{chartRoot: "chart", kustomizationRoot: "kustomization", folderRoot: "folder", fileRoot: "file"}[r.kind] + " that no Application applies"
	if r.configured {
		foundBy = "configuration"
	}
	return release.Root{Tool: release.ArgoCD, Name: r.Name, Path: r.Path, FoundBy: foundBy, Confidence: r.Confidence()}
}

// Releases returns all that the root leads to, with the charts that only make Applications.
func (r *Root) Releases() (releases []*Release) {
	for _, owner := range r.Owners {
		releases = append(releases, owner.Releases()...)
	}
	return releases
}

// candidates returns all that may be a root.
func (repo *Repository) candidates() (roots []*Root) {
	for _, configured := range repo.options.Roots {
		roots = append(roots, repo.configuredRoot(configured))
	}
	if roots != nil {
		return roots
	}
	roots = slices.Concat(repo.chartCandidates(), repo.kustomizationCandidates())
	for _, file := range repo.files {
		if file.Has(discover.Application) && manifest.IsYAML(file.Path) && !install.IsTemplate(repo.Tree, file.Path) && !layout.IsScaffold(file.Path) {
			roots = append(roots, repo.newRoot(fileRoot, file.Path, file.Path))
		}
	}
	return slices.DeleteFunc(roots, func(root *Root) bool { return repo.options.Ignore != nil && repo.options.Ignore(root.entry) })
}

func (repo *Repository) newRoot(kind rootKind, name, entry string) *Root {
	return &Root{Repository: repo, Name: name, Path: name, kind: kind, entry: entry, sample: repo.isSample(path.Dir(entry))}
}

func (repo *Repository) isSample(dir string) bool {
	isDocs := func(part string) bool { return part == "docs" || part == "doc" }
	return layout.SampleFolder(dir, false, layout.Folders(repo.Tree)) != "" || layout.IsArchived(dir) || slices.ContainsFunc(strings.Split(dir, "/"), isDocs)
}

func (repo *Repository) configuredRoot(configured Configured) *Root {
	root := &Root{Repository: repo, Name: configured.Path, Path: configured.Path, kind: folderRoot, configured: true}
	switch info, err := fs.Stat(repo.Tree, root.Path); {
	case err == nil && !info.IsDir():
		root.kind = fileRoot
	case repo.kustomizationIn(root.Path) != "" && configured.ValueFiles == nil:
		root.kind = kustomizationRoot
	case install.IsChart(repo.Tree, root.Path):
		root.kind = chartRoot
	}
	for _, name := range configured.ValueFiles {
		root.Name = path.Join(root.Path, name)
		root.valueFiles = append(root.valueFiles, root.Name)
	}
	return root
}

// chartCandidates returns each chart that makes Applications, once for each of its values files, or else bare.
func (repo *Repository) chartCandidates() (roots []*Root) {
	seen := map[string]bool{"": true}
	for _, file := range repo.files {
		isTemplate := file.Has(discover.Application) && install.IsTemplate(repo.Tree, file.Path)
		if !isTemplate && !file.Has(discover.AppsChart|discover.LocalDependency) {
			continue
		}
		dir := install.OutermostChart(repo.Tree, file.Path)
		if seen[dir] || !file.Has(discover.AppsChart) && repo.templatesOf(dir) == nil || repo.chartFile(dir).Text("type") == "library" {
			continue
		}
		seen[dir] = true
		entries, _ := fs.ReadDir(repo.Tree, dir)
		bare := len(roots)
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); strings.HasPrefix(entry.Name(), "values-") && manifest.IsYAML(name) {
				root := repo.newRoot(chartRoot, name, name)
				root.Path, root.valueFiles = dir, []string{name}
				roots = append(roots, root)
			}
		}
		if len(roots) == bare {
			roots = append(roots, repo.newRoot(chartRoot, dir, path.Join(dir, install.ChartFile)))
		}
	}
	return roots
}

// kustomizationCandidates returns those that build Applications, and that no other includes.
func (repo *Repository) kustomizationCandidates() (roots []*Root) {
	included := map[string]bool{}
	for _, file := range repo.files {
		if !file.Has(discover.KustomizationFile) {
			continue
		}
		dir := path.Dir(file.Path)
		plan, _ := repo.plan(kustomize.Spec{Path: dir})
		// One that is broken may no longer name its files.
		builds := repo.reads(plan, discover.Application) || plan.Err != nil && repo.facts.Kustomizations[dir]
		if plan.File != file.Path || plan.IsComponent() || !builds {
			continue
		}
		root := repo.newRoot(kustomizationRoot, dir, file.Path)
		roots = append(roots, root)
		plan.Walk(func(below *kustomize.Kustomization) {
			included[below.File] = included[below.File] || below.File != file.Path && !root.sample
		})
	}
	return slices.DeleteFunc(roots, func(root *Root) bool { return included[root.entry] })
}

// output returns the root's own objects.
func (r *Root) output(top *Owner) *Output {
	repo, out := r.Repository, &Output{Dir: r.Path}
	switch r.kind {
	case chartRoot:
		chart := &Release{Application: top, Output: out, ChartPath: r.Path, Name: token.Of(".Release.Name"), Namespace: token.Of(".Release.Namespace")}
		for _, name := range r.valueFiles {
			chart.layers = append(chart.layers, layer{file: name})
		}
		repo.describeChart(chart)
		repo.follow(chart)
	case kustomizationRoot:
		repo.kustomize(out, top, yamlnode.Node{})
	case folderRoot:
		repo.directory(out, yamlnode.Node{}.With(yamlnode.String("true"), "recurse"))
	default:
		out.Dir = ""
		if repo.manifests(out, []string{r.Path}); out.Objects == nil && repo.Read(r.Path).Err == nil {
			// It only quotes an Application, as values may.
			out.Err = nil
		}
	}
	// Nothing says that Argo CD renders a root, so its charts are not known to be releases.
	out.Releases = nil
	return out
}
