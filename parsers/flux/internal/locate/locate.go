// Package locate finds the edited line behind a change to a Flux release.
//
// kustomize tells which document an object began as, but not where a field came
// from. So the changed lines that feed the release are rated by how well they
// explain the new value, and a tie is broken by building again with one altered.
package locate

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// crowd is the number of edits in one scope from which only the likely ones are
// rated, so that moving every release at once stays linear.
const crowd = 64

// Locator finds causes in the change from one tree to another.
type Locator struct {
	delta   *source.Delta
	changed map[string]bool
	edits   map[string][2]*edits
	around  map[*deploy.Applier][]scope
	probes  map[probeKey]*probe
	// spent counts the releases that probes have loaded.
	spent int
}

// New returns a Locator for the change from base to head.
func New(base, head fs.FS) *Locator {
	l := &Locator{
		delta: source.NewDelta(base, head), changed: map[string]bool{}, edits: map[string][2]*edits{},
		around: map[*deploy.Applier][]scope{}, probes: map[probeKey]*probe{},
	}
	for _, name := range source.Changed(base, head) {
		l.changed[name] = true
	}
	return l
}

type side int

const (
	inBase side = iota
	inHead
)

// editsIn returns the mentions of a scope; in a crowded one, the first ones and those of the likely values.
func (l *Locator) editsIn(s scope, of side, likely []string) []mention {
	if !l.changed[s.path] {
		return nil
	}
	both, known := l.edits[s.path]
	if !known {
		both[inBase], both[inHead] = readEdits(s.path, l.delta.File(s.path))
		l.edits[s.path] = both
	}
	found := both[of].between(s.first, s.last)
	if len(found) <= crowd {
		return found
	}
	found = slices.Clone(found[:crowd])
	for _, value := range likely {
		same := both[of].byValue[value]
		found = append(found, (&edits{all: same[:min(len(same), crowd)]}).between(s.first, s.last)...)
	}
	return found
}

// candidate is a rated line.
type candidate struct {
	mention
	side  side
	score int
}

// rank rates the changed lines of both sides' scopes, the best first.
func (l *Locator) rank(q question, base, head []scope) []candidate {
	var ranked []candidate
	paths := [2][]string{inBase: pathsOf(base), inHead: pathsOf(head)}
	for _, of := range []side{inHead, inBase} {
		// A line that brings a file in, or takes it out, explains what the file does.
		exclusive := map[string]bool{}
		for _, name := range paths[of] {
			if _, shared := slices.BinarySearch(paths[1-of], name); !shared {
				exclusive[path.Base(name)], exclusive[path.Base(path.Dir(name))] = true, true
			}
		}
		for _, s := range [][]scope{inBase: base, inHead: head}[of] {
			for _, m := range l.editsIn(s, of, q.likely(of)) {
				ranked = append(ranked, candidate{m, of, q.rate(m, of, s.own, exclusive)})
			}
		}
	}
	slices.SortStableFunc(ranked, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return ranked
}

func (l *Locator) place(c candidate) release.Location {
	if c.side == inBase {
		return l.delta.InHead(c.at)
	}
	return c.at
}

// Field returns the line that changed one field of a release.
func (l *Locator) Field(before, after *deploy.Release, field release.Field) release.Location {
	q := about(before, after, field)
	ranked := l.rank(q, l.releaseScopes(before), l.releaseScopes(after))
	if len(ranked) == 0 || ranked[0].score < explains {
		for _, c := range l.rank(q, nil, l.changedAround(after.Applier())) {
			if c.score >= holdsValue && (len(ranked) == 0 || l.confirms(c, after, field)) {
				return c.at
			}
		}
	}
	if len(ranked) == 0 || ranked[0].side == inBase && l.delta.File(ranked[0].at.Path).Deleted && l.edited(after.Location()) {
		// The release is written anew, and what it lacks now has no line.
		return Own(after, field)
	}
	tied := slices.IndexFunc(ranked, func(c candidate) bool { return c.score < holdsValue || c.side != inHead })
	if tied < 0 {
		tied = len(ranked)
	}
	if slices.ContainsFunc(ranked[:tied], func(c candidate) bool { return c.at != ranked[0].at }) {
		for _, c := range ranked[:min(tied, maxTied)] {
			if l.confirms(c, after, field) {
				return c.at
			}
		}
	}
	return l.place(ranked[0])
}

// Own returns where a release's own document sets a field, or else its name.
func Own(r *deploy.Release, field release.Field) release.Location {
	for _, name := range ownFields[field] {
		if steps := strings.Split(name, "."); r.Doc != nil && r.Doc.Get(steps...).Node != nil {
			return r.Location(steps...)
		}
	}
	return r.Location()
}

var ownFields = map[release.Field][]string{
	release.Cluster:          {"spec.kubeConfig"},
	release.Namespace:        {"spec.targetNamespace", "metadata.namespace"},
	release.Name:             {"spec.releaseName"},
	release.StorageNamespace: {"spec.storageNamespace", "metadata.namespace"},
	release.Chart:            {"spec.chart.spec.chart", "spec.chartRef.name"},
}
