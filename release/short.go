package release

import (
	"regexp"
	"strings"
)

// longestExpression is as much of an unknown as a sentence can carry.
const longestExpression = 60

var (
	outerCall = regexp.MustCompile(`^\w+\(`)
	literal   = regexp.MustCompile(`"(\\.|[^"\\])*("|$)`)
	reference = regexp.MustCompile(`[A-Za-z_][\w-]*(\.[A-Za-z_][\w-]*)+`)
)

// shortExpression keeps the outermost function and the first reference of a long expression.
// It cuts no literal in two, since a part of a secret could no longer be redacted. An address stays whole.
func shortExpression(expression string) string {
	if len(expression) <= longestExpression || !strings.ContainsAny(expression, "({") {
		return expression
	}
	call, first := outerCall.FindString(expression), reference.FindString(literal.ReplaceAllString(expression, ""))
	switch {
	case call+first == "":
		return expression
	case call == "":
		return first + "..."
	case first == "":
		return call + "...)"
	default:
		return call + first + ", ...)"
	}
}

// Short returns v with each long expression shortened for people. Values that differ
// may be equal once they are short, so it is only for showing.
func (v Value) Short() Value {
	parts := strings.Split(v.encoded, separator)
	for i := 1; i < len(parts); i += 2 {
		parts[i] = shortExpression(parts[i])
	}
	v.encoded = strings.Join(parts, separator)
	return v
}
