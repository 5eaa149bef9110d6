package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/release"
)

const passPlan = "Pass its plans with --terraform-plan."

// addUnreadFiles names the edits to Stacks, and to Terragrunt's files unless there are plans.
func (c *comparer) addUnreadFiles(planned bool) {
	names := discover.EditedUnread(c.base.Tree, c.head.Tree)
	c.result.Gaps = discover.UnreadGaps(names)
	for _, name := range names {
		if discover.IsStack(name) {
			c.addFile(name, "It configures a Terraform Stack, and Stacks are not read.", "Look for a replaced helm_release in the Stack's plan.")
		} else if !planned {
			c.addFile(name, "Terragrunt is not read.", passPlan)
		}
	}
}

func (c *comparer) addFile(name, reason, remedy string) {
	c.add(release.Comparison{Unread: []release.Unread{{
		Tool: release.Terraform, Edit: name, Reason: reason, Remedy: remedy, Location: c.delta.FirstEdit(name),
	}}})
}

func (c *comparer) addEncrypted(step *Step) {
	for _, name := range slices.Concat(step.Base.Encrypted, step.Head.Encrypted) {
		if c.isChanged(name) && !step.Planned() && !step.Head.Root.Sample {
			c.addFile(name, "The file is encrypted.", "Pass a plan with --terraform-plan.")
		}
	}
}

// unjudged names an edit that feeds a root which cannot be compared.
func (c *comparer) unjudged(step *Step, fault *config.Fault) {
	var files []string
	for _, side := range []*deploy.Snapshot{step.Head, step.Base} {
		if side.Exists() {
			files = append(files, side.Files()...)
		}
	}
	if i := slices.IndexFunc(files, c.isChanged); i >= 0 {
		c.unread(step, files[i], fault)
	} else if i := slices.IndexFunc(c.changed(), func(name string) bool { return step.Head.MayRead(name) || step.Base.MayRead(name) }); i >= 0 {
		c.unread(step, c.changed()[i], fault)
	}
}

func (c *comparer) unread(step *Step, name string, fault *config.Fault) {
	root := step.Head.Root
	if root.Sample {
		return
	}
	edit := release.Unread{
		Tool: release.Terraform, Owner: root.Dir, Edit: name, Location: c.delta.FirstEdit(name), Files: []string{root.Dir},
		Reason: fmt.Sprintf("It feeds %s, which cannot be loaded: %s.", root.Name(), fault), Remedy: "Correct that file.",
	}
	if fault.Limit {
		edit.Remedy = "Make that smaller, or pass a plan with --terraform-plan."
		if step.Base.MentionsHelm() || step.Head.MentionsHelm() {
			edit.Limit = cmp.Or(fault.At.Filename, root.Dir)
		}
	}
	c.add(release.Comparison{Unread: []release.Unread{edit}})
}
