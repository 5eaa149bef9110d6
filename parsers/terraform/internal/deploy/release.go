package deploy

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// maxNameLength is checked by the provider when it plans.
const maxNameLength = 53

// Release is an instance of helm_release.
type Release struct {
	Resource
	Name, Namespace, Chart Field
	Target                 *Target
	// Route holds the arguments that choose the provider.
	Route *value.Trace
	// UpgradeInstall is upgrade_install: a create takes over a release that exists.
	UpgradeInstall bool
	// TakeOwnership is take_ownership: a create takes over objects that exist.
	TakeOwnership bool
	Triggers      []Trigger
}

func (s *Snapshot) release(in *eval.Instance) *Release {
	provider := in.Provider()
	r := &Release{
		Resource: s.resource(in), Name: s.field(in.Argument("name")), Namespace: s.field(in.Namespace()),
		Chart: chartName(s.field(in.Argument("chart"))), Target: s.target(provider), Route: provider.Route,
		UpgradeInstall: in.Argument("upgrade_install").IsTrue(),
		TakeOwnership:  in.Argument("take_ownership").IsTrue(),
	}
	r.Triggers = s.triggers(&r.Resource)
	if len(r.Name.Text) == 0 && s.Root.Library {
		// An empty default asks the module's user for a name.
		r.Name = s.field(in.Argument("name").With(value.AtAddress(in.Name).Attr("name")))
	} else if !r.Name.Set {
		r.Name = s.field(value.Fail("name is not set").From(in.Argument("name")))
	}
	if s.RootModule().Backend == nil {
		r.Name, r.Namespace = s.withoutTemplate(r.Name), s.withoutTemplate(r.Namespace)
	}
	s.ev.Secrets = append(s.ev.Secrets, SecretsOf(r.Name, r.Namespace)...)
	return r
}

// withoutTemplate takes a name for unknown if a person or a pipeline is to replace it.
func (s *Snapshot) withoutTemplate(name Field) Field {
	if text, _ := name.Text.Known(); layout.IsPlaceholder(text) {
		name.Text = s.ev.Text(value.Unknown("a placeholder"))
	} else if layout.HasExpression(text) {
		name.Text = s.ev.Text(value.Unknown(text))
	}
	return name
}

// chartName drops the repository, folder and version, also where a part of them is unknown.
func chartName(chart Field) Field {
	if len(chart.Text) == 0 {
		return chart
	}
	end := strings.TrimRight(chart.Text[len(chart.Text)-1].Literal, "/")
	if chart.Known() || strings.Contains(end, "/") {
		chart.Text = value.Literal(kube.ChartName(end))
	}
	return chart.after('/')
}

// Chain returns the calls that lead to a resource, and the resource itself.
func (r *Resource) Chain() []*eval.Instance {
	var chain []*eval.Instance
	for in := r.Instance; in != nil; in = in.Scope.Call {
		chain = append(chain, in)
	}
	slices.Reverse(chain)
	return chain
}

// Declared returns the innermost block of the repository that leads to a resource.
func (r *Resource) Declared() release.Location { return r.Instance.Declared() }

// Model returns a release of a root in the shared model.
func (r *Release) Model(root discover.Root) release.Release {
	model := release.Release{
		Identity: release.Identity{
			Cluster: r.Target.Shown(), Namespace: r.Namespace.Shown(), Name: r.Name.Shown(),
			StorageNamespace: r.Namespace.Shown(), StorageDriver: r.Target.Driver.Shown(),
		},
		Tool: release.Terraform, Root: root.Name(), Confidence: root.Confidence(), Owner: r.Owner, Chart: r.Chart.Shown(),
		Declared: cmp.Or(r.Declared(), release.Location{Path: root.Path()}), Via: []string{root.Name()},
	}
	if in := r.Instance; in != nil && in.Scope.IsFetched() {
		model.Remote = release.Location{Path: path.Join(in.Scope.Module.Dir, in.Scope.Module.FileOf[in.Block]), Line: in.Block.TypeRange.Start.Line}
	}
	for _, segment := range r.Address.Parent() {
		model.Via = append(model.Via, segment.Block+segment.Key)
	}
	switch r.Presence {
	case eval.Disabled:
		model.Via, model.Conditional = append(model.Via, release.OffByDefault), "it is installed only if a variable turns it on"
	case eval.Possible:
		model.Conditional = "its count or for_each is not known"
	case eval.Present:
	}
	if name, _ := r.Name.Text.Known(); len(name) > maxNameLength {
		model.Refused = fmt.Sprintf("the provider refuses a name of more than %d characters", maxNameLength)
	}
	return model
}
