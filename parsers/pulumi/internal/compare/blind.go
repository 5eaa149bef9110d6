package compare

import (
	"fmt"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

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

// compareStackFiles reports the default providers that change in stacks without a preview.
func (c *comparison) compareStackFiles(s sides) {
	for _, name := range stackNames(s.head) {
		if _, previewed := c.shown(s.head, name); previewed || s.base.Stacks[name] == "" && name != "" {
			continue
		}
		root := stackRoot(s.head, name).Name
		base, baseErr := deploy.Evaluate(s.base, name, nil)
		head, headErr := deploy.Evaluate(s.head, name, nil)
		switch {
		case baseErr != nil && !baseErr.Limit && (headErr == nil || !headErr.Limit):
			// The edit is named as not checked already.
			c.Gaps = append(c.Gaps, broken(baseErr))
		case baseErr != nil || headErr != nil:
			c.unjudged(s, name, baseErr, headErr)
		default:
			c.Secrets = append(append(c.Secrets, base.Secrets...), head.Secrets...)
			judged := New(Stack{Plan: deploy.Plan(base, head), Root: root, Files: head.Files, Delta: c.delta})
			if problem, ok := judged.Unseen("Restore the setting. To see which releases it harms, " + makePreview + "."); ok {
				c.Blind = append(c.Blind, problem)
			}
		}
	}
}
