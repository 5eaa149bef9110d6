// Package token carries an unknown through builds and templates, as a word of lower-case
// letters and digits, which kustomize and YAML leave alone. The word spells its expression.
package token

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/release"
)

const (
	start = "helmguardunknown"
	end   = "x"
)

// Pattern is a regular expression for a token.
const Pattern = start + "[0-9a-f]*" + end

// The words that a chart is given for an unknown namespace and name. Tokens are too long for the templates that cut names.
const (
	AnyNamespace = "zq2space"
	AnyName      = "zq1name"
)

// Of returns the word that stands for an expression with no known value.
func Of(expression string) string {
	return start + hex.EncodeToString([]byte(expression)) + end
}

// In reports whether text holds a token.
func In(text string) bool { return strings.Contains(text, start) }

// Value reads text that may hold tokens.
func Value(text string) release.Value {
	var parts []release.Value
	for {
		literal, rest, found := strings.Cut(text, start)
		encoded, rest, closed := strings.Cut(rest, end)
		expression, err := hex.DecodeString(encoded)
		if !found || !closed || err != nil {
			return release.Join(append(parts, release.Known(text))...)
		}
		parts, text = append(parts, release.Known(literal), release.Unknown(string(expression))), rest
	}
}

// Show returns text with each token as ${expression}.
func Show(text string) string {
	if !In(text) {
		return text
	}
	return Value(text).String()
}

// ShowInQuotes is [Show] for YAML whose strings are all in double quotes.
func ShowInQuotes(text string) string {
	for _, expression := range Value(text).Unknowns() {
		quoted := strconv.Quote(release.Unknown(expression).String())
		text = strings.ReplaceAll(text, Of(expression), quoted[1:len(quoted)-1])
	}
	return text
}

// Plain is [Show] without the marks around a text that is one unknown and nothing else.
func Plain(text string) string {
	if unknowns := Value(text).Unknowns(); len(unknowns) == 1 && text == Of(unknowns[0]) {
		return unknowns[0]
	}
	return Show(text)
}
