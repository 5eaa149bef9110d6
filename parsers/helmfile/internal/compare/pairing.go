package compare

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/deploy"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/discover"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/render"
	"github.com/helmguard/helmguard/release"
)

const sameIdentity = "same Helm identity"

// pairRoots also recognises an entry point or an environment under another name.
func pairRoots(before, after []*deploy.Root) []rootPair {
	type criterion = pair.Criterion[*deploy.Root, string]
	names := map[*deploy.Root]map[string]int{}
	namesOf := func(root *deploy.Root) map[string]int {
		if names[root] == nil {
			names[root] = map[string]int{}
			for _, e := range root.Releases() {
				names[root][e.Name.String()]++
			}
		}
		return names[root]
	}
	alike := func(a, b *deploy.Root) float64 {
		similarity := pair.Similarity(namesOf(a), namesOf(b))
		if similarity < 0.5 || layout.OtherStages(layout.Words(a.Name), layout.Words(b.Name)) {
			return 0
		}
		if a.Context() == b.Context() {
			return similarity + 1
		}
		return similarity
	}
	pairs := pair.Match(before, after,
		criterion{Key: func(root *deploy.Root) (string, bool) { return root.Name, true }},
		criterion{Key: func(root *deploy.Root) (string, bool) { return stem(root.Path) + " " + root.Environment, true }},
		criterion{Key: func(root *deploy.Root) (string, bool) {
			return stem(root.Path) + " " + root.Context(), root.Context() != ""
		}},
		criterion{Key: func(root *deploy.Root) (string, bool) { return root.Environment, true }, Score: alike},
		criterion{Key: func(root *deploy.Root) (string, bool) { return stem(root.Path), true }, Score: alike},
	)
	return withBroken(pairs, brokenByPath(before), brokenByPath(after))
}

// brokenByPath returns a root of each entry point that fails in all its environments. It may have more than can be told.
func brokenByPath(roots []*deploy.Root) map[string]*deploy.Root {
	broken := map[string]*deploy.Root{}
	for _, root := range roots {
		if _, seen := broken[stem(root.Path)]; root.Err == nil {
			broken[stem(root.Path)] = nil
		} else if !seen {
			broken[stem(root.Path)] = root
		}
	}
	return broken
}

// withBroken lets such a root stand for each environment that only the other side shows.
func withBroken(pairs []rootPair, inBase, inHead map[string]*deploy.Root) []rootPair {
	used := map[*deploy.Root]bool{}
	for i, p := range pairs {
		if p.After == nil {
			pairs[i].After = inHead[stem(p.Before.Path)]
			used[pairs[i].After] = true
		} else if p.Before == nil {
			pairs[i].Before = inBase[stem(p.After.Path)]
			used[pairs[i].Before] = true
		}
	}
	return slices.DeleteFunc(pairs, func(p rootPair) bool { return (p.Before == nil || p.After == nil) && used[cmp.Or(p.Before, p.After)] })
}

// stem is equal for helmfile.yaml, helmfile.yaml.gotmpl and helmfile.d.
func stem(name string) string {
	name = strings.TrimSuffix(name, discover.TemplateSuffix)
	return strings.TrimSuffix(name, path.Ext(name))
}

type entryPair = pair.Pair[*deploy.Entry]

// pairEntries never goes by the chart alone.
func (d *diff) pairEntries(before, after []*deploy.Entry) []entryPair {
	type criterion = pair.Criterion[*deploy.Entry, deploy.Key]
	names := map[[2]string]int{}
	for side, entries := range map[string][]*deploy.Entry{"base": before, "head": after} {
		for _, e := range entries {
			names[[2]string{side, e.Name.String()}]++
		}
	}
	// A release that another root takes over has no successor here.
	moves := func(key func(*deploy.Entry) deploy.Key) func(*deploy.Entry) (deploy.Key, bool) {
		return func(e *deploy.Entry) (deploy.Key, bool) {
			other, isNew := d.stillDeclaring(e)
			return key(e), e.Root != d.was || other == nil || !isNew
		}
	}
	return pair.Match(before, after,
		criterion{Name: sameIdentity, Key: func(e *deploy.Entry) (deploy.Key, bool) { return e.Key(), true }},
		criterion{Name: "same namespace and name", Key: moves(func(e *deploy.Entry) deploy.Key {
			return deploy.Key{Namespace: e.Key().Namespace, Name: e.Name.String()}
		}), Score: func(a, b *deploy.Entry) float64 { return 1 + d.likeness(a, b) }},
		criterion{Name: "same name", Key: moves(func(e *deploy.Entry) deploy.Key { return deploy.Key{Name: e.Name.String()} }), Score: func(a, b *deploy.Entry) float64 {
			// A name that several releases have says little.
			if name := a.Name.String(); names[[2]string{"base", name}] > 1 && names[[2]string{"head", name}] > 1 && !d.atSamePlace(a, b) && a.Written.YAML().Flow() != b.Written.YAML().Flow() {
				return 0
			}
			return 1 + d.likeness(a, b)
		}},
		criterion{Name: "same chart, and the same place or mostly the same lines", Key: moves(func(e *deploy.Entry) deploy.Key {
			return deploy.Key{Context: d.fileOf(e), Name: e.Chart()}
		}), Score: func(a, b *deploy.Entry) float64 {
			if likeness := d.likeness(a, b); likeness > 0.5 {
				return likeness
			}
			return 0
		}},
	)
}

// fileOf is equal for the entries of one file on both sides. All files that only one side has count as one.
func (d *diff) fileOf(e *deploy.Entry) string {
	name := source.Unversioned(e.Written.At.Path)
	if file := d.delta.File(e.Written.At.Path); d.delta.Differs(name) && (file.Deleted || file.Base == nil) {
		return ""
	}
	return name
}

// likeness is the share of equal lines, and 1 more for the same place.
func (d *diff) likeness(a, b *deploy.Entry) float64 {
	likeness := pair.Similarity(d.linesOf(a), d.linesOf(b))
	if d.atSamePlace(a, b) {
		likeness++
	}
	return likeness
}

func (d *diff) linesOf(e *deploy.Entry) map[string]int {
	if d.lines[e] == nil {
		d.lines[e] = map[string]int{}
		written := e.Written
		if !written.Get("name").Exists() && len(e.Templates) > 0 {
			written = e.Spec
		}
		written.Walk(func(key string, scalar *render.Value) { d.lines[e][key+": "+scalar.String()]++ })
	}
	return d.lines[e]
}

// atSamePlace reports whether the name of one entry is written where that of another was. In a loop, that is in the values.
func (d *diff) atSamePlace(a, b *deploy.Entry) bool {
	was, is := d.placeOf(a), d.placeOf(b)
	at := d.delta.InHead(was)
	if d.loops[a.Name.At] == 1 && was == a.Name.At && is == b.Name.At && b.Written.At.Path == is.Path && b.Written.At.Line <= is.Line && is.Line <= b.Written.Last {
		return at.Path == is.Path && b.Written.At.Line <= at.Line && at.Line <= b.Written.Last && d.replaces(was)
	}
	return at.Path == is.Path && at.Line == is.Line && d.replaces(was)
}

// replaces reports whether head has a line in the place of one of base.
func (d *diff) replaces(was release.Location) bool {
	hunks := d.delta.File(was.Path).Hunks
	i := sort.Search(len(hunks), func(i int) bool { return hunks[i].BaseEnd >= was.Line })
	return i == len(hunks) || hunks[i].BaseStart >= was.Line || hunks[i].HeadEnd > hunks[i].HeadStart
}

// placeOf returns the line that an entry's name comes from.
func (d *diff) placeOf(e *deploy.Entry) release.Location {
	if at, known := d.places[e]; known {
		return at
	}
	at := e.Name.At
	if d.loops[at] > 1 || len(e.Name.Reads) > 0 || e.Name.Guard != e.State.Guard {
		direct, guards, collections := chainOf(&e.Name.Origin)
		for _, o := range slices.Concat(direct, guards) {
			if o.Text == e.Name.String() && o.At.Path != "" {
				at = o.At
			}
		}
		for _, collection := range collections {
			if o := d.editsIn(collection, e.Root == d.was).byText[e.Name.String()]; o != nil && at == e.Name.At {
				at = o.At
			}
		}
	}
	d.places[e] = at
	return at
}

// stillDeclaring returns an entry of another root of head that may be the same release as one of base, and whether that is new there.
func (d *diff) stillDeclaring(e *deploy.Entry) (found *deploy.Entry, isNew bool) {
	if e.Root != d.was {
		return nil, false
	}
	for _, other := range d.head.entriesNamed(e) {
		root := other.Root
		was := d.other[root]
		contexts := [2]string{e.Context.String(), other.Context.String()}
		sameContext := contexts[0] != "" && contexts[0] == contexts[1]
		isOld := was != nil && slices.ContainsFunc(d.base.entriesNamed(e), func(old *deploy.Entry) bool { return old.Root == was })
		switch {
		case root == d.is, !sameContext && contexts[0] != "" && contexts[1] != "":
		case d.is != nil && was == nil && d.was.Includes(root.Path):
			// It is a sub-helmfile that its parent has dropped.
		case sameContext:
			return other, !isOld
		case root.Environment != d.was.Environment && d.is != nil && was != nil:
		case isOld && areOtherClusters(d.was, root), layout.OtherStages(layout.Words(d.was.Name), layout.Words(root.Name)):
		case !isOld:
			return other, true
		default:
			found = other
		}
	}
	return found, false
}

// areOtherClusters reports whether two roots are named as such.
func areOtherClusters(a, b *deploy.Root) bool {
	for _, folder := range []string{"clusters/", "environments/", "envs/"} {
		_, x, inA := strings.Cut("/"+a.Path, "/"+folder)
		_, y, inB := strings.Cut("/"+b.Path, "/"+folder)
		if inA && inB && strings.Split(x, "/")[0] != strings.Split(y, "/")[0] {
			return true
		}
	}
	return a.Environment != b.Environment
}

// entriesNamed returns those of all roots with the namespace and name of an entry.
func (s *side) entriesNamed(e *deploy.Entry) []*deploy.Entry {
	name := func(e *deploy.Entry) [2]string { return [2]string{e.Key().Namespace, e.Name.String()} }
	if s.declaring == nil {
		s.declaring = map[[2]string][]*deploy.Entry{}
		for _, root := range s.Roots {
			if s.IsUnused(root) || root.Confidence == release.Sample {
				continue
			}
			for _, other := range root.Releases() {
				s.declaring[name(other)] = append(s.declaring[name(other)], other)
			}
		}
	}
	return s.declaring[name(e)]
}
