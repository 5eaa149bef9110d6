package compare

import (
	"fmt"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// hiddenHarm returns a problem for each step that may harm a release which the preview hides.
// Providers says whether their steps count: they need not where the program itself is compared.
func (s *stackDiff) hiddenHarm(providers bool) []release.Problem {
	if s.Hidden == 0 {
		return nil
	}
	var problems []release.Problem
	add := func(at release.Location, format string, names ...any) {
		message := fmt.Sprintf(format, names...) + " The preview hides unchanged resources, so it cannot show which releases that harms."
		problems = append(problems, s.problem(at, message, showSames))
	}
	if at, changed := s.defaultChange(); changed && providers {
		add(at, "The default Kubernetes provider of %s gets another context or storage driver.", s.root)
	}
	for _, step := range s.Steps {
		switch subject := step.Subject(); {
		case subject.URN.Type() == plan.NamespaceType && deletes(step):
			add(subject.Declared, "Namespace %s is deleted from %s.", step.Old.Name.Shown(), s.root)
		case subject.URN.DataKind() != "" && s.surelyDeletes(step) && !subject.URN.InChart() && s.users(step.Old) == nil:
			add(subject.Declared, "%s %s is deleted from %s.", subject.URN.DataKind(), step.Old.Name.Shown(), s.root)
		case subject.URN.Type() == plan.ProviderType && providers && !subject.URN.IsDefault() && s.leavesReleasesBehind(step):
			add(subject.Declared, "Provider %s of %s gives way to another context, cluster or storage driver.", subject.URN.Name(), s.root)
		}
	}
	return problems
}

// leavesReleasesBehind reports whether a provider's step can leave its unchanged releases behind.
func (s *stackDiff) leavesReleasesBehind(step *plan.Step) bool {
	if step.Op == plan.Update {
		return changesContextOrDriver(step.Old.Settings, step.New.Settings) || s.replacedCluster(step.New.URN) != ""
	}
	if step.Op != plan.Delete {
		return false
	}
	// The releases of a deleted provider may have passed to a new one.
	created, same := false, false
	for _, other := range s.newProviders {
		if other.Op == plan.Create {
			created, same = true, same || !changesContextOrDriver(step.Old.Settings, other.New.Settings)
		}
	}
	return created && !same
}

func changesContextOrDriver(old, now *plan.Settings) bool {
	compared := old.Kubeconfig.Set && now.Kubeconfig.Set
	return old.Driver.Value != now.Driver.Value || !compared && plan.SameContext(old, now) != release.Same
}

// defaultChange returns the line that gives the default provider another
// context or driver, for which a preview has no step.
func (s *stackDiff) defaultChange() (release.Location, bool) {
	old, now := &s.OldDefault, &s.NewDefault
	if !changesContextOrDriver(old, now) {
		return release.Location{}, false
	}
	return s.cause([]plan.Input{old.Context, old.Cluster, old.Driver}, []plan.Input{now.Context, now.Cluster, now.Driver}), true
}

// defaultProviderProblem returns the problem of a stack file that moves the releases of a program which is not run.
func (s *stackDiff) defaultProviderProblem(remedy string) (release.Problem, bool) {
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
	return s.problem(at, fmt.Sprintf("The default Kubernetes provider of %s gets another %s.", s.root, what), remedy), true
}

func (s *stackDiff) problem(at release.Location, message, remedy string) release.Problem {
	return release.Problem{Tool: release.Pulumi, Owner: s.root, Message: message, Remedy: remedy, Location: at, Files: s.files}
}

// compareStackFiles reports the default providers that change in stacks without a preview.
func (c *comparison) compareStackFiles(project projectPair) {
	for _, name := range stackNames(project.head) {
		if _, previewed := c.previewedResources(project.head, name); previewed || project.base.Stacks[name] == "" && name != "" {
			continue
		}
		root := stackRoot(project.head, name).Name
		base, baseErr := deploy.Evaluate(project.base, name, nil)
		head, headErr := deploy.Evaluate(project.head, name, nil)
		switch {
		case baseErr.Invalid() && !newlyFails(baseErr, headErr):
			// addUnpreviewed has reported the edit as unread.
			c.Gaps = append(c.Gaps, brokenGap(baseErr))
		case baseErr != nil || headErr != nil:
			c.addUnevaluated(project, name, baseErr, headErr)
		default:
			c.Secrets = append(append(c.Secrets, base.Secrets...), head.Secrets...)
			diff := newStackDiff(stackDiff{Plan: deploy.Plan(base, head), root: root, files: head.Files, delta: c.delta})
			if problem, ok := diff.defaultProviderProblem("Restore the setting. To see which releases it harms, " + makePreview + "."); ok {
				c.Blind = append(c.Blind, problem)
			}
		}
	}
}
