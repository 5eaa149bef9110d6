package rules

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// fromTo gives an old and a new value. Two that differ can read alike: secrets, shortened
// expressions, and those that look up something else.
func fromTo(noun, from, to string) string {
	named := strings.TrimSpace(noun + " " + from)
	if from == to {
		return fmt.Sprintf("from %s to another value that is shown alike", named)
	}
	return fmt.Sprintf("from %s to %s", named, to)
}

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
	call, first := outerCall.FindString(expression), reference.FindString(literal.ReplaceAllString(expression, ""))
	switch {
	case len(expression) <= longestExpression || !strings.ContainsAny(expression, "({") || call+first == "":
		return expression
	case call == "":
		return first + "..."
	case first == "":
		return call + "...)"
	default:
		return call + first + ", ...)"
	}
}

func shorten(text string, v release.Value) string {
	for _, expression := range v.Unknowns() {
		text = strings.ReplaceAll(text, expression, shortExpression(expression))
	}
	return text
}

func shortValue(v release.Value) string { return shorten(v.String(), v) }

// shortenExpressions rewrites a finding's sentences. Its releases keep the whole expressions.
func shortenExpressions(f *release.Finding) {
	for _, r := range []*release.Release{f.Before, f.After} {
		for _, field := range (release.IdentityFields | release.Chart).Each() {
			if r != nil {
				v := r.Get(field)
				f.Summary, f.Detail, f.Remedy = shorten(f.Summary, v), shorten(f.Detail, v), shorten(f.Remedy, v)
			}
		}
	}
}
