package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/release"
)

const passPlan = "Pass its plans with --terraform-plan."

// addStacks names the edits to Terraform Stacks.
func (c *comparison) addStacks() {
	names := discover.EditedStacks(c.base.Tree, c.head.Tree)
	c.result.Gaps = discover.StackGaps(names)
	for _, name := range names {
		c.addFile(name, "It configures a Terraform Stack, and Stacks are not read.", "Look for a replaced helm_release in the Stack's plan.")
	}
}

func (c *comparison) addFile(name, reason, remedy string) {
	c.add(release.Comparison{Unread: []release.Unread{{
		Tool: release.Terraform, Edit: name, Reason: reason, Remedy: remedy, Location: c.delta.FirstEdit(name),
	}}})
}

func (c *comparison) addEncrypted(diff *rootDiff) {
	for _, name := range slices.Concat(diff.Base.Encrypted, diff.Head.Encrypted) {
		if c.delta.Differs(name) && diff.plan == nil && !diff.Head.Root.Example {
			c.addFile(name, "The file is encrypted.", "Pass a plan with --terraform-plan.")
		}
	}
}

// addUncompared names an edit that feeds a root which cannot be compared.
func (c *comparison) addUncompared(diff *rootDiff, err *source.Error) {
	files := slices.Concat(diff.Head.Files(), diff.Base.Files())
	if i := slices.IndexFunc(files, c.delta.Differs); i >= 0 {
		c.addUnloadable(diff, files[i], err)
	} else if i := slices.IndexFunc(c.delta.Changed(), func(name string) bool { return diff.Head.MayRead(name) || diff.Base.MayRead(name) }); i >= 0 {
		c.addUnloadable(diff, c.delta.Changed()[i], err)
	}
}

func (c *comparison) addUnloadable(diff *rootDiff, name string, err *source.Error) {
	root := diff.Head.Root
	if root.Example {
		return
	}
	edit := release.Unread{
		Tool: release.Terraform, Owner: root.Dir, Edit: name, Location: c.delta.FirstEdit(name), Files: []string{root.Dir},
		Reason: fmt.Sprintf("The root that reads it (%s) cannot be loaded: %s.", root.Name(), err), Remedy: "Correct that file.",
	}
	if err.Limit {
		edit.Remedy = "Make that smaller, or pass a plan with --terraform-plan."
		if diff.Base.MentionsHelm() || diff.Head.MentionsHelm() {
			edit.Limit = cmp.Or(err.At.Path, root.Dir)
		}
	}
	c.add(release.Comparison{Unread: []release.Unread{edit}})
}
