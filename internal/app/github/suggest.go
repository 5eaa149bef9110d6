package github

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// maxSuggestions keeps a review readable, and below GitHub's limit on new content.
const maxSuggestions = 30

// Review is the pull request on which fixes are suggested.
type Review struct {
	Number int
	// Commit is the pull request's own head, and Files is its tree.
	Commit string
	Files  fs.FS
	// Checked is the tree that the fixes apply to: often a test merge, whose lines differ.
	Checked fs.FS
	// MayQuote reports whether a line is free of secrets.
	MayQuote func(path, line string) bool
}

type reviewComment struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line,omitempty"`
	StartSide string `json:"start_side,omitempty"`
	Line      int    `json:"line"`
	Side      string `json:"side"`
	Body      string `json:"body"`
}

// Suggest offers each finding's fix as suggestions, in one review. It leaves out
// a fix that is suggested already, or that does not lie wholly within the diff.
func (c *Client) Suggest(ctx context.Context, review Review, findings []release.Finding) error {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f release.Finding) bool { return len(f.Fixes) == 0 || !report.NeedsAcknowledgement(&f) })
	if len(findings) == 0 {
		return nil
	}
	s, err := c.newSuggester(ctx, review)
	if err != nil {
		return err
	}
	var comments []reviewComment
	for i := range findings {
		if more := s.comments(&findings[i]); len(comments)+len(more) <= maxSuggestions {
			comments = append(comments, more...)
		}
	}
	if len(comments) == 0 {
		return nil
	}
	_, err = c.call(ctx, http.MethodPost, c.repoURL("pulls/%d/reviews", review.Number), struct {
		Commit   string          `json:"commit_id"`
		Event    string          `json:"event"`
		Body     string          `json:"body"`
		Comments []reviewComment `json:"comments"`
	}{review.Commit, "COMMENT", "These suggestions keep the releases as they are deployed. `helmguard fix` makes the same edits.", comments}, nil)
	if errors.Is(err, errRejected) {
		// The pull request has moved on, and its next run suggests them anew.
		return nil
	}
	return err
}

// span is a range of lines, both ends included.
type span struct{ first, last int }

type suggester struct {
	Review
	toPullHead *source.Delta
	hunks      map[string][]span
	// made holds the markers of the suggestions so far.
	made map[string]bool
}

func (c *Client) newSuggester(ctx context.Context, review Review) (*suggester, error) {
	s := &suggester{review, source.NewDelta(review.Checked, review.Files), map[string][]span{}, map[string]bool{}}
	files, err := list[struct{ Filename, Patch string }](ctx, c, "pulls/%d/files", review.Number)
	if err != nil {
		return nil, err
	}
	header := regexp.MustCompile(`(?m)^@@ -[\d,]+ \+(\d+)(?:,(\d+))? @@`)
	for _, file := range files {
		for _, match := range header.FindAllStringSubmatch(file.Patch, -1) {
			first, _ := strconv.Atoi(match[1])
			count, err := strconv.Atoi(match[2])
			if err != nil {
				count = 1
			}
			s.hunks[file.Filename] = append(s.hunks[file.Filename], span{first, first + count - 1})
		}
	}
	comments, err := list[comment](ctx, c, "pulls/%d/comments", review.Number)
	if err == nil {
		comments, err = c.ownComments(ctx, comments, "<!-- helmguard:fix")
	}
	for _, m := range comments {
		first, _, _ := strings.Cut(m.Body, "\n")
		s.made[strings.TrimSpace(first)+"\n"] = true
	}
	return s, err
}

// comments returns the suggestions that are missing of a finding's fix, and none
// unless all of the fix can be suggested.
func (s *suggester) comments(f *release.Finding) []reviewComment {
	fix := f.Fixes[0]
	intro := fmt.Sprintf("%s To prevent that, %s.", report.Prose(f.Summary), report.Prose(fix.Description))
	if len(fix.Edits) > 1 {
		intro += fmt.Sprintf(" The fix has %d parts: commit them together.", len(fix.Edits))
	}
	var comments []reviewComment
	var markers []string
	for _, e := range fix.Edits {
		lines, at, ok := s.replacement(e)
		if !ok {
			return nil
		}
		// The key has no line number in it, so that later pushes do not repeat the suggestion.
		key := sha256.Sum256([]byte(edit.Key(release.Edit{Path: e.Path, Remove: e.Remove, Insert: lines})))
		mark := marker("fix", fmt.Sprintf("%x", key[:12]))
		if s.made[mark] {
			continue
		}
		m := reviewComment{Path: e.Path, Line: at.last, Side: "RIGHT", Body: mark + intro + "\n\n" + report.Fenced("suggestion", lines...)}
		if at.first < at.last {
			m.StartLine, m.StartSide = at.first, m.Side
		}
		comments, markers = append(comments, m), append(markers, mark)
	}
	for _, mark := range markers {
		s.made[mark] = true
	}
	return comments
}

// replacement returns the lines of the pull request that a suggestion replaces, and
// their replacement. An insertion must repeat a neighbouring line.
func (s *suggester) replacement(e release.Edit) ([]string, span, bool) {
	checked := s.toPullHead.File(e.Path).Base
	choices := []span{{e.Line, e.Line + e.Remove - 1}}
	if e.Remove == 0 {
		choices = []span{{e.Line - 1, e.Line - 1}, {e.Line, e.Line}}
	}
	for _, at := range choices {
		if at.first < 1 || at.last > len(checked) {
			continue
		}
		lines := slices.Concat(checked[at.first-1:e.Line-1], e.Insert, checked[e.Line-1+e.Remove:at.last])
		if at, ok := s.inDiff(e.Path, at); ok && !slices.ContainsFunc(lines, func(line string) bool { return s.unquotable(e.Path, line) }) {
			return lines, at, true
		}
	}
	return nil, span{}, false
}

// unquotable reports whether a line cannot be shown as it is, which a suggestion must.
func (s *suggester) unquotable(path, line string) bool {
	spaced := strings.ReplaceAll(line, "\t", " ")
	return report.Plain(spaced) != spaced || !s.MayQuote(path, line)
}

// inDiff moves checked lines to the pull request's head. They must be the same
// there, and inside one hunk, or GitHub refuses the whole review.
func (s *suggester) inDiff(file string, at span) (span, bool) {
	sides := s.toPullHead.File(file)
	first := s.toPullHead.InHead(release.Location{Path: file, Line: at.first}).Line
	moved := span{first, first + at.last - at.first}
	return moved, moved.last <= len(sides.Head) && slices.Equal(sides.Base[at.first-1:at.last], sides.Head[moved.first-1:moved.last]) &&
		slices.ContainsFunc(s.hunks[file], func(hunk span) bool { return hunk.first <= moved.first && moved.last <= hunk.last })
}
