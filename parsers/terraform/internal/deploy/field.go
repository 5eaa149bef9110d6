package deploy

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// Field is an evaluated argument, reduced to text. The zero Field is unset.
type Field struct {
	Text   value.Text
	Trace  *value.Trace
	Set    bool
	Secret bool
}

// field reduces a value. A known collection becomes its canonical text.
func (s *Snapshot) field(v value.Value) Field {
	if !v.IsCollection() {
		return Field{s.ev.Text(v), v.Trace, !v.IsNull(), v.Secret}
	}
	whole := s.ev.Origins(v)
	if _, known := s.ev.Cty(v); known {
		return Field{value.Literal(s.ev.Symbol(v).Key), whole.Trace, true, whole.Secret}
	}
	return Field{s.ev.Text(v), whole.Trace, true, whole.Secret}
}

// Shown returns the field for people.
func (f Field) Shown() release.Value {
	if f.Secret {
		return release.Secret(f.Text.Shown())
	}
	return f.Text.Shown()
}

// mapLiterals returns f with each literal part passed through edit, which is told
// whether the part is the first and the last.
func (f Field) mapLiterals(edit func(literal string, first, last bool) string) Field {
	var text value.Text
	for i, part := range f.Text {
		if part.Symbol != nil {
			text = append(text, part)
		} else {
			text = append(text, value.Literal(edit(part.Literal, i == 0, i == len(f.Text)-1))...)
		}
	}
	f.Text = text
	return f
}

// Known reports whether the field has no unknown part.
func (f Field) Known() bool {
	_, known := f.Text.Known()
	return known
}

// after returns what follows the last separator in the known parts of f.
func (f Field) after(separator byte) Field {
	for i, part := range slices.Backward(f.Text) {
		if at := strings.LastIndexByte(part.Literal, separator); at >= 0 {
			f.Text = append(value.Literal(part.Literal[at+1:]), f.Text[i+1:]...)
			break
		}
	}
	return f
}

// SecretsOf returns the text of each field that is secret and known.
func SecretsOf(fields ...Field) (secrets []string) {
	for _, field := range fields {
		if text, _ := field.Text.Known(); field.Secret && text != "" {
			secrets = append(secrets, text)
		}
	}
	return secrets
}
