package preview

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unique"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// Stack is the preview of one stack.
type Stack struct {
	// Plan lacks the unmoved releases until Expand adds them.
	plan.Plan
	unmoved []*unmoved
}

// unmoved is a release whose own step changes nothing of its identity. Most of a
// large stack is like that, and only a later step can tell whether it is at
// risk, so it is kept in a form that takes a fifth of the memory.
type unmoved struct {
	op                        plan.Op
	urn                       plan.URN
	name, namespace           string
	resourceNames             value
	needs                     []plan.URN
	oldHelm, newHelm          *plan.Helm
	provider, chart, newChart unique.Handle[string]
	// positions holds the source positions, joined by line ends.
	positions unique.Handle[string]
}

// asUnmoved returns nil for a step that must be kept in full.
func asUnmoved(op plan.Op, w *wireStep) *unmoved {
	old, now := w.OldState, w.NewState
	if inPlace := op == plan.Same || op == plan.Update; !inPlace || !sameIdentity(old, now) || w.listedGoal().Kind() == '{' {
		return nil
	}
	name, plainName := decode(now.Inputs.Name).Plain()
	namespace, plainNamespace := decode(now.Inputs.Namespace).Plain()
	chart, plainChart := decode(old.Inputs.Chart).Plain()
	newChart, plainNewChart := decode(now.Inputs.Chart).Plain()
	if !plainName || !plainNamespace || !plainChart || !plainNewChart {
		return nil
	}
	_ = old.Outputs.ResourceNames.Compact() // It is absent, or was valid.
	record := &unmoved{
		op: op, urn: w.URN, name: name, namespace: namespace, resourceNames: old.Outputs.ResourceNames.Clone(),
		provider:  unique.Make(string(providerURN(cmp.Or(now.Provider, w.Provider)))),
		chart:     unique.Make(chart),
		newChart:  unique.Make(newChart),
		positions: unique.Make(strings.Join(slices.Concat(now.positions(), old.positions()), "\n")),
		needs:     old.neededData(), oldHelm: w.helm(old),
	}
	if record.newHelm = record.oldHelm; op == plan.Update {
		record.newHelm = w.helm(now)
	}
	return record
}

func sameIdentity(old, now *wireState) bool {
	return old != nil && now != nil && old.URN == now.URN && old.Provider == now.Provider &&
		bytes.Equal(old.Inputs.Name, now.Inputs.Name) && bytes.Equal(old.Inputs.Namespace, now.Inputs.Namespace)
}

func (u *unmoved) step() *plan.Step {
	old := plan.State{
		URN: u.urn, Provider: plan.URN(u.provider.Value()), Positions: strings.Split(u.positions.Value(), "\n"),
		Name: plan.Text(u.name), Namespace: plan.Text(u.namespace), Chart: plan.Text(u.chart.Value()),
	}
	now := old
	old.Helm, now.Helm, old.Needs = u.oldHelm, u.newHelm, u.needs
	now.Chart = plan.Text(u.newChart.Value())
	old.Install = install(u.resourceNames, &old)
	return &plan.Step{Op: u.op, Old: &old, New: &now}
}

// Expand returns the plan with the unmoved releases that another step may harm, and those that are wanted.
func (s *Stack) Expand(wanted func(plan.Op, *release.Install) bool) plan.Plan {
	all := false
	providers, namespaces, names := map[plan.URN]bool{}, map[release.Value]bool{}, map[release.Value]bool{}
	for _, step := range s.Steps {
		switch subject := step.Subject(); subject.URN.Type() {
		case plan.ProviderType:
			providers[subject.URN] = providers[subject.URN] || step.Op != plan.Same || len(subject.Needs) > 0 && len(s.Others) > 0
		case plan.NamespaceType:
			if step.Op == plan.Delete || step.Op == plan.Replace {
				namespaces[step.Old.Name.Value] = true
			}
		case plan.ClaimType:
			if step.Old != nil {
				namespaces[step.Old.Namespace.Value] = true
			}
		case plan.CRDType:
			all = all || step.Old != nil
		default:
			names[subject.Name.Value] = true
		}
	}
	expanded := s.Plan
	expanded.Steps = slices.Clone(s.Steps)
	for _, u := range s.unmoved {
		atRisk := all || providers[plan.URN(u.provider.Value())] || namespaces[release.Known(u.namespace)] || names[release.Known(u.name)]
		if atRisk || wanted(u.op, &u.newHelm.Install) {
			expanded.Steps = append(expanded.Steps, u.step())
		} else {
			expanded.Unmoved++
		}
	}
	return expanded
}
