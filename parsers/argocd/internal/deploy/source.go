package deploy

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// The types of sources, by the key of their settings.
const (
	helmType      = "helm"
	kustomizeType = "kustomize"
	directoryType = "directory"
	pluginType    = "plugin"
)

func sourcesOf(spec yamlnode.Node) []yamlnode.Node {
	if sources := spec.Items("sources"); len(sources) > 0 {
		return sources
	}
	if one := spec.Get("source"); one.IsMapping() {
		return []yamlnode.Node{one}
	}
	return nil
}

// referredSource splits $REF/PATH. It returns no source for any other path.
func referredSource(sources []yamlnode.Node, file string) (yamlnode.Node, string) {
	ref, name, _ := strings.Cut(file, "/")
	if i := slices.IndexFunc(sources, func(s yamlnode.Node) bool { return s.Text("ref") != "" && "$"+s.Text("ref") == ref }); i >= 0 {
		return sources[i], clean(name)
	}
	return yamlnode.Node{}, file
}

// isSet reports whether settings hold anything. The controller drops those that do not.
func isSet(settings yamlnode.Node) (set bool) {
	settings.Walk(func(_ string, scalar yamlnode.Node) { set = set || scalar.Text() != "" && scalar.Value != "false" })
	values := settings.Get("valuesObject")
	return set || values.IsMapping() && len(values.Content) > 0
}

// appSource is one source of an Application.
type appSource struct {
	*Repository
	*Output
	app   *Owner
	index int
	// written has the overrides of its folder.
	written yamlnode.Node
	place   place
}

// sources mirrors GenerateManifests of Argo CD v3.5.
func (repo *Repository) sources(app *Owner) (outputs []*Output) {
	if hydrator := app.Spec().Get("sourceHydrator"); hydrator.IsMapping() {
		part := Unread{Name: "the sourceHydrator of " + app.String(), Version: hydrator.Flow(), Reason: "it syncs from a branch that Argo CD writes"}
		if dir := clean(hydrator.Text("drySource", "path")); repo.facts.URLs[urlKey(hydrator.Text("drySource", "repoURL"))] {
			part.Path = dir
		}
		return []*Output{{Key: part.Version, Unread: []Unread{part}}}
	}
	for i, written := range sourcesOf(app.Spec()) {
		s := &appSource{Repository: repo, Output: &Output{}, app: app, index: i, written: written}
		s.render()
		s.Key = fmt.Sprint(s.written.Flow(), app.DestinationNamespace(), s.Key, s.Err)
		outputs = append(outputs, s.Output)
	}
	return outputs
}

func (s *appSource) render() {
	url, name := s.written.Text("repoURL"), s.app.text(s.written.Text("path"))
	if chart := s.written.Text("chart"); chart != "" {
		if !strings.Contains(url, "://") {
			url = "oci://" + url
		}
		s.helm(&Release{Chart: kube.ChartName(s.app.text(chart)), remote: release.Install{Repository: url, ChartName: chart}})
		return
	}
	if name == "" && !isOCI(url) {
		return
	}
	name = clean(name)
	s.place = s.locate(s.Output, s.app, strconv.Itoa(s.index), url, s.written.Text("targetRevision"), func() bool {
		return name != "." && source.ID(s.Tree, name) != ""
	})
	if !source.ValidPath(name) || source.IsFetched(name) {
		s.failAtPath("its path leads out of the repository")
	} else if dir := s.find(s.Output, s.app, &s.place, name); dir == "" || token.In(name) {
		s.renderUnread(name)
	} else {
		s.renderFolder(dir)
	}
}

// location returns where a field of the source is written, or else the Application.
func (s *appSource) location(keys ...string) release.Location {
	if doc := s.app.Object.Doc; doc != nil {
		if sources := sourcesOf(doc.Get("spec")); s.index < len(sources) && sources[s.index].Get(keys...).IsScalar() {
			return sources[s.index].Get(keys...).Location(s.app.Object.Path)
		}
	}
	return s.app.Location()
}

func (s *appSource) failAtPath(reason string) {
	s.fail(&source.Error{At: s.location("path"), Reason: reason})
}

// renderUnread still tells a release by its settings, or by the folder that this commit has of a pinned source.
func (s *appSource) renderUnread(name string) {
	url, part := s.place.url, s.place.unread(name)
	if token.In(name) {
		part.Reason, part.Fetchable = "its path is not known", false
	}
	chart := &Release{Chart: kube.ChartName(strings.TrimSuffix(path.Join(url, name), ".git"))}
	isHelm := isSet(s.written.Get(helmType))
	switch {
	case isOCI(url) && name == ".":
		chart.remote = release.Install{Repository: url[:strings.LastIndex(url, "/")], ChartName: path.Base(url)}
	case s.place.own && !token.In(name):
		s.Pinned = name
		if kind, _ := s.typeOf(name); kind == helmType && install.IsChart(s.Tree, name) {
			chart.Chart, isHelm = cmp.Or(s.chartFile(name).Text("name"), chart.Chart), !s.makesApplications(name)
		}
	}
	if isHelm {
		s.helm(chart)
	} else {
		s.Unread = append(s.Unread, part)
	}
}

func (s *appSource) renderFolder(name string) {
	dir, err := source.Resolve(s.Tree, name)
	if s.place.own && s.place.top != "." {
		_, s.Pinned = source.CutFetched(name)
	}
	if info, errStat := fs.Stat(s.Tree, dir); err != nil || errStat != nil || !info.IsDir() {
		s.failAtPath(fmt.Sprintf("its path %s is no folder of the repository", source.ShowFetched(name)))
		if isSet(s.written.Get(helmType)) {
			s.helm(&Release{Chart: path.Base(name)})
		}
		return
	}
	s.Dir = dir
	s.override()
	kind, ok := s.typeOf(dir)
	if !ok {
		s.failAtPath("a source has the settings of several types")
	}
	if kind == pluginType {
		kind = s.pluginAs()
	}
	switch kind {
	case helmType:
		if !install.IsChart(s.Tree, dir) {
			s.failAtPath(fmt.Sprintf("%s has no %s", source.ShowFetched(dir), install.ChartFile))
		}
		s.helm(&Release{ChartPath: dir})
	case kustomizeType:
		if s.kustomizationIn(dir) == "" {
			s.failAtPath(source.ShowFetched(dir) + " has no kustomization.yaml")
			return
		}
		s.kustomize(s.Output, s.app, s.written.Get(kustomizeType))
	case directoryType:
		s.directory(s.Output, s.written.Get(directoryType))
	}
}

// override mirrors mergeSourceParameters.
func (s *appSource) override() {
	instance := s.app.Name
	if !s.app.NamespaceAssumed && s.app.Namespace != s.app.controlNamespace() {
		instance = s.app.Namespace + "_" + instance
	}
	merged := s.written
	for _, base := range []string{".argocd-source.yaml", ".argocd-source-" + instance + ".yaml"} {
		name := path.Join(s.Dir, base)
		if source.ID(s.Tree, name) == "" {
			continue
		}
		s.feed(name)
		file := s.Read(name)
		if s.fail(file.Err.In(name)); file.First().IsMapping() {
			merged = merged.Merged(file.First().LastKeyWins())
		}
	}
	for _, kind := range []string{helmType, kustomizeType, directoryType, pluginType} {
		if merged != s.written && merged.Get(kind) != s.written.Get(kind) {
			s.written = s.written.With(merged.Get(kind), kind)
		}
	}
}

// controlNamespace is taken to be that of the root's first Application, since only Argo CD's own is sure to be watched.
func (o *Owner) controlNamespace() string {
	if o.Namespace == defaultNamespace || o.Parent.IsTop() {
		return o.Namespace
	}
	return o.Parent.controlNamespace()
}

// typeOf mirrors GetAppSourceType. It returns false for a source that has the settings of several types.
func (s *appSource) typeOf(dir string) (string, bool) {
	var explicit []string
	for _, kind := range []string{helmType, kustomizeType, directoryType, pluginType} {
		if settings := s.written.Get(kind); isSet(settings) || kind == pluginType && settings.IsMapping() {
			explicit = append(explicit, kind)
		}
	}
	if explicit != nil {
		return explicit[0], len(explicit) == 1
	}
	return s.detect(dir), true
}

func (s *appSource) detect(dir string) string {
	switch {
	case s.kustomizationIn(dir) != "":
		return kustomizeType
	case install.IsChart(s.Tree, dir):
		return helmType
	default:
		return directoryType
	}
}

// pluginAs returns the type that a plugin's folder is read as, or "". The plugin never runs.
func (s *appSource) pluginAs() string {
	name := strings.TrimSpace("the plugin " + token.Show(s.written.Text(pluginType, "name")))
	switch kind := s.detect(s.Dir); kind {
	case directoryType:
		s.Unread = append(s.Unread, Unread{
			Name: name + " of " + s.app.String(), Version: s.written.Get(pluginType).Flow(), Reason: "plugins are not run", Path: s.Dir,
		})
		return ""
	case helmType:
		s.Assumes = name + " renders the folder as Helm does"
	default:
		s.Assumes = name + " renders the folder as kustomize does"
	}
	if settings := s.written.Get(pluginType).With(yamlnode.Node{}, "name"); isSet(settings) {
		s.Unread = append(s.Unread, Unread{Name: "what " + s.app.String() + " gives " + name, Version: settings.Flow(), Reason: "plugins are not run"})
	}
	return s.detect(s.Dir)
}

// kustomizationIn returns the kustomization file of a folder, or "".
func (repo *Repository) kustomizationIn(dir string) string {
	for _, name := range manifest.KustomizationNames {
		if name = path.Join(dir, name); source.ID(repo.Tree, name) != "" {
			return name
		}
	}
	return ""
}
