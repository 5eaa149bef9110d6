package source

import (
	"path"
	"regexp"
	"strings"
)

// Pattern is a path with unknown parts: literal text, and one part between each two pieces of it.
type Pattern []string

// Dir returns the deepest folder that holds every match.
func (p Pattern) Dir() string { return path.Dir(p[0] + "_") }

// Matcher returns a function that gives the text of each unknown part in a path, or nil if it does not fit.
func (p Pattern) Matcher() func(name string) []string {
	quoted := make([]string, len(p))
	for i, literal := range p {
		quoted[i] = regexp.QuoteMeta(strings.ToValidUTF8(literal, "\uFFFD"))
	}
	expression := regexp.MustCompile("^" + strings.Join(quoted, "(.+?)") + "$")
	return func(name string) []string {
		if match := expression.FindStringSubmatch(name); match != nil {
			return match[1:]
		}
		return nil
	}
}
