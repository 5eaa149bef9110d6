package report

import (
	"regexp"
	"strings"
)

// maxMarkdownText is how many characters of one text Markdown shows, so that a
// single entry cannot use up a comment.
const maxMarkdownText = 1500

func clipped(text string) string {
	if runes := []rune(text); len(runes) > maxMarkdownText {
		text = string(runes[:maxMarkdownText]) + "..."
	}
	return Plain(text)
}

var (
	// proseToken splits a word, or a span in backticks, from the punctuation around it.
	proseToken = regexp.MustCompile("^([(\"']*)(`[^`]+`|[^ ]*?)([.,;:?)\"']*)( +|$)")
	plainWord  = regexp.MustCompile(`^[\pL\pN]+([-'][\pL\pN]+)*$`)
	// GitHub links GH-1 to an issue, and a host that starts with www.
	linkedWord = regexp.MustCompile(`(?i)\bgh-\d|^www$`)
	backticks  = regexp.MustCompile("`+")
)

// Prose returns text as one line of Markdown in which every word that is more
// than letters and digits is a code span. Backslashes would not do: GitHub finds
// mentions, issue numbers and links in the rendered text, and skips only code.
func Prose(text string) string {
	var out strings.Builder
	for text = strings.TrimSpace(clipped(text)); text != ""; {
		match := proseToken.FindStringSubmatch(text)
		open, word, closing, space := match[1], match[2], match[3], match[4]
		text = text[len(match[0]):]
		switch {
		case plainWord.MatchString(word) && !linkedWord.MatchString(word), word == ">" && out.Len() > 0:
		case len(word) > 2 && word[0] == '`' && strings.Count(word, "`") == 2 && word[len(word)-1] == '`':
			word = code(word[1 : len(word)-1])
		case word == "":
			open, word, closing = "", code(open+closing), ""
		default:
			word = code(word)
		}
		out.WriteString(open + word + closing + space)
	}
	return out.String()
}

// code returns text as a code span.
func code(text string) string {
	text = clipped(text)
	ticks := backticksFor(text, 1)
	if strings.HasPrefix(text, "`") || strings.HasSuffix(text, "`") {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// Fenced returns lines as a code block that none of them can end.
func Fenced(info string, lines ...string) string {
	body := strings.Join(each(lines, func(line string) string { return line + "\n" }), "")
	fence := backticksFor(body, 3)
	return fence + info + "\n" + body + fence + "\n"
}

// backticksFor returns more backticks than any run in text, and no fewer than least.
func backticksFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
