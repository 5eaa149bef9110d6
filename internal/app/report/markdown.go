package report

import (
	"fmt"
	"regexp"
	"strings"
)

// maxMarkdownText is how many characters of one text Markdown shows, so that a
// single entry cannot use up a comment.
const maxMarkdownText = 1500

// MarkdownText returns a report in the format [Markdown].
func MarkdownText(r *Report, opts Options) string {
	out := []byte("### helmguard: " + Prose(strings.TrimSuffix(r.conclusion(), ".")) + "\n\n")
	for _, text := range r.uncheckedLines() {
		out = append(out, Prose(text)+"\n\n"...)
	}
	footer := coverageMarkdown(r)
	if opts.MaxBytes > 0 && len(footer) > opts.MaxBytes/2 {
		footer = Prose(r.compared() + " Not read: " + counted(len(r.Coverage.Gaps), "gap") + ".")
	}
	entries := r.entries()
	for i, e := range entries {
		section := entryMarkdown(e)
		cut := cutNotice(len(entries)-i, opts.RunURL)
		if opts.MaxBytes > 0 && len(out)+len(section)+len(cut)+len(footer) >= opts.MaxBytes {
			out = append(out, cut...)
			break
		}
		out = append(out, section...)
	}
	return strings.TrimRight(string(out)+footer, "\n") + "\n"
}

func cutNotice(left int, runURL string) string {
	log := "the log"
	if runURL != "" {
		log = "[the log of the run](" + runURL + ")"
	}
	return fmt.Sprintf("**%s did not fit here.** See %s.\n\n", counted(left, "more cause"), log)
}

func entryMarkdown(e *entry) string {
	var out strings.Builder
	fmt.Fprintf(&out, "#### %s %s", e.first.Severity, code(e.first.Rule))
	if e.first.Location.Path != "" {
		out.WriteString(" at " + code(locationText(e.first.Location)))
	}
	out.WriteString("\n\n")
	if x, ok := newExcerpt(e.first); ok {
		out.WriteString(Fenced("text", x.number+" | "+x.line, strings.Repeat(" ", len(x.number))+" | "+x.indent+x.marker) + "\n")
	}
	out.WriteString(Prose(e.headline))
	if e.clusters != "" {
		out.WriteString(" (" + Prose(e.clusters) + ")")
	}
	out.WriteString("\n\n")
	if len(e.releases) > 0 {
		out.WriteString(Fenced("text", each(e.releases, clipped)...) + "\n")
	}
	for _, item := range e.items {
		out.WriteString(listItem(item.label, item.texts))
	}
	if len(e.acks) > 0 {
		out.WriteString(listItem("Intended?", []string{e.ackHint}))
		out.WriteString("\n" + Fenced("text", each(e.acks, clipped)...))
	}
	return out.String() + "\n"
}

func coverageMarkdown(r *Report) string {
	text := ""
	if compared := joined(" ", r.compared(), r.notRendered()); compared != "" {
		text = Prose(compared) + "\n\n"
	}
	return text + listItem("Roots:", r.roots()) + listItem("Not read:", r.gaps())
}

func listItem(label string, texts []string) string {
	switch len(texts) {
	case 0:
		return ""
	case 1:
		return "- **" + label + "** " + Prose(texts[0]) + "\n"
	default:
		return "- **" + label + "**\n  - " + strings.Join(each(texts, Prose), "\n  - ") + "\n"
	}
}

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
		case plainWord.MatchString(word) && !linkedWord.MatchString(word):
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
