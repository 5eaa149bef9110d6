package check

import (
	"slices"

	"github.com/helmguard/helmguard/internal/policy"
	"github.com/helmguard/helmguard/internal/source"
	"github.com/helmguard/helmguard/release"
)

// judge applies the rules to everything that the configuration does not ignore.
func judge(comparison release.Comparison, in *inputs) []release.Finding {
	settings := in.head.Settings()
	var findings []release.Finding
	keep := func(finding release.Finding, applies bool) {
		if applies {
			findings = append(findings, finding)
		}
	}
	ignored := func(r *release.Release) bool { return r == nil || in.head.Ignored(r.Declared.Path) }
	for i := range comparison.Changes {
		if change := &comparison.Changes[i]; !ignored(change.Before) || !ignored(change.After) {
			keep(settings.Judge(change))
		}
	}
	for _, problem := range comparison.Failures {
		if !in.head.Ignored(problem.Location.Path) {
			keep(settings.Failed(problem))
		}
	}
	for _, problem := range comparison.Blind {
		if !in.head.Ignored(problem.Location.Path) {
			keep(settings.Blind(problem))
		}
	}
	return findings
}

// applyPolicy lowers what is acknowledged, and adds the acknowledgements that approve nothing.
func applyPolicy(findings []release.Finding, in *inputs, secrets *redactor) []release.Finding {
	// Ignored files may quote acknowledgements, but a finding can still sit in one.
	acks := policy.Added(in.trees.Base, in.trees.Head, in.changed)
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
	// Every finding needs a place, so one from a message borrows the change's first file.
	fallback := release.Location{Path: ".", Line: 1}
	if len(in.changed) > 0 {
		fallback.Path = in.changed[0]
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

// narrow keeps the findings that one of the paths feeds.
func narrow(findings []release.Finding, failures []release.Problem, paths []string) []release.Finding {
	if len(paths) == 0 {
		return findings
	}
	named := func(file string) bool {
		return slices.ContainsFunc(paths, func(dir string) bool { return source.Under(file, dir) })
	}
	feeds := func(r *release.Release) bool {
		return r != nil && (named(r.Declared.Path) || slices.ContainsFunc(r.Files, named))
	}
	failing := map[release.Location]bool{}
	for _, failure := range failures {
		failing[failure.Location] = failing[failure.Location] || slices.ContainsFunc(failure.Files, named)
	}
	return slices.DeleteFunc(findings, func(f release.Finding) bool {
		return !named(f.Location.Path) && !feeds(f.Before) && !feeds(f.After) && !failing[f.Location]
	})
}
