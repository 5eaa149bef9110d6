package compare

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// A parent's values may set any field, so no key is unrelated.
var syntax = cause.Syntax{Switches: []string{"path", "resources", "components", "patches", "exclude", "include", "recurse", "selector", "goTemplate"}}

// maxProbes bounds the evaluations that tell tied lines apart.
const maxProbes = 8

var keys = map[release.Field]map[string]int{
	release.Cluster:   {"server": cause.MaxWeight, "name": 4, "cluster": 4},
	release.Namespace: {"namespace": cause.MaxWeight},
	release.Name:      {"releaseName": cause.MaxWeight, "name": 4, "namePrefix": 4, "nameSuffix": 4},
	release.Owner:     {"name": cause.MaxWeight, "namespace": 4, "namePrefix": 4, "nameSuffix": 4},
}

func query(field release.Field, old, now string, base, head []cause.Span) cause.Query {
	q := cause.Query{Old: []string{token.Show(old)}, New: []string{token.Show(now)}, Keys: keys[field], Base: base, Head: head}
	if field == release.Cluster {
		q.Parent = "destination"
	}
	return q
}

func valueOf(r *deploy.Release, field release.Field) string {
	switch c := r.Application.Cluster(); field {
	case release.Cluster:
		destination := r.Application.Spec().Get("destination")
		return cmp.Or(destination.Text("name"), destination.Text("server"), c.Key())
	case release.Namespace:
		return r.Namespace
	case release.Name:
		return r.Name
	default:
		return r.Application.Name
	}
}

// written returns where a release's own document writes the value of a field, or else its declaration.
func written(r *deploy.Release, field release.Field) release.Location {
	at, _ := literal(r, field)
	return cmp.Or(at, r.Declared)
}

func literal(r *deploy.Release, field release.Field) (release.Location, bool) {
	key := map[release.Field]string{release.Namespace: "namespace", release.Name: "releaseName"}[field]
	if node := r.Written.Get(key); r.Entry != nil && node.Exists() {
		return node.Location(r.Entry.File), true
	}
	object := r.Application.Object
	if object.Doc == nil {
		return release.Location{}, false
	}
	spec := object.Doc.Get("spec")
	own := spec.Get("source")
	if sources := spec.Items("sources"); r.Index < len(sources) {
		own = sources[r.Index]
	}
	for _, node := range map[release.Field][]yamlnode.Node{
		release.Cluster:   {spec.Get("destination", "name"), spec.Get("destination", "server")},
		release.Namespace: {own.Get("helm", key), spec.Get("destination", key)},
		release.Name:      {own.Get("helm", key), object.Doc.Get("metadata", "name")},
		release.Owner:     {object.Doc.Get("metadata", "name")},
	}[field] {
		if node.Text() != "" {
			return node.Location(object.Path), node.Text() == valueOf(r, field)
		}
	}
	return release.Location{}, false
}

// causeOf returns the edited line that changed a field.
func (d *diff) causeOf(before, after *deploy.Release, field release.Field) release.Location {
	if at, holds := literal(after, field); holds && d.lines.Edited(at) {
		return at
	}
	q := query(field, valueOf(before, field), valueOf(after, field), before.Spans(), after.Spans())
	if field == release.Cluster {
		q.Old, q.New = append(q.Old, before.Application.Cluster().Server), append(q.New, after.Application.Cluster().Server)
		for _, r := range []*deploy.Release{before, after} {
			secrets := cause.WholeFile(r.Application.Root.SecretOf(r.Application.Cluster()))
			q.Base, q.Head = append(q.Base, secrets), append(q.Head, secrets)
		}
	}
	if g := after.Application.Generated; g != nil && g.Path != "" && g.Path != homeOf(before) && namesPartOf(g.Path, valueOf(after, field)) && !namesPartOf(homeOf(before), valueOf(after, field)) {
		return d.topOf(after)
	}
	q.Confirm = func(at release.Location, marked fs.FS) bool { return d.confirms(after, field, at, marked) }
	return d.find(q, after)
}

// namesPartOf reports whether a value holds the name of a folder or a file of a path.
func namesPartOf(name, value string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.Contains(value, strings.TrimSuffix(base, path.Ext(base))) || slices.Contains(strings.Split(name, "/"), value)
}

// topOf returns the first line of what a generator has found.
func (d *diff) topOf(r *deploy.Release) release.Location {
	if r.Entry != nil {
		top := r.Entry.Inclusion
		for top.Parent != nil {
			top = top.Parent
		}
		return release.Location{Path: top.Kustomization.File, Line: 1}
	}
	return r.Declared
}

func (d *diff) find(q cause.Query, after *deploy.Release) release.Location {
	bump := d.bumpOf(after.Application)
	q.MustExplain = bump.Path != ""
	at, _ := d.lines.Find(q)
	if g := after.Application.Generated; at.Path == "" && g != nil && g.Path != "" && bump.Path == "" {
		return d.topOf(after)
	}
	return cmp.Or(at, bump, after.Declared)
}

// confirms reports whether a mark in one line of head shows in a field of a release.
func (d *diff) confirms(r *deploy.Release, field release.Field, at release.Location, marked fs.FS) bool {
	if d.probes[at] == nil && len(d.probes) < maxProbes {
		d.probes[at] = d.head.WithTree(marked)
	}
	if d.probes[at] == nil {
		return false
	}
	unmarked := func(text string) string { return strings.ReplaceAll(text, cause.Marker, "") }
	return slices.ContainsFunc(d.probes[at].Roots, func(root *deploy.Root) bool {
		return root.Name == r.Application.Root.Name && slices.ContainsFunc(root.Releases(), func(other *deploy.Release) bool {
			return strings.Contains(valueOf(other, field), cause.Marker) && unmarked(other.Application.Name) == r.Application.Name
		})
	})
}

// bumpOf returns the edited line by which an owner of head, which may be nil, reads another version of another repository.
func (d *diff) bumpOf(is *deploy.Owner) release.Location {
	for at := is; at != nil && at.Root.Repository == d.head; at = at.Parent {
		old := contentsOf(d.other[at])
		for _, content := range contentsOf(at) {
			i := slices.IndexFunc(old, func(was *remote.Content) bool { return was.User == content.User && was.Source != content.Source })
			if i < 0 || !content.Read() {
				continue
			}
			q := cause.Query{Old: []string{old[i].Ref, old[i].Range}, New: []string{content.Ref, content.Range}, Keys: revisionKeys, Base: spansOf(d.other[at]), Head: spansOf(at)}
			if found, ok := d.lines.Find(q); ok {
				return found
			}
		}
	}
	return release.Location{}
}

var revisionKeys = map[string]int{"targetRevision": cause.MaxWeight, "revision": cause.MaxWeight, "ref": cause.MaxWeight, "repoURL": 4, "path": 4}

// spansOf returns the lines that feed an owner, which may be nil, and the files that it reads.
func spansOf(owner *deploy.Owner) (spans []cause.Span) {
	if owner == nil {
		return nil
	}
	spans = owner.Spans()
	for _, output := range owner.Outputs {
		for _, name := range output.Files {
			spans = append(spans, cause.WholeFile(name))
		}
	}
	return spans
}

// causeOfOwner returns the line that gives a release to another Application.
func (d *diff) causeOfOwner(before, after *deploy.Release) release.Location {
	if was, is := before.Application, after.Application; was.Name == is.Name {
		return d.find(query(release.Namespace, was.Namespace, is.Namespace, before.Spans(), after.Spans()), after)
	} else if d.other[is] != nil {
		// The Application was there, and gains the release.
		return d.find(cause.Query{New: []string{after.Chart, after.Name}, Keys: map[string]int{"chart": cause.MaxWeight, "name": 4}, Head: after.Spans()}, after)
	}
	return d.causeOf(before, after, release.Owner)
}

// causeOfTransfer returns the line by which an owner passes to another parent.
func (d *diff) causeOfTransfer(t *transfer, from, to *deploy.Owner) release.Location {
	if d.other[from] == nil && d.other[to] == nil && !to.IsTop() && d.lines.Edited(to.Location()) {
		return to.Location()
	}
	is := t.after
	if g := is.Generated; g != nil && g.Path != "" && source.ID(d.trees.Base, g.Path) == "" {
		if releases := is.Releases(); len(releases) > 0 {
			return d.topOf(releases[0])
		}
	}
	if is.Generated == nil && d.lines.Edited(is.Location()) {
		return is.Location()
	}
	at, _ := d.lines.Find(cause.Query{New: append(namesOf(is), to.Name), Keys: map[string]int{"name": 4, "path": 4}, Head: is.Spans(), MustExplain: true})
	return cmp.Or(at, d.causeOfDropping(t.before))
}

// namesOf returns the words by which a line may bring an owner in.
func namesOf(owner *deploy.Owner) []string {
	names := []string{token.Show(owner.Name), owner.Object.Path}
	if g := owner.Generated; g != nil {
		names[1] = g.Path
	}
	return names
}

// causeOfRemoval returns the line by which a release goes.
func (d *diff) causeOfRemoval(r *deploy.Release, stillDeclared bool) release.Location {
	if !stillDeclared && d.lines.Differs(r.Declared.Path) && d.lines.Dropped(r.Declared) {
		return d.lines.InHead(r.Declared)
	}
	is := d.other[r.Application]
	if is == nil {
		return d.causeOfDropping(r.Application)
	}
	at, _ := d.lines.Find(cause.Query{
		Old: []string{r.Chart, r.Name, r.ChartPath, r.Declared.Path}, Keys: map[string]int{"chart": cause.MaxWeight, "path": cause.MaxWeight},
		Base: append(r.Spans(), cause.WholeFile(path.Join(r.ChartPath, "Chart.yaml"))), Head: spansOf(is),
	})
	return cmp.Or(at, d.bumpOf(is), d.lines.InHead(r.Declared))
}

// causeOfDropping returns the line by which the highest owner above one of base is no longer applied.
func (d *diff) causeOfDropping(was *deploy.Owner) release.Location {
	for !was.Parent.IsTop() && d.other[was.Parent] == nil {
		was = was.Parent
	}
	if at := was.Location(); was.Generated == nil && d.lines.Differs(at.Path) && d.lines.Dropped(at) {
		return d.lines.InHead(at)
	}
	if g := was.Generated; g != nil && g.Path != "" && source.ID(d.trees.Head, g.Path) == "" {
		if i := slices.IndexFunc(d.lines.Changed(), func(name string) bool { return source.Under(name, g.Path) }); i >= 0 {
			return d.lines.FirstEdit(d.lines.Changed()[i])
		}
	}
	name, parent := token.Show(was.Name), d.other[was.Parent]
	at, _ := d.lines.Find(cause.Query{Old: namesOf(was), Keys: map[string]int{name: cause.MaxWeight, "enabled": 4, "path": 4}, Base: was.Spans(), Head: spansOf(parent)})
	return cmp.Or(at, d.bumpOf(parent), d.lines.InHead(was.Location()))
}

func (d *diff) causeOfLoss(l *loss) release.Location {
	at, is := l.object.Location(), d.other[l.owner]
	if d.lines.Differs(at.Path) && d.lines.Dropped(at) {
		return d.lines.InHead(at)
	}
	if (is == nil || l.cascaded) && !l.owner.IsTop() {
		return d.causeOfDropping(l.owner)
	}
	found, _ := d.lines.Find(cause.Query{
		Old: []string{l.name, l.namespace, l.object.Path}, Keys: map[string]int{"name": 4, "namespace": 4, "path": 4}, Base: spansOf(l.owner), Head: spansOf(is),
	})
	return cmp.Or(found, d.bumpOf(is), d.lines.InHead(at))
}

// causeOfFailure returns the line by which an owner no longer renders. Was may be nil.
func (d *diff) causeOfFailure(was, is *deploy.Owner, err *source.Error) release.Location {
	if err.At.Line > 0 && d.lines.Differs(err.At.Path) && (d.lines.Touched(err.At) || err.At.Path != is.Location().Path) {
		return err.At
	}
	// A file that is gone, or else any edit to what it reads.
	for _, name := range slices.Concat([]string{err.At.Path}, filesOf(was)) {
		if d.lines.Differs(name) && (name == err.At.Path || source.ID(d.trees.Head, name) == "") {
			return d.lines.FirstEdit(name)
		}
	}
	return cmp.Or(d.firstEdit(was, is), err.At, is.Location())
}

// firstEdit returns any edited line that feeds an owner, of which either side may be nil.
func (d *diff) firstEdit(was, is *deploy.Owner) release.Location {
	if is == nil && !was.IsTop() {
		return d.causeOfDropping(was)
	}
	at, _ := d.lines.Find(cause.Query{Base: spansOf(was), Head: spansOf(is)})
	return cmp.Or(at, cmp.Or(is, was).Location())
}

// causeOfUnread returns the line that edits a part which is not read, or its owner. Was may be nil.
func (d *diff) causeOfUnread(was, is *deploy.Owner, old, now deploy.Unread) release.Location {
	if name := d.editUnder(now.Path); name != "" {
		return d.lines.FirstEdit(name)
	}
	if d.lines.Edited(now.At) {
		return now.At
	}
	at, _ := d.lines.Find(cause.Query{Old: []string{old.Version}, New: []string{now.Version, now.Name}, Keys: revisionKeys, Base: spansOf(was), Head: spansOf(is)})
	return cmp.Or(at, is.Location())
}

// causeOfGone returns the line by which a part that is not read is no longer applied.
func (d *diff) causeOfGone(was *deploy.Owner, part deploy.Unread) release.Location {
	if d.lines.Differs(part.At.Path) && d.lines.Dropped(part.At) {
		return d.lines.InHead(part.At)
	}
	return d.firstEdit(was, d.other[was])
}
