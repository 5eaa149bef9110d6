package compare

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/helmguard/helmguard/parsers/helmfile/internal/deploy"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/render"
	"github.com/helmguard/helmguard/release"
)

// trace is what went into something on one side.
type trace struct {
	// state may be nil.
	state   *deploy.State
	origins []*render.Origin
	// text is what came of it.
	text string
}

func traceOf(e *deploy.Entry, v *render.Value) trace {
	t := trace{state: e.State, text: v.String()}
	if v != nil {
		t.origins = []*render.Origin{&v.Origin}
	}
	return t
}

// chainOf lists the lines and values behind some origins, the deepest first; then those behind the
// branches and includes around them; and the lists and mappings that any of them used whole.
func chainOf(origins ...*render.Origin) (direct, guards []*render.Origin, collections []*render.Value) {
	seen := map[*render.Origin]bool{nil: true}
	var visit func(*render.Origin, *[]*render.Origin)
	visit = func(o *render.Origin, into *[]*render.Origin) {
		if seen[o] {
			return
		}
		seen[o] = true
		for _, read := range o.Reads {
			visit(read, into)
		}
		if *into = append(*into, o); o.Collection != nil {
			collections = append(collections, o.Collection)
		}
	}
	for _, o := range origins {
		visit(o, &direct)
	}
	for _, o := range direct {
		visit(o.Guard, &guards)
	}
	for i := 0; i < len(guards); i++ {
		visit(guards[i].Guard, &guards)
	}
	return direct, guards, collections
}

// lines returns the chain of a trace, with what its side has under the keys that the other side looks up.
func (t trace) lines(other trace) (direct, guards []*render.Origin, collections []*render.Value) {
	origins := t.origins
	theirs, theirGuards, _ := chainOf(other.origins...)
	for _, o := range slices.Concat(theirs, theirGuards) {
		if o.Key == "" || t.state == nil {
			continue
		}
		if v := t.state.Values.Get(strings.Split(o.Key, ".")...); v != nil && v.Node.IsScalar() {
			origins = append(slices.Clip(origins), &v.Origin)
		} else if v != nil {
			origins = append(slices.Clip(origins), &render.Origin{Collection: v})
		}
	}
	return chainOf(origins...)
}

// causeOf returns the edited line by which one thing became another, or no location.
func (c *comparison) causeOf(was, is trace) release.Location {
	oldDirect, oldGuards, oldCollections := was.lines(is)
	direct, guards, collections := is.lines(was)
	// A line that was only moved or indented explains nothing.
	textsOf := func(origins []*render.Origin) map[string]bool {
		texts := map[string]bool{}
		for _, o := range origins {
			texts[strings.TrimSpace(o.Text)] = true
		}
		return texts
	}
	oldTexts, texts := textsOf(slices.Concat(oldDirect, oldGuards)), textsOf(slices.Concat(direct, guards))
	find := func(origins []*render.Origin, inBase bool, unless map[string]bool) release.Location {
		for _, o := range origins {
			if at := c.edit(o.At, inBase); at.Path != "" && !unless[strings.TrimSpace(o.Text)] {
				return at
			}
		}
		return release.Location{}
	}
	return cmp.Or(
		find(direct, false, oldTexts), find(oldDirect, true, texts),
		c.editedValue(collections, false, is.text, true), c.editedValue(oldCollections, true, was.text, true),
		find(guards, false, oldTexts), find(oldGuards, true, texts),
		c.editedValue(collections, false, is.text, false), c.editedValue(oldCollections, true, was.text, false),
		find(direct, false, nil), find(oldDirect, true, nil), find(guards, false, nil), find(oldGuards, true, nil),
	)
}

// edit returns where head shows the edit of a line of either side, or no location if it is not edited.
func (c *comparison) edit(at release.Location, inBase bool) release.Location {
	switch {
	case !c.delta.Differs(at.Path):
	case inBase && c.delta.Dropped(at):
		return c.delta.InHead(at)
	case !inBase && c.delta.Edited(at):
		return at
	}
	return release.Location{}
}

// editedValues holds the edited scalars and keys of a list or a mapping.
type editedValues struct {
	first  *render.Origin
	byText map[string]*render.Origin
}

func (c *comparison) editsIn(collection *render.Value, inBase bool) *editedValues {
	if c.edits[collection] == nil {
		edits := &editedValues{byText: map[string]*render.Origin{}}
		add := func(text string, o *render.Origin) {
			if c.edit(o.At, inBase).Path != "" {
				edits.first, edits.byText[text] = cmp.Or(edits.first, o), cmp.Or(edits.byText[text], o)
			}
		}
		collection.Walk(func(_ string, scalar *render.Value) { add(scalar.String(), &scalar.Origin) })
		for key := range collection.Entries() {
			add(key, collection.KeyOrigin(key))
		}
		c.edits[collection] = edits
	}
	return c.edits[collection]
}

// editedValue returns an edit in a collection: with exact, only one of a value that is the text.
func (c *comparison) editedValue(collections []*render.Value, inBase bool, text string, exact bool) release.Location {
	for _, collection := range collections {
		edits := c.editsIn(collection, inBase)
		if o := edits.byText[text]; o != nil {
			return c.edit(o.At, inBase)
		} else if edits.first != nil && !exact {
			return c.edit(edits.first.At, inBase)
		}
	}
	return release.Location{}
}

// causeOfField falls back on the entries themselves, which may inherit other templates.
func (d *diff) causeOfField(before, after *deploy.Entry, field func(*deploy.Entry) *render.Value) release.Location {
	if at := d.causeOf(traceOf(before, field(before)), traceOf(after, field(after))); at.Path != "" {
		return at
	}
	entry := func(e *deploy.Entry) trace {
		t := traceOf(e, e.Written)
		for _, template := range e.Templates {
			t.origins = append(t.origins, &template.Origin)
		}
		return t
	}
	return cmp.Or(d.causeOf(entry(before), entry(after)), d.nearestEdit(cmp.Or(field(after), after.Written).At, false))
}

// nearestEdit is for what no line explains: the closest edit in the file of a line, else any that the roots read.
func (d *diff) nearestEdit(at release.Location, inBase bool) release.Location {
	if at = (release.Location{Path: at.Path, Line: at.Line}); !d.delta.Differs(at.Path) {
		if name := d.editedFile(d.is, d.was); name != "" {
			return d.delta.FirstEdit(name)
		}
		return release.Location{}
	}
	if inBase {
		at = d.delta.InHead(at)
	}
	file := d.delta.File(at.Path)
	if file.Deleted || len(file.Hunks) == 0 {
		return at
	}
	i := sort.Search(len(file.Hunks), func(i int) bool { return file.Hunks[i].HeadStart >= at.Line })
	return release.Location{Path: at.Path, Line: max(1, min(file.Hunks[max(i-1, 0)].HeadStart+1, len(file.Head)))}
}
