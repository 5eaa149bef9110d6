package deploy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// Install returns the release's chart and values, and the secrets among them.
func (r *Release) Install() (*release.Install, []string) {
	install := r.Chart.Install
	complete, secrets := r.Complete()
	secrets = slices.Clone(secrets)
	spec := complete.Get("spec")
	unknown := func(format string, args ...any) {
		if text := token.Show(fmt.Sprintf(format, args...)); !slices.Contains(install.Unknown, text) {
			install.Unknown = append(install.Unknown, text)
		}
	}
	var last []release.Values
	sources := r.ValuesFrom()
	for i, from := range sources {
		values := manifest.ParseOne(from.Text)
		switch {
		case !from.Readable:
			unknown("the values in %s %s", from.Ref.Kind, from.Ref)
			continue
		case from.TargetPath != "" && editsInline(from.TargetPath, spec.Get("values"), sources[:i]):
			last = append(last, from.set())
		case from.TargetPath != "":
			install.Values = append(install.Values, from.set())
		case token.In(from.Text) && values.IsMapping():
			install.Values = append(install.Values, release.Values{YAML: withoutTokens(values)})
		default:
			install.Values = append(install.Values, release.Values{YAML: []byte(from.Text)})
		}
		noteUnknowns(values, unknown)
		if from.Ref.Kind == kinds.Secret {
			secrets = append(secrets, r.secretsAmong(values)...)
		}
	}
	if values := spec.Get("values"); values.IsMapping() {
		install.Values = append(install.Values, release.Values{YAML: withoutTokens(values)})
		noteUnknowns(values, unknown)
	}
	install.Values = append(install.Values, last...)
	for _, renderer := range spec.Items("postRenderers") {
		install.PostRenderers = append(install.PostRenderers, withoutTokens(renderer.Get("kustomize")))
		noteUnknowns(renderer, unknown)
	}
	for key, value := range spec.Get("commonMetadata", "annotations").Entries() {
		if install.Annotations == nil {
			install.Annotations = map[string]string{}
		}
		install.Annotations[key] = token.Show(value.Text())
	}
	return &install, secrets
}

// withoutTokens spells each unknown as it is written, since a chart may put it into a name.
func withoutTokens(node yamlnode.Node) []byte { return []byte(token.ShowInQuotes(node.Flow())) }

func noteUnknowns(values yamlnode.Node, unknown func(string, ...any)) {
	values.Walk(func(key string, scalar yamlnode.Node) {
		for _, expression := range token.Value(unknownIfEncrypted(key, scalar.Value)).Unknowns() {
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
