package drift

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/release"
)

// Searching reports whether the commit that dropped a release is still to be found.
func (r *Result) Searching() bool {
	return slices.ContainsFunc(r.Undeclared, func(u *Undeclared) bool { return u.Dropped == nil })
}

// Explain takes the changes of one commit, which come newest first, for what they drop.
func (r *Result) Explain(commit Commit, changes []release.Change) {
	for _, change := range changes {
		before, after := change.Before, change.After
		if before == nil || r.Scope.excludes(before) || after != nil && nameOf(*after) == nameOf(*before) && !r.Scope.excludes(after) {
			continue
		}
		i := slices.IndexFunc(r.Undeclared, func(u *Undeclared) bool { return u.Dropped == nil && u.identity() == nameOf(*before) })
		if i < 0 {
			continue
		}
		u := r.Undeclared[i]
		u.Dropped = &Commit{commit.ID, commit.Subject, causeOf(&change)}
		if n := slices.IndexFunc(r.Scope.Releases, func(now release.Release) bool { return after != nil && nameOf(now) == nameOf(*after) }); n >= 0 {
			u.Successor, u.Evidence = &r.Scope.Releases[n], "that commit moved it"
		}
	}
}

// excludes reports whether a release of the past is of a root or cluster that is known to be another one.
func (s *Scope) excludes(r *release.Release) bool {
	return slices.ContainsFunc(s.Elsewhere, func(other release.Release) bool { return other.Root == r.Root && other.Cluster == r.Cluster })
}

func causeOf(change *release.Change) release.Location {
	var at release.Location
	for _, effect := range change.Effects() {
		at = cmp.Or(at, effect.Cause)
	}
	for _, field := range change.Differs.Each() {
		at = cmp.Or(at, change.Causes[field])
	}
	return cmp.Or(at, change.Subject().Declared)
}

// PairMoves gives a successor to each undeclared release that has one likely candidate, and that history gave none.
func (r *Result) PairMoves() {
	sameName := func(u *Undeclared, d release.Release) bool { return d.Name == release.Known(u.Name) }
	sameChart := func(u *Undeclared, d release.Release) bool { return u.hasChart(d.Chart.String()) }
	both := func(u *Undeclared, d release.Release) bool { return sameName(u, d) && sameChart(u, d) }
	r.pair("it has the same name and chart", r.Missing, both)
	r.pair("it has the same name", r.Missing, sameName)
	r.pair("it has the same namespace and chart", r.Missing, func(u *Undeclared, d release.Release) bool {
		return d.Namespace == release.Known(u.Namespace) && sameChart(u, d)
	})
	// A general chart, which many releases use, says nothing.
	users := map[release.Value]int{}
	for _, d := range r.Scope.Releases {
		users[d.Chart]++
	}
	r.pair("it has the same chart", matching(r.Missing, func(d release.Release) bool { return users[d.Chart] == 1 }), sameChart)
	// A move that leaves the old release running also installs the new one.
	r.pair("it has the same name and chart", r.Scope.Releases, both)
}

// pair joins those that are each other's only match.
func (r *Result) pair(evidence string, declared []release.Release, alike func(*Undeclared, release.Release) bool) {
	open := matching(r.Undeclared, func(u *Undeclared) bool { return u.Successor == nil })
	taken := map[release.Identity]bool{}
	for _, u := range r.Undeclared {
		if u.Successor != nil {
			taken[nameOf(*u.Successor)] = true
		}
	}
	free := matching(declared, func(d release.Release) bool { return !taken[nameOf(d)] })
	for _, u := range open {
		candidates := matching(free, func(d release.Release) bool { return alike(u, d) })
		if len(candidates) == 1 && len(matching(open, func(other *Undeclared) bool { return alike(other, candidates[0]) })) == 1 {
			u.Successor, u.Evidence = &candidates[0], evidence
		}
	}
}

func matching[T any](items []T, fits func(T) bool) []T {
	var found []T
	for _, item := range items {
		if fits(item) {
			found = append(found, item)
		}
	}
	return found
}
