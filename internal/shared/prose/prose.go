// Package prose holds the words that the messages of several tools share.
package prose

import (
	"regexp"
	"strings"
	"sync"
)

// And lists texts as a sentence does.
func And(texts []string) string {
	if last := len(texts) - 1; last > 0 {
		return strings.Join(texts[:last], ", ") + " and " + texts[last]
	}
	return strings.Join(texts, "")
}

var plainWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w@%+=:,./-][\w@%+=:,./~^-]*$`) })

// ShellWord quotes text for a POSIX shell, if it needs that.
func ShellWord(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
