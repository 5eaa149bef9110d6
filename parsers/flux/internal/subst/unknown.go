package subst

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// An unknown travels through later builds as a word of lower-case letters and
// digits, which kustomize and YAML leave alone. The word spells its expression.
const (
	tokenStart = "helmguardunknown"
	tokenEnd   = "x"
)

// Token returns the word that stands for an expression with no known value.
func Token(expression string) string {
	return tokenStart + hex.EncodeToString([]byte(expression)) + tokenEnd
}

// HasUnknown reports whether text holds a token.
func HasUnknown(text string) bool { return strings.Contains(text, tokenStart) }

// Value reads text that may hold tokens.
func Value(text string) release.Value {
	var parts []release.Value
	for {
		literal, rest, found := strings.Cut(text, tokenStart)
		encoded, rest, closed := strings.Cut(rest, tokenEnd)
		expression, err := hex.DecodeString(encoded)
		if !found || !closed || err != nil {
			return release.Join(append(parts, release.Known(text))...)
		}
		parts, text = append(parts, release.Known(literal), release.Unknown(string(expression))), rest
	}
}

// Show returns text with each token as ${expression}.
func Show(text string) string {
	if !HasUnknown(text) {
		return text
	}
	return Value(text).String()
}

// ShowInQuotes is [Show] for YAML whose strings are all in double quotes.
func ShowInQuotes(text string) string {
	for _, expression := range Value(text).Unknowns() {
		quoted := strconv.Quote(release.Unknown(expression).String())
		text = strings.ReplaceAll(text, Token(expression), quoted[1:len(quoted)-1])
	}
	return text
}
