package compare

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/preview"
	"github.com/helmguard/helmguard/release"
)

// Preview is a decoded preview file. Dir is its project's folder, or "" to find
// the project by its name. Name stands for the file in errors.
type Preview struct {
	Dir, Name string
	File      *preview.File
}

func (c *comparison) addPreview(given Preview) error {
	if given.File == nil {
		return errors.New("a Preview must come from ReadPreview")
	}
	c.Secrets = append(c.Secrets, given.File.Secrets...)
	for _, p := range given.File.Stacks {
		s, err := c.projectOf(p, given.Dir)
		if err != nil {
			return fmt.Errorf("%s: %w", given.Name, err)
		}
		c.addStack(p, s)
	}
	return nil
}

// projectOf finds a preview's project. Where the repository has none of that
// name, it stands in with one at the top.
func (c *comparison) projectOf(p *preview.Stack, dir string) (sides, error) {
	candidates := slices.DeleteFunc(slices.Clone(c.projects), func(s sides) bool {
		if dir != "" {
			return s.subject().Dir != path.Clean(dir)
		}
		return s.subject().Name != p.Project && (p.Project != "" || len(c.projects) > 1)
	})
	for _, fits := range []func(sides) bool{
		func(s sides) bool { return s.subject().Stacks[p.Stack] != "" },
		func(s sides) bool { return c.placer(s).findsSources(p.Wake(true)) },
	} {
		if len(candidates) > 1 && slices.ContainsFunc(candidates, fits) {
			candidates = slices.DeleteFunc(candidates, func(s sides) bool { return !fits(s) })
		}
	}
	switch {
	case len(candidates) == 1:
		return candidates[0], nil
	case len(candidates) > 1:
		var dirs []string
		for _, s := range candidates {
			dirs = append(dirs, s.subject().Dir)
		}
		return sides{}, fmt.Errorf("the projects in %s are all named %s; pass the preview as DIR=FILE", strings.Join(dirs, " and "), p.Project)
	case dir != "":
		return sides{}, fmt.Errorf("%s holds no Pulumi.yaml", dir)
	default:
		c.Gaps = append(c.Gaps, release.Gap{
			Path: "Pulumi.yaml", Current: true,
			Reason: fmt.Sprintf("no project is named %q, so its stack files were not compared: pass the preview as DIR=FILE", p.Project),
		})
		return sides{head: &discover.Project{Tree: c.trees.Head, File: "Pulumi.yaml", Dir: ".", Err: &discover.Error{}}}, nil
	}
}

func (c *comparison) addStack(stack *preview.Stack, s sides) {
	p, subject := stack.Plan, s.subject()
	root := release.Root{Tool: release.Pulumi, Name: rootName(cmp.Or(p.Project, subject.Name, subject.Dir), p.Stack), Path: subject.Dir, FoundBy: "preview"}
	base, head := c.sideStack(s.base, p.Stack), c.sideStack(s.head, p.Stack)
	files, placer := []string{subject.File}, c.placer(s)
	if head != nil {
		files, placer.declared = head.Files, head.Declared()
	}
	if base != nil && head != nil && has(s.base, p.Stack) {
		withStackFiles(&p, base, head)
	}
	old, now := &p.OldDefault, &p.NewDefault
	woken := stack.Wake(subject.Program != "" || plan.SameCluster(old, now) != release.Same || old.Driver.Value != now.Driver.Value)
	p.Steps, p.Idle = placer.place(woken.Steps), woken.Idle
	judged := New(Stack{Plan: &p, Root: root.Name, Files: files, Delta: c.delta, Previewed: true})
	changes := judged.Changes()
	if problem, failed := judged.Failure(changes); failed {
		c.Failures = append(c.Failures, problem)
	}
	key := stackKey{subject, p.Stack}
	shown, repeated := c.previewed[key]
	// Two forms of one stack's preview may be given, and the first one counts.
	if !repeated {
		shown = map[string]bool{}
		c.previewed[key] = shown
		c.count(judged.Counts())
		c.Blind = append(c.Blind, judged.Blind(subject.Program == "" || head == nil || base == nil)...)
	}
	c.Changes = append(c.Changes, slices.DeleteFunc(changes, func(change release.Change) bool { return shown[plan.URN(change.Subject().Owner).Local()] })...)
	for _, step := range p.Steps {
		shown[step.Subject().URN.Local()] = true
	}
	c.Roots = append(c.Roots, root)
	if p.Hidden > 0 {
		c.Gaps = append(c.Gaps, release.Gap{
			Path: subject.File, Current: true,
			Reason: fmt.Sprintf("the preview of %s hides its unchanged resources: add --show-sames", root.Name),
		})
	}
}

// sideStack returns nil where a side has no such project, or cannot be evaluated.
func (c *comparison) sideStack(side *discover.Project, name string) *deploy.Stack {
	if side == nil || side.Err != nil {
		return nil
	}
	stack, err := deploy.Evaluate(side, name, nil)
	if err != nil {
		c.Gaps = append(c.Gaps, broken(err))
		return nil
	}
	c.Secrets = append(c.Secrets, stack.Secrets...)
	return stack
}

// withStackFiles adds what a preview lacks: the default provider's old settings.
// The preview's own configuration holds for what the files do not set.
func withStackFiles(p *plan.Plan, base, head *deploy.Stack) {
	was, is := &base.Default, &head.Default
	old, now := &p.OldDefault, &p.NewDefault
	for _, input := range [][4]*plan.Input{
		{&old.Context, &now.Context, &was.Context, &is.Context},
		{&old.Cluster, &now.Cluster, &was.Cluster, &is.Cluster},
		{&old.Driver, &now.Driver, &was.Driver, &is.Driver},
		{&old.Kubeconfig, &now.Kubeconfig, &was.Kubeconfig, &is.Kubeconfig},
		{&old.Identifier, &now.Identifier, &was.Identifier, &is.Identifier},
		{&old.Upsert, &now.Upsert, &was.Upsert, &is.Upsert},
		{&old.ServerSideApply, &now.ServerSideApply, &was.ServerSideApply, &is.ServerSideApply},
	} {
		if input[2].Set || input[3].Set {
			*input[0], *input[1] = *input[2], *input[3]
		}
	}
	if was.Kubeconfig.Set || is.Kubeconfig.Set || was.Context.Value != is.Context.Value {
		old.Endpoint, now.Endpoint = was.Endpoint, is.Endpoint
	}
}

type stackKey struct {
	project *discover.Project
	stack   string
}

// shown returns the resources in a stack's previews. The stack "" of a project
// without stack files stands for all of its stacks.
func (c *comparison) shown(p *discover.Project, stack string) (resources map[string]bool, previewed bool) {
	resources = map[string]bool{}
	for key, shown := range c.previewed {
		if key.project == p && (key.stack == stack || stack == "") {
			maps.Copy(resources, shown)
			previewed = true
		}
	}
	return resources, previewed
}

// needsNoStep reports whether a change is one that a preview can hide: the
// provider gets another context or driver, and the release is not replaced.
func needsNoStep(change *release.Change) bool {
	effect := cmp.Or(change.Move, change.Doubt)
	return effect != nil && !effect.InstallsFirst && effect.Outcome != release.Reinstalled &&
		(change.Differs | change.Unresolved).Has(release.Cluster|release.StorageDriver)
}
