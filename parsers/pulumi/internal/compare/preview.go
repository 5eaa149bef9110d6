package compare

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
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
		project, err := c.projectOf(p, given.Dir)
		if err != nil {
			return fmt.Errorf("%s: %w", given.Name, err)
		}
		c.addPreviewStack(p, project)
	}
	return nil
}

// projectOf finds a preview's project. Where the repository has none of that
// name, it returns a placeholder in the top folder.
func (c *comparison) projectOf(p *preview.Stack, dir string) (projectPair, error) {
	candidates := slices.DeleteFunc(slices.Clone(c.projects), func(project projectPair) bool {
		if dir != "" {
			return project.subject().Dir != path.Clean(dir)
		}
		return project.subject().Name != p.Project && (p.Project != "" || len(c.projects) > 1)
	})
	for _, fits := range []func(projectPair) bool{
		func(project projectPair) bool { return project.subject().Stacks[p.Stack] != "" },
		func(project projectPair) bool {
			return c.locator(project).findsSources(p.Expand(func(plan.Op, *release.Install) bool { return true }))
		},
	} {
		if len(candidates) > 1 && slices.ContainsFunc(candidates, fits) {
			candidates = slices.DeleteFunc(candidates, func(project projectPair) bool { return !fits(project) })
		}
	}
	switch {
	case len(candidates) == 1:
		return candidates[0], nil
	case len(candidates) > 1:
		var dirs []string
		for _, project := range candidates {
			dirs = append(dirs, project.subject().Dir)
		}
		return projectPair{}, fmt.Errorf("the projects in %s are all named %s; pass the preview as DIR=FILE", strings.Join(dirs, " and "), p.Project)
	case dir != "":
		return projectPair{}, fmt.Errorf("%s holds no Pulumi.yaml", dir)
	default:
		c.Gaps = append(c.Gaps, release.Gap{
			Path: "Pulumi.yaml", Current: true,
			Reason: fmt.Sprintf("no project is named %q, so its stack files were not compared: pass the preview as DIR=FILE", p.Project),
		})
		return projectPair{head: &discover.Project{Tree: c.trees.Head, File: "Pulumi.yaml", Dir: ".", Err: &source.Error{}}}, nil
	}
}

func (c *comparison) addPreviewStack(stack *preview.Stack, project projectPair) {
	p, subject := stack.Plan, project.subject()
	root := release.Root{Tool: release.Pulumi, Name: rootName(cmp.Or(p.Project, subject.Name, subject.Dir), p.Stack), Path: subject.Dir, FoundBy: "preview"}
	base, head := c.evaluateSide(project.base, p.Stack), c.evaluateSide(project.head, p.Stack)
	files, locator := []string{subject.File}, c.locator(project)
	if head != nil {
		files, locator.declared = head.Files, head.States()
	}
	if base != nil && head != nil && hasStack(project.base, p.Stack) {
		withStackFiles(&p, base, head)
	}
	old, now := &p.OldDefault, &p.NewDefault
	defaultChanges := plan.SameCluster(old, now) != release.Same || old.Driver.Value != now.Driver.Value
	expanded := stack.Expand(func(op plan.Op, install *release.Install) bool {
		return subject.Program != "" || defaultChanges || c.trees.WantUpdates && (op == plan.Update || c.editsChart(subject, install))
	})
	p.Steps, p.Unmoved = locator.locate(expanded.Steps), expanded.Unmoved
	diff := newStackDiff(stackDiff{
		Plan: &p, root: root.Name, files: files, delta: c.delta, previewed: true, baseProgram: base.States(), headProgram: locator.declared,
	})
	changes := diff.changes()
	c.markDroppedByConfig(changes, project, p.Stack)
	if problem, failed := diff.previewFailure(changes); failed {
		c.Failures = append(c.Failures, problem)
	}
	key := stackKey{subject, p.Stack}
	shown, repeated := c.previewed[key]
	// Two forms of one stack's preview may be given, and the first one counts.
	if !repeated {
		shown = map[string]bool{}
		c.previewed[key] = shown
		diff.count(&c.counts)
		c.Updates = append(c.Updates, c.updates(diff, project)...)
		c.DeletedNamespaces = append(c.DeletedNamespaces, diff.deletedNamespaces()...)
		c.addUnjudged(diff)
		c.Blind = append(c.Blind, diff.hiddenHarm(subject.Program == "" || head == nil || base == nil)...)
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

// evaluateSide returns nil where a side has no such project, or cannot be evaluated.
func (c *comparison) evaluateSide(side *discover.Project, name string) *deploy.Stack {
	if !loaded(side) {
		return nil
	}
	stack, err := deploy.Evaluate(side, name, nil)
	if err != nil {
		c.Gaps = append(c.Gaps, brokenGap(err))
		return nil
	}
	c.Secrets = append(c.Secrets, stack.Secrets...)
	return stack
}

// withStackFiles adds what a preview lacks: the default provider's old settings.
// The preview's own configuration holds for what the files do not set.
func withStackFiles(p *plan.Plan, base, head *deploy.Stack) {
	inputs := func(s *plan.Settings) []*plan.Input {
		return []*plan.Input{&s.Context, &s.Cluster, &s.Driver, &s.Kubeconfig, &s.Identifier, &s.Upsert, &s.ServerSideApply}
	}
	inBase, inHead, old, now := &base.Default, &head.Default, &p.OldDefault, &p.NewDefault
	for i, before := range inputs(inBase) {
		if after := inputs(inHead)[i]; before.Set || after.Set {
			*inputs(old)[i], *inputs(now)[i] = *before, *after
		}
	}
	if inBase.Kubeconfig.Set || inHead.Kubeconfig.Set || inBase.Context.Value != inHead.Context.Value {
		old.Endpoint, now.Endpoint = inBase.Endpoint, inHead.Endpoint
	}
}

type stackKey struct {
	project *discover.Project
	stack   string
}

// previewedResources returns the resources in a stack's previews. The stack "" of a project
// without stack files stands for all of its stacks.
func (c *comparison) previewedResources(p *discover.Project, stack string) (resources map[string]bool, previewed bool) {
	resources = map[string]bool{}
	for key, shown := range c.previewed {
		if key.project == p && (key.stack == stack || stack == "") {
			maps.Copy(resources, shown)
			previewed = true
		}
	}
	return resources, previewed
}

// hiddenFromPreview reports whether a change is one that a preview can hide: the
// provider gets another context or driver, and the release is not replaced.
func hiddenFromPreview(change *release.Change) bool {
	effect := cmp.Or(change.Move, change.Doubt)
	return effect != nil && !effect.InstallsFirst && effect.Outcome != release.Reinstalled && touchesProvider(change)
}
