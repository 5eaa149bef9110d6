package source

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// scannerFault matches the messages of the YAML scanner, which are fixed texts.
var scannerFault = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:did not find|could not find|found |mapping (?:values|keys) are|block sequence entries are|` +
		`control characters are|exceeded max depth|(?:invalid|incomplete|unexpected)[\w -]*(?:UTF-|Unicode|surrogate))`)
})

// YAMLFault returns the line of the YAML library's error about text, or 0, and a
// clause that says what is wrong and quotes no value.
func YAMLFault(err error, text string) (line int, reason string) {
	reason = strings.TrimPrefix(err.Error(), "yaml: ")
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
		return line, "an alias comes before its anchor, or has none in its document"
	}
	if !scannerFault().MatchString(reason) {
		reason = "the parser refuses it"
	}
	return line, reason
}
