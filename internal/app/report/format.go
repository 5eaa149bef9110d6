package report

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// Format is a way to print a report.
type Format string

// The formats of a report.
const (
	Text     Format = "text"
	JSON     Format = "json"
	SARIF    Format = "sarif"
	Markdown Format = "markdown"
	GitHub   Format = "github"
	GitLab   Format = "gitlab"
)

// Options adjust how a report is printed. The zero Options give plain output.
type Options struct {
	// Color turns on terminal colours in the text format.
	Color bool
	// Width is the number of columns that text is fitted to, or zero if that is not known.
	Width int
	// Verbose adds to the formats for people what only helps to follow helmguard's reasoning.
	Verbose bool
	// Version is helmguard's own, for the formats that name their tool.
	Version string
	// Rules are described in SARIF.
	Rules []rules.Rule
	// Head lets SARIF give fixes in the line ends of their files. It may be nil.
	Head fs.FS
	// Annotate moves a location in head to the commit on which GitHub shows
	// annotations. It may be nil.
	Annotate func(release.Location) release.Location
	// MaxBytes, unless zero, is the size at which Markdown is cut between two entries.
	MaxBytes int
	// RunURL is where the whole of a cut report can be read. It may be empty.
	RunURL string
}

// Formats returns every format of a report, the default first.
func Formats() []Format {
	return []Format{Text, JSON, SARIF, Markdown, GitHub, GitLab}
}

// ParseFormat returns the format of that name.
func ParseFormat(name string) (Format, error) {
	if slices.Contains(Formats(), Format(name)) {
		return Format(name), nil
	}
	return "", unknownFormat(Format(name))
}

// FormatNames returns the names of [Formats].
func FormatNames() []string { return each(Formats(), func(f Format) string { return string(f) }) }

func unknownFormat(format Format) error {
	return fmt.Errorf("unknown format %q: use one of %s", format, strings.Join(FormatNames(), ", "))
}

// Write prints a report.
func Write(w io.Writer, format Format, r *Report, opts Options) error {
	switch format {
	case Text:
		return writeString(w, reportText(r, opts))
	case JSON:
		return WriteJSON(w, newJSONReport(r))
	case SARIF:
		return WriteJSON(w, newSARIFLog(r, opts))
	case Markdown:
		return writeString(w, MarkdownText(r, opts))
	case GitHub:
		return writeString(w, reportGitHub(r, opts))
	case GitLab:
		return WriteJSON(w, each(r.Findings, newCodeQualityIssue))
	default:
		return unknownFormat(format)
	}
}

// WriteInventory prints what one tree deploys, as JSON or else as text.
func WriteInventory(w io.Writer, format Format, inv *release.Inventory, opts Options) error {
	if format == JSON {
		return WriteJSON(w, newJSONInventory(inv))
	}
	return writeString(w, inventoryText(inv, opts))
}

func writeString(w io.Writer, text string) error {
	_, err := io.WriteString(w, text)
	return err
}
