// Package render reads the files of Helmfile, as templates or as plain YAML. Each value that comes
// out knows the lines that it was made from, and what had to be assumed for it.
package render

import (
	"cmp"

	"github.com/helmguard/helmguard/release"
)

// Origin is a line or a value of a file, with all that went into it.
type Origin struct {
	At release.Location
	// Text is what is written there.
	Text string
	// Reads are the values, variables and lines that its template used.
	Reads []*Origin
	// Key is set for a lookup in the environment's values, as a template spells it after .Values.
	Key string
	// Collection is set for a list or a mapping that a template used as a whole.
	Collection *Value
	// Guard is the branch that it lies in, or the line that includes its file.
	Guard *Origin
	Doubt
}

// Doubt is why something is not certain. The zero Doubt is none.
type Doubt struct {
	// Unknown is an expression without a known value that was used.
	Unknown string
	// Assumes says, as a clause, why a fallback stands in for such a one.
	Assumes string
}

// Or returns the first of each kind of doubt.
func (d Doubt) Or(other Doubt) Doubt {
	return Doubt{cmp.Or(d.Unknown, other.Unknown), cmp.Or(d.Assumes, other.Assumes)}
}

// InDoubt reports whether there is any doubt.
func (d Doubt) InDoubt() bool { return d != Doubt{} }

// Guarded returns the doubt about whether the origin, which may be nil, is there at all.
func (o *Origin) Guarded() (doubt Doubt) {
	for o != nil && o.Guard != nil {
		o, doubt = o.Guard, doubt.Or(o.Guard.Doubt)
	}
	return doubt
}

// read adds to what went into the origin. Past a few, only the doubt is kept: no finding could use so many.
func (o *Origin) read(others ...*Origin) {
	const most = 64
	for _, other := range others {
		if o.Doubt = o.Or(other.Doubt); len(o.Reads) < most {
			o.Reads = append(o.Reads, other)
		}
	}
}
