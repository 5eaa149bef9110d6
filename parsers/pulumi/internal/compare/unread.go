package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// addProgramsNotRun covers the programs in other languages than YAML: their stack files
// are compared, and an edit to their code is unread unless the stack has a preview.
func (c *comparison) addProgramsNotRun() {
	unpreviewed := false
	for _, project := range c.projects {
		if project.evaluable() && (project.hasReleases || project.subject().Err == nil) {
			continue
		}
		_, previewed := c.previewedResources(project.subject(), "")
		unpreviewed = unpreviewed || !previewed
		if !slices.ContainsFunc(c.changedSources(), project.holds) || !project.usesReleases() {
			continue
		}
		if !previewed {
			c.Gaps = append(c.Gaps, notRunGap(project.subject()))
		}
		c.addUnpreviewed(project)
		if project.base != nil && project.head != nil {
			c.compareStackFiles(project)
		}
	}
	if !unpreviewed {
		return
	}
	for _, name := range c.changedSources() {
		shared := !slices.ContainsFunc(c.projects, func(project projectPair) bool { return project.holds(name) })
		if shared && (c.cache.FileUsesReleases(c.trees.Head, name) || c.cache.FileUsesReleases(c.trees.Base, name)) {
			c.Gaps = append(c.Gaps, release.Gap{Path: name, Reason: "this code makes Helm releases and was not checked: for each stack that uses it, " + makePreview})
			c.Unread = append(c.Unread, c.unread("", name, "This code makes Helm releases, and is not run.", "For each stack that uses it, "+makePreview+"."))
		}
	}
}

// holds reports whether a file is one of the project's stack files, or lies in its folders.
func (project projectPair) holds(name string) bool {
	p := project.subject()
	return isStackFile(p, name) || source.Under(name, p.Dir) || p.ProgramDir != "" && source.Under(name, p.ProgramDir)
}

func isStackFile(p *discover.Project, name string) bool {
	for _, file := range p.Stacks {
		if file == name {
			return true
		}
	}
	return false
}

// changedIn returns the changed files that a project holds, and that a program may read.
func (c *comparison) changedIn(project projectPair) []string {
	return slices.DeleteFunc(slices.Clone(c.changedSources()), func(name string) bool { return !project.holds(name) })
}

// editedSource returns the changed file that most likely feeds a stack, or "". Code comes before data.
func (c *comparison) editedSource(project projectPair, stack string) string {
	own := slices.DeleteFunc(c.changedIn(project), func(name string) bool {
		isOfOtherStack := func(side *discover.Project) bool { return name != side.Stacks[stack] && isStackFile(side, name) }
		return slices.ContainsFunc(project.sides(), isOfOtherStack)
	})
	if len(own) == 0 {
		return ""
	}
	return own[max(0, slices.IndexFunc(own, discover.IsCode))]
}

// editedData returns a changed file, of any kind and in any folder, that a project's text names, or "".
func (c *comparison) editedData(p *discover.Project) string {
	changed := c.delta.Changed()
	for _, named := range deploy.NamedPaths(p) {
		if i := slices.IndexFunc(changed, func(name string) bool { return source.Under(name, named) }); i >= 0 {
			return changed[i]
		}
	}
	return ""
}

// addUnpreviewed reports as unread the edits that feed a stack which has no preview.
func (c *comparison) addUnpreviewed(project projectPair) {
	p := project.subject()
	var files []string
	stacks := map[string][]string{}
	for _, name := range stackNames(project.sides()...) {
		_, previewed := c.previewedResources(p, name)
		if file := c.editedSource(project, name); file != "" && !previewed {
			if stacks[file] == nil {
				files = append(files, file)
			}
			stacks[file] = append(stacks[file], stackRoot(p, name).Name)
		}
	}
	for _, file := range files {
		edit := c.unread(stacks[file][0], file, fmt.Sprintf("It feeds a %s program that makes Helm releases, and that is not run.", runtimeOf(p)),
			fmt.Sprintf("For %s, %s.", strings.Join(stacks[file], " and "), makePreview))
		edit.Files = c.changedIn(project)
		c.Unread = append(c.Unread, edit)
	}
}

func (c *comparison) unread(owner, file, reason, remedy string) release.Unread {
	return release.Unread{Tool: release.Pulumi, Owner: owner, Edit: file, Reason: reason, Remedy: remedy, Location: c.delta.FirstEdit(file)}
}

func (project projectPair) usesReleases() bool {
	return project.hasReleases || slices.ContainsFunc(project.sides(), (*discover.Project).UsesReleases)
}
