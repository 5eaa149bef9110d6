package deploy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// RenderFunc renders a chart of a tree for a release of that namespace and name.
type RenderFunc = func(tree fs.FS, install *release.Install, namespace, name string) ([]release.Template, error)

// Rendering is what a chart of the repository makes for one release. Equal inputs give the same pointer.
type Rendering struct {
	Dir string
	// Templates are its files that may make a HelmRelease. Inputs are the other files that those may read.
	Templates, Inputs []string
	// Given is equal for an equal release with equal values.
	Given string
	// Err is why nothing is known. Failed holds the templates that do not render, and Guessed those that
	// lack what they look up in the cluster.
	Err             *source.Error
	Failed, Guessed map[string]bool
	// Unknown names the values that it lacks.
	Unknown []string
	// Switches holds, for a template that makes nothing by default, the values that were set to turn it on.
	Switches map[string][]string

	result *applyResult
}

// Knows reports whether the rendering shows all that a template makes. The Rendering may be nil.
func (r *Rendering) Knows(template string) bool {
	if r == nil {
		return true
	}
	// The template may be that of another version of a fetched chart.
	if dir, name := source.CutFetched(template); dir != "" {
		template = path.Join(source.FetchedDirOf(r.Dir), name)
	}
	return r.Err == nil && !r.Failed[template]
}

// request is a chart to render. Its namespace and name may hold tokens.
type request struct {
	install         *release.Install
	namespace, name string
	// withDefaults is set where the values are not known. What the chart's own turn off is rendered too.
	withDefaults bool
}

// pathsOf returns the folders that a chart is made of.
func (repo *Repository) pathsOf(chart string) []string {
	return repo.chartPaths.Get(chart, func() []string { return install.ChartPaths(repo.Tree, chart) })
}

// templatesOf returns the files by which a chart may make a HelmRelease.
func (repo *Repository) templatesOf(chart string) []string {
	if chart == "" {
		return nil
	}
	templates := slices.Clone(repo.releaseTemplates())
	if source.IsFetched(chart) {
		templates = repo.releaseTemplatesAmong(repo.filesBeside(chart))
	}
	return slices.DeleteFunc(templates, func(template string) bool {
		return !slices.ContainsFunc(repo.pathsOf(chart), func(dir string) bool { return source.Under(template, dir) })
	})
}

func (repo *Repository) render(r request) *Rendering {
	with := r.install
	given := fmt.Sprintf("%q %q %t %q %q %q %q", r.namespace, r.name, r.withDefaults, with.ValuesFiles, with.Values, with.PostRenderers, with.Unknown)
	key := []byte(given)
	for _, name := range slices.Concat(repo.pathsOf(with.ChartPath), with.ValuesFiles) {
		key = fmt.Appendf(key, " %q %s", name, source.ID(repo.Tree, name))
	}
	return repo.evaluator.renderings.Get(sha256.Sum256(key), func() *Rendering {
		rendering := &Rendering{
			Dir: with.ChartPath, Templates: repo.templatesOf(with.ChartPath), Inputs: append(repo.inputsOf(with.ChartPath), with.ValuesFiles...),
			Given: given, Failed: map[string]bool{}, Guessed: map[string]bool{}, result: &applyResult{},
		}
		// A variable that is not known shows in the names that it ends up in.
		rendering.Unknown = slices.DeleteFunc(slices.Clone(with.Unknown), func(what string) bool { return strings.HasPrefix(what, "${") })
		if r.withDefaults {
			r.install = repo.defaultsOf(with.ChartPath)
		}
		repo.addObjects(rendering, r, nil)
		if r.withDefaults && rendering.Err == nil {
			repo.addSwitchedOff(rendering, r)
		}
		rendering.addGaps()
		return rendering
	})
}

// addObjects renders the chart, and takes the objects of some templates, or with nil of all.
func (repo *Repository) addObjects(into *Rendering, r request, only map[string][]string) {
	// tokens turns what the chart was given for each unknown back into its token.
	var tokens []string
	known := func(text, otherwise string) string {
		if !token.In(text) {
			return text
		}
		tokens = append(tokens, otherwise, text)
		return otherwise
	}
	for _, what := range r.install.Unknown {
		if expression, ok := strings.CutPrefix(what, "${"); ok {
			tokens = append(tokens, what, token.Of(strings.TrimSuffix(expression, "}")))
		}
	}
	templates, err := repo.options.Render(repo.Tree, r.install, known(r.namespace, token.AnyNamespace), known(r.name, token.AnyName))
	if err != nil && (only == nil || errors.Is(err, source.ErrLimit)) {
		into.Err, into.result.objects = source.NewError(release.Location{Path: path.Join(into.Dir, "Chart.yaml")}, err), nil
	}
	restore := strings.NewReplacer(tokens...)
	for _, template := range templates {
		file := install.FileOf(repo.Tree, repo.pathsOf(into.Dir), template.Path)
		if only != nil && only[file] == nil {
			continue
		}
		into.Failed[file], into.Guessed[file] = template.Failed, template.Guessed
		lines := install.KindLinesOf(repo.Tree, file)
		for _, text := range template.Objects {
			into.add(manifest.ParseOne(restore.Replace(string(text))), file, r, lines)
		}
	}
}

// add keeps the objects of Flux, and those that they take values from. The upgrade of the release judges the rest.
func (r *Rendering) add(node yamlnode.Node, file string, of request, lines install.KindLines) {
	meta := manifest.MetaOf(node)
	if !kinds.IsFlux(meta) && !meta.IsCore("ConfigMap", "Secret") {
		return
	}
	if of.withDefaults && kinds.Of(meta).IsRelease() && !token.In(meta.Name) && len(content.IsDNS1123Subdomain(meta.Name)) > 0 {
		// Its name lacks a value that has no default.
		r.Failed[file] = true
		return
	}
	if meta.Namespace == "" {
		node, meta.Namespace = node.With(yamlnode.String(of.namespace), "metadata", "namespace"), of.namespace
	}
	r.result.add(&kustomize.Object{Node: node, Meta: meta, Path: file, Line: lines.Next(meta.Kind)}, nil, nil, false)
}

func (r *Rendering) addGaps() {
	if r.Err != nil {
		r.result.gaps = []release.Gap{{Path: r.Err.At.Path, Reason: "the HelmReleases that it makes are not known: " + r.Err.Reason}}
	}
	for _, template := range r.Templates {
		if r.Err == nil && r.Failed[template] {
			r.result.gaps = append(r.result.gaps, release.Gap{Path: template, Reason: "the template does not render offline, so its HelmReleases are not known"})
		}
	}
}

// inputsOf returns a chart's values, partials and other YAML. They can feed any of its templates.
func (repo *Repository) inputsOf(chart string) (inputs []string) {
	for _, dir := range repo.pathsOf(chart) {
		_ = fs.WalkDir(repo.Tree, dir, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && (name == path.Join(dir, "tests") || name == path.Join(dir, "ci")) {
				return fs.SkipDir
			}
			if err != nil || !entry.Type().IsRegular() || entry.Name() == "Chart.yaml" {
				return nil
			}
			if isTemplate := repo.InChart(name); isTemplate && strings.HasPrefix(entry.Name(), "_") || !isTemplate && manifest.IsYAML(name) {
				inputs = append(inputs, name)
			}
			return nil
		})
	}
	return inputs
}
