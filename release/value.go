package release

import (
	"slices"
	"strings"
)

// Value is one part of an identity: known text, a secret, or literal text
// around expressions that cannot be evaluated offline. The zero Value is the
// known empty string. Values are comparable, so they can be map keys.
type Value struct {
	// encoded alternates literal text and unknown expressions, split by separator.
	encoded string
	secret  bool
}

const separator = "\x00"

// Redacted stands for a secret in every output.
const Redacted = "[secret]"

// Known returns the value of literal text.
func Known(text string) Value {
	return Value{encoded: withoutSeparator(text)}
}

// Unknown returns the value of an expression that cannot be evaluated. Equal
// expressions are taken to have equal values. The expression is shown to users.
func Unknown(expression string) Value {
	return Value{encoded: separator + withoutSeparator(expression) + separator}
}

func withoutSeparator(text string) string {
	return strings.ReplaceAll(text, separator, "\uFFFD")
}

// Secret returns v in a form that compares like v and never prints.
func Secret(v Value) Value {
	v.secret = true
	return v
}

// Join concatenates values. The result is secret if any part is.
func Join(parts ...Value) Value {
	var joined Value
	for _, part := range parts {
		joined.encoded += part.encoded
		joined.secret = joined.secret || part.secret
	}
	return joined
}

// Text returns the value's text, and false if it is secret or partly unknown.
func (v Value) Text() (string, bool) {
	if v.secret || strings.Contains(v.encoded, separator) {
		return "", false
	}
	return v.encoded, true
}

// IsSecret reports whether the value must not be shown.
func (v Value) IsSecret() bool { return v.secret }

// Unknowns returns the expressions that the value depends on, in order.
func (v Value) Unknowns() []string {
	_, unknowns := v.split()
	return unknowns
}

// split returns the unknowns, and the text before, between and after them.
func (v Value) split() (literals, unknowns []string) {
	for i, part := range strings.Split(v.encoded, separator) {
		if i%2 == 0 {
			literals = append(literals, part)
		} else {
			unknowns = append(unknowns, part)
		}
	}
	return literals, unknowns
}

// String returns the value for people, with each unknown as ${expression}.
func (v Value) String() string {
	if v.secret {
		return Redacted
	}
	parts := strings.Split(v.encoded, separator)
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "${" + parts[i] + "}"
	}
	return strings.Join(parts, "")
}

// GoString keeps secrets out of %#v.
func (v Value) GoString() string { return v.String() }

// Relation is what can be told about two values.
type Relation int

// The relations that [Value.Compare] returns.
const (
	Same Relation = iota + 1
	Different
	Unresolved
)

// Compare relates two values. The same unknowns in other literal text are certainly
// different. Other unknowns leave the question open, unless the literal text rules it out.
func (v Value) Compare(other Value) Relation {
	if v.encoded == other.encoded {
		return Same
	}
	literals, unknowns := v.split()
	otherLiterals, otherUnknowns := other.split()
	if slices.Equal(unknowns, otherUnknowns) || !mayBeEqual(literals, otherLiterals) {
		return Different
	}
	return Unresolved
}

// mayBeEqual reports whether some text between the literals of each makes two values
// equal. At least one of them has an unknown.
func mayBeEqual(a, b []string) bool {
	if len(a) == 1 {
		a, b = b, a
	}
	first, last := a[0], a[len(a)-1]
	if len(b) > 1 {
		start, end := b[0], b[len(b)-1]
		return (strings.HasPrefix(first, start) || strings.HasPrefix(start, first)) && (strings.HasSuffix(last, end) || strings.HasSuffix(end, last))
	}
	rest, fits := strings.CutPrefix(b[0], first)
	for i := 1; fits && i < len(a)-1; i++ {
		_, rest, fits = strings.Cut(rest, a[i])
	}
	return fits && strings.HasSuffix(rest, last)
}
