package value

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/release"
)

// Text is a string made of literal and unknown parts. No two literals are adjacent.
type Text []Part

// Part is a literal, or else a symbol.
type Part struct {
	Literal string
	Symbol  *Symbol
}

// Text returns v as a string. Null is empty, and what is no string is a symbol.
func (m *Meter) Text(v Value) Text {
	if s, ok := v.AsString(); ok {
		return Literal(s)
	}
	switch shape := v.Shape.(type) {
	case nil:
		return nil
	case Text:
		return shape
	default:
		return Text{{Symbol: m.Symbol(v)}}
	}
}

// Literal returns known text.
func Literal(s string) Text {
	if s == "" {
		return nil
	}
	return Text{{Literal: s}}
}

// Concat joins strings as a template does.
func (m *Meter) Concat(parts ...Value) Value {
	var text Text
	var literal strings.Builder
	var traces []*Trace
	secret := false
	for _, v := range parts {
		switch {
		case v.Failed():
			return v
		case v.IsNull() || v.IsCollection():
			return Fail("only a string, number or bool can be part of a string").From(v)
		}
		for _, part := range m.Text(v) {
			m.Spend(1)
			m.SpendBytes(len(part.Literal))
			literal.WriteString(part.Literal)
			if part.Symbol != nil {
				text = append(append(text, Literal(literal.String())...), part)
				literal.Reset()
			}
		}
		traces, secret = append(traces, v.Trace), secret || v.Secret
	}
	return Value{Shape: append(text, Literal(literal.String())...).Shape(), Trace: joinAll(traces), Type: cty.String, Secret: secret}
}

// Shape returns the simplest shape of the text.
func (t Text) Shape() Shape {
	if s, known := t.Known(); known {
		return String(s).Shape
	}
	if len(t) == 1 {
		return t[0].Symbol
	}
	return t
}

// Known returns the text if it has no unknown part.
func (t Text) Known() (string, bool) {
	switch {
	case len(t) == 0:
		return "", true
	case len(t) == 1 && t[0].Symbol == nil:
		return t[0].Literal, true
	default:
		return "", false
	}
}

// Comparable returns the text with each symbol's key, after rename has been
// applied to the addresses in it.
func (t Text) Comparable(rename func(address string) string) release.Value {
	return t.value(func(s *Symbol) string { return replaceAddresses(s.Key, rename) })
}

// WithDefaults returns the text as it is where no variable of the process is set.
func (t Text) WithDefaults() Text {
	var text Text
	for _, part := range t {
		if part.Symbol != nil && part.Symbol.FromEnvironment {
			part = Part{Literal: part.Symbol.Fallback}
		}
		if last := len(text) - 1; part.Symbol == nil && last >= 0 && text[last].Symbol == nil {
			text[last].Literal += part.Literal
		} else {
			text = append(text, part)
		}
	}
	return text
}

// Addresses returns the resources and modules that compute a part of the text.
func (t Text) Addresses() (addresses []string) {
	t.Comparable(func(address string) string {
		addresses = append(addresses, address)
		return address
	})
	return addresses
}

// Shown returns the text with each symbol's label.
func (t Text) Shown() release.Value {
	return t.value(func(s *Symbol) string { return s.Label })
}

func (t Text) value(name func(*Symbol) string) release.Value {
	var joined release.Value
	for _, part := range t {
		if part.Symbol == nil {
			joined = release.Join(joined, release.Known(part.Literal))
		} else {
			joined = release.Join(joined, release.Unknown(name(part.Symbol)))
		}
	}
	return joined
}

// Failed reports whether the text stands for a [Failure].
func (t Text) Failed() bool {
	return len(t) == 1 && t[0].Symbol != nil && strings.HasPrefix(t[0].Symbol.Key, unreliableMark+`"`)
}

// Unreliable reports whether equal keys do not promise equal values, as for a
// failed expression or a call of uuid.
func (t Text) Unreliable() bool {
	return slices.ContainsFunc(t, func(part Part) bool {
		return part.Symbol != nil && strings.Contains(part.Symbol.Key, unreliableMark)
	})
}
