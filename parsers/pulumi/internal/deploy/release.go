package deploy

import (
	"cmp"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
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
	state.Namespace = namespaceOr(r.properties.get("namespace"), state, provider)
	if values := r.properties.get("values"); len(values.fields) > 0 {
		state.Values = plan.Digest(values.canonical())
	}
	r.inputs = e.withFilesRead(r.properties)
	state.Helm, state.Needs = r.helm(e.project, r.inputs), e.needs(r)
	state.Install = &state.Helm.Install
	for _, part := range []plan.Input{state.Name, state.Namespace} {
		if part.Secret {
			e.markSecret(value{Input: part})
		}
	}
}

// namespaceOr returns a resource's own namespace, or else that of its provider.
func namespaceOr(own value, state *plan.State, provider *plan.Settings) plan.Input {
	switch {
	case own.input().Set:
		return own.input()
	case provider.Namespace.Set:
		return value{Input: provider.Namespace}.from(value{Input: state.ProviderChoice}).Input
	case provider.Endpoint != nil:
		namespace := plan.Text(cmp.Or(provider.Endpoint.Namespace, "default"))
		namespace.From = provider.Kubeconfig.From
		return namespace
	default:
		return plan.Unknown("namespace of the current context")
	}
}
