package yamlnode

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/source"
)

var errSelfAlias = errors.New("an alias is inside its own anchor")

// Unbounded reports whether a parser without limits might not end on the text that gave an error, which may be nil.
func Unbounded(e *source.Error) bool {
	return e != nil && (e.Limit || e.Reason == errSelfAlias.Error())
}

// scannerMessage matches the messages of the YAML scanner, which are fixed texts.
var scannerMessage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:did not find|could not find|found |mapping (?:values|keys) are|block sequence entries are|` +
		`control characters are|exceeded max depth|(?:invalid|incomplete|unexpected)[\w -]*(?:UTF-|Unicode|surrogate))`)
})

// syntaxError rewords the library's error about a text that starts at a line of its file.
func syntaxError(err error, text string, firstLine int) *source.Error {
	line, reason := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(reason, "line "); ok {
		number, rest, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		reason = rest
	}
	// What follows the * may be an unquoted password.
	if anchor, ok := strings.CutPrefix(reason, "unknown anchor '"); ok {
		anchor, _, _ = strings.Cut(anchor, "'")
		if before, _, found := strings.Cut(text, "*"+anchor); found {
			line = strings.Count(before, "\n") + 1
		}
		reason = "an alias comes before its anchor, or has none in its document"
	} else if !scannerMessage().MatchString(reason) {
		reason = "the parser refuses it"
	}
	return source.ErrorAt(firstLine+max(0, line-1), fmt.Errorf("it is not valid YAML (%s)", reason))
}
