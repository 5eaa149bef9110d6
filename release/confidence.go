package release

// Confidence says how sure it is that a root is applied as the repository has it. Parsers
// state it, and the severity of a finding follows it. The zero Confidence is Declared.
type Confidence int

// The confidences, from the surest to the least.
const (
	// Declared roots are named by the configuration or by their tool's own files.
	Declared Confidence = iota
	// Library is a module for users outside the repository, who apply it as it is.
	Library
	// Inferred roots are told from the layout of the repository alone.
	Inferred
	// Sample is what nothing is known to apply as it is: an example, an environment
	// with placeholders, or a chart with its defaults.
	Sample
)

// String returns "declared", "library", "inferred" or "sample".
func (c Confidence) String() string {
	switch c {
	case Declared:
		return "declared"
	case Library:
		return "library"
	case Inferred:
		return "inferred"
	default:
		return "sample"
	}
}
