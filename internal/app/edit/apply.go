// Package edit applies line edits to files, and leaves all else as it was saved:
// the encoding, line ends, a missing final newline and the mode.
package edit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// Apply returns data with the edits made. Their line numbers are those of data,
// and insertions at one line keep their order.
func Apply(data []byte, edits []release.Edit) ([]byte, error) {
	mark, codec := source.Encoding(data)
	text, err := codec.NewDecoder().Bytes(data[len(mark):])
	if err != nil {
		return nil, err
	}
	if again, err := codec.NewEncoder().Bytes(text); err != nil || !bytes.Equal(again, data[len(mark):]) {
		return nil, errors.New("the file is not valid UTF-16")
	}
	edited, err := applyToText(string(text), edits)
	if err != nil {
		return nil, err
	}
	encoded, err := codec.NewEncoder().Bytes([]byte(edited))
	return append([]byte(mark), encoded...), err
}

func applyToText(text string, edits []release.Edit) (string, error) {
	unterminated := text != "" && !strings.HasSuffix(text, "\n")
	lastEnd := LineEnd(text[:strings.LastIndexByte(text, '\n')+1])
	if unterminated {
		text += lastEnd
	}
	lines := slices.Collect(strings.Lines(text))
	edits = slices.SortedStableFunc(slices.Values(edits), func(a, b release.Edit) int {
		return cmp.Or(a.Line-b.Line, a.Remove-b.Remove)
	})
	var out []string
	done := 0
	for _, e := range edits {
		start := e.Line - 1
		if start < done || e.Remove < 0 || start+e.Remove > len(lines) {
			return "", fmt.Errorf("the edit at line %d overlaps another, or lies outside the file", e.Line)
		}
		end := "\n"
		if len(lines) > 0 {
			end = LineEnd(lines[min(start, len(lines)-1)])
		}
		if unterminated && start >= len(lines)-1 {
			end = lastEnd
		}
		out = append(out, lines[done:start]...)
		for _, line := range e.Insert {
			out = append(out, line+end)
		}
		done = start + e.Remove
	}
	text = strings.Join(append(out, lines[done:]...), "")
	if unterminated {
		text = strings.TrimSuffix(text, lastEnd)
	}
	return text, nil
}

// LineEnd returns CRLF if text ends in that, and else LF.
func LineEnd(text string) string {
	if strings.HasSuffix(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
