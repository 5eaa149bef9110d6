package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/deploy"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/render"
	"github.com/helmguard/helmguard/release"
)

const compareLists = "Compare what `helmfile list` gives for both sides."

func isAmong(part deploy.Unread, parts []deploy.Unread) bool {
	return slices.ContainsFunc(parts, func(other deploy.Unread) bool { return other.Name == part.Name && other.Version == part.Version })
}

// reportUnread reports each edit to what a root reads, and helmguard does not. Either side may be nil.
func (c *comparison) reportUnread(was, is *deploy.Root) {
	var old, now []deploy.Unread
	if was != nil {
		old = was.Unread
	}
	if is != nil {
		now = is.Unread
	}
	// Values matter only if an identity, or whether a release is installed, may depend on them.
	dependsOnValues := slices.ContainsFunc(slices.Concat(was.Releases(), is.Releases()), func(e *deploy.Entry) bool {
		return e.Doubt().InDoubt() || token.In(fmt.Sprint(e.Key())) || valueAssumes(e.Name)+valueAssumes(e.Namespace)+valueAssumes(e.Context) != ""
	})
	report := func(part deploy.Unread, edit string, inBase bool) {
		at := c.causeOf(trace{}, trace{origins: []*render.Origin{part.At}})
		if inBase {
			at = c.causeOf(trace{origins: []*render.Origin{part.At}}, trace{})
		}
		if c.delta.Differs(part.Name) {
			at = c.delta.FirstEdit(part.Name)
		}
		if at.Path == "" {
			at = (&diff{comparison: c, was: was, is: is}).nearestEdit(part.At.At, inBase)
		}
		unread := release.Unread{
			Owner: cmp.Or(is, was).Name, Edit: edit, Location: cmp.Or(at, part.At.At), Reason: "It is not read, since " + part.Reason + ".", Remedy: compareLists,
			Requested: part.Remote.Failure() != nil,
		}
		if unread.Requested {
			unread.Remedy = remote.FailureRemedy
		} else if part.Remote != nil {
			unread.Remedy = "Run with --fetch, or give a clone with --source."
		}
		if !part.OnlyValues || dependsOnValues {
			c.addUnread(unread)
		}
	}
	for _, part := range now {
		i := slices.IndexFunc(old, func(other deploy.Unread) bool { return other.Name == part.Name })
		switch {
		case part.Remote.Failure() == nil && (isAmong(part, old) || was == nil || i < 0 && !part.OnlyValues && !removesAny(was, is)):
		case i >= 0 && part.Remote != nil && refOf(old[i]) != refOf(part):
			report(part, fmt.Sprintf("%s %s -> %s", part.Name, refOf(old[i]), refOf(part)), false)
		case c.editedFile(was, is) != "":
			report(part, part.Name, false)
		}
	}
	for _, part := range old {
		if !slices.ContainsFunc(now, func(other deploy.Unread) bool { return other.Name == part.Name }) {
			report(part, "the removal of "+part.Name, true)
		}
	}
}

// removesAny reports whether head has fewer releases, which something new that is not read may now declare.
func removesAny(was, is *deploy.Root) bool { return len(is.Releases()) < len(was.Releases()) }

func refOf(part deploy.Unread) string {
	if part.Remote == nil {
		return "none"
	}
	return cmp.Or(part.Remote.Ref, "HEAD")
}

// reportUndecided reports a release that stays, where something unknown newly decides whether it does, or a secret behind its identity changes.
func (d *diff) reportUndecided(before, after *deploy.Entry) {
	report := func(edit, reason string, was, is trace) {
		if at := d.causeOf(was, is); at.Path != "" && d.head.Others.Declare(after) == nil && !d.head.Others.AreSeededBy(after.State) {
			d.addUnread(release.Unread{Owner: after.Model().Owner, Edit: edit, Location: at, Reason: reason, Remedy: compareLists})
		}
	}
	switches := func(e *deploy.Entry) trace {
		return trace{state: e.State, origins: slices.Concat(e.Installed.From, e.Condition.From, []*render.Origin{e.Written.Guard})}
	}
	if unknown := after.Doubt().Unknown; unknown != "" && unknown != before.Doubt().Unknown {
		report(fmt.Sprintf("whether release %s stays installed", after.Model().Identity), "That now depends on "+unknown+", which is not known offline.", switches(before), switches(after))
	}
	for _, field := range []release.Field{release.Cluster, release.Namespace, release.Name} {
		was, is := fields[field](before), fields[field](after)
		if strings.Contains(token.Show(is.String()), "secret.") && secretsOf(was) != secretsOf(is) {
			report(fmt.Sprintf("the %s of release %s", field, after.Model().Identity), "It comes from a secrets file, whose value changes.", traceOf(before, was), traceOf(after, is))
		}
	}
}

// secretsOf returns what is written for the secrets that a value is made of.
func secretsOf(v *render.Value) (written string) {
	direct, _, _ := chainOf(&v.Origin)
	for _, o := range direct {
		if o.Key != "" {
			written += o.Text + "\n"
		}
	}
	return written
}

// addUnread reports an edit once, however many environments share it.
func (c *comparison) addUnread(edit release.Unread) {
	if key := [2]string{edit.Edit, edit.Location.String()}; !c.reported[key] {
		edit.Tool, c.touched = release.Helmfile, true
		c.reported[key], c.result.Unread = true, append(c.result.Unread, edit)
	}
}
