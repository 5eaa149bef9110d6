package report

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/helmguard/helmguard/release"
)

// The Actions runner keeps this many annotations of each level for a step, and
// this many UTF-16 units of each.
const (
	maxAnnotations     = 10
	maxAnnotationUnits = 4096
)

var (
	annotationLevels = map[release.Severity]string{release.Error: "error", release.Warning: "warning", release.Note: "notice"}
	messageEscaper   = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotation returns the workflow command for one annotation. The location may be empty.
func Annotation(severity release.Severity, title string, at release.Location, message string) string {
	var properties []string
	if at.Path != "" {
		properties = append(properties, "file="+Plain(propertyEscaper.Replace(at.Path)), fmt.Sprintf("line=%d", at.Line))
	}
	if at.Column > 0 {
		properties = append(properties, fmt.Sprintf("col=%d", at.Column))
	}
	if at.Column > 0 && at.EndColumn > at.Column {
		properties = append(properties, fmt.Sprintf("endColumn=%d", at.EndColumn))
	}
	properties = append(properties, "title="+propertyEscaper.Replace(title))
	return fmt.Sprintf("::%s %s::%s\n", annotationLevels[severity], strings.Join(properties, ","), messageEscaper.Replace(truncateMiddle(PlainLines(message))))
}

// truncateMiddle drops the middle of a message that is too long, since the remedy is at its end.
func truncateMiddle(message string) string {
	const cut, kept = "\n... (the log has the rest)\n", maxAnnotationUnits/2 - 32
	units := utf16.Encode([]rune(message))
	if len(units) <= maxAnnotationUnits {
		return message
	}
	return string(utf16.Decode(units[:kept])) + cut + string(utf16.Decode(units[len(units)-kept:]))
}

// withoutCommands makes the runner read no command in text. The token that
// switches commands on again is the text's own hash, which no text can hold.
func withoutCommands(text string) string {
	token := sha256.Sum256([]byte(text))
	return fmt.Sprintf("::stop-commands::%x\n%s::%x::\n", token, text, token)
}
