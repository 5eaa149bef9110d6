package check

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// maxDeleted is the most lines of a deletion that is quoted although none of them names the release.
const maxDeleted = 3

// deletions finds the deleted lines behind findings. Thousands of those can share one hunk.
type deletions struct {
	delta  *source.Delta
	quotes *quoter
	hunks  memo.Map[fileHunk, *deletedLines]
}

type fileHunk struct {
	path string
	source.Hunk
}

// deletedLines are those of a hunk that say something, with the first that holds each word.
type deletedLines struct {
	all    []release.Line
	byWord map[string]release.Line
}

// of returns the deleted lines that a finding's location stands for, or nil.
// A parser gives such a location no columns, since nothing on its line is the cause.
func (d *deletions) of(f *release.Finding) *release.Deletion {
	at := f.Location
	if f.Before == nil || !at.InBase && at.Column > 0 || !d.delta.Differs(at.Path) {
		return nil
	}
	file := d.delta.File(at.Path)
	hunk, found := source.Hunk{BaseStart: at.Line - 1, BaseEnd: at.Line}, at.Line <= len(file.Base)
	if !at.InBase {
		hunk, found = file.DeletionAt(at.Line)
	}
	if !found {
		return nil
	}
	lines := d.hunks.Get(fileHunk{at.Path, hunk}, func() *deletedLines { return readDeleted(file, hunk) })
	if lines.all == nil {
		return nil
	}
	quoted := slices.DeleteFunc(lines.telling(f), func(line release.Line) bool { return d.quotes.excerpt(f, line.Text) == "" })
	return &release.Deletion{Lines: hunk.BaseEnd - hunk.BaseStart, Quoted: quoted, Replaced: hunk.HeadEnd > hunk.HeadStart}
}

func readDeleted(file *source.FileDelta, hunk source.Hunk) *deletedLines {
	lines := &deletedLines{byWord: map[string]release.Line{}}
	for i := hunk.BaseStart; i < hunk.BaseEnd; i++ {
		line := release.Line{Number: i + 1, Text: file.Base[i]}
		if strings.HasPrefix(strings.TrimSpace(line.Text), "#") || !strings.ContainsFunc(line.Text, unicode.IsLetter) {
			continue
		}
		lines.all = append(lines.all, line)
		for word := range strings.FieldsFuncSeq(line.Text, isNoNamePart) {
			lines.byWord[word] = cmp.Or(lines.byWord[word], line)
		}
	}
	return lines
}

// telling returns the line that names what the finding is about, or else all if they are few.
func (l *deletedLines) telling(f *release.Finding) []release.Line {
	for _, name := range namesOf(f) {
		if line, ok := l.byWord[name]; ok {
			return []release.Line{line}
		}
	}
	if len(l.all) > maxDeleted {
		return nil
	}
	return slices.Clone(l.all)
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
	owner := strings.FieldsFunc(f.Before.Owner, isNoNamePart)
	declared := strings.FieldsFunc(strings.TrimSuffix(f.Before.Declared.Path, path.Ext(f.Before.Declared.Path)), isNoNamePart)
	slices.Reverse(declared)
	return slices.Concat(names, owner[max(0, len(owner)-1):], []string{f.Before.Name.String()}, declared)
}
