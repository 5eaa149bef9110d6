package rules

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// Settings adjust the rules. The zero Settings gives the defaults.
type Settings struct {
	// Severities replace the defaults, by rule id.
	Severities map[string]release.Severity
	// Off holds the ids of rules that never apply.
	Off map[string]bool
	// Protected reports whether removing a release is an error. It may be nil.
	Protected func(*release.Release) bool
}

// Judge returns the finding for a change, and false if no rule applies.
func (s Settings) Judge(change *release.Change) (release.Finding, bool) {
	var firstHarmless *release.Finding
	moveRuleOff := false
	for _, rule := range table {
		if rule.judge == nil {
			continue
		}
		m := rule.judge(change)
		if m == nil || m.isMove && moveRuleOff {
			continue
		}
		if s.Off[rule.ID] {
			// The name and the storage namespace often follow the namespace, so no
			// other rule may report the same move.
			moveRuleOff = moveRuleOff || m.isMove
			continue
		}
		finding := s.finding(rule, change, m)
		if !m.effect.Harmless {
			return finding, true
		}
		// A harmless fact must not hide a harmful one further down the table.
		if firstHarmless == nil {
			firstHarmless = &finding
		}
	}
	if firstHarmless != nil {
		return *firstHarmless, true
	}
	return release.Finding{}, false
}

// JudgeAll returns the finding of [Settings.Judge], and a collision that it would
// hide. That one is about the identity which the release takes, and has no Before.
func (s Settings) JudgeAll(change *release.Change) []release.Finding {
	first, applies := s.Judge(change)
	if !applies {
		return nil
	}
	findings := []release.Finding{first}
	if change.Collision == nil || first.Rule == releaseCollision.ID || s.Off[releaseCollision.ID] || change.After.Refused != "" {
		return findings
	}
	collision := &release.Change{After: change.After, Causes: change.Causes, Collision: change.Collision}
	return append(findings, s.finding(releaseCollision, collision, releaseCollision.judge(collision)))
}

func (s Settings) finding(rule Rule, change *release.Change, m *match) release.Finding {
	subject := change.Subject()
	withConfidence(rule, change, m)
	finding := release.Finding{
		Rule:     rule.ID,
		Severity: s.severity(rule, change, m),
		Outcome:  m.effect.Outcome,
		Tool:     subject.Tool,
		Owner:    subject.Owner,
		Before:   change.Before,
		After:    change.After,
		PairedBy: change.PairedBy,
		Changed:  change.Differs | change.Unresolved,
		Location: location(change, m),
		Related:  m.effect.Related,
		Summary:  m.summary + otherChanges(change, m.fields),
		Detail:   assuming(strings.TrimSpace(m.effect.Detail), m.effect.Assumes),
		Remedy:   m.effect.Remedy,
		Fixes:    m.effect.Fixes,
		Effect:   &m.effect,
	}
	shortenExpressions(&finding)
	if m.effect.Policy != "" && finding.Severity == release.Note {
		finding.Policy = &release.Policy{Kind: release.Native, Source: m.effect.Policy}
	}
	return finding
}

// severity lets the configuration only raise a finding if it raises the rule, and
// only lower it if it lowers the rule.
func (s Settings) severity(rule Rule, change *release.Change, m *match) release.Severity {
	if m.effect.Harmless {
		return release.Note
	}
	if rule.ID == releaseRemoved.ID && s.Protected != nil && s.Protected(change.Before) {
		return release.Error
	}
	if m.effect.Policy != "" {
		return release.Note
	}
	severity := cmp.Or(m.severity, rule.Default)
	if m.effect.Assumes != "" || m.effect.Deferred {
		severity = min(severity, release.Warning)
	}
	configured, ok := s.Severities[rule.ID]
	switch {
	case !ok || configured == rule.Default:
		return severity
	case configured > rule.Default:
		return max(configured, severity)
	default:
		return min(configured, severity)
	}
}

// location prefers the fact's own cause, then that of a field, then the declaration.
func location(change *release.Change, m *match) release.Location {
	if m.effect.Cause.Path != "" {
		return m.effect.Cause
	}
	for _, field := range m.fields.Each() {
		if cause := change.Causes[field]; cause.Path != "" {
			return cause
		}
	}
	return change.Subject().Declared
}

// otherChanges names what differs beside the fields that the summary has named.
func otherChanges(change *release.Change, named release.Field) string {
	if change.Before == nil || change.After == nil {
		return ""
	}
	rest := change.Differs &^ named
	if change.Before.StoresInOwnNamespace() && change.After.StoresInOwnNamespace() {
		rest &^= release.StorageNamespace
	}
	// One address or object may have another root or applier.
	if change.Before.Owner == change.After.Owner && change.Before.Root == change.After.Root {
		rest &^= release.Owner
	}
	if rest == 0 {
		return ""
	}
	return " Also changed: " + transitions(change, rest) + "."
}

// transitions gives the old and new value of each field.
func transitions(change *release.Change, fields release.Field) string {
	var parts []string
	for _, field := range fields.Each() {
		if field == release.Owner && change.Before.Owner == change.After.Owner {
			parts = append(parts, "root "+fromTo("", change.Before.Root, change.After.Root))
			continue
		}
		parts = append(parts, fmt.Sprintf("%s %s", field, fromTo("", shown(change.Before, field), shown(change.After, field))))
	}
	return strings.Join(parts, ", ")
}

func shown(r *release.Release, field release.Field) string {
	if field == release.Cluster {
		text, _ := release.ClusterWords(r.Cluster)
		return cmp.Or(text, "none")
	}
	return cmp.Or(r.Effective(field).Short().String(), "none")
}

// judgeMove returns the judge of a rule that fires when one identity field differs.
// The format takes the old identity, and the words from the old value, which is a noun, to the new one.
func judgeMove(field release.Field, format, noun string) func(*release.Change) *match {
	return func(change *release.Change) *match {
		if change.Move == nil || !change.Differs.Has(field) {
			return nil
		}
		if _, reason := invalidField(change.Before, nameFields); reason != "" {
			// Nothing was ever installed under that name, so a repair loses nothing.
			return nil
		}
		words := fromTo(noun, shown(change.Before, field), shown(change.After, field))
		if field == release.Cluster {
			words = fromTo("", release.ClusterPhrase(change.Before.Cluster), release.ClusterPhrase(change.After.Cluster))
		}
		summary := cmp.Or(change.Move.Summary, fmt.Sprintf(format, change.Before.Identity, words))
		return &match{effect: *change.Move, summary: summary, fields: field, isMove: true}
	}
}

// matchFact returns the match of a rule that applies whenever a fact holds, and
// nil if it does not. The format takes the release's identity.
func matchFact(change *release.Change, fact *release.Effect, format string) *match {
	if fact == nil {
		return nil
	}
	return &match{effect: *fact, summary: fmt.Sprintf(format, change.Subject().Identity)}
}

// matchLoss is matchFact for a release that is lost with its cluster or its namespace.
func matchLoss(change *release.Change, fact *release.Effect, deleted release.Field, format string) *match {
	m := matchFact(change, fact, format)
	if m != nil {
		m.effect.DeletedWith = deleted
	}
	return m
}

// problem returns the finding of a rule that judges no release.
func (s Settings) problem(rule Rule, outcome release.Outcome, problem release.Problem) (release.Finding, bool) {
	return release.Finding{
		Rule:     rule.ID,
		Severity: cmp.Or(s.Severities[rule.ID], rule.Default),
		Outcome:  outcome,
		Tool:     problem.Tool,
		Owner:    problem.Owner,
		Location: problem.Location,
		Summary:  problem.Message,
		Remedy:   problem.Remedy,
	}, !s.Off[rule.ID]
}
