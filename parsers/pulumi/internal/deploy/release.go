package deploy

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"strings"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// describeRelease fills in what is particular to a Release or a Chart.
func (e *evaluator) describeRelease(r *resource, state *plan.State, provider *plan.Settings) {
	state.Chart = r.properties.get("chart").input()
	state.Name = r.properties.get("name").input()
	switch imported := plan.ImportedAs(state.ImportID).Name; {
	case state.Name.Set:
	case imported.Set:
		state.Name = imported
	case r.kind == plan.ChartType:
		state.Name = plan.Text(r.name)
	default:
		state.Name = plan.GeneratedName(r.name)
	}
	state.Namespace = r.properties.get("namespace").input()
	switch {
	case state.Namespace.Set:
	case provider.Namespace.Set:
		state.Namespace = value{Input: provider.Namespace}.from(value{Input: state.ProviderChoice}).Input
	case provider.Endpoint != nil:
		state.Namespace = plan.Text(cmp.Or(provider.Endpoint.Namespace, "default"))
		state.Namespace.From = provider.Kubeconfig.From
	default:
		state.Namespace = plan.Unknown("namespace of the current context")
	}
	if values := r.properties.get("values"); len(values.fields) > 0 {
		state.Values = plan.Digest(values.canonical())
	}
	state.Install = e.install(r.properties)
	for _, part := range []plan.Input{state.Name, state.Namespace} {
		if part.Secret {
			e.markSecret(value{Input: part})
		}
	}
}

// install returns the chart and values. The provider merges valueYamlFiles in
// order, and then values.
func (e *evaluator) install(properties value) *release.Install {
	install := &release.Install{}
	unknown := func(what string) { install.Unknown = append(install.Unknown, what) }
	plain := func(path ...string) string {
		v := properties.get(path...)
		s, ok := v.Plain()
		if v.Set && !ok {
			unknown(strings.Join(path, "."))
		}
		return s
	}
	chart, repository := plain("chart"), plain("repositoryOpts", "repo")
	install.Version = plain("version")
	switch local := e.repositoryPath(chart); {
	case chart == "":
	case strings.HasPrefix(chart, "oci://"):
		install.Repository, install.ChartName = "oci://"+path.Dir(chart[len("oci://"):]), path.Base(chart)
	case repository == "" && exists(e.project.Tree, local):
		install.ChartPath = local
	default:
		install.Repository, install.ChartName = repository, chart
	}
	files := properties.get("valueYamlFiles")
	if files.unknown() {
		unknown("valueYamlFiles")
	}
	for _, asset := range files.items {
		content := asset.fields["fn::stringasset"]
		if name, ok := asset.fields["fn::fileasset"].known(); ok {
			content = e.readFile(name)
		}
		if s, ok := content.known(); ok && e.withinLimits(len(s), release.Location{Path: e.project.Program}) {
			install.Values = append(install.Values, release.Values{YAML: []byte(s)})
		} else {
			unknown("an entry of valueYamlFiles")
		}
	}
	if values := properties.get("values").forJSON("values", unknown); values != nil {
		data, _ := json.Marshal(values)
		install.Values = append(install.Values, release.Values{YAML: data})
	}
	if properties.get("postrender").input().Set {
		unknown("what postrender does")
	}
	return install
}

func exists(tree fs.FS, name string) bool {
	_, err := fs.Stat(tree, name)
	return err == nil
}
