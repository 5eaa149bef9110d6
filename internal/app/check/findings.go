package check

import (
	"slices"

	"github.com/helmguard/helmguard/internal/app/policy"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// applyRules returns the findings about everything that the configuration does not ignore.
func applyRules(comparison release.Comparison, in *inputs) []release.Finding {
	settings := in.head.Settings()
	var findings []release.Finding
	keep := func(finding release.Finding, applies bool) {
		if applies && !in.head.Ignored(finding.Location.Path) {
			findings = append(findings, finding)
		}
	}
	for i := range comparison.Changes {
		if change := &comparison.Changes[i]; !in.ignores(change.Before) || !in.ignores(change.After) {
			findings = append(findings, settings.JudgeAll(change)...)
		}
	}
	for _, problem := range comparison.Failures {
		keep(settings.Failed(problem))
	}
	for _, problem := range comparison.Blind {
		keep(settings.Blind(problem))
	}
	for _, edit := range comparison.Unread {
		keep(settings.Unread(edit))
	}
	return findings
}

// unreadByIgnoredFailures returns the edits that a failure in an ignored file keeps from being checked.
func unreadByIgnoredFailures(failures []release.Problem, in *inputs) []release.Unread {
	var edits []release.Unread
	for _, failure := range failures {
		i := slices.IndexFunc(failure.Files, func(name string) bool { return in.delta.Differs(name) && !in.head.Ignored(name) })
		if i >= 0 && in.head.Ignored(failure.Location.Path) {
			edits = append(edits, release.Unread{
				Tool: failure.Tool, Owner: failure.Owner, Edit: failure.Files[i], Reason: failure.Message, Remedy: failure.Remedy,
				Location: in.delta.FirstEdit(failure.Files[i]),
			})
		}
	}
	return edits
}

// countEdits counts the lines that were not checked. One can be so for several reasons.
func countEdits(edits []release.Unread) int {
	lines := map[release.Location]bool{}
	for _, edit := range edits {
		lines[release.Location{Path: edit.Location.Path, Line: edit.Location.Line}] = true
	}
	return len(lines)
}

// applyPolicy lowers what is acknowledged, and adds the acknowledgements that approve nothing.
func applyPolicy(findings []release.Finding, in *inputs, secrets *redactor) []release.Finding {
	// Ignored files may quote acknowledgements, but a finding can still sit in one.
	acks := policy.Added(in.trees.Base, in.trees.Head, in.delta.Changed())
	for i := range acks {
		acks[i].Optional = acks[i].Optional || in.head.Ignored(acks[i].Location.Path)
	}
	for _, statement := range in.request.Statements {
		acks = append(acks, policy.InStatement(statement)...)
	}
	for _, pattern := range in.request.Replace {
		acks = append(acks, policy.Acknowledgement{Pattern: pattern, Source: "--replace", Optional: true})
	}
	for i := range acks {
		acks[i].Pattern, acks[i].Reason = secrets.text(acks[i].Pattern), secrets.text(acks[i].Reason)
	}
	// Every finding needs a location, so one from a message borrows the change's first file.
	fallback := release.Location{Path: ".", Line: 1}
	if len(in.delta.Changed()) > 0 {
		fallback.Path = in.delta.Changed()[0]
		fallback.InBase = source.ID(in.trees.Head, fallback.Path) == ""
	}
	for _, problem := range policy.Apply(findings, acks, in.head.Standing) {
		if problem.Location.Path == "" {
			problem.Location = fallback
		}
		if finding, applies := in.head.Rules.Unused(problem); applies {
			findings = append(findings, finding)
		}
	}
	return findings
}

// anyUnder reports whether one of the files is at or under one of the paths. No paths stand for all.
func anyUnder(paths []string, files ...string) bool {
	return len(paths) == 0 || slices.ContainsFunc(files, func(file string) bool {
		return slices.ContainsFunc(paths, func(dir string) bool { return source.Under(file, dir) })
	})
}

// filterByPaths keeps the findings whose release or problem reads a file under one of the paths.
func filterByPaths(findings []release.Finding, comparison release.Comparison, paths []string) []release.Finding {
	if len(paths) == 0 {
		return findings
	}
	feeds := func(r *release.Release) bool {
		return r != nil && (anyUnder(paths, r.Declared.Path) || anyUnder(paths, r.Files...))
	}
	fed := map[release.Location]bool{}
	for _, failure := range comparison.Failures {
		fed[failure.Location] = fed[failure.Location] || anyUnder(paths, failure.Files...)
	}
	for _, edit := range comparison.Unread {
		fed[edit.Location] = fed[edit.Location] || anyUnder(paths, edit.Files...)
	}
	return slices.DeleteFunc(findings, func(f release.Finding) bool {
		return !anyUnder(paths, f.Location.Path) && !feeds(f.Before) && !feeds(f.After) && !fed[f.Location]
	})
}
