package value

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/internal/shared/source"
)

const (
	// MaxSteps bounds the time and memory of one root's evaluation.
	MaxSteps = 5_000_000
	// bytesPerStep is how much text counts as one step.
	bytesPerStep = 32
	// maxExponent bounds numbers, in bits, since printing one takes a digit for every three.
	maxExponent = 4096
)

// Abort is the panic that ends the evaluation of a root: a limit or a cycle.
type Abort struct{ Err error }

// Meter counts the work of one evaluation. Every operation that walks a value
// is one of its methods.
type Meter struct {
	// Doubts counts the results that Terraform refuses for some values of the unknowns.
	Doubts   int
	steps    int
	loosened map[collectionKey]Shape
}

// Spend counts steps, and panics with an [*Abort] past [MaxSteps].
func (m *Meter) Spend(steps int) {
	if steps > MaxSteps-m.steps {
		panic(&Abort{Err: source.Limit("evaluation takes more than the limit of %d steps", MaxSteps)})
	}
	m.steps += steps
}

// SpendBytes counts text that is about to be built or read.
func (m *Meter) SpendBytes(n int) { m.Spend(n / bytesPerStep) }

// CheckNumber panics with an [*Abort] for a number too long to print.
func CheckNumber(v cty.Value) {
	if v.Type() != cty.Number || v.IsNull() {
		return
	}
	if exponent := v.AsBigFloat().MantExp(nil); exponent > maxExponent || exponent < -maxExponent {
		panic(&Abort{Err: source.Limit("a number is beyond the limit of 2^%d", maxExponent)})
	}
}
