package compare

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

type (
	rootPair  = pair.Pair[*deploy.Root]
	ownerPair = pair.Pair[*deploy.Owner]
)

// diff compares one installation of Argo CD.
type diff struct {
	*comparison
	// name is that of a separate installation, and else "".
	name   string
	owners []ownerPair
	// other holds the counterpart of each owner of either side.
	other    map[*deploy.Owner]*deploy.Owner
	failures memo.Map[*deploy.Owner, *source.Error]
	touched  map[*deploy.Owner]bool
	// holders are the owners that lead to a release.
	holders map[*deploy.Owner]bool
	losses  *losses

	changes []release.Change
	updates []release.Update
	// subjects holds the Application of each release in them.
	subjects map[*release.Release]*deploy.Owner
}

var sameRootName = pair.Criterion[*deploy.Root, string]{Key: func(root *deploy.Root) (string, bool) { return root.Name, true }}

// installations sorts the roots of both sides by the installation that they belong to.
func (c *comparison) installations(base, head []*deploy.Root) (diffs []*diff) {
	var names memo.Map[*deploy.Root, map[string]int]
	namesOf := func(root *deploy.Root) map[string]int {
		return names.Get(root, func() map[string]int { return ownerNames(root) })
	}
	score := func(before, after *deploy.Root) float64 {
		shared := pair.Similarity(namesOf(before), namesOf(after))
		// Environments may have the same Applications, and then only their paths tell them apart.
		return shared * (1 + pair.Similarity(counts(strings.Split(before.Name, "/")), counts(strings.Split(after.Name, "/")))/8)
	}
	pairs := pair.Match(base, head, sameRootName,
		pair.Criterion[*deploy.Root, string]{Key: func(root *deploy.Root) (string, bool) { return path.Base(root.Name), true }, Score: score},
		pair.Criterion[*deploy.Root, string]{Key: func(*deploy.Root) (string, bool) { return "", true }, Score: score})
	groups := map[string][]rootPair{}
	var alone []rootPair
	for _, p := range pairs {
		if p.Before == nil || p.After == nil {
			alone = append(alone, p)
		} else {
			groups[installationOf(p)] = append(groups[installationOf(p)], p)
		}
	}
	joined := joinedBy(groups, namesOf)
	for _, p := range alone {
		name := installationOf(p)
		if other, ok := joined(p); ok {
			name = other
		}
		groups[name] = append(groups[name], p)
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		d := c.newDiff(name, groups[name])
		if applied := slices.DeleteFunc(slices.Clone(groups[name]), d.isLeftOver); len(applied) < len(groups[name]) {
			d = c.newDiff(name, applied)
		}
		diffs = append(diffs, d)
	}
	return diffs
}

func installationOf(p rootPair) string {
	if p.Before != nil && p.Before.Separate || p.After != nil && p.After.Separate {
		return cmp.Or(p.After, p.Before).Name
	}
	return ""
}

// joinedBy returns a function that finds the one installation from which a new root takes Applications, or to which a vanished one gives its own.
func joinedBy(groups map[string][]rootPair, namesOf func(*deploy.Root) map[string]int) func(rootPair) (string, bool) {
	// lost and gained hold the installations that have a name on one side only.
	lost, gained := map[string][]string{}, map[string][]string{}
	for name, pairs := range groups {
		for _, p := range pairs {
			for owner := range namesOf(p.Before) {
				if namesOf(p.After)[owner] == 0 {
					lost[owner] = append(lost[owner], name)
				}
			}
			for owner := range namesOf(p.After) {
				if namesOf(p.Before)[owner] == 0 {
					gained[owner] = append(gained[owner], name)
				}
			}
		}
	}
	return func(p rootPair) (string, bool) {
		root, holders, found := p.After, lost, map[string]bool{}
		if root == nil {
			root, holders = p.Before, gained
		}
		for owner := range namesOf(root) {
			for _, name := range holders[owner] {
				found[name] = true
			}
		}
		if names := slices.Collect(maps.Keys(found)); len(names) == 1 && !root.Separate {
			return names[0], true
		}
		return "", false
	}
}

func ownerNames(root *deploy.Root) map[string]int {
	names := map[string]int{}
	for _, owner := range root.Owners[1:] {
		names[owner.String()]++
	}
	return names
}

func counts(items []string) map[string]int {
	all := map[string]int{}
	for _, item := range items {
		all[item]++
	}
	return all
}

func (c *comparison) newDiff(name string, roots []rootPair) *diff {
	d := &diff{comparison: c, name: name, other: map[*deploy.Owner]*deploy.Owner{}, touched: map[*deploy.Owner]bool{}, subjects: map[*release.Release]*deploy.Owner{}}
	var before, after []*deploy.Owner
	for _, p := range roots {
		var tops ownerPair
		if p.Before != nil {
			tops.Before, before = p.Before.Top(), append(before, p.Before.Owners[1:]...)
		}
		if p.After != nil {
			tops.After, after = p.After.Top(), append(after, p.After.Owners[1:]...)
		}
		d.owners = append(d.owners, tops)
	}
	d.owners = append(d.owners, pair.Match(before, after, ownerCriteria...)...)
	for _, p := range d.owners {
		if p.Before != nil && p.After != nil {
			d.other[p.Before], d.other[p.After] = p.After, p.Before
		}
	}
	return d
}

type ownerKey struct{ kind, name, namespace, home, parent string }

var ownerCriteria = []pair.Criterion[*deploy.Owner, ownerKey]{
	{Key: func(o *deploy.Owner) (ownerKey, bool) {
		return ownerKey{o.Kind, o.Name, o.Namespace, o.Home.Key(), o.Parent.ID()}, true
	}},
	{Key: func(o *deploy.Owner) (ownerKey, bool) {
		return ownerKey{o.Kind, o.Name, o.Namespace, o.Home.Key(), ""}, true
	}},
	{
		Key: func(o *deploy.Owner) (ownerKey, bool) { return ownerKey{kind: o.Kind, name: o.Name}, true },
		Score: func(before, after *deploy.Owner) float64 {
			sameNamespace := before.Namespace == after.Namespace || before.NamespaceAssumed || after.NamespaceAssumed
			return pair.ScoreIf(sameNamespace && before.Home.Compare(after.Home) != release.Different)
		},
	},
}

// isLeftOver reports whether a new root is only a file that its parent has let go of.
// That is so while an Application above it is still applied.
func (d *diff) isLeftOver(p rootPair) bool {
	return p.Before == nil && slices.ContainsFunc(p.After.Owners[1:], func(is *deploy.Owner) bool {
		was := d.other[is]
		if was == nil || !is.Parent.IsTop() || was.Object.Path != is.Object.Path {
			return false
		}
		for above := was.Parent; !above.IsTop(); above = above.Parent {
			if now := d.other[above]; now != nil && now.Root != p.After && (d.other[now.Root.Top()] != nil || above.Parent.IsTop()) {
				return true
			}
		}
		return false
	})
}

// isTouched reports whether the change alters an owner, or what it applies. Either may be nil.
func (d *diff) isTouched(was, is *deploy.Owner) bool {
	if was == nil || is == nil {
		return true
	}
	touched, known := d.touched[was]
	if !known {
		touched = was.Cluster() != is.Cluster() || !slices.EqualFunc(was.Outputs, is.Outputs, func(a, b *deploy.Output) bool { return a.Key == b.Key })
		d.touched[was] = touched
	}
	return touched
}
