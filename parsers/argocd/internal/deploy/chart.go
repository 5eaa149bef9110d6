package deploy

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/discover"
	"github.com/helmguard/helmguard/release"
)

func (repo *Repository) chartFile(dir string) yamlnode.Node {
	return repo.Read(path.Join(dir, install.ChartFile)).First()
}

func (repo *Repository) dependenciesOf(dir string) []yamlnode.Node {
	if old := path.Join(dir, "requirements.yaml"); source.ID(repo.Tree, old) != "" {
		return repo.Read(old).First().Items("dependencies")
	}
	return repo.chartFile(dir).Items("dependencies")
}

func (repo *Repository) pathsOf(dir string) []string {
	return repo.chartPaths.Get(dir, func() []string { return install.ChartPaths(repo.Tree, dir) })
}

// templatesOf returns the files by which a chart may make an Application.
func (repo *Repository) templatesOf(dir string) (found []string) {
	templates, paths := repo.templates, []string{dir}
	if top := source.FetchedDirOf(dir); top != "" {
		templates = repo.templatesAmong(repo.Scans.Folder(repo.Tree, top))
	}
	isLocal := func(dependency yamlnode.Node) bool {
		return strings.HasPrefix(dependency.Text("repository"), "file://")
	}
	if templates != nil && slices.ContainsFunc(repo.dependenciesOf(dir), isLocal) {
		paths = repo.pathsOf(dir)
	}
	for _, dir := range paths {
		for _, folder := range []string{"templates", "charts"} {
			prefix := path.Join(dir, folder) + "/"
			for i, _ := slices.BinarySearch(templates, prefix); i < len(templates) && strings.HasPrefix(templates[i], prefix); i++ {
				found = append(found, templates[i])
			}
		}
	}
	return found
}

func (repo *Repository) makesApplications(dir string) bool {
	return repo.templatesOf(dir) != nil || slices.ContainsFunc(repo.dependenciesOf(dir), isAppsChart)
}

// addRelease adds a release to its output, with the Applications that its chart makes.
func (repo *Repository) addRelease(r *Release) {
	repo.describeChart(r)
	repo.follow(r)
	r.Output.Releases = append(r.Output.Releases, r)
}

func (repo *Repository) describeChart(r *Release) {
	r.Output.Files = append(r.Output.Files, r.ValueFiles()...)
	if r.ChartPath == "" {
		r.OnlyArgoCD = r.Chart == discover.AppsChartName
		return
	}
	file := path.Join(r.ChartPath, install.ChartFile)
	r.Output.Files = append(r.Output.Files, file)
	if source.ID(repo.Tree, file) != "" {
		r.Output.fail(repo.Read(file).Err.In(file))
	}
	r.Chart = cmp.Or(repo.chartFile(r.ChartPath).Text("name"), path.Base(r.ChartPath))
	dependencies := repo.dependenciesOf(r.ChartPath)
	for _, dependency := range dependencies {
		r.Dependencies += dependency.Text("name") + " "
	}
	r.OnlyArgoCD = !slices.ContainsFunc(dependencies, func(d yamlnode.Node) bool { return !isAppsChart(d) }) &&
		repo.onlyArgo.Get(source.ID(repo.Tree, r.ChartPath), func() bool { return repo.namesOnlyArgoCD(r.ChartPath, len(dependencies) > 0) })
}

// namesOnlyArgoCD reports whether a chart's templates start no other objects than Argo CD's, and that it has any.
func (repo *Repository) namesOnlyArgoCD(dir string, hasAny bool) bool {
	only := source.ID(repo.Tree, path.Join(dir, "charts")) == "" || hasAny
	// A chart may have no templates.
	_ = fs.WalkDir(repo.Tree, path.Join(dir, "templates"), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !manifest.IsYAML(name) {
			return nil
		}
		kinds := install.KindLinesOf(repo.Tree, name)
		only = only && len(kinds) > 0
		for kind := range kinds {
			only, hasAny = only && configuresArgoCD(kind), true
		}
		if !only {
			return fs.SkipAll
		}
		return nil
	})
	return only && hasAny
}

// rendering is what a chart makes. It depends on the chart and its values alone.
type rendering struct {
	objects []*kustomize.Object
	err     *source.Error
	// failed are the templates that do not render.
	failed []string
}

// follow adds the Applications that a release's chart makes to its output.
func (repo *Repository) follow(r *Release) {
	out := r.Output
	if repo.addAppsValues(r); r.ChartPath == "" || repo.templatesOf(r.ChartPath) == nil {
		return
	}
	templates := repo.templatesOf(r.ChartPath)
	out.Files = append(out.Files, templates...)
	for _, l := range slices.Backward(r.withDefaults()) {
		if l.file != "" {
			out.feed(l.file)
			out.fail(repo.Read(l.file).Err.In(l.file))
		}
	}
	key := fmt.Sprintf("%q %q", r.Name, r.Namespace)
	for _, dir := range repo.pathsOf(r.ChartPath) {
		out.Files, key = append(out.Files, path.Join(dir, install.ChartFile)), key+dir+source.ID(repo.Tree, dir)
		out.feed(repo.partialsOf(dir)...)
	}
	chart := Unread{Name: "the chart " + source.ShowFetched(r.ChartPath), Path: r.ChartPath, At: release.Location{Path: path.Join(r.ChartPath, install.ChartFile), Line: 1}}
	if repo.options.Render == nil {
		chart.Reason = "no chart is rendered"
		out.Unread = append(out.Unread, chart)
		return
	}
	with := r.install(func(text string) string { return text })
	key = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q %q %q", key, with.Values, with.PostRenderers, with.Unknown)))
	made := repo.renderings.Get(key, func() *rendering { return repo.render(r, with) })
	out.Key += key
	out.add(made.objects)
	out.rendered = append(out.rendered, made.objects...)
	if made.objects != nil && made.failed == nil && !repo.lacksDependency(r.ChartPath) {
		r.OnlyArgoCD = !slices.ContainsFunc(made.objects, func(o *kustomize.Object) bool { return !configuresArgoCD(o.Kind) && secretType(o.Meta, o.Node) == "" })
	}
	switch certain := with.Unknown == nil && !repo.lacksDependency(r.ChartPath); {
	case made.err.IsLimit() || made.err != nil && certain:
		out.fail(made.err)
	case made.err != nil && (made.failed == nil || with.Unknown != nil || slices.ContainsFunc(made.failed, func(name string) bool { return slices.Contains(templates, name) })):
		chart.Reason = "it does not render without a value or a dependency that is not at hand"
		out.Unread = append(out.Unread, chart)
	case len(r.unknown) > 0:
		out.Assumes = cmp.Or(out.Assumes, "the values that are not known offline make no difference: "+r.unknown[0])
		for _, values := range r.Unreadable {
			out.Unread = append(out.Unread, Unread{Name: values[0], Version: values[1], Reason: "these values are not at hand"})
		}
	}
}

// lacksDependency reports whether a chart needs one that only a download would bring.
func (repo *Repository) lacksDependency(dir string) bool {
	return slices.ContainsFunc(repo.dependenciesOf(dir), install.IsRemoteDependency)
}

func (repo *Repository) partialsOf(dir string) (partials []string) {
	entries, _ := fs.ReadDir(repo.Tree, path.Join(dir, "templates"))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "_") {
			partials = append(partials, path.Join(dir, "templates", entry.Name()))
		}
	}
	return partials
}

func (repo *Repository) render(r *Release, with *release.Install) *rendering {
	// restore turns what the chart was given for an unknown back into its token.
	var restore []string
	known := func(text, otherwise string) string {
		if !token.In(text) {
			return text
		}
		restore = append(restore, otherwise, text)
		return otherwise
	}
	templates, err := repo.options.Render(repo.Tree, with, known(r.Namespace, token.AnyNamespace), known(r.Name, token.AnyName))
	made, replacer := &rendering{}, strings.NewReplacer(restore...)
	if err != nil {
		made.err = source.NewError(release.Location{Path: path.Join(r.ChartPath, install.ChartFile)}, err)
	}
	for _, template := range templates {
		file := install.FileOf(repo.Tree, repo.pathsOf(r.ChartPath), template.Path)
		if template.Failed {
			made.failed, made.err = append(made.failed, file), cmp.Or(made.err, source.NewError(release.Location{Path: file}, errTemplate))
		}
		lines := install.KindLinesOf(repo.Tree, file)
		for _, text := range template.Objects {
			node := repo.Builder.Files.Inline(replacer.Replace(string(text))).First()
			meta := manifest.MetaOf(node)
			made.objects = append(made.objects, &kustomize.Object{Node: node, Meta: meta, Path: file, Line: lines.Next(meta.Kind)})
		}
	}
	return made
}

var errTemplate = errors.New("the template fails: run `helm template` to see why")
