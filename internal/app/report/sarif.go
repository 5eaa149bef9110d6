package report

import (
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// Code scanning refuses a run with more results, or a longer description.
const (
	maxSARIFResults     = 25000
	maxSARIFDescription = 1024
)

// maxSARIFRelated keeps a result's message short, which links to each related location.
const maxSARIFRelated = 10

// sarifEscaper keeps text from being read as a link or a placeholder.
var sarifEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func newSARIFLog(r *Report, opts Options) sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints"}
	run.Tool.Driver = sarifDriver{Name: "helmguard", InformationURI: rules.Manual + "rules.md", Version: opts.Version, Rules: each(opts.Rules, newSARIFRule)}
	notes := slices.Concat([]string{joined(" ", r.compared(), r.conclusion(), r.notRendered())}, distinct(r.Coverage.Gaps, func(gap release.Gap) string {
		return "Not read: " + gapText(gap)
	}))

	// Code scanning ignores suppressions, so an intended change would open an alert.
	findings := slices.DeleteFunc(slices.Clone(r.Findings), func(f release.Finding) bool { return f.Policy != nil })
	if len(findings) > maxSARIFResults {
		notes = append(notes, fmt.Sprintf("Only the first %d of %d results are listed.", maxSARIFResults, len(findings)))
		findings = findings[:maxSARIFResults]
	}
	lines := linesOf(opts.Head)
	run.Results = each(findings, func(f release.Finding) sarifResult { return newSARIFResult(&f, lines) })
	run.Invocations = []sarifInvocation{{true, each(notes, func(note string) sarifNotification {
		return sarifNotification{"note", sarifText(note)}
	})}}
	return sarifLog{
		Schema:  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		Version: "2.1.0",
		Runs:    []sarifRun{run},
	}
}

func sarifText(text string) sarifMessage {
	return sarifMessage{Text: sarifEscaper.Replace(Plain(text))}
}

func newSARIFRule(rule rules.Rule) sarifRule {
	opening, _, _ := strings.Cut(strings.TrimSpace(rule.Help), "\n\n")
	description := joined(" ", rule.Title, opening)
	if len(description) > maxSARIFDescription {
		description = rule.Title
	}
	out := sarifRule{
		ID: rule.ID, Name: rule.ID, HelpURI: rule.URL(),
		ShortDescription: sarifMessage{Text: rule.Title},
		FullDescription:  sarifMessage{Text: description},
		Help:             sarifMessage{Text: rule.Help, Markdown: fmt.Sprintf("%s\nSee [an example](%s).\n", rule.Help, rule.URL())},
	}
	out.DefaultConfiguration.Level = rule.Default.String()
	out.Properties.Tags = []string{"reliability", "helm"}
	out.Properties.Precision = "high"
	out.Properties.Severity = rule.Default.String()
	if rule.Default == release.Note {
		out.Properties.Severity = "recommendation"
	}
	return out
}

func newSARIFResult(f *release.Finding, lines func(file string) []string) sarifResult {
	result := sarifResult{
		RuleID:    f.Rule,
		Level:     f.Severity.String(),
		Message:   sarifText(paragraph(f)),
		Locations: []sarifLocation{newSARIFLocation(f.Location, f.Excerpt)},
		// The uploader computes primaryLocationLineHash, and warns about any other value there.
		PartialFingerprints: map[string]string{"helmguard/v1": f.Fingerprint},
	}
	for i, related := range f.Related[:min(len(f.Related), maxSARIFRelated)] {
		location := newSARIFLocation(related.Location, "")
		location.ID, location.Message = i+1, new(sarifText(related.Label))
		result.RelatedLocations = append(result.RelatedLocations, location)
		// Code scanning shows a related location only where the message links to it.
		result.Message.Text += fmt.Sprintf(" See [%s](%d).", sarifText(joined(": ", related.Location.String(), related.Label)).Text, location.ID)
	}
	for _, fix := range f.Fixes {
		result.Fixes = append(result.Fixes, newSARIFFix(fix, lines))
	}
	return result
}

// newSARIFLocation gives one line, since a pull request shows an alert only
// when every line of its region is in the diff.
func newSARIFLocation(at release.Location, line string) sarifLocation {
	at = withPathAndLine(at)
	start, end := max(1, at.Column), at.EndColumn
	if end <= start {
		end = max(start, utf8.RuneCountInString(line)) + 1
	}
	var location sarifLocation
	location.Physical.Artifact = newSARIFArtifact(at.Path)
	location.Physical.Region = sarifRegion{at.Line, start, at.Line, end}
	return location
}

func newSARIFArtifact(file string) sarifArtifact {
	// A colon in the first segment would end a scheme.
	return sarifArtifact{strings.ReplaceAll(strings.Join(each(strings.Split(file, "/"), url.PathEscape), "/"), ":", "%3A")}
}

func newSARIFFix(fix release.Fix, lines func(file string) []string) sarifFix {
	out := sarifFix{Description: sarifText(fix.Description)}
	for _, file := range distinct(fix.Edits, func(e release.Edit) string { return e.Path }) {
		change := sarifChange{Artifact: newSARIFArtifact(file)}
		for _, e := range fix.Edits {
			if e.Path == file {
				change.Replacements = append(change.Replacements, newSARIFReplacement(e, lines(file)))
			}
		}
		out.Changes = append(out.Changes, change)
	}
	return out
}

// newSARIFReplacement turns whole lines into a range of characters.
func newSARIFReplacement(e release.Edit, lines []string) sarifReplacement {
	end, last := "\n", "\n"
	if len(lines) > 0 {
		end, last = edit.LineEnd(lines[0]), lines[len(lines)-1]
	}
	region := sarifRegion{e.Line, 1, e.Line + e.Remove, 1}
	text := strings.Join(each(e.Insert, func(line string) string { return line + end }), "")
	if region.EndLine > len(lines) && !strings.HasSuffix(last, "\n") {
		// No line follows the last one, so the range ends where the file does.
		region.EndLine, region.EndColumn = len(lines), utf8.RuneCountInString(last)+1
		text = strings.TrimSuffix(text, end)
		if e.Remove == 0 {
			region.StartLine, region.StartColumn, text = region.EndLine, region.EndColumn, end+text
		}
	}
	return sarifReplacement{region, sarifMessage{Text: text}}
}

// linesOf returns a function that reads each file of a tree once, as lines with their ends. The tree may be nil.
func linesOf(tree fs.FS) func(file string) []string {
	var files memo.Map[string, []string]
	return func(file string) []string {
		if tree == nil {
			return nil
		}
		return files.Get(file, func() []string {
			// A file that cannot be read is one that the fix creates.
			data, _ := fs.ReadFile(tree, file)
			return slices.Collect(strings.Lines(string(source.Text(data))))
		})
	}
}
