package compare

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// sources returns the lines that feed the old or the new state of a release.
func (s *stackDiff) sources(state *plan.State, old bool) []release.Lines {
	from := state.Helm.From
	if s.previewed {
		from = s.previewedFrom(state, old)
	}
	var sources []release.Lines
	covered := map[release.Location]bool{}
	for _, at := range from {
		lines := release.Lines{Path: at.Path}
		if at.Column > 0 {
			text := s.delta.File(at.Path).Head
			if old {
				text = s.delta.File(at.Path).Base
			}
			lines.First, lines.Last = at.Line, blockEnd(text, at.Line)
		}
		if covered[release.Location{Path: at.Path, Line: lines.First}] {
			continue
		}
		for line := lines.First; line <= lines.Last; line++ {
			covered[release.Location{Path: at.Path, Line: line}] = true
		}
		sources = append(sources, lines)
	}
	return sources
}

// previewedFrom returns what a YAML program says of a release in a preview. Of any
// other, the constructor call is known, and the files around it.
func (s *stackDiff) previewedFrom(state *plan.State, old bool) []release.Location {
	program := s.headProgram
	if old {
		program = s.baseProgram
	}
	if declared := program[state.URN.Local()]; declared != nil {
		return declared.Helm.From
	}
	var from []release.Location
	if at := state.Declared; at.Line > 0 && at.InBase == old {
		from = append(from, release.Location{Path: at.Path, Line: at.Line, Column: 1})
	}
	for _, file := range slices.Concat([]string{state.Declared.Path}, s.files[1:], s.files[:1]) {
		from = append(from, release.Location{Path: file})
	}
	return from
}

// blockEnd returns the last of the lines that are indented below one.
func blockEnd(text []string, first int) int {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	last := first
	for i := first; i < len(text); i++ {
		switch {
		case strings.TrimSpace(text[i]) == "":
		case indent(text[i]) > indent(text[first-1]):
			last = i + 1
		default:
			return last
		}
	}
	return last
}
