package check

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// maxDeleted is the most lines of a deletion that is quoted although none of them names the release.
const maxDeleted = 3

// deletionOf returns the deleted lines that a finding's location stands for, or nil.
// A parser gives such a location no columns, since nothing on its line is the cause.
func deletionOf(f *release.Finding, delta *source.Delta, quotes *quoter) *release.Deletion {
	at := f.Location
	if f.Before == nil || !at.InBase && at.Column > 0 || !delta.Differs(at.Path) {
		return nil
	}
	file := delta.File(at.Path)
	hunk, found := source.Hunk{BaseStart: at.Line - 1, BaseEnd: at.Line}, at.Line <= len(file.Base)
	if !at.InBase {
		hunk, found = file.DeletionAt(at.Line)
	}
	if !found {
		return nil
	}
	var lines []release.Line
	for i := hunk.BaseStart; i < hunk.BaseEnd; i++ {
		if text := strings.TrimSpace(file.Base[i]); !strings.HasPrefix(text, "#") && strings.ContainsFunc(text, unicode.IsLetter) {
			lines = append(lines, release.Line{Number: i + 1, Text: file.Base[i]})
		}
	}
	if lines == nil {
		return nil
	}
	lines = slices.DeleteFunc(telling(lines, f), func(line release.Line) bool { return quotes.excerpt(f, line.Text) == "" })
	return &release.Deletion{Lines: hunk.BaseEnd - hunk.BaseStart, Quoted: lines, Replaced: hunk.HeadEnd > hunk.HeadStart}
}

// telling returns the line that names what the finding is about, or else all if they are few.
func telling(lines []release.Line, f *release.Finding) []release.Line {
	for _, name := range namesOf(f) {
		i := slices.IndexFunc(lines, func(line release.Line) bool {
			return strings.Contains(line.Text, name) && slices.Contains(strings.FieldsFunc(line.Text, isNoNamePart), name)
		})
		if i >= 0 {
			return lines[i : i+1]
		}
	}
	if len(lines) > maxDeleted {
		return nil
	}
	return lines
}

func isNoNamePart(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
}

// namesOf returns the words that the causing line may hold, the likeliest first.
func namesOf(f *release.Finding) []string {
	var names []string
	for _, field := range (f.Changed &^ release.Owner).Each() {
		names = append(names, f.Before.Get(field).String())
	}
	if f.After != nil && f.Effect != nil {
		for _, object := range slices.Concat(f.Effect.Dropped, f.Effect.Pruned) {
			names = append(names, object.Name)
		}
	}
	owner := strings.FieldsFunc(cmp.Or(f.Before.Owner, "-"), isNoNamePart)
	declared := strings.FieldsFunc(strings.TrimSuffix(f.Before.Declared.Path, path.Ext(f.Before.Declared.Path)), isNoNamePart)
	slices.Reverse(declared)
	return slices.Concat(names, owner[max(0, len(owner)-1):], []string{f.Before.Name.String()}, declared)
}
