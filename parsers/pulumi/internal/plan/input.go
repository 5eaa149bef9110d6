package plan

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/helmguard/helmguard/release"
)

// Input is one text input of a resource. The zero Input is not set.
type Input struct {
	// Value holds a secret in the clear, so that it can be compared. Only the
	// result of Shown may leave the parser.
	Value  release.Value
	Set    bool
	Secret bool
	// Pending is set for what a preview cannot know yet. It equals nothing.
	Pending bool
	// Generated is set for a name with a random suffix.
	Generated bool
	// Assumes names what the value rests on, as a clause.
	Assumes string
	// From lists the lines that feed the value, the most remote first.
	From []release.Location
}

// Text returns the input that is set to literal text.
func Text(text string) Input { return Input{Value: release.Known(text), Set: true} }

// Unknown returns the input that is set to an expression which cannot be evaluated.
func Unknown(expression string) Input { return Input{Value: release.Unknown(expression), Set: true} }

// GeneratedName returns the name that Pulumi is going to generate for a resource.
func GeneratedName(logical string) Input {
	return Input{Value: release.Join(release.Known(logical+"-"), release.Unknown("random")), Set: true, Generated: true}
}

// Shown returns the value in the form that may be printed.
func (in Input) Shown() release.Value {
	if in.Secret {
		return release.Secret(in.Value)
	}
	return in.Value
}

// Plain returns the text of an input that is set, known and no secret.
func (in Input) Plain() (string, bool) {
	text, ok := in.Shown().Text()
	return text, ok && in.Set
}

// Is reports whether the input is known to hold this text.
func (in Input) Is(text string) bool { return in.Set && in.Value == release.Known(text) }

// Relate compares two inputs. One that is not set has a default which cannot be known.
func Relate(a, b Input) release.Relation {
	if a.Pending || b.Pending || a.Set != b.Set {
		return release.Unresolved
	}
	relation := a.Value.Compare(b.Value)
	_, aKnown := a.Value.Text()
	_, bKnown := b.Value.Text()
	if relation == release.Unresolved && (a.Generated && bKnown || b.Generated && aKnown) {
		return release.Different
	}
	return relation
}

// Digest returns a short stand-in for text that must not be shown.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}
