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
			return a.edit(command.Context(), &f, nil, func(ctx context.Context, j *job, result *report.Report) (*revision, error) {
				return accept(ctx, j, result, patterns)
			})
		},
	}
	f.register(command)
	return command
}

// wish is one acknowledgement to write, with the findings that it is for.
type wish struct {
	pattern  string
	findings []*release.Finding
	// comment has no path where no file can take it.
	comment release.Edit
}

// accept writes the comments that a second check shows to count.
func accept(ctx context.Context, j *job, result *report.Report, patterns []string) (*revision, error) {
	wishes, err := wishesFor(result.Findings, patterns)
	if err != nil {
		return nil, err
	}
	places := &commentPlaces{base: j.request.Base.Tree, head: j.request.Head.Tree, files: map[string]*edit.Commenter{}}
	for _, w := range wishes {
		w.comment = places.find(w)
	}
	r, err := withComments(ctx, j, result, wishes)
	for err == nil && dropIneffective(wishes, result, r.result) {
		r, err = withComments(ctx, j, result, wishes)
	}
	if err != nil {
		return nil, err
	}
	for _, w := range wishes {
		if w.comment.Path != "" {
			r.done = append(r.done, fmt.Sprintf("%s: acknowledge %s", w.comment.Path, w.pattern))
			continue
		}
		if r.advice == nil {
			r.advice = []string{"No file can take these. Add them to the commit message or the pull request's description:"}
		}
		r.advice = append(r.advice, "  "+report.Trailer(w.pattern))
	}
	if len(wishes) == 0 {
		r.idle = "Nothing needs to be acknowledged."
	}
	return r, nil
}

func wishesFor(findings []release.Finding, patterns []string) ([]*wish, error) {
	for _, pattern := range patterns {
		if !slices.ContainsFunc(findings, func(f release.Finding) bool { return policy.Matches(pattern, &f) }) {
			return nil, fmt.Errorf("%s matches no finding: name the old NAMESPACE/NAME, as `helmguard check` prints it", pattern)
		}
	}
	var wishes []*wish
	byPattern := map[string]*wish{}
	implied := report.NewPatterns(findings)
	for i := range findings {
		f := &findings[i]
		pattern := implied.For(f)
		if n := slices.IndexFunc(patterns, func(pattern string) bool { return policy.Matches(pattern, f) }); n >= 0 && f.Policy == nil {
			pattern = patterns[n]
		} else if len(patterns) > 0 || !report.IsOpen(f) {
			continue
		}
		if byPattern[pattern] == nil {
			byPattern[pattern] = &wish{pattern: pattern}
			wishes = append(wishes, byPattern[pattern])
		}
		byPattern[pattern].findings = append(byPattern[pattern].findings, f)
	}
	return wishes, nil
}

func withComments(ctx context.Context, j *job, result *report.Report, wishes []*wish) (*revision, error) {
	var set edit.Set
	for _, w := range wishes {
		if w.comment.Path != "" {
			set.Add(w.comment)
		}
	}
	head, files, err := verify.Edited(j.request.Head.Tree, &set)
	if err == nil && len(files) > 0 {
		result, err = j.checkInstead(ctx, head)
	}
	return &revision{head: head, result: result}, err
}

// dropIneffective takes away the comments that leave one of their findings
// standing, or that cause a new one, and reports whether there were any.
func dropIneffective(wishes []*wish, before, after *report.Report) bool {
	known, standing, harmed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, f := range before.Findings {
		known[f.Fingerprint] = true
	}
	for _, f := range after.Findings {
		standing[f.Fingerprint] = f.Policy == nil
		if !known[f.Fingerprint] && f.Severity > release.Note {
			harmed[f.Location.Path] = true
		}
	}
	drop := func(guilty func(*wish) bool) (dropped bool) {
		for _, w := range wishes {
			if w.comment.Path != "" && guilty(w) {
				w.comment, dropped = release.Edit{}, true
			}
		}
		return dropped
	}
	idle := func(w *wish) bool {
		return slices.ContainsFunc(w.findings, func(f *release.Finding) bool { return standing[f.Fingerprint] })
	}
	return drop(idle) || drop(func(w *wish) bool { return harmed[w.comment.Path] }) || drop(func(*wish) bool { return len(harmed) > 0 })
}

// commentPlaces finds where in head an acknowledgement can go.
type commentPlaces struct {
	base, head *gittree.Tree
	files      map[string]*edit.Commenter
}

// find prefers the causing line, then the release's own lines, then any file
// that feeds it: first those that the change edits anyway.
func (p *commentPlaces) find(w *wish) release.Edit {
	if strings.ContainsAny(w.pattern, "\r\n") {
		return release.Edit{}
	}
	f := w.findings[0]
	places := []release.Location{f.Location}
	if f.After != nil {
		places = append(places, f.After.Declared)
	}
	if r := cmp.Or(f.After, f.Before); r != nil {
		for _, edited := range []bool{true, false} {
			for _, name := range r.Files {
				if edited == (source.ID(p.base, name) != source.ID(p.head, name)) {
					places = append(places, release.Location{Path: name})
				}
			}
		}
	}
	for _, at := range places {
		if file := p.commenter(at.Path); file != nil && !at.InBase {
			return file.Near(at.Line, policy.Marker+" "+w.pattern)
		}
	}
	return release.Edit{}
}

func (p *commentPlaces) commenter(name string) *edit.Commenter {
	file, known := p.files[name]
	if !known {
		if resolved, err := source.Resolve(p.head, name); err == nil && resolved == name {
			if data, err := fs.ReadFile(p.head, name); err == nil {
				file = edit.NewCommenter(name, data)
			}
		}
		p.files[name] = file
	}
	return file
}
