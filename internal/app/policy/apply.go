package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// Standing is the policy that the configuration declares.
type Standing struct {
	// Source is the configuration's file name.
	Source           string
	Replace, Protect []string
	// Stateless caps the severity of a reinstall that loses nothing stateful.
	Stateless release.Severity
}

// Protects reports whether removing the release is an error.
func (s Standing) Protects(r *release.Release) bool {
	return slices.ContainsFunc(s.Protect, func(pattern string) bool { return MatchesRelease(pattern, r) })
}

// Apply gives each finding its pattern, and lowers those that are declared as
// intended. It returns the acknowledgements that approve nothing.
func Apply(findings []release.Finding, acks []Acknowledgement, standing Standing) []release.Problem {
	index := indexOf(acks)
	used := make([]bool, len(acks))
	// Collisions come last, when it is known what each acknowledgement was written for.
	for _, collisions := range []bool{false, true} {
		forOthers := slices.Clone(used)
		for i := range findings {
			finding := &findings[i]
			if (finding.Rule == collisionRule) != collisions {
				continue
			}
			finding.Pattern = PatternFor(finding)
			for _, found := range index.matching(finding) {
				if used[found] = true; standing.approves(acks[found], finding, forOthers[found]) {
					acknowledge(finding, acks[found])
				}
			}
			if finding.Policy == nil {
				standing.lower(finding)
			}
		}
	}
	var unused []release.Problem
	for i, ack := range acks {
		if !used[i] && !ack.Optional {
			unused = append(unused, unusedProblem(ack, findings))
		}
	}
	return unused
}

// The rules that an acknowledgement of a move does not cover.
const (
	collisionRule   = "release-collision"
	invalidNameRule = "invalid-name"
)

// approves reports whether an acknowledgement that matches a finding was meant for it.
func (s Standing) approves(ack Acknowledgement, finding *release.Finding, approvesOthers bool) bool {
	switch {
	case finding.Rule == invalidNameRule && finding.Before != nil:
		return ack.Pattern == finding.Pattern
	case finding.Rule == collisionRule:
		return ack.Pattern == finding.Pattern || !approvesOthers
	case finding.Before != nil && finding.After == nil && s.Protects(finding.Before):
		return !strings.Contains(ack.Pattern, "*") || ack.Pattern == finding.Owner
	default:
		return true
	}
}

// acknowledge keeps the first acknowledgement of a finding.
func acknowledge(finding *release.Finding, ack Acknowledgement) {
	if finding.Policy == nil || finding.Policy.Kind != release.Acknowledgement {
		finding.Severity = release.Note
		finding.Policy = &release.Policy{Kind: release.Acknowledgement, Source: ack.Source, Pattern: ack.Pattern, Reason: ack.Reason}
	}
}

func (s Standing) lower(finding *release.Finding) {
	removed := finding.Before != nil && finding.After == nil
	if subjectOf(finding) == nil || removed && s.Protects(finding.Before) {
		return
	}
	if i := slices.IndexFunc(s.Replace, func(pattern string) bool { return Matches(pattern, finding) }); i >= 0 {
		finding.Severity = release.Note
		finding.Policy = &release.Policy{Kind: release.Standing, Source: s.Source, Pattern: s.Replace[i]}
		return
	}
	stateless := finding.Outcome == release.Reinstalled && finding.AtStake != nil && finding.AtStake.Stateless
	if stateless && s.Stateless != 0 && s.Stateless < finding.Severity {
		finding.Severity = s.Stateless
		finding.Detail += fmt.Sprintf(" Nothing stateful is lost, so `stateless` in %s makes this a %s.", s.Source, s.Stateless)
	}
}

// index keeps matching linear when thousands of releases are acknowledged one by one.
type index struct {
	acks      []Acknowledgement
	exact     map[string][]int
	wildcards []int
}

func indexOf(acks []Acknowledgement) index {
	x := index{acks: acks, exact: map[string][]int{}}
	for i, ack := range acks {
		switch {
		case strings.Contains(ack.Pattern, "*"):
			if CheckPattern(ack.Pattern) == nil {
				x.wildcards = append(x.wildcards, i)
			}
		case ack.Pattern != "":
			x.exact[ack.Pattern] = append(x.exact[ack.Pattern], i)
		}
	}
	return x
}

func (x index) matching(finding *release.Finding) []int {
	keys := []string{ownerOf(finding), finding.Pattern}
	if subject := subjectOf(finding); subject != nil {
		keys = append(keys, subject.String(), subject.Owner)
	}
	var found []int
	for _, key := range keys {
		// An owner with a space in it reads as a pattern and a reason.
		whole := parseAcknowledgement(key)
		for _, i := range x.exact[whole.Pattern] {
			if strings.HasPrefix(x.acks[i].Reason, whole.Reason) {
				found = append(found, i)
			}
		}
		found = append(found, x.exact[key]...)
	}
	for _, i := range x.wildcards {
		if Matches(x.acks[i].Pattern, finding) {
			found = append(found, i)
		}
	}
	return found
}

func unusedProblem(ack Acknowledgement, findings []release.Finding) release.Problem {
	problem := release.Problem{Location: ack.Location, Remedy: "Correct it or delete it."}
	where := ""
	if ack.Location.Path == "" {
		where = " in " + ack.Source
	}
	if err := CheckPattern(ack.Pattern); err != nil {
		problem.Message = fmt.Sprintf("The acknowledgement%s is malformed: %v.", where, err)
		return problem
	}
	problem.Message = fmt.Sprintf("The acknowledgement of %s%s matches no finding.", ack.Pattern, where)
	for i := range findings {
		if f := &findings[i]; f.Policy == nil && f.After != nil && MatchesRelease(ack.Pattern, f.After) {
			problem.Remedy = fmt.Sprintf("It names the new identity. Name the old one: %s %s", Marker, f.Pattern)
			break
		}
	}
	return problem
}
