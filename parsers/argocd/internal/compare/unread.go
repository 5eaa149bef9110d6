package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// unreadOf takes nil too.
func unreadOf(owner *deploy.Owner) (parts []deploy.Unread) {
	for i := 0; owner != nil && i < len(owner.Outputs); i++ {
		parts = append(parts, owner.Outputs[i].Unread...)
	}
	return parts
}

func (d *diff) isSame(old, now deploy.Unread) bool {
	return old.Name == now.Name && old.Version == now.Version && old.Path == now.Path && d.editUnder(now.Path) == ""
}

// editUnder returns a changed file at or below a path that may affect an object, or "".
func (c *comparison) editUnder(dir string) string {
	if dir == "" || source.ID(c.trees.Base, dir) == source.ID(c.trees.Head, dir) {
		return ""
	}
	changed := c.lines.Changed()
	if i := slices.IndexFunc(changed, func(name string) bool { return source.Under(name, dir) && c.matters(name) }); i >= 0 {
		return changed[i]
	}
	return ""
}

// reportUnread reports each edit to what cannot be read, and to the owner of such a thing.
func (d *diff) reportUnread() {
	for _, p := range d.owners {
		was, is := p.Before, p.After
		old, now := unreadOf(was), unreadOf(is)
		for _, part := range now {
			i := slices.IndexFunc(old, func(other deploy.Unread) bool { return other.Name == part.Name })
			isOld := slices.ContainsFunc(old, func(other deploy.Unread) bool { return d.isSame(other, part) })
			switch {
			case was == nil && part.Err == nil:
			case !isOld && i >= 0:
				d.unread(is, part, edited(old[i], part), d.causeOfUnread(was, is, old[i], part))
			case !isOld && (was == nil || d.holdsRelease(was) || part.Err != nil || len(old) > 0):
				d.unread(is, part, part.Name, d.causeOfUnread(was, is, deploy.Unread{}, part))
			case isOld && !part.Selects && d.isRedirected(was, is):
				d.unread(is, part, fmt.Sprintf("what %s deploys from %s", is, part.Name), d.causeOfUnread(was, is, part, part))
			}
		}
		for _, part := range old {
			if !slices.ContainsFunc(now, func(other deploy.Unread) bool { return other.Name == part.Name }) && !part.Selects && d.blockedBy(was) == nil && d.leaving(was, nil, 0).state != kept {
				d.unread(was, part, fmt.Sprintf("the removal of %s from %s", part.Name, was), d.causeOfGone(was, part))
			}
		}
		if was != nil && is != nil {
			d.reportPinned(is)
		}
	}
}

func edited(old, now deploy.Unread) string {
	if old.Version == now.Version || strings.ContainsAny(old.Version+now.Version, "{[\n") || now.Selects {
		return now.Name
	}
	return fmt.Sprintf("%s %s -> %s", now.Name, cmp.Or(old.Version, "HEAD"), cmp.Or(now.Version, "HEAD"))
}

// isRedirected reports whether an Application that stays sends its objects elsewhere, or is made anew.
func (d *diff) isRedirected(was, is *deploy.Owner) bool {
	if was.IsTop() {
		return false
	}
	t := d.transferOf(was, is, 0)
	return was.Cluster().Compare(is.Cluster()) != release.Same || was.DestinationNamespace() != is.DestinationNamespace() ||
		t != nil && cascade(was, t.fate, nil).state != kept
}

// reportPinned reports the edits to a folder that is deployed only from another revision.
func (d *diff) reportPinned(app *deploy.Owner) {
	for _, output := range app.Outputs {
		if name := d.editUnder(output.Pinned); name != "" && !d.isRead(output.Pinned) {
			d.addUnread(release.Unread{
				Owner: app.ID(), Edit: name, Location: d.lines.FirstEdit(name),
				Reason: fmt.Sprintf("%s reads this folder at another revision, so the edit takes effect when that moves.", app),
				Remedy: "If changes are merged into that branch, list it under `argocd.branches` in .helmguard.yaml.",
			})
		}
	}
}

// isRead reports whether an Application renders a folder from the commit under test.
func (c *comparison) isRead(dir string) bool {
	if c.readFolders == nil {
		c.readFolders = map[string]bool{}
		for _, root := range c.head.Roots {
			for output := range root.Outputs() {
				c.readFolders[output.Dir] = true
			}
		}
	}
	return c.readFolders[dir]
}

func (d *diff) unread(owner *deploy.Owner, part deploy.Unread, edit string, at release.Location) {
	remedy := "Compare what `argocd app diff` shows before you merge."
	switch {
	case part.Err != nil:
		remedy = remote.FailureRemedy
	case part.Fetchable:
		remedy = "Run with --fetch, or give a clone with --source. If that URL is this repository, list it under `argocd.urls` in .helmguard.yaml."
	case part.Selects:
		remedy = "Compare what `argocd appset generate` gives for both sides."
	}
	d.addUnread(release.Unread{
		Owner: owner.ID(), Edit: edit, Location: at, Reason: "It is not read, since " + part.Reason + ".", Remedy: remedy,
		Files: cause.Paths(owner.Spans()), Requested: part.Err != nil,
	})
}

// addUnread reports an edit once, however many installations share it.
func (c *comparison) addUnread(edit release.Unread) {
	if key := [2]string{edit.Edit, edit.Location.String()}; !c.reported[key] {
		edit.Tool = release.ArgoCD
		c.reported[key], c.result.Unread = true, append(c.result.Unread, edit)
	}
}
