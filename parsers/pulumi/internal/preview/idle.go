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
	// Plan lacks the idle releases until Wake adds them.
	plan.Plan
	idle []*idle
}

// idle is a release whose own step changes nothing of its identity. Most of a
// large stack is like that, and only a later step can tell whether it is at
// risk, so it waits in a form that takes a fifth of the memory.
type idle struct {
	op              plan.Op
	urn             plan.URN
	name, namespace string
	resourceNames   value
	provider, chart unique.Handle[string]
	// positions has one on each line.
	positions unique.Handle[string]
}

// asIdle returns nil for a step that must be kept in full.
func asIdle(op plan.Op, w *wireStep) *idle {
	old, now := w.OldState, w.NewState
	if op != plan.Same && op != plan.Update || old == nil || now == nil || old.URN != now.URN || old.Provider != now.Provider ||
		!bytes.Equal(old.Inputs.Name, now.Inputs.Name) || !bytes.Equal(old.Inputs.Namespace, now.Inputs.Namespace) {
		return nil
	}
	name, plainName := decode(now.Inputs.Name).Plain()
	namespace, plainNamespace := decode(now.Inputs.Namespace).Plain()
	chart, plainChart := decode(old.Inputs.Chart).Plain()
	if !plainName || !plainNamespace || !plainChart {
		return nil
	}
	_ = old.Outputs.ResourceNames.Compact() // It is absent, or was valid.
	return &idle{
		op: op, urn: w.URN, name: name, namespace: namespace, resourceNames: old.Outputs.ResourceNames.Clone(),
		provider:  unique.Make(string(providerURN(cmp.Or(now.Provider, w.Provider)))),
		chart:     unique.Make(chart),
		positions: unique.Make(strings.Join(slices.Concat(now.positions(), old.positions()), "\n")),
	}
}

func (i *idle) step() *plan.Step {
	old := plan.State{
		URN: i.urn, Provider: plan.URN(i.provider.Value()), Positions: strings.Split(i.positions.Value(), "\n"),
		Name: plan.Text(i.name), Namespace: plan.Text(i.namespace), Chart: plan.Text(i.chart.Value()),
	}
	now := old
	old.Install = install(i.resourceNames, &old)
	return &plan.Step{Op: i.op, Old: &old, New: &now}
}

// Wake returns the plan with the idle releases that another step may harm, or with all.
func (s *Stack) Wake(all bool) plan.Plan {
	providers, namespaces, names := map[plan.URN]bool{}, map[release.Value]bool{}, map[release.Value]bool{}
	for _, step := range s.Steps {
		switch subject := step.Subject(); subject.URN.Type() {
		case plan.ProviderType:
			providers[subject.URN] = providers[subject.URN] || step.Op != plan.Same || len(subject.Needs) > 0 && len(s.Others) > 0
		case plan.NamespaceType:
			if step.Op == plan.Delete || step.Op == plan.Replace {
				namespaces[step.Old.Name.Value] = true
			}
		default:
			names[subject.Name.Value] = true
		}
	}
	woken := s.Plan
	woken.Steps = slices.Clone(s.Steps)
	for _, i := range s.idle {
		if all || providers[plan.URN(i.provider.Value())] || namespaces[release.Known(i.namespace)] || names[release.Known(i.name)] {
			woken.Steps = append(woken.Steps, i.step())
		} else {
			woken.Idle++
		}
	}
	return woken
}
