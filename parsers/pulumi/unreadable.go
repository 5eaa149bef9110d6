package pulumi

import (
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/judge"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/program"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/project"
	"github.com/helmguard/helmguard/release"
)

// addUnreadable covers the programs that cannot be evaluated: their stack files
// are compared, and a change to their code is a gap unless it has a preview.
func (c *comparison) addUnreadable() {
	changed := sync.OnceValue(func() []string {
		return slices.DeleteFunc(source.Changed(c.trees.Base, c.trees.Head), func(name string) bool { return !project.FeedsProgram(name) })
	})
	unpreviewed := false
	for _, s := range c.projects {
		if releases, _ := s.inspect(); s.evaluable() && (releases || s.subject().Err == nil) {
			continue
		}
		_, previewed := c.shown(s.subject(), "")
		unpreviewed = unpreviewed || !previewed
		if !s.touchedBy(changed()) || !s.usesReleases() {
			continue
		}
		if !previewed {
			c.Gaps = append(c.Gaps, unreadable(s.subject()))
		}
		if s.base != nil && s.head != nil {
			c.compareStackFiles(s)
		}
	}
	if !unpreviewed {
		return
	}
	for _, name := range changed() {
		shared := !slices.ContainsFunc(c.projects, func(s sides) bool { return s.touchedBy([]string{name}) })
		if shared && (c.parser.cache.FileUsesReleases(c.trees.Head, name) || c.parser.cache.FileUsesReleases(c.trees.Base, name)) {
			c.Gaps = append(c.Gaps, release.Gap{Path: name, Reason: "this code makes Helm releases and was not checked: for each stack that uses it, " + makePreview})
		}
	}
}

func (s sides) touchedBy(changed []string) bool {
	p := s.subject()
	return slices.ContainsFunc(changed, func(name string) bool {
		for _, file := range p.Stacks {
			if file == name {
				return true
			}
		}
		return source.Under(name, p.Dir) || p.ProgramDir != "" && source.Under(name, p.ProgramDir)
	})
}

func (s sides) usesReleases() bool {
	releases, _ := s.inspect()
	return releases || s.head != nil && s.head.UsesReleases() || s.base != nil && s.base.UsesReleases()
}

// compareStackFiles reports the default providers that change in stacks without a preview.
func (c *comparison) compareStackFiles(s sides) {
	for _, name := range stackNames(s.head) {
		if _, previewed := c.shown(s.head, name); previewed || s.base.Stacks[name] == "" && name != "" {
			continue
		}
		root := stackRoot(s.head, name).Name
		base, baseErr := program.Evaluate(s.base, name, nil)
		head, headErr := program.Evaluate(s.head, name, nil)
		switch {
		case baseErr != nil:
			c.Gaps = append(c.Gaps, broken(baseErr))
		case headErr != nil:
			c.fail(s.head, root, headErr)
		default:
			c.Secrets = append(append(c.Secrets, base.Secrets...), head.Secrets...)
			judged := judge.New(judge.Stack{Plan: program.Plan(base, head), Root: root, Files: head.Files, Delta: c.delta})
			if problem, ok := judged.Unseen("Restore the setting. To see which releases it harms, " + makePreview + "."); ok {
				c.Blind = append(c.Blind, problem)
			}
		}
	}
}
