package deploy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/parsers/flux/internal/subst"
	"github.com/helmguard/helmguard/release"
)

// Install returns the release's chart and values, and the secrets among them.
func (r *Release) Install() (*release.Install, []string) {
	install := r.Chart.Install
	complete, secrets := r.Complete()
	secrets = slices.Clone(secrets)
	spec := complete.Get("spec")
	unknown := func(format string, args ...any) {
		if text := subst.Show(fmt.Sprintf(format, args...)); !slices.Contains(install.Unknown, text) {
			install.Unknown = append(install.Unknown, text)
		}
	}
	var sets []release.Values
	for _, from := range spec.Items("valuesFrom") {
		ref := Ref{r.Ref.KubeConfig, kinds.Kind(from.Text("kind")), r.Ref.Namespace, from.Text("name")}
		text, ok := "", false
		if found := r.Cluster.Find(ref); found != nil {
			text, ok = found.Data()[cmp.Or(from.Text("valuesKey"), "values.yaml")]
		}
		switch target := from.Text("targetPath"); {
		case !ok || subst.HasUnknown(text) && !strings.Contains(text, ":"):
			unknown("the values in %s %s", ref.Kind, ref)
			continue
		case target != "":
			sets = append(sets, release.Values{Set: target + "=" + strings.Trim(text, `"'`)})
		default:
			install.Values = append(install.Values, release.Values{YAML: []byte(text)})
		}
		values := manifest.ParseOne(text)
		noteUnknowns(values, unknown)
		if ref.Kind == kinds.Secret {
			secrets = append(secrets, r.secretsAmong(values)...)
		}
	}
	if values := spec.Get("values"); values.IsMapping() {
		install.Values = append(install.Values, release.Values{YAML: []byte(values.Flow())})
		noteUnknowns(values, unknown)
	}
	// A targetPath wins over all other values.
	install.Values = append(install.Values, sets...)
	if len(spec.Items("postRenderers")) > 0 {
		unknown("what its postRenderers change")
	}
	return &install, secrets
}

func noteUnknowns(values yamlnode.Node, unknown func(string, ...any)) {
	values.Walk(func(key string, scalar yamlnode.Node) {
		for _, expression := range subst.Value(unknownIfEncrypted(key, scalar.Value)).Unknowns() {
			unknown("${%s}", expression)
		}
	})
}

// secretsAmong picks the strings that a chart could put into an object's name.
// What the release is openly called is no secret, though a Secret may repeat it.
func (r *Release) secretsAmong(values yamlnode.Node) []string {
	const shortest = 6
	public := fmt.Sprint(r.ID, r.ID.Cluster, r.Chart.Name, r.Ref)
	var secrets []string
	values.Walk(func(_ string, scalar yamlnode.Node) {
		if scalar.Tag == "!!str" && len(scalar.Value) >= shortest && !strings.Contains(public, scalar.Value) {
			secrets = append(secrets, scalar.Value)
		}
	})
	return secrets
}
