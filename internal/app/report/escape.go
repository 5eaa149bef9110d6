package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Plain returns text from the repository as one line that a terminal or a CI
// log shows and does not obey. Control characters become Go escapes, and so does
// one character of each sequence that starts a GitHub Actions workflow command.
func Plain(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if isControl(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	line := strings.ReplaceAll(out.String(), "##[", `##\x5b`)
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, ":", `\x3a`, 1)
	}
	return line
}

// isControl reports whether r moves the cursor, reorders text or is invisible.
func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	// Joiners are part of the spelling of several scripts, and of emoji.
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !unicode.Is(unicode.Join_Control, r)
}

// WriteJSON prints a value as indented JSON that is as safe in a log as [Plain]
// text is, and decodes to the same value.
func WriteJSON(w io.Writer, value any) error {
	var encoded, out bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	out.Grow(encoded.Len())
	for _, r := range strings.ReplaceAll(encoded.String(), "##[", `##\u005b`) {
		if r == '\n' || !isControl(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// PlainLines is [Plain] for text whose line breaks are meant, such as an error from git.
func PlainLines(text string) string {
	return strings.Join(each(strings.Split(text, "\n"), Plain), "\n")
}

// PlainDiff is [Plain] for a diff, which needs its tabs, line ends and byte order mark to apply.
func PlainDiff(diff string) string {
	var out strings.Builder
	blanks := strings.NewReplacer("\t", " ", "\uFEFF", " ")
	for line := range strings.Lines(diff) {
		text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if blanked := blanks.Replace(text); Plain(blanked) != blanked {
			line = Plain(text) + "\n"
		}
		out.WriteString(line)
	}
	return out.String()
}
