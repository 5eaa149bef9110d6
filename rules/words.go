package rules

import (
	"fmt"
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

func shorten(text string, v release.Value) string {
	short := v.Short().Unknowns()
	for i, expression := range v.Unknowns() {
		text = strings.ReplaceAll(text, expression, short[i])
	}
	return text
}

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
