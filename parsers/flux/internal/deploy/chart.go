package deploy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/artifact"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// Chart is what is known of a release's chart.
type Chart struct {
	// Name is the name in Chart.yaml, which is what the controller compares.
	Name release.Value
	// Source is the object that a chartRef names, and File is a Chart.yaml
	// that is read; the name is read from either.
	Source *AppliedObject
	File   string
	// Install says where the chart is; it holds no values.
	Install release.Install
	// Generated tells the contents of a chart apart that an ArtifactGenerator makes of more than one folder and its values.
	Generated string
	// from is the source of a chart that is a folder, and folder is where the tree has that or would have it.
	from   Ref
	folder string
}

func (c *Cluster) chartOf(object *AppliedObject) Chart {
	spec := object.Node.Get("spec")
	if object.Kind == kinds.OperatorRelease {
		chart := operatorChart(spec.Get("chart"))
		chart.Install.Nested = source.IsFetched(object.Path)
		return chart
	}
	if !spec.Get("chartRef").Exists() {
		return c.chartFromTemplate(object.Ref, spec.Get("chart", "spec"))
	}
	ref := sourceRef(object.Ref, spec.Get("chartRef"))
	chart := Chart{Name: release.Unknown("the chart of " + token.Show(string(ref.Kind)+" "+ref.Name))}
	switch found := c.Find(ref); {
	case ref.Kind == kinds.ExternalArtifact:
		chart.from = ref
		if planner := c.planner(ref); planner != nil {
			c.findGeneratedChart(&chart, planner.View)
		}
	case found == nil:
	case ref.Kind == kinds.HelmChart:
		chart = c.chartFromTemplate(found.Ref, found.Node.Get("spec"))
		chart.Source = found
	case ref.Kind == kinds.OCIRepository:
		chart = chartInRegistry(found.Node.Get("spec"))
		chart.Source, chart.Install.Nested = found, source.IsFetched(found.Path)
	}
	return chart
}

// chartInRegistry mirrors getArtifactRef of source-controller v1.9: a digest wins over a range, that over a tag, and the default is latest.
func chartInRegistry(source yamlnode.Node) Chart {
	repository, name := path.Split(strings.TrimSuffix(source.Text("url"), "/"))
	ref := source.Get("ref")
	install := release.Install{Repository: strings.TrimSuffix(repository, "/"), ChartName: name, Version: cmp.Or(ref.Text("digest"), ref.Text("semver"))}
	switch tag := cmp.Or(ref.Text("tag"), "latest"); {
	case install.Version == "" && partialVersion().MatchString(tag):
		// As a version, Helm would take it for a range.
		install.ChartName += ":" + tag
	case install.Version == "":
		install.Version = tag
	case ref.Text("digest") == "" && ref.Text("semverFilter") != "":
		install.Unknown = []string{"the version that semverFilter picks"}
	}
	return Chart{Name: token.Value(name), Install: install}
}

var partialVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v?\d+(\.\d+)?$`) })

func (c *Cluster) chartFromTemplate(holder Ref, spec yamlnode.Node) Chart {
	ref, name := sourceRef(holder, spec.Get("sourceRef")), spec.Text("chart")
	valuesFiles := spec.Texts("valuesFiles")
	if file := spec.Text("valuesFile"); file != "" {
		valuesFiles = append([]string{file}, valuesFiles...)
	}
	if ref.Kind == kinds.HelmRepository || ref.Kind == "" && name != "" {
		// In an OCI registry the chart may be in a folder.
		chart := Chart{Name: token.Value(path.Base(name)), Install: release.Install{ChartName: name, Version: spec.Text("version"), ValuesFiles: valuesFiles}}
		if found := c.Find(ref); found != nil {
			chart.Install.Repository, chart.Install.Nested = found.Node.Text("spec", "url"), source.IsFetched(found.Path)
		}
		return chart
	}
	chart := Chart{Name: release.Unknown("the chart in " + token.Show(path.Base(artifact.Clean(name)))), from: ref}
	if planner := c.planner(ref); planner != nil {
		c.findLocalChart(&chart, planner.View, artifact.Clean(name), valuesFiles)
	} else if found := c.lookup(ref); found != nil {
		// Another revision is an upgrade, though one that cannot be rendered.
		chart.Install.Version = revisionOf(found.spec())
	}
	return chart
}

func (c *Cluster) findLocalChart(chart *Chart, view kustomize.View, dir string, valuesFiles []string) {
	chart.folder = view.Stat(dir).Path
	if file := view.Stat(path.Join(dir, "Chart.yaml")); file.Type == kustomize.File {
		chart.File, chart.Install.ChartPath = file.Path, path.Dir(file.Path)
		if name := c.Repository.Read(file.Path).First().Text("name"); name != "" {
			chart.Name = release.Known(name)
		}
	} else if archive := view.Stat(dir); archive.Type == kustomize.File {
		chart.Install.ChartPath = archive.Path
	}
	for _, name := range valuesFiles {
		if file := view.Stat(artifact.Clean(name)); file.Type == kustomize.File {
			chart.Install.ValuesFiles = append(chart.Install.ValuesFiles, file.Path)
		}
	}
}

// findGeneratedChart reads the chart at the top of an artifact, or in its only folder.
func (c *Cluster) findGeneratedChart(chart *Chart, view kustomize.View) {
	dir := "."
	if found := artifact.Glob(view, "*/Chart.yaml"); len(found) == 1 && view.Stat("Chart.yaml").Type != kustomize.File {
		dir = path.Dir(found[0])
	}
	c.findLocalChart(chart, view, dir, nil)
	folder, files := chart.Install.ChartPath, artifact.Files(view, dir)
	isFolder := chart.File != "" && !view.(*artifact.Generated).IsPartial()
	contents := sha256.New()
	for _, name := range files {
		file, inChart := view.Stat(name), relative(name, dir)
		_, _ = fmt.Fprintln(contents, name, file.ID)
		if inChart == "values.yaml" {
			chart.Install.ValuesFiles = file.Paths()
		} else if !slices.Equal(file.Paths(), []string{path.Join(folder, inChart)}) {
			isFolder = false
		}
	}
	for _, template := range artifact.Files(c.Repository.rawPlanner(cmp.Or(folder, ".")).View, "templates") {
		isFolder = isFolder && slices.Contains(files, path.Join(dir, template))
	}
	if !isFolder {
		chart.Install, chart.Generated = release.Install{}, string(contents.Sum(nil))
	}
}

func operatorChart(spec yamlnode.Node) Chart {
	name := spec.Text("name")
	if name == "" {
		return Chart{Name: release.Unknown("the chart in " + token.Show(path.Base(spec.Text("path"))))}
	}
	return Chart{Name: token.Value(name), Install: release.Install{Repository: spec.Text("repository"), ChartName: name, Version: spec.Text("version")}}
}
