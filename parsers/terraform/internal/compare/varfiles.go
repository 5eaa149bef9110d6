package compare

import (
	"fmt"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// addVarFiles names the edits to variable files that were compared in no root, or
// only under other files that override them.
func (c *comparison) addVarFiles(diffs []*rootDiff) {
	for _, file := range discover.EditedVarFiles(c.base.Tree, c.head.Tree) {
		if slices.ContainsFunc(diffs, func(d *rootDiff) bool {
			return d.isUnit() && slices.Contains(slices.Concat(d.Base.Files(), d.Head.Files()), file.Path)
		}) {
			continue
		}
		users := slices.Concat(c.base.Loading(file.Path, c.baseRoots), c.head.Loading(file.Path, c.headRoots))
		if len(users) == 0 {
			c.addUnusedVarFile(file)
			continue
		}
		dir := users[0].Dir
		notOverridden := func(root discover.Root) bool {
			return len(root.VarFiles) == 0 || slices.Contains(root.VarFiles, file.Path)
		}
		if path.Dir(file.Path) == dir && !c.head.IsConfigured(dir) && !slices.ContainsFunc(users, notOverridden) {
			c.addIfHarmful(file.Path, dir, nil, "Each environment of "+dir+" overrides it, and an apply without -var-file was not judged.")
		}
	}
}

func (c *comparison) addUnusedVarFile(file discover.EditedVarFile) {
	var dirs []string
	for _, root := range c.headRoots {
		if !root.Example && !root.IsUnit() && c.head.Declares(root.Dir, file) && !slices.Contains(dirs, root.Dir) {
			dirs = append(dirs, root.Dir)
		}
	}
	// A file is for the folder that it lies in if that declares its variables, even if it has no release.
	if nearest := c.head.NearestModule(file.Path); c.head.Declares(nearest, file) {
		dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir != nearest })
	}
	for _, dir := range dirs {
		if file.Variables == nil {
			c.addFile(file.Path, "This variable file is encrypted, or does not parse.", "Pass a plan with --terraform-plan.")
			return
		}
		c.addIfHarmful(file.Path, dir, []string{file.Path}, "No root is known to use this variable file.")
	}
}

// addIfHarmful evaluates a folder with further variable files, and names the edits of one file that would harm a release.
func (c *comparison) addIfHarmful(name, dir string, varFiles []string, reason string) {
	var sides []*deploy.Snapshot
	for _, side := range []discover.Side{c.base, c.head} {
		root := discover.Root{Dir: dir, VarFiles: slices.DeleteFunc(slices.Clone(varFiles), func(name string) bool { return source.ID(side.FS, name) == "" })}
		if !side.Has(dir) {
			return
		}
		if sides = append(sides, deploy.Evaluate(side.Tree, root)); sides[len(sides)-1].Err != nil {
			return
		}
	}
	found := c.harmfulChanges(sides[0], sides[1], c.delta)
	if source.ID(c.trees.Base, name) == "" {
		// What base needed and did not have came from elsewhere, and a new file may just restate it.
		found = release.Comparison{Changes: slices.DeleteFunc(found.Changes, func(change release.Change) bool {
			return change.Doubt != nil || change.After == nil && slices.ContainsFunc(sides[0].Releases, func(r *deploy.Release) bool {
				return r.Owner == change.Before.Owner && r.Presence == eval.Possible
			})
		})}
	}
	covered := causesOf(c.result)
	for _, at := range causesOf(found) {
		if at.Path == name && !slices.Contains(covered, at) {
			c.add(release.Comparison{Unread: []release.Unread{{
				Tool: release.Terraform, Edit: name, Location: at, Files: []string{dir},
				Reason: fmt.Sprintf("%s Applied to %s, this line may move or remove a release.", reason, dir),
				Remedy: "List the environments of " + dir + " under terraform.roots in the configuration.",
			}}})
			return
		}
	}
}

func causesOf(found release.Comparison) []release.Location {
	var causes []release.Location
	for i := range found.Changes {
		if harm := firstHarm(&found.Changes[i]); harm != nil {
			causes = append(causes, harm.Cause)
		}
	}
	for _, problem := range found.Blind {
		causes = append(causes, problem.Location)
	}
	for _, edit := range found.Unread {
		causes = append(causes, edit.Location)
	}
	return causes
}
