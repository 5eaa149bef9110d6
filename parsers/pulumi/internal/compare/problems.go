package compare

import (
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// Failure returns the problem of a failed preview, unless a change explains it.
// It does not quote the preview's messages, which may hold credentials.
func (s *Stack) Failure(changes []release.Change) (release.Problem, bool) {
	explained := map[plan.URN]bool{}
	for i := range changes {
		fails := func(e *release.Effect) bool { return e.Outcome == release.Fails && !e.Harmless }
		for _, r := range []*release.Release{changes[i].Before, changes[i].After} {
			if r != nil && slices.ContainsFunc(facts(&changes[i]), fails) {
				explained[plan.URN(r.Owner)] = true
			}
		}
	}
	message := fmt.Sprintf("The preview of %s failed, so it does not show every step.", s.Root)
	if i := slices.IndexFunc(s.Errors, func(urn plan.URN) bool { return urn != "" && !explained[urn] }); i >= 0 {
		message = fmt.Sprintf("The preview of %s failed at %s, so it does not show every step.", s.Root, s.Errors[i])
	} else if len(s.Errors) == 0 || slices.ContainsFunc(s.Errors, func(urn plan.URN) bool { return explained[urn] }) {
		return release.Problem{}, false
	}
	return s.problem(message, "Fix the error in the preview's diagnostics, which `pulumi preview` prints too, and make the preview again."), true
}

// Blind returns a problem for each step that may harm a release which the preview hides.
// Providers are left out when the program itself can be read.
func (s *Stack) Blind(providers bool) []release.Problem {
	if s.Hidden == 0 {
		return nil
	}
	var problems []release.Problem
	add := func(at release.Location, format string, names ...any) {
		problem := s.problem(fmt.Sprintf(format, names...)+" The preview hides unchanged resources, so it cannot show which releases that harms.", showSames)
		problem.Location = at
		problems = append(problems, problem)
	}
	if at, changed := s.defaultChange(); changed && providers {
		add(at, "The default Kubernetes provider of %s gets another context or storage driver.", s.Root)
	}
	for _, step := range s.Steps {
		switch subject := step.Subject(); {
		case subject.URN.Type() == plan.NamespaceType && step.Old != nil && deletes(step):
			add(subject.Declared, "Namespace %s is deleted from %s.", step.Old.Name.Shown(), s.Root)
		case subject.URN.Type() == plan.ProviderType && providers && !subject.URN.IsDefault() && s.strands(step):
			add(subject.Declared, "Provider %s of %s gives way to another context, cluster or storage driver.", subject.URN.Name(), s.Root)
		}
	}
	return problems
}

// strands reports whether a provider's step can leave its unchanged releases behind.
func (s *Stack) strands(step *plan.Step) bool {
	if step.Op == plan.Update {
		return retargeted(step.Old.Settings, step.New.Settings) || s.lostCluster(step.New.URN) != ""
	}
	if step.Op != plan.Delete {
		return false
	}
	// The releases of a deleted provider may have passed to a new one.
	created, same := false, false
	for _, other := range s.newProviders {
		if other.Op == plan.Create {
			created, same = true, same || !retargeted(step.Old.Settings, other.New.Settings)
		}
	}
	return created && !same
}

func retargeted(old, now *plan.Settings) bool {
	compared := old.Kubeconfig.Set && now.Kubeconfig.Set
	return old.Driver.Value != now.Driver.Value || !compared && plan.SameContext(old, now) != release.Same
}

// defaultChange returns the line that gives the default provider another
// context or driver, for which a preview has no step.
func (s *Stack) defaultChange() (release.Location, bool) {
	old, now := &s.OldDefault, &s.NewDefault
	if !retargeted(old, now) {
		return release.Location{}, false
	}
	return s.cause([]plan.Input{old.Context, old.Cluster, old.Driver}, []plan.Input{now.Context, now.Cluster, now.Driver}), true
}

// Unseen returns the problem of a stack file that moves the releases of a program which cannot be read.
func (s *Stack) Unseen(remedy string) (release.Problem, bool) {
	old, now := &s.OldDefault, &s.NewDefault
	at, changed := s.defaultChange()
	what := "context or storage driver. Pulumi does not move a release for that: those on this provider stay behind, unmanaged"
	switch {
	case changed:
	case plan.Replaces(old, now) != release.Same:
		at, what = s.cause(old.Inputs(), now.Inputs()), "kubeconfig. If it names another cluster, the releases on this provider are reinstalled there"
	case plan.Relate(old.Namespace, now.Namespace) != release.Same:
		at = s.cause([]plan.Input{old.Namespace}, []plan.Input{now.Namespace})
		what = "namespace. The releases on this provider that name no namespace are reinstalled"
	default:
		return release.Problem{}, false
	}
	problem := s.problem(fmt.Sprintf("The default Kubernetes provider of %s gets another %s.", s.Root, what), remedy)
	problem.Location = at
	return problem, true
}

func (s *Stack) problem(message, remedy string) release.Problem {
	return release.Problem{
		Tool: release.Pulumi, Owner: s.Root, Message: message, Remedy: remedy,
		Location: release.Location{Path: s.Files[0]}, Files: s.Files,
	}
}
