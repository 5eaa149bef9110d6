package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// Format is a way to print a report.
type Format string

// The formats of a report.
const (
	Text Format = "text"
	JSON Format = "json"
)

// Options adjust how a report is printed. The zero Options give plain output.
type Options struct {
	// Color turns on terminal colours in the text format.
	Color bool
	// Version is helmguard's own, for the formats that name their tool.
	Version string
}

// Formats returns every format of a report, the default first.
func Formats() []Format {
	return []Format{Text, JSON}
}

// ParseFormat returns the format of that name.
func ParseFormat(name string) (Format, error) {
	if slices.Contains(Formats(), Format(name)) {
		return Format(name), nil
	}
	return "", unknownFormat(Format(name), Formats()...)
}

func unknownFormat(format Format, known ...Format) error {
	names := distinct(known, func(f Format) string { return string(f) })
	return fmt.Errorf("unknown format %q: use one of %s", format, strings.Join(names, ", "))
}

// Write prints a report.
func Write(w io.Writer, format Format, r *Report, opts Options) error {
	switch format {
	case Text:
		return writeString(w, reportText(r, opts))
	case JSON:
		return WriteJSON(w, newJSONReport(r))
	default:
		return unknownFormat(format, Formats()...)
	}
}

// WriteInventory prints what one tree deploys, as text or as JSON.
func WriteInventory(w io.Writer, format Format, inv *release.Inventory, opts Options) error {
	switch format {
	case Text:
		return writeString(w, inventoryText(inv, opts))
	case JSON:
		return WriteJSON(w, newJSONInventory(inv))
	default:
		return unknownFormat(format, Text, JSON)
	}
}

func writeString(w io.Writer, text string) error {
	_, err := io.WriteString(w, text)
	return err
}
