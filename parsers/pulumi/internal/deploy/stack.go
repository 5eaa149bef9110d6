// Package deploy evaluates a stack's configuration and, for the YAML runtime,
// its program, and works out the plan that leads from one side to the other.
package deploy

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// Stack is what one side of a project wants for one stack. The zero Stack is empty.
type Stack struct {
	// Name is empty for a project without stack files.
	Name string
	// Default configures the default provider.
	Default plan.Settings
	// Files are the paths that were read, the project file first.
	Files   []string
	Secrets []string
	Gaps    []release.Gap

	project *discover.Project
	// resources are those of the relevant types.
	resources []*resource
	// evaluator is nil for a stack that a side lacks.
	evaluator *evaluator
	providers map[plan.URN]*plan.Settings
	// candidates holds the files that each path with unknown parts could be.
	candidates map[string][]string
}

// Evaluate computes a stack. Base, which may be nil, is its earlier side.
func Evaluate(p *discover.Project, name string, base *Stack) (*Stack, *source.Error) {
	if p.Err != nil {
		return nil, p.Err
	}
	stack := &Stack{
		Name: name, Files: []string{p.Top.Path},
		project: p, providers: map[plan.URN]*plan.Settings{}, candidates: map[string][]string{},
	}
	var tops [2]discover.Node
	for i, file := range []string{p.Program, p.Stacks[name]} {
		if file == "" {
			continue
		}
		document := p.Read(file)
		if document.Err != nil {
			return nil, document.Err
		}
		tops[i], stack.Files = document.Top, slices.Compact(append(stack.Files, document.Top.Path))
	}
	e := &evaluator{
		project: p, stack: stack, ownFiles: len(stack.Files),
		variables: map[string]discover.Node{}, resources: map[string]*resource{},
		byURN: map[string]*resource{}, replacements: map[*resource]replacement{},
		results: map[string]value{}, active: map[string]bool{},
		lines: sync.OnceValue(func() []string { return source.Lines(p.Tree, p.Program) }),
	}
	if stack.evaluator = e; base != nil {
		e.base, e.baseCandidates = base.evaluator, base.candidates
	}
	program, stackFile := tops[0], tops[1]
	e.readConfig(stackFile, p.Top, program)
	if e.config.environment.Set {
		stack.Gaps = []release.Gap{{Path: p.Stacks[name], Reason: "the ESC environments that this stack imports cannot be read offline"}}
	}
	stack.Default = e.providerSettings(func(key string) value { return e.configured("kubernetes:" + key) })
	e.run(program)
	if e.err != nil {
		return nil, e.err
	}
	return stack, nil
}

var relevantTypes = []string{plan.ReleaseType, plan.NamespaceType, plan.ClaimType, plan.CRDType, plan.ProviderType, plan.ChartType}

func (e *evaluator) run(program discover.Node) {
	for key, node := range program.Get("variables").Entries() {
		e.variables[key.Value] = node
	}
	section := program.Get("resources")
	if section.Is(yaml.SequenceNode) || section.Is(yaml.ScalarNode) {
		e.fail(section.At(), "resources is not a mapping")
	}
	var all []*resource
	for key, node := range section.Entries() {
		r := newResource(key, node)
		if r.kind == "" {
			e.fail(key.At(), "resource %s has no type", key.Value)
		}
		if r.kind == plan.ProviderType && node.Get("defaultProvider").Text() == "true" {
			e.declaredDefault = r
		}
		e.resources[key.Value], all = r, append(all, r)
	}
	for _, r := range all {
		urn := e.urn(r)
		if e.byURN[urn.Local()] != nil {
			e.fail(r.key.At(), "two resources have the type and logical name of %s", r.key.Value)
		}
		e.byURN[urn.Local()] = r
		if r.managed() && slices.Contains(relevantTypes, r.kind) {
			e.stack.providers[urn] = e.declare(r).Settings
			e.stack.resources = append(e.stack.resources, r)
		}
	}
}

// States returns each resource that affects releases, by [plan.URN.Local]. The stack may be nil.
func (s *Stack) States() map[string]*plan.State {
	if s == nil {
		return nil
	}
	states := make(map[string]*plan.State, len(s.resources))
	for _, r := range s.resources {
		states[r.state.URN.Local()] = r.state
	}
	return states
}

// Inspect tells from its text whether a project's YAML program has releases,
// and whether it may read files other than its own and the stacks'.
func Inspect(p *discover.Project) (releases, readsFiles bool) {
	var files []string
	switch {
	case p.Err != nil:
		files = []string{p.File, path.Join(p.Dir, "Main.yaml"), path.Join(p.Dir, "Main.json")}
	case p.Program != "":
		files = []string{p.File, p.Program}
	}
	mentions := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(files, func(file string) bool {
			// A file that is too large to read may hold anything.
			document := p.Read(file)
			return pattern.Match(document.Text) || document.Text == nil && document.Err.IsLimit()
		})
	}
	if !mentions(releaseType) {
		return false, false
	}
	files = slices.AppendSeq(files, maps.Values(p.Stacks))
	return true, mentions(fileReader)
}

// HasNamespaces tells from its text whether a project's YAML program has Namespaces.
func HasNamespaces(p *discover.Project) bool {
	return p.Program != "" && namespaceType.Match(p.Read(p.Program).Text)
}

var (
	releaseType   = regexp.MustCompile("(?i)" + regexp.QuoteMeta(plan.ReleaseType))
	namespaceType = regexp.MustCompile("(?i)" + regexp.QuoteMeta(plan.NamespaceType))
	fileReader    = regexp.MustCompile(`fn::(?i:readFile|fileAsset)|kubeconfig`)
)
