package compare

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// addUpdate states the upgrade of a release that stays, unless Helm gets the same as before.
func (c *comparison) addUpdate(before, after *deploy.Entry, by string) {
	if len(c.delta.Changed()) == 0 || !before.Installs() || !after.Installs() {
		return
	}
	was, is := c.base.installs.Of(before), c.head.installs.Of(after)
	update := release.Update{PairedBy: by, ReusesValues: after.ReusesValues()}
	if i := slices.IndexFunc(is.Unreadable, func(values [2]string) bool { return !slices.Contains(was.Unreadable, values) }); i >= 0 {
		update.Unread = is.Unreadable[i][0]
	}
	differs := was != is && !install.Equal(&was.Install, &is.Install) || c.charts.ChartEdited(&was.Install, &is.Install)
	c.touched = c.touched || differs || was != is && slices.ContainsFunc(slices.Concat(was.Paths, is.Paths), c.delta.Differs)
	if c.checkValues(before, after) || !c.trees.WantUpdates || !differs && update.Unread == "" {
		return
	}
	// Only counting a version is not worth asking whose release it is.
	if is.ChartPath == "" && !c.trees.PullsCharts && update.Unread == "" && reflect.DeepEqual(was.Values, is.Values) {
		if key := [2]string{"not rendered", after.Model().Declared.String()}; !c.reported[key] && !after.State.IsBootstrap() {
			c.reported[key] = true
			c.result.SkippedUpdates++
		}
		return
	}
	if c.head.Others.Declare(after) != nil || c.head.Others.AreSeededBy(after.State) {
		return
	}
	update.Before, update.After, update.Assumes = c.model(c.base, before), c.model(c.head, after), assumption(before, after)
	if after.Spec.String("updateStrategy") == "reinstallIfForbidden" {
		update.UninstalledBy = "updateStrategy: reinstallIfForbidden"
	}
	c.result.Updates = append(c.result.Updates, update)
}

// checkValues reports a release whose values newly fail, and whether it did. Before may be nil.
func (c *comparison) checkValues(before, after *deploy.Entry) bool {
	is := c.head.installs.Of(after)
	if is.Err == nil || !after.Installs() || before != nil && c.base.installs.Of(before).Err.Invalid() && !is.Err.Limit {
		return false
	}
	at := c.edit(is.Err.At, false)
	if i := slices.IndexFunc(is.Paths, c.delta.Differs); at.Path == "" && i >= 0 {
		at = c.delta.FirstEdit(is.Paths[i])
	}
	if name := c.editedFile(after.Root); at.Path == "" && name != "" {
		at = cmp.Or(c.edit(after.Name.At, false), c.delta.FirstEdit(name))
	}
	if at.Path == "" {
		return false
	}
	problem := release.Problem{
		Owner: after.Model().Owner, Location: at, Files: slices.Concat(is.Paths, after.Root.Paths), Confidence: after.Root.Confidence,
		Message:   fmt.Sprintf("The values of release %s do not render: %s. Its sync fails.", after.Model().Identity, prose.Reason(is.Err, at)),
		NoRelease: c.head.Others.AreSeededBy(after.State), Assumes: assumption(after),
	}
	if is.Missing != "" && source.ID(c.trees.Base, is.Missing) == "" {
		problem.Assumes = cmp.Or(problem.Assumes, "nothing makes that file before the sync")
	}
	c.addFailure(problem, is.Err)
	return true
}
