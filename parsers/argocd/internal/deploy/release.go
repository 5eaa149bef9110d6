package deploy

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// noNamespace is that of a release for which nothing names one.
var noNamespace = token.Of("no destination.namespace")

// Release is a source, or an entry of helmCharts, that renders a chart. Its texts may hold tokens.
type Release struct {
	Application *Owner
	Output      *Output
	// Written is the source, with its Index, or the Entry.
	Written yamlnode.Node
	Index   int
	Entry   *kustomize.Chart

	Name, Namespace string
	// Overridden is the namespace that its kustomizations set. Before kustomize 5.8, that was the namespace of its objects.
	Overridden string
	// Chart is the chart's name. ChartPath and Dependencies are set for a chart in the tree.
	Chart, ChartPath, Dependencies string
	Declared                       release.Location
	// OnlyArgoCD is set for a chart of nothing but Argo CD's objects and Namespaces, which is no release to report.
	OnlyArgoCD bool
	// Unreadable holds the name and the version of each source of values that is not read.
	Unreadable [][2]string

	// remote names a chart that is not in the tree, and holds what else the Install takes as it is.
	remote      release.Install
	layers      []layer
	unknown     []string
	annotations [][2]string
}

// layer is one source of values. One field is set.
type layer struct {
	file, text string
	node       yamlnode.Node
	set        release.Values
}

func (r *Release) repository() *Repository { return r.Application.Root.Repository }

// ValueFiles returns the files of the tree that give it values.
func (r *Release) ValueFiles() (files []string) {
	for _, l := range r.layers {
		if l.file != "" {
			files = append(files, l.file)
		}
	}
	return files
}

// Inputs is equal while Helm gets the same, but for the content of a chart in the tree.
func (r *Release) Inputs() string {
	parts := []string{r.Output.Key, r.ChartPath, fmt.Sprint(r.Unreadable)}
	for _, name := range r.ValueFiles() {
		parts = append(parts, name, source.ID(r.repository().Tree, name))
	}
	return strings.Join(parts, "\n")
}

// values returns a layer as YAML.
func (r *Release) values(l layer) yamlnode.Node {
	switch repo := r.repository(); {
	case l.file != "":
		return repo.Read(l.file).First()
	case l.text != "":
		return repo.Builder.Files.Inline(l.text).First()
	default:
		return l.node
	}
}

// Values returns all that is written as YAML, with the defaults of a chart in the tree, merged.
func (r *Release) Values() (values yamlnode.Node) {
	for _, l := range r.withDefaults() {
		if node := r.values(l); node.IsMapping() {
			values = values.Merged(node)
		}
	}
	return values
}

func (r *Release) withDefaults() []layer {
	if defaults := path.Join(r.ChartPath, "values.yaml"); r.ChartPath != "" && source.ID(r.repository().Tree, defaults) != "" {
		return append([]layer{{file: defaults}}, r.layers...)
	}
	return r.layers
}

// install returns how the chart is rendered. Show is applied to each text that may hold tokens.
func (r *Release) install(show func(string) string) *release.Install {
	repo, with := r.repository(), r.remote
	with.Templated, with.ChartPath, with.Nested = true, r.ChartPath, source.IsFetched(r.Declared.Path)
	with.Unknown = slices.Clone(r.unknown)
	known := func(text string) string {
		for _, expression := range token.Value(text).Unknowns() {
			with.Unknown = append(with.Unknown, release.Unknown(expression).String())
		}
		return show(text)
	}
	if reference := with.Repository + with.ChartName + with.Version; r.ChartPath != "" || known(reference) != reference {
		with.Repository, with.ChartName, with.Version, with.ValuesFiles = "", "", token.Show(with.Version), nil
	} else if with.ValuesFiles != nil {
		with.ValuesFiles = append([]string{"values.yaml"}, with.ValuesFiles...)
	}
	for _, l := range r.layers {
		switch {
		case l.file != "":
			data, _ := fs.ReadFile(repo.Tree, l.file)
			if source.IsEncrypted(data) {
				with.Unknown = append(with.Unknown, l.file)
			} else {
				with.Values = append(with.Values, release.Values{YAML: source.Text(data)})
			}
		case l.node.Exists():
			with.Values = append(with.Values, release.Values{YAML: []byte(l.node.MapStrings(known).Flow())})
		case l.text != "" && (!token.In(l.text) || r.values(l).IsMapping()):
			with.Values = append(with.Values, release.Values{YAML: []byte(known(l.text))})
		case l.text != "":
			known(l.text)
		case l.set.Set+l.set.SetString != "":
			with.Values = append(with.Values, release.Values{Set: known(l.set.Set), SetString: known(l.set.SetString)})
		}
	}
	if r.Entry != nil {
		with.PostRenderers, with.Annotations = repo.Builder.PostRendering(*r.Entry)
	}
	for _, annotation := range r.annotations {
		if with.Annotations == nil {
			with.Annotations = map[string]string{}
		}
		with.Annotations[annotation[0]] = annotation[1]
	}
	return &with
}

// Install returns how the chart is rendered.
func (r *Release) Install() *release.Install { return r.install(token.Show) }

// Spans returns the lines that feed the release's identity, the nearest first.
func (r *Release) Spans() (spans []cause.Span) {
	var files []string
	if r.Entry != nil {
		files = append([]string{r.Entry.File}, r.repository().Builder.Feeds(&kustomize.Object{Inclusion: r.Entry.Inclusion})...)
	}
	for _, name := range r.Output.Feeds {
		if strings.HasPrefix(path.Base(name), ".argocd-source") {
			files = append(files, name)
		}
	}
	for _, name := range files {
		spans = append(spans, cause.WholeFile(name))
	}
	return append(spans, r.Application.Spans()...)
}

// Assumes names, as a clause, what had to be assumed to find the release, or is "".
func (r *Release) Assumes() string { return cmp.Or(r.Output.Assumes, r.Application.Assumes()) }

// Model returns the release as reports have it. Installation is the name of a separate one, or "".
func (r *Release) Model(installation string) release.Release {
	app := r.Application
	model := release.Release{
		Identity: release.Identity{Cluster: app.Cluster().Value(installation), Namespace: token.Value(r.Namespace), Name: token.Value(r.Name), StorageNamespace: token.Value(r.Namespace)},
		Tool:     release.ArgoCD, Root: app.Root.Name, Owner: app.ID(), Chart: token.Value(r.Chart), Declared: r.Declared,
	}
	if app.Unseen() {
		model.Conditional = "a generator that is not known offline decides whether it exists"
	}
	if app.Home.Key() == app.Cluster().Key() && !token.In(app.Namespace) {
		model.OwnerNamespaces = []string{app.Namespace}
	}
	for at := app; !at.IsTop(); at = at.Parent {
		if source.IsFetched(model.Declared.Path) {
			model.Remote, model.Declared = r.Declared, at.Location()
		}
		if at != app {
			model.Via = append(model.Via, at.ID())
		}
	}
	slices.Reverse(model.Via)
	return model
}
