package cli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/policy"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/internal/app/verify"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

func (a *app) acceptCommand() *cobra.Command {
	var f editFlags
	command := &cobra.Command{
		Use:   "accept [PATTERN...]",
		Short: "Write the comments that declare changes as intended",
		Long: "Write the comments that declare changes as intended: for every error and warning, or for those that\n" +
			"match a PATTERN, which is the old NAMESPACE/NAME (with * for any part) or the owner. Where no file can\n" +
			"take a comment, the line for the commit message is printed.\n\n" +
			"The exit code is that of a check of the result.",
		RunE: func(command *cobra.Command, patterns []string) error {
			for _, pattern := range patterns {
				// Any other text may be an owner, and is refused if it matches nothing.
				if err := policy.CheckPattern(pattern); err != nil && strings.Contains(pattern, "*") {
					return err
				}
			}
			return a.edit(command.Context(), &f, nil, func(ctx context.Context, j *job, result *report.Report) (*editResult, error) {
				return accept(ctx, j, result, patterns)
			})
		},
	}
	f.register(command)
	return command
}

// acknowledgement is one acknowledgement to write, with the findings that it is for.
type acknowledgement struct {
	pattern  string
	findings []*release.Finding
	// comment has no path where no file can take it.
	comment release.Edit
}

// accept adds a comment for each pattern, and keeps those that a second check shows to work.
func accept(ctx context.Context, j *job, result *report.Report, patterns []string) (*editResult, error) {
	acks, err := acknowledgementsFor(result.Findings, patterns)
	if err != nil {
		return nil, err
	}
	locator := &commentLocator{base: j.request.Base.Tree, head: j.request.Head.Tree}
	for _, ack := range acks {
		ack.comment = locator.find(ack)
	}
	r, err := withComments(ctx, j, result, acks)
	for err == nil && dropIneffective(acks, result, r.result) {
		r, err = withComments(ctx, j, result, acks)
	}
	if err != nil {
		return nil, err
	}
	for _, ack := range acks {
		if ack.comment.Path != "" {
			r.done = append(r.done, fmt.Sprintf("%s: acknowledge %s", ack.comment.Path, ack.pattern))
			continue
		}
		if r.advice == nil {
			r.advice = []string{"No file can take these. Add them to the commit message or the pull request's description:"}
		}
		r.advice = append(r.advice, "  "+report.Trailer(ack.pattern))
	}
	if r.advice != nil && j.next.Reads == report.FilesOnly {
		r.advice = append(r.advice, "A hook cannot see the message, so commit with `git commit --no-verify`.")
	}
	if len(acks) == 0 {
		r.noEdits = "Nothing needs to be acknowledged."
	}
	return r, nil
}

func acknowledgementsFor(findings []release.Finding, patterns []string) ([]*acknowledgement, error) {
	for _, pattern := range patterns {
		if !slices.ContainsFunc(findings, func(f release.Finding) bool { return policy.Matches(pattern, &f) }) {
			return nil, fmt.Errorf("%s matches no finding: name the old NAMESPACE/NAME, as `helmguard check` prints it", pattern)
		}
	}
	var acks []*acknowledgement
	byPattern := map[string]*acknowledgement{}
	implied := report.NewPatterns(findings)
	for i := range findings {
		f := &findings[i]
		pattern := implied.For(f)
		if n := slices.IndexFunc(patterns, func(pattern string) bool { return policy.Matches(pattern, f) }); n >= 0 && f.Policy == nil {
			pattern = patterns[n]
		} else if len(patterns) > 0 || !report.NeedsAcknowledgement(f) {
			continue
		}
		if byPattern[pattern] == nil {
			byPattern[pattern] = &acknowledgement{pattern: pattern}
			acks = append(acks, byPattern[pattern])
		}
		byPattern[pattern].findings = append(byPattern[pattern].findings, f)
	}
	return acks, nil
}

func withComments(ctx context.Context, j *job, result *report.Report, acks []*acknowledgement) (*editResult, error) {
	var set edit.Set
	for _, ack := range acks {
		if ack.comment.Path != "" {
			set.Add(ack.comment)
		}
	}
	head, err := verify.Edited(j.request.Head.Tree, &set)
	if err == nil && head != j.request.Head.Tree {
		result, err = j.checkHead(ctx, head)
	}
	return &editResult{head: head, result: result}, err
}

// dropIneffective takes away the comments that leave one of their findings
// unacknowledged, or that bring a new one, and reports whether there were any.
func dropIneffective(acks []*acknowledgement, before, after *report.Report) bool {
	known, unacknowledged, regressed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, f := range before.Findings {
		known[f.Fingerprint] = true
	}
	for _, f := range after.Findings {
		unacknowledged[f.Fingerprint] = f.Policy == nil
		if !known[f.Fingerprint] && f.Severity > release.Note {
			regressed[f.Location.Path] = true
		}
	}
	drop := func(shouldDrop func(*acknowledgement) bool) (dropped bool) {
		for _, ack := range acks {
			if ack.comment.Path != "" && shouldDrop(ack) {
				ack.comment, dropped = release.Edit{}, true
			}
		}
		return dropped
	}
	ineffective := func(ack *acknowledgement) bool {
		return slices.ContainsFunc(ack.findings, func(f *release.Finding) bool { return unacknowledged[f.Fingerprint] })
	}
	return drop(ineffective) || drop(func(ack *acknowledgement) bool { return regressed[ack.comment.Path] }) || drop(func(*acknowledgement) bool { return len(regressed) > 0 })
}

// commentLocator finds where in head an acknowledgement can go.
type commentLocator struct {
	base, head *gittree.Tree
	files      memo.Map[string, *edit.Commenter]
}

// find prefers the finding's line, then the release's own lines, then any file
// that feeds it: first those that the change edits anyway.
func (l *commentLocator) find(ack *acknowledgement) release.Edit {
	if strings.ContainsAny(ack.pattern, "\r\n") {
		return release.Edit{}
	}
	f := ack.findings[0]
	locations := []release.Location{f.Location}
	if f.After != nil {
		locations = append(locations, f.After.Declared)
	}
	if r := cmp.Or(f.After, f.Before); r != nil {
		for _, edited := range []bool{true, false} {
			for _, name := range r.Files {
				if edited == (source.ID(l.base, name) != source.ID(l.head, name)) {
					locations = append(locations, release.Location{Path: name})
				}
			}
		}
	}
	for _, at := range locations {
		if file := l.commenter(at.Path); file != nil && !at.InBase {
			return file.Near(at.Line, policy.Marker+" "+ack.pattern)
		}
	}
	return release.Edit{}
}

// commenter returns nil for a file that cannot take a comment, or lies behind a symlink.
func (l *commentLocator) commenter(name string) *edit.Commenter {
	return l.files.Get(name, func() *edit.Commenter {
		if resolved, err := source.Resolve(l.head, name); err == nil && resolved == name {
			if data, err := fs.ReadFile(l.head, name); err == nil {
				return edit.NewCommenter(name, data)
			}
		}
		return nil
	})
}
