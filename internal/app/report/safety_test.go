package report_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/release"
)

// awkward holds texts that a terminal, a Markdown renderer or the Actions runner would act on.
var awkward = []string{
	"\x1b[2J\x1b]0;title\a", "a\rb\bc\x00\x7f\u009b", "\u202Egpj\u2028\u2066", "\xff\xfe",
	"::error::x", "  ::add-mask::x", "\u00a0::stop-commands::x", "x\n::error::x", "a ##[error]x", "%0A::error::x,title=y",
	"@octocat", "(@org/team)", "#12 GH-3 org/repo#4", ":smile:", "$x$", "www.example.test https://example.test a@example.test",
	"[x](https://example.test) ![x](y)", "<img src=x> </details> <!-- x", "**x** _x_ ~~x~~ &#64;x", "# x", "| a | b |\n|-|-|",
	"`", "` @octocat", "`` ` @octocat ``", "\\`@octocat`", "```\n@octocat\n```", "`a`@octocat`b`", "~~~", "> x", "- [ ] x",
}

// everywhere returns a report with s in each place that a repository can fill.
func everywhere(s string) *report.Report {
	at := release.Location{Path: s, Line: 1, Column: 2, EndColumn: 3}
	open := move(s, s, s+"2", s)
	open.Location, open.Excerpt, open.Summary, open.Detail, open.Remedy, open.PairedBy = at, s, s, s, s, s
	open.After.Via = []string{s}
	open.Related = []release.Related{{Location: at, Label: s}}
	open.AtStake = &release.Stake{Summary: s, Known: s, Unknown: s, Objects: []release.Object{{Kind: s, Name: s, Size: s, Fate: release.Deleted}}}
	open.ToKeepData = []string{"keep " + s}
	open.Fixes = []release.Fix{{Description: s, Edits: []release.Edit{{Path: s, Line: 1, Insert: []string{s}}}}}
	second := open
	second.Remedy, second.Detail = s+" again", s+" again"
	intended := open
	intended.Deleted = &release.Deletion{Lines: 2, Quoted: []release.Line{{Number: 1, Text: s}}, Replaced: true}
	intended.Severity, intended.Policy = release.Note, &release.Policy{Kind: release.Acknowledgement, Source: s, Pattern: s, Reason: s}
	return &report.Report{
		Base: report.EmptyTree, Head: report.Index, Findings: []release.Finding{open, second, intended},
		Coverage: report.Coverage{
			Roots: []release.Root{{Tool: release.Flux, Name: s, Path: s, FoundBy: s}},
			Gaps:  []release.Gap{{Path: s, Reason: s}, {Reason: s}},
		},
	}
}

// samples returns the awkward texts, and seeded mixtures of them.
func samples() []string {
	random := rand.New(rand.NewPCG(1, 2))
	all := append([]string{}, awkward...)
	for range 100 {
		all = append(all, awkward[random.IntN(len(awkward))]+[]string{"", " "}[random.IntN(2)]+awkward[random.IntN(len(awkward))])
	}
	return all
}

// commands returns the lines that the Actions runner would obey.
func commands(log string) []string {
	var obeyed []string
	for line := range strings.Lines(log) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			obeyed = append(obeyed, strings.TrimSuffix(line, "\n"))
		}
	}
	return obeyed
}

var (
	controls   = regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x7f-\x9f\x{202A}-\x{202E}\x{2066}-\x{2069}\x{2028}\x{2029}]`)
	annotation = regexp.MustCompile(`^::(error|notice) file=[^:,]+,line=1,col=2,endColumn=3,title=namespace-changed::`)
)

func TestNoFormatHoldsControlsOrCommands(t *testing.T) {
	for _, s := range samples() {
		r := everywhere(s)
		outputs := map[string]string{}
		for _, format := range report.Formats() {
			outputs[string(format)] = render(t, format, r, report.Options{})
		}
		// Wrapping puts the middle of a text at the start of a line.
		for width := 40; width < 50; width++ {
			outputs[fmt.Sprint("text of width ", width)] = render(t, report.Text, r, report.Options{Width: width, Verbose: true})
		}
		for _, format := range []report.Format{report.Text, report.JSON} {
			var list strings.Builder
			inv := &release.Inventory{Releases: []release.Release{*r.Findings[0].After}, Roots: r.Coverage.Roots, Gaps: r.Coverage.Gaps}
			if err := report.WriteInventory(&list, format, inv, report.Options{}); err != nil {
				t.Fatal(err)
			}
			outputs["list as "+string(format)] = list.String()
		}
		for name, out := range outputs {
			if controls.MatchString(out) || !utf8.ValidString(out) {
				t.Errorf("%s of %q holds a control character:\n%q", name, s, out)
			}
			obeyed := commands(out)
			if name != "github" && len(obeyed) > 0 {
				t.Errorf("%s of %q holds commands: %q", name, s, obeyed)
			}
			if name == "github" && (len(obeyed) != 4 || !annotation.MatchString(obeyed[2]) || !annotation.MatchString(obeyed[3])) {
				t.Errorf("%q: want a stop, a resumption and two annotations, got %q", s, obeyed)
			}
		}
	}
}

func TestJSONKeepsText(t *testing.T) {
	for _, s := range awkward {
		r := everywhere(s)
		r.Findings[0].ToKeepData = nil
		var decoded struct{ Findings []struct{ Remedy string } }
		if err := json.Unmarshal([]byte(render(t, report.JSON, r, report.Options{})), &decoded); err != nil {
			t.Fatal(err)
		}
		if got := decoded.Findings[0].Remedy; utf8.ValidString(s) && got != s {
			t.Errorf("got %q, want %q", got, s)
		}
	}
}

// live matches what GitHub turns into a mention, a link, an emoji or a formula in rendered text.
var live = regexp.MustCompile(`(?i)[@#$&<]|gh-\d|:\w+:|www\.|//`)

// summary matches the one line of HTML that holds text of the repository.
var summary = regexp.MustCompile(`(?m)^<details><summary>\w+ <code>[a-z-]+</code> of <code>[^<>\n]+</code> at <code>[^<>\n]+</code></summary>\n\n`)

// markup counts the nodes of each kind, and returns the text outside code.
func markup(markdown string) (map[string]int, string) {
	source := []byte(markdown)
	kinds, prose := map[string]int{}, ""
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if words, ok := node.(*ast.Text); ok && entering {
			prose += string(words.Value(source))
		} else if entering && node.Kind() == ast.KindCodeSpan {
			prose += " "
			return ast.WalkSkipChildren, nil
		} else if entering {
			kinds[node.Kind().String()]++
			prose += " "
		}
		return ast.WalkContinue, nil
	})
	return kinds, prose
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	want, _ := markup(render(t, report.Markdown, everywhere("plain"), report.Options{}))
	for _, s := range samples() {
		out := render(t, report.Markdown, everywhere(s), report.Options{})
		got, prose := markup(out)
		if fmt.Sprint(got) != fmt.Sprint(want) || live.MatchString(prose) || len(summary.FindAllString(out, -1)) != 2 {
			t.Errorf("%q became markup: got %v, want %v\n%s", s, got, want, out)
		}
	}
}

// causes returns a report with n causes of each severity.
func causes(n int) *report.Report {
	r := &report.Report{}
	for severity := release.Error; severity >= release.Note; severity-- {
		for i := range n {
			f := move("prod", fmt.Sprint("ns", i), "other", "app")
			f.Severity, f.Location.Line = severity, i+1
			r.Findings = append(r.Findings, f)
		}
	}
	return r
}

func TestAnnotationsStayWithinLimits(t *testing.T) {
	r := causes(12)
	r.Findings[0].Detail = strings.Repeat("😀", 5000)
	out := render(t, report.GitHub, r, report.Options{Annotate: func(at release.Location) release.Location {
		at.Line += 100
		return at
	}})
	for _, level := range []string{"error", "warning", "notice"} {
		if n := strings.Count(out, "\n::"+level+" "); n != 10 {
			t.Errorf("%d annotations of level %s", n, level)
		}
	}
	properties, message, _ := strings.Cut(commands(out)[2][2:], "::")
	message = strings.ReplaceAll(message, "%0A", "\n")
	if units := len(utf16.Encode([]rune(message))); units > 4096 || !strings.HasSuffix(message, "# helmguard:replace ns0/app\n(cluster: prod)") {
		t.Errorf("the message has %d units and ends in %q", units, message[len(message)-60:])
	}
	if !strings.Contains(properties, "line=101,") || !strings.Contains(out, "6 more causes") || !strings.Contains(out, "ns11/app") {
		t.Errorf("a line was not moved, or a cause was lost:\n%s", out)
	}
}

func TestMarkdownIsCutBetweenEntries(t *testing.T) {
	r := causes(5)
	for limit := 600; limit < 3000; limit += 7 {
		out := render(t, report.Markdown, r, report.Options{MaxBytes: limit, RunURL: "http://localhost/run"})
		shown := strings.Count(out, "<details>")
		notice := fmt.Sprintf("**%d more causes did not fit here.** See [the log of the run](http://localhost/run).", 15-shown)
		if len(out) > limit || shown != strings.Count(out, "</details>") || !strings.Contains(out, notice) {
			t.Fatalf("limit %d gave %d bytes:\n%s", limit, len(out), out)
		}
	}
}
