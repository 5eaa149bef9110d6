package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// The rules that reports have words of their own for.
const (
	unreadRule    = "unread-change"
	collisionRule = "release-collision"
	renamedRule   = "resources-renamed"
)

const keepingData = rules.Manual + "keeping-data.md"

// each converts every item. Its result is never nil, which JSON would print as null.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func count[T any](items []T, is func(T) bool) (n int) {
	for _, item := range items {
		if is(item) {
			n++
		}
	}
	return n
}

// distinct returns each text that the items give once, in order, and no empty one.
func distinct[T any](items []T, text func(T) string) []string {
	var texts []string
	seen := map[string]bool{"": true}
	for _, item := range items {
		if t := text(item); !seen[t] {
			seen[t] = true
			texts = append(texts, t)
		}
	}
	return texts
}

// groupBy sorts items by their texts, and keeps their order within each.
func groupBy[T any](items []T, text func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, item := range items {
		key := text(item)
		groups[key] = append(groups[key], item)
	}
	return groups
}

func itself(text string) string { return text }

// atMost cuts a list to limit items, and says how many it left out.
func atMost(limit int, items []string) []string {
	if len(items) <= limit+1 {
		return items
	}
	return append(items[:limit:limit], fmt.Sprintf("and %d more", len(items)-limit))
}

// counted returns a number with its noun, such as "2 errors".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(distinct(parts, itself), separator)
}

// subject returns the release as head declares it, else as base did, else nil.
func subject(f *release.Finding) *release.Release { return cmp.Or(f.After, f.Before) }

func via(f *release.Finding) []string {
	if r := subject(f); r != nil {
		return r.Via
	}
	return nil
}

// route says what applies a release, from its root down.
func route(r *release.Release) string {
	if r == nil || len(r.Via) == 0 {
		return ""
	}
	steps := slices.DeleteFunc(slices.Clone(r.Via), func(step string) bool { return step == release.OffByDefault })
	if len(steps) > 0 {
		steps[0] = rootName(steps[0])
	}
	if r.Conditional != "" {
		return strings.Join(steps, " > ") + " (" + r.Conditional + ")"
	}
	return strings.Join(steps, " > ")
}

func rootName(name string) string {
	if name == "." {
		return "the top folder"
	}
	return name
}

func clusterName(f *release.Finding) string {
	if r := cmp.Or(f.Before, f.After); r != nil {
		text, _ := release.ClusterWords(r.Cluster)
		return text
	}
	return ""
}

// clustersText names the clusters of findings. One that nothing names is left out, if it is alone.
func clustersText(findings []*release.Finding) string {
	clusters := distinct(findings, clusterName)
	if len(clusters) > 1 {
		return "clusters: " + strings.Join(atMost(maxClusters, clusters), ", ")
	}
	if r := cmp.Or(findings[0].Before, findings[0].After); r != nil {
		if text, named := release.ClusterWords(r.Cluster); named && text != "" && text != "." {
			return "cluster: " + text
		}
	}
	return ""
}

// locationText returns PATH:LINE:COLUMN, as far as it is known.
func locationText(at release.Location) string {
	text := at.String()
	if at.Line > 0 && at.Column > 0 {
		text += fmt.Sprintf(":%d", at.Column)
	}
	if at.InBase {
		text += " (deleted)"
	}
	return text
}

// withPathAndLine returns a location with a path and a line, which code scanning and
// annotations insist on. A finding about a commit message may have no file,
// and is put on the configuration's, where policy is written too.
func withPathAndLine(at release.Location) release.Location {
	if at.Path == "" || at.Path == "." {
		at.Path = ".helmguard.yaml"
	}
	if at.Line < 1 {
		return release.Location{Path: at.Path, Line: 1, InBase: at.InBase}
	}
	return at
}

// paragraph says all about one finding in a paragraph, for the formats that do not group.
func paragraph(f *release.Finding) string {
	parts := []string{headline([]*release.Finding{f}), f.Message()}
	if f.Deleted != nil && len(f.Deleted.Quoted) > 0 {
		parts = append(parts, "Deleted here: `"+strings.TrimSpace(f.Deleted.Quoted[0].Text)+"`.")
	}
	if cluster := clustersText([]*release.Finding{f}); cluster != "" {
		parts = append(parts, capital(cluster)+".")
	}
	if f.AtStake != nil && f.AtStake.Summary != "" {
		parts = append(parts, "At stake: "+sentence(f.AtStake.Summary))
	}
	if f.Policy != nil {
		parts = append(parts, "Intended: "+sentence(policyText(f)))
	} else {
		parts = append(parts, wholeRemedy(f))
	}
	if NeedsAcknowledgement(f) && canBeMeant(f) {
		parts = append(parts, "If it is intended, add the comment `"+commentKeyword+f.Pattern+"`.")
	}
	return Plain(joined(" ", parts...))
}

// wholeRemedy adds to a remedy the steps that keep the data.
func wholeRemedy(f *release.Finding) string {
	if f.ToKeepData == nil {
		return f.Remedy
	}
	return joined(" ", f.Remedy, fmt.Sprintf("%s %s. See %s", keepLabel, strings.Join(f.ToKeepData, "; then "), keepingData))
}

func sentence(text string) string {
	return strings.TrimSuffix(text, ".") + "."
}
