package pulumi

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/compare"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// comparison is one call of Compare.
type comparison struct {
	release.Comparison
	parser   *Parser
	trees    release.Trees
	delta    *source.Delta
	projects []sides
	counts   release.Counts
	// allChanged returns every changed path, and changed those that a program may read.
	allChanged, changed func() []string
	// previewed holds, for each stack with a preview, the resources that it shows, by [plan.URN.Local].
	previewed map[stackKey]map[string]bool
}

// sides is a project in base and head. One of them may be nil.
type sides struct{ base, head *discover.Project }

func (s sides) subject() *discover.Project { return cmp.Or(s.head, s.base) }

type stackKey struct {
	project *discover.Project
	stack   string
}

func pairProjects(base, head []*discover.Project) []sides {
	type way = pair.Criterion[*discover.Project, string]
	var paired []sides
	for _, p := range pair.Match(base, head,
		way{Key: func(p *discover.Project) (string, bool) { return p.Dir + "\x00" + p.Name, true }},
		way{Key: func(p *discover.Project) (string, bool) { return p.Name, p.Name != "" }},
		way{Key: func(p *discover.Project) (string, bool) { return p.Dir, true }},
	) {
		paired = append(paired, sides{p.Before, p.After})
	}
	return paired
}

// inspect is [deploy.Inspect] for either side.
func (s sides) inspect() (releases, readsFiles bool) {
	for _, side := range []*discover.Project{s.base, s.head} {
		if side != nil {
			has, reads := deploy.Inspect(side)
			releases, readsFiles = releases || has, readsFiles || reads
		}
	}
	return releases, readsFiles
}

// evaluable reports whether each side that exists is a YAML program, or is too broken to tell.
func (s sides) evaluable() bool {
	return !slices.ContainsFunc([]*discover.Project{s.base, s.head}, func(p *discover.Project) bool {
		return p != nil && p.Program == "" && p.Err == nil
	})
}

// touchesProgram reports whether the change can bear on the releases of a YAML program.
func (c *comparison) touchesProgram(s sides) bool {
	releases, readsFiles := s.inspect()
	if !releases || s.base == nil || s.head == nil {
		return releases
	}
	return !discover.SameFiles(s.base, s.head) || readsFiles && source.ID(c.trees.Base, ".") != source.ID(c.trees.Head, ".")
}

// addProgram compares each stack of a YAML program.
func (c *comparison) addProgram(s sides) {
	if releases, _ := s.inspect(); !releases || !s.evaluable() {
		return
	}
	if s.base != nil && s.head != nil && s.base.Err == nil && s.head.Err == nil && s.base.Name != s.head.Name {
		c.Gaps = append(c.Gaps, release.Gap{
			Path: s.head.File, Current: true,
			Reason: "the project has a new name; its stacks are taken to follow with `pulumi stack rename`",
		})
	}
	for _, name := range stackNames(s.base, s.head) {
		shown, previewed := c.shown(s.subject(), name)
		judged := c.compareStack(s, name, previewed)
		if judged == nil {
			continue
		}
		changes := judged.Changes()
		if previewed {
			changes = slices.DeleteFunc(changes, func(change release.Change) bool {
				return !needsNoStep(&change) || shown[plan.URN(change.After.Owner).Local()]
			})
		} else {
			c.count(judged.Counts())
		}
		if !has(s.head, name) {
			abandon(changes)
		}
		c.Changes = append(c.Changes, changes...)
	}
}

// needsNoStep reports whether a change is one that a preview can hide: the
// provider gets another context or driver, and the release is not replaced.
func needsNoStep(change *release.Change) bool {
	effect := cmp.Or(change.Move, change.Doubt)
	return effect != nil && !effect.InstallsFirst && effect.Outcome != release.Reinstalled &&
		(change.Differs | change.Unresolved).Has(release.Cluster|release.StorageDriver)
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

func (c *comparison) count(counts release.Counts) {
	c.counts.Base += counts.Base
	c.counts.Head += counts.Head
}

// has reports whether a side has a stack. One without stack files has them all,
// since a stack needs no file.
func has(side *discover.Project, stack string) bool {
	return side != nil && (side.Stacks[stack] != "" || len(side.Stacks) == 0)
}

// compareStack returns nil, and notes why, if a side cannot be evaluated.
func (c *comparison) compareStack(s sides, name string, previewed bool) *compare.Stack {
	base, head, root := &deploy.Stack{}, &deploy.Stack{}, stackRoot(s.subject(), name)
	var baseErr, headErr *discover.Error
	if has(s.base, name) {
		base, baseErr = deploy.Evaluate(s.base, name, nil)
	}
	wasBroken := baseErr
	if baseErr != nil && !baseErr.Limit {
		base, baseErr = c.ancestor(s.base.File, name, baseErr)
	}
	if has(s.head, name) {
		head, headErr = deploy.Evaluate(s.head, name, base)
	}
	switch {
	case previewed && (headErr != nil || base == nil):
		return nil
	case headErr != nil:
		c.unjudged(s, name, wasBroken, headErr)
		return nil
	case base == nil:
		c.unjudged(s, name, baseErr, nil)
		return nil
	}
	p := deploy.Plan(base, head)
	if has(s.base, name) && has(s.head, name) && (s.base.Stacks[name] == "") != (s.head.Stacks[name] == "") {
		p.Assumes = "the stack is deployed from the side that has no file for it"
	}
	if has(s.head, name) && !previewed {
		c.Roots, c.Gaps = append(c.Roots, root), append(c.Gaps, imports(s.head, head)...)
	}
	c.Secrets = append(append(c.Secrets, base.Secrets...), head.Secrets...)
	return compare.New(compare.Stack{Plan: p, Root: root.Name, Files: distinct(slices.Concat(head.Files, base.Files)), Delta: c.delta})
}

// ancestor returns the stack as it was before it broke, or nil. The error is
// the fault of base, or the limit that ended the search.
func (c *comparison) ancestor(file, name string, fault *discover.Error) (*deploy.Stack, *discover.Error) {
	evaluate := func(tree fs.FS) (*deploy.Stack, *discover.Error) {
		if source.ID(tree, file) == "" {
			return &deploy.Stack{}, nil
		}
		earlier := c.parser.cache.Load(tree, file)
		if !has(earlier, name) {
			return &deploy.Stack{}, nil
		}
		return deploy.Evaluate(earlier, name, nil)
	}
	tree, err := source.LastWorking(c.trees.Ancestors, func(tree fs.FS) bool {
		_, err := evaluate(tree)
		return err == nil || err.Limit
	})
	switch {
	case err != nil:
		return nil, discover.NewError(fault.At, err)
	case tree == nil:
		return nil, fault
	default:
		return evaluate(tree)
	}
}

// unjudged reports why two sides of a stack cannot be compared. Either error may be nil.
func (c *comparison) unjudged(s sides, stack string, baseErr, headErr *discover.Error) {
	root := stackRoot(s.subject(), stack).Name
	if headErr != nil && (baseErr == nil || headErr.Limit && !baseErr.Limit) {
		c.fail(s.head, root, headErr)
		return
	}
	fault := cmp.Or(headErr, baseErr)
	if baseErr.Limit {
		fault = baseErr
	}
	c.Gaps = append(c.Gaps, broken(fault))
	edited := s.edited(c.changed(), stack)
	if edited == "" {
		edited = c.editedData(s.subject())
	}
	if edited == "" {
		return
	}
	edit := c.unread(root, edited, fmt.Sprintf("Stack %s cannot be evaluated: %s.", root, fault), "Correct that file, or "+makePreview+".")
	if fault.Limit {
		edit.Limit, edit.Remedy = fault.At.Path, "Make that file smaller, or "+makePreview+"."
	}
	c.Unread = append(c.Unread, edit)
}

// fail reports a fault once, however many stacks share it.
func (c *comparison) fail(p *discover.Project, root string, err *discover.Error) {
	if slices.ContainsFunc(c.Failures, func(known release.Problem) bool { return known.Location == err.At }) {
		return
	}
	c.Failures = append(c.Failures, release.Problem{
		Tool: release.Pulumi, Owner: root, Location: err.At, Files: distinct([]string{p.File, cmp.Or(p.Program, p.File), err.At.Path}),
		Message: fmt.Sprintf("Pulumi stack %s cannot be evaluated: %s.", root, err.Cause),
		Remedy:  "Fix the file. Until then, nothing is known of the stack's releases.",
	})
}

// abandon corrects the removals of a stack that is gone as a whole: no `pulumi up` is left to run.
func abandon(changes []release.Change) {
	for i := range changes {
		changes[i].Removal = &release.Effect{
			Outcome:  release.Orphaned,
			Detail:   "Its stack leaves the repository. Deleting the files uninstalls nothing.",
			Remedy:   "If the stack is still deployed, run `pulumi destroy` first, or hand the release over.",
			Cause:    changes[i].Removal.Cause,
			Harmless: true,
		}
	}
}
