package value

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// Trace records where a value came from. The nil Trace is empty.
type Trace struct {
	// at has no Filename for a join, and for text outside the repository.
	at            hcl.Range
	first, second *Trace
	refs          []Ref
	hasRange      bool
}

// Ref is a use of a resource's attribute.
type Ref struct {
	Address string
	// Computed is set when the provider, not the configuration, gives the value.
	Computed bool
}

const (
	// maxRefs is far more resources than feed one name or one provider.
	maxRefs = 32
	// maxVisited keeps the search for a cause constant for each release.
	maxVisited = 400
)

// At returns a trace through one range, whose own inputs are inner.
func At(at hcl.Range, inner *Trace) *Trace {
	if at.Filename == "" {
		return inner
	}
	return &Trace{at: at, first: inner, refs: inner.Refs(), hasRange: true}
}

// Using returns the trace of one use of a resource.
func Using(ref Ref) *Trace { return &Trace{refs: []Ref{ref}} }

// Join returns both traces. Ranges of the first are the likelier causes.
func Join(first, second *Trace) *Trace {
	if first == nil || first == second {
		return second
	}
	if second == nil {
		return first
	}
	refs := slices.Clip(first.refs)
	for _, ref := range second.refs {
		if len(refs) < maxRefs && !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return &Trace{first: first, second: second, refs: refs, hasRange: first.hasRange || second.hasRange}
}

// Refs returns the resources that the value was read from.
func (t *Trace) Refs() []Ref {
	if t == nil {
		return nil
	}
	return t.refs
}

// HasRange reports whether any text of the repository went into the value.
func (t *Trace) HasRange() bool { return t != nil && t.hasRange }

// Ranges lists the trace's ranges: each before its inputs if outermostFirst is
// set, and otherwise after them.
func (t *Trace) Ranges(outermostFirst bool) []hcl.Range {
	var ranges []hcl.Range
	seen := map[*Trace]bool{}
	var visit func(*Trace)
	visit = func(t *Trace) {
		if t == nil || seen[t] || len(seen) >= maxVisited {
			return
		}
		seen[t] = true
		if outermostFirst && t.at.Filename != "" {
			ranges = append(ranges, t.at)
		}
		visit(t.first)
		if !outermostFirst && t.at.Filename != "" {
			ranges = append(ranges, t.at)
		}
		visit(t.second)
	}
	visit(t)
	return ranges
}

// joinAll joins traces as a balanced tree, so that the first stay within reach.
func joinAll(traces []*Trace) *Trace {
	switch len(traces) {
	case 0:
		return nil
	case 1:
		return traces[0]
	default:
		half := len(traces) / 2
		return Join(joinAll(traces[:half]), joinAll(traces[half:]))
	}
}

// Detached returns a known value that keeps its ranges and names no resource,
// for use in a root where the addresses mean something else.
func (m *Meter) Detached(v Value) Value {
	known, _ := m.Cty(v)
	return m.FromCty(known, nil).From(m.DetachedOrigins(v))
}

// DetachedOrigins is [Meter.Origins] without the resources.
func (m *Meter) DetachedOrigins(v Value) Value {
	origins := m.Origins(v)
	origins.Trace = &Trace{first: origins.Trace, hasRange: origins.Trace.HasRange()}
	return origins
}
