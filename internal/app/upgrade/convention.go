package upgrade

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/release"
)

// judgeByConvention tells from the values alone what most charts would do.
func (u *upgrade) judgeByConvention() {
	// A claim that is pruned says more.
	explained := slices.ContainsFunc(u.comparison.Changes, func(c release.Change) bool {
		return c.DataLoss != nil && c.Before.Identity == u.Before.Identity
	})
	if explained {
		return
	}
	base, head := u.values()
	c := convention{release: u.Before, base: base, head: head, otherChart: u.chartChanges(), keepsDropped: u.KeepsDropped}
	for _, at := range base.Differences(head) {
		if detail, remedy := c.judge(at); detail != "" {
			effect := &release.Effect{
				Outcome: release.UnknownOutcome, Cause: u.valueLocation(at, base, head), Detail: detail,
				Remedy:  "Run with --fetch to see what the chart does. Or restore the line" + remedy + ".",
				Assumes: cmp.Or(u.Assumes, "the chart, which is not at hand, follows Helm's convention"),
			}
			u.add(release.Change{Renaming: effect}, effect)
			return
		}
	}
}

// convention is how the chart of `helm create`, and most others, name their objects.
type convention struct {
	release    *release.Release
	base, head chart.Values
	otherChart bool
	// keepsDropped is set where nothing is deleted under its old name.
	keepsDropped bool
}

const maxFullName = 63

// deleter names what deletes an object that leaves the manifest, and the mark that stops it.
func (c convention) deleter() (tool, mark string) {
	if c.release.Install.Templated {
		return c.release.Tool.Title(), kube.KeepInArgoCD
	}
	return "Helm", kube.ResourcePolicy + ": keep"
}

func (c convention) renames() string {
	if c.keepsDropped {
		return "Each is made anew, a PVC too, and the old one stays until someone prunes it."
	}
	tool, _ := c.deleter()
	return tool + " deletes each under its old name, a PVC too."
}

// judge returns what the edit of one value seems to do, or "".
func (c convention) judge(at chart.Path) (detail, remedy string) {
	parent, key := at.Split()
	old, oldKnown := c.text(c.base, at)
	now, nowKnown := c.text(c.head, at)
	if !kube.NamesObjects(key) || !oldKnown || !nowKnown || old == now || !c.staysEnabled(parent) {
		return "", ""
	}
	// An override that comes or goes with another chart may be what keeps the old names.
	if c.otherChart && (old == "" || now == "") && key != kube.ExistingClaim {
		return "", ""
	}
	switch namespace := c.release.Namespace.String(); key {
	case kube.ExistingClaim:
		if old == "" && c.base[parent.Child("size")] != "" && c.head[parent.Child("size")] == "" && !c.keeps(parent) {
			tool, mark := c.deleter()
			return fmt.Sprintf("With %s, the chart no longer makes its own PVC, and %s deletes that.", at, tool), ", and first have the chart mark its PVC `" + mark + "`"
		}
	case kube.NamespaceOverride:
		if old, now = cmp.Or(old, namespace), cmp.Or(now, namespace); old != now {
			return fmt.Sprintf("With %s, objects move from namespace %s to %s. %s", at, old, now, c.renames()), ""
		}
	default:
		return c.judgeName(parent)
	}
	return "", ""
}

// judgeName compares the names that the values under a path give.
func (c convention) judgeName(under chart.Path) (detail, remedy string) {
	oldName, oldFull, oldKnown := c.names(c.base, under)
	name, full, known := c.names(c.head, under)
	switch {
	case !oldKnown || !known:
	case oldFull != full:
		return fmt.Sprintf("The full name changes from %s to %s, and with it the names of objects. %s", oldFull, full, c.renames()),
			fmt.Sprintf(", or set %s to %s", under.Child(kube.FullnameOverride), oldFull)
	case oldName != name:
		return fmt.Sprintf("The name in the selectors changes from %s to %s. A selector is immutable, so the upgrade fails.", oldName, name), ""
	}
	return "", ""
}

// names returns the chart's name and the full name. A subchart's name is taken to be its key.
func (c convention) names(values chart.Values, under chart.Path) (name, full string, known bool) {
	_, chartName := under.Split()
	if under == "" {
		chartName, _ = c.release.Chart.Text()
	}
	name, nameKnown := c.text(values, under.Child(kube.NameOverride))
	full, fullKnown := c.text(values, under.Child(kube.FullnameOverride))
	own := c.release.Name.String()
	switch name = cmp.Or(name, chartName); {
	case full != "":
	case strings.Contains(own, name):
		full = own
	default:
		full = own + "-" + name
	}
	return name, strings.TrimSuffix(full[:min(len(full), maxFullName)], "-"), nameKnown && fullKnown && name != ""
}

// text returns a value with the release's name filled in, and false if it is some other template.
func (c convention) text(values chart.Values, at chart.Path) (string, bool) {
	text := releaseField.ReplaceAllStringFunc(values.Text(at), func(action string) string {
		if strings.Contains(action, "Namespace") {
			return c.release.Namespace.String()
		}
		return c.release.Name.String()
	})
	return text, !strings.Contains(text, "{{")
}

var releaseField = regexp.MustCompile(`\{\{-?\s*\$?\.Release\.Name(space)?\s*-?\}\}`)

// staysEnabled is false for a part that is switched on, or is off: it has no objects to rename.
func (c convention) staysEnabled(under chart.Path) bool {
	for ; under != ""; under, _ = under.Split() {
		if enabled := under.Child("enabled"); c.base[enabled] != c.head[enabled] || c.base[enabled] == "false" {
			return false
		}
	}
	return true
}

// keeps reports whether base seems to have the claim under a path kept. Charts spell that in many ways.
func (c convention) keeps(under chart.Path) bool {
	if install := c.release.Install; install.Templated {
		return c.keepsDropped || strings.Contains(fmt.Sprintf("%s %s %s", install.Values, install.PostRenderers, install.Annotations), "Prune=false")
	}
	for at, value := range c.base {
		_, key := at.Split()
		if at.Under(under) && (value == `"keep"` || value == "true" && (key == "retain" || key == "keep" || key == "skipuninstall")) {
			return true
		}
	}
	install := c.release.Install
	return strings.Contains(fmt.Sprintf("%s %s", install.PostRenderers, install.Annotations), "resource-policy")
}
