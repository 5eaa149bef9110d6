package upgrade

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// edit is one part of what an upgrade changes.
type edit struct {
	// undo takes the edit out of a variant of head.
	undo     func(*variant)
	location func() release.Location
}

// variant is head with some edits undone.
type variant struct {
	install release.Install
	values  chart.Values
	// files holds the lines of the chart's files.
	files map[string][]string
}

// cause returns the edited line that an outcome hangs on. With all edits undone head is
// base, so a search by halves finds the one with whose undoing the outcome goes.
func (u *upgrade) cause(gone func(undone chart.Side) bool) release.Location {
	edits := u.edits()
	if edits == nil {
		return cmp.Or(u.head.Install.Bump, u.After.Declared)
	}
	return edits[sort.Search(len(edits)-1, func(i int) bool {
		side, err := u.without(edits[:i+1])
		return err == nil && gone(side)
	})].location()
}

// firstEdit is for what no single edit can be blamed for.
func (u *upgrade) firstEdit() release.Location {
	if edits := u.edits(); edits != nil {
		return edits[0].location()
	}
	return u.find(cause.Query{})
}

func (u *upgrade) without(edits []edit) (chart.Side, error) {
	v := &variant{install: *u.head.Install, files: map[string][]string{}}
	_, v.values = u.values()
	for _, e := range edits {
		e.undo(v)
	}
	v.install.Values = []release.Values{v.values.Layer()}
	contents := map[string][]byte{}
	for name, lines := range v.files {
		contents[name] = []byte(strings.Join(lines, "\n") + "\n")
	}
	tree, err := u.Head.With(contents)
	return chart.Side{Tree: tree, Install: &v.install}, err
}

// values returns none for a side whose values are malformed, which its rendering reports.
func (u *upgrade) values() (base, head chart.Values) {
	base, _ = chart.ReadValues(u.base.Install.Values)
	head, _ = chart.ReadValues(u.head.Install.Values)
	return base, head
}

// edits lists the values first. They are written for head's chart, so the chart is
// blamed only if undoing all of them does not help.
func (u *upgrade) edits() []edit {
	var edits []edit
	was, is := u.base.Install, u.head.Install
	base, head := u.values()
	for _, at := range base.Differences(head) {
		edits = append(edits, edit{
			undo: func(v *variant) {
				if v.values[at] = base[at]; base[at] == "" {
					delete(v.values, at)
				}
			},
			location: func() release.Location { return u.valueLocation(at, base, head) },
		})
	}
	if old, now := fmt.Sprintf("%s %s", was.PostRenderers, was.Annotations), fmt.Sprintf("%s %s", is.PostRenderers, is.Annotations); old != now {
		edits = append(edits, edit{
			undo: func(v *variant) { v.install.PostRenderers, v.install.Annotations = was.PostRenderers, was.Annotations },
			location: func() release.Location {
				return u.find(cause.Query{Old: words(old), New: words(now), Keys: postRendererKeys})
			},
		})
	}
	if old, now := chartReference(was), chartReference(is); !slices.Equal(old, now) {
		// The last edit is never undone.
		return append(edits, edit{location: func() release.Location { return u.find(cause.Query{Old: old, New: now, Keys: chartKeys}) }})
	}
	for _, name := range u.editedChartFiles() {
		edits = append(edits, u.fileEdits(name)...)
	}
	return edits
}

var (
	postRendererKeys = map[string]int{"postRenderers": cause.MaxWeight, "patch": cause.MaxWeight, "value": cause.MaxWeight}
	chartKeys        = map[string]int{"version": cause.MaxWeight, "tag": cause.MaxWeight, "semver": cause.MaxWeight, "chart": cause.MaxWeight}
)

func chartReference(i *release.Install) []string {
	return append([]string{i.Version, i.ChartPath, i.ChartName, i.Repository}, i.ValuesFiles...)
}

func (u *upgrade) chartChanges() bool {
	return !slices.Equal(chartReference(u.base.Install), chartReference(u.head.Install)) || u.editedChartFiles() != nil
}

// editedChartFiles puts archives, which cannot be undone by lines, and then Chart.yaml last.
// So its version is blamed where no single line is.
func (u *upgrade) editedChartFiles() []string {
	if u.head.Install.ChartPath == "" {
		return nil
	}
	paths := append(install.ChartPaths(u.Head, u.head.Install.ChartPath), u.head.Install.ValuesFiles...)
	var files []string
	for _, name := range u.Delta.Changed() {
		if slices.ContainsFunc(paths, func(dir string) bool { return source.Under(name, dir) }) {
			files = append(files, name)
		}
	}
	rank := func(name string) int {
		return slices.IndexFunc([]string{".tgz", "Chart.yaml"}, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return files
}

// fileEdits lists a file's edits from its end, so that undoing one moves none of the later ones.
func (u *upgrade) fileEdits(name string) []edit {
	if path.Ext(name) == ".tgz" {
		return []edit{{undo: func(*variant) {}, location: func() release.Location {
			return release.Location{Path: name, Line: 1, InBase: source.ID(u.Head, name) == ""}
		}}}
	}
	var edits []edit
	file := u.Delta.File(name)
	for _, hunk := range slices.Backward(splitByLines(file.Hunks)) {
		edits = append(edits, edit{
			undo: func(v *variant) {
				lines, begun := v.files[name]
				if !begun {
					lines = slices.Clone(file.Head)
				}
				v.files[name] = slices.Replace(lines, hunk.HeadStart, hunk.HeadEnd, file.Base[hunk.BaseStart:hunk.BaseEnd]...)
			},
			location: func() release.Location {
				return release.Location{Path: name, Line: max(1, min(hunk.HeadStart+1, len(file.Head))), InBase: file.Deleted}
			},
		})
	}
	return edits
}

// splitByLines makes a hunk of each line that replaces one line.
func splitByLines(hunks []source.Hunk) []source.Hunk {
	var split []source.Hunk
	for _, h := range hunks {
		for h.HeadEnd-h.HeadStart == h.BaseEnd-h.BaseStart && h.HeadEnd-h.HeadStart > 1 {
			split = append(split, source.Hunk{BaseStart: h.BaseStart, BaseEnd: h.BaseStart + 1, HeadStart: h.HeadStart, HeadEnd: h.HeadStart + 1})
			h.BaseStart, h.HeadStart = h.BaseStart+1, h.HeadStart+1
		}
		split = append(split, h)
	}
	return split
}

// valueLocation returns the edited line that sets, or set, one value.
func (u *upgrade) valueLocation(at chart.Path, base, head chart.Values) release.Location {
	parent, key := at.Split()
	_, parentKey := parent.Split()
	keys := map[string]int{key: cause.MaxWeight, at.String(): cause.MaxWeight}
	return u.find(cause.Query{Old: words(base[at]), New: words(head[at]), Keys: keys, Parent: parentKey})
}

// words returns the keys and scalars of some JSON.
func words(text string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(text, `\n`, " "), func(r rune) bool { return strings.ContainsRune(`[]{}",:\ `, r) })
}

// find looks among the lines that feed the release's chart and values.
func (u *upgrade) find(q cause.Query) release.Location {
	q.Base, q.Head = cause.Spans(u.base.Install.Sources), cause.Spans(u.head.Install.Sources)
	// Where another repository is bumped, that is likelier than an edit which explains nothing.
	q.MustExplain = u.head.Install.Bump.Path != ""
	at, _ := u.lines.Find(q)
	return cmp.Or(at, u.head.Install.Bump, u.After.Declared)
}
