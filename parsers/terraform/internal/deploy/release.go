package deploy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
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
	Triggers       []Trigger
}

// Trigger is one resource that replace_triggered_by watches.
type Trigger struct {
	Address string
	// Attribute is empty where the whole resource is watched.
	Attribute string
	// Computed is set when the provider gives the attribute.
	Computed bool
}

// Dependency is a resource that a release's name or triggers depend on.
type Dependency struct {
	Resource
	// Input holds the arguments whose change updates it, and Replace those whose
	// change replaces it.
	Input, Replace Field
}

func (s *Snapshot) release(in *eval.Instance) *Release {
	provider := in.Provider()
	r := &Release{
		Resource: s.resource(in), Name: s.field(in.Argument("name")), Namespace: s.field(in.Namespace()),
		Chart: chartName(s.field(in.Argument("chart"))), Target: s.target(provider), Route: provider.Route,
		UpgradeInstall: in.Argument("upgrade_install").IsTrue(),
	}
	if len(r.Name.Text) == 0 && s.Root.Library {
		// An empty default asks the module's user for a name.
		r.Name = s.field(in.Argument("name").With(value.AtAddress(in.Name).Attr("name")))
	} else if !r.Name.Set {
		r.Name = s.field(value.Fail("name is not set").From(in.Argument("name")))
	}
	if s.RootModule().Backend == nil {
		r.Name, r.Namespace = s.withoutTemplate(r.Name), s.withoutTemplate(r.Namespace)
	}
	for _, expr := range r.Lifecycle.Triggers {
		r.Triggers = append(r.Triggers, s.triggers(in, expr)...)
	}
	for _, field := range []Field{r.Name, r.Namespace} {
		for _, ref := range field.Trace.Refs() {
			if origin := s.ev.Instance(ref.Address); ref.Computed && replacingArgument(origin.Type()) != "" {
				s.addDependency(origin)
			}
		}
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

func (s *Snapshot) triggers(in *eval.Instance, expr hclsyntax.Expression) []Trigger {
	variables := expr.Variables()
	if len(variables) == 0 {
		return nil
	}
	block, _ := addr.FromTraversal(variables[0][:min(2, len(variables[0]))])
	if block == nil || in.Scope.Module.Blocks[block.String()] == nil || block.Last().IsModule() || block.Last().Type() == "var" {
		return nil
	}
	var triggers []Trigger
	add := func(trigger Trigger) {
		if watched := s.ev.Instance(trigger.Address); watched != nil && watched.Scope == in.Scope && watched.Address.Last().Block == block.String() {
			triggers = append(triggers, trigger)
			if s.Clusters[trigger.Address] == nil {
				s.addDependency(watched)
			}
		}
	}
	v := in.Env.Eval(expr)
	for _, ref := range v.Trace.Refs() {
		add(Trigger{ref.Address, lastName(expr), ref.Computed})
	}
	if triggers == nil {
		s.ev.Walk(v, func(inner value.Value) {
			if object, ok := inner.Shape.(value.Object); ok {
				add(Trigger{Address: object.Label})
			}
		})
	}
	return triggers
}

// lastName returns the attribute that ends a reference.
func lastName(expr hclsyntax.Expression) string {
	var traversal hcl.Traversal
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		traversal = expr.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		traversal = expr.Traversal
	}
	for _, traverser := range slices.Backward(traversal) {
		if attr, ok := traverser.(hcl.TraverseAttr); ok {
			return attr.Name
		}
	}
	return "?"
}

// everyArgument stands for all of a resource's arguments.
const everyArgument = "*"

// replacingArgument names what replaces a resource that exists only to hold a value.
func replacingArgument(resourceType string) string {
	switch {
	case resourceType == "terraform_data":
		return "triggers_replace"
	case resourceType == "null_resource" || resourceType == "time_static":
		return "triggers"
	case strings.HasPrefix(resourceType, "random_"):
		return everyArgument
	default:
		return ""
	}
}

func (s *Snapshot) addDependency(in *eval.Instance) {
	if s.Dependencies[in.Name] != nil {
		return
	}
	dependency := &Dependency{Resource: s.resource(in)}
	switch argument := replacingArgument(in.Type()); argument {
	case "":
		dependency.Input = s.field(in.Env.Body(in.Block))
	case everyArgument:
		dependency.Replace = s.field(in.Env.Body(in.Block))
	default:
		dependency.Input, dependency.Replace = s.field(in.Argument("input")), s.field(in.Argument(argument))
	}
	s.Dependencies[in.Name] = dependency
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
func (r *Resource) Declared() release.Location {
	for in := r.Instance; in != nil; in = in.Scope.Call {
		if in.Scope.InRepository() {
			return config.Location(config.Header(in.Block))
		}
	}
	return release.Location{}
}

// Model returns a release of a root in the shared model.
func (r *Release) Model(root discover.Root) release.Release {
	model := release.Release{
		Identity: release.Identity{
			Cluster: r.Target.Shown(), Namespace: r.Namespace.Shown(), Name: r.Name.Shown(),
			StorageNamespace: r.Namespace.Shown(), StorageDriver: r.Target.Driver.Shown(),
		},
		Tool: release.Terraform, Root: root.Name(), Confidence: root.Confidence(), Owner: r.Owner, Chart: r.Chart.Shown(),
		Declared: cmp.Or(r.Declared(), release.Location{Path: root.Dir}), Via: []string{root.Name()},
	}
	for _, segment := range r.Address.Parent() {
		model.Via = append(model.Via, segment.Block+segment.Key)
	}
	if r.Presence == eval.Disabled {
		model.Via = append(model.Via, "off by default")
	}
	if name, _ := r.Name.Text.Known(); len(name) > maxNameLength {
		model.Refused = fmt.Sprintf("the provider refuses a name of more than %d characters", maxNameLength)
	}
	return model
}
