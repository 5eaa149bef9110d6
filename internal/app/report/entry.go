package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/release"
)

// How much of one cause the formats for people show. JSON holds the rest.
const (
	maxReleases = 20
	maxClusters = 8
	maxRelated  = 10
	maxVariants = 3
	maxGaps     = 10
)

// entry is what people are told about the findings that share a cause. Its
// texts come from the repository and are not escaped yet.
type entry struct {
	// first gives the rule, severity, outcome and location of all the findings.
	first    *release.Finding
	findings []*release.Finding
	// clusters names the clusters, with that word in front.
	clusters string
	headline string
	// releases gives the old and new identity of each.
	releases []string
	items    []item
	// paste holds the acknowledgements, and pasteWhere says where they go.
	ackHint string
	acks    []string
}

// item is one labelled statement of an entry.
type item struct {
	label string
	texts []string
}

// entries groups the findings by cause, in the order of their first findings.
func (r *Report) entries() []*entry {
	type groupKey struct {
		rule     string
		severity release.Severity
		outcome  release.Outcome
		location release.Location
		intended bool
	}
	var entries []*entry
	byCause := map[groupKey]*entry{}
	for i := range r.Findings {
		f := &r.Findings[i]
		key := groupKey{f.Rule, f.Severity, f.Outcome, f.Location, f.Policy != nil}
		if byCause[key] == nil {
			byCause[key] = &entry{first: f}
			entries = append(entries, byCause[key])
		}
		byCause[key].findings = append(byCause[key].findings, f)
	}
	patterns := NewPatterns(r.Findings)
	for _, e := range entries {
		e.describeReleases()
		e.describeItems()
		e.describeAcknowledgement(patterns)
	}
	return entries
}

func (e *entry) describeReleases() {
	clusters := distinct(e.findings, clusterName)
	if len(clusters) == 1 {
		e.clusters = "cluster: " + clusters[0]
	} else if len(clusters) > 1 {
		e.clusters = "clusters: " + strings.Join(atMost(maxClusters, clusters), ", ")
	}

	summaries := distinct(e.findings, func(f *release.Finding) string { return f.Summary })
	identities := distinct(e.findings, identityChange)
	switch {
	case len(identities) > 1:
		e.headline = e.bulkHeadline(len(identities))
	case len(identities) == 1:
		e.headline = e.first.Summary
	default:
		e.headline = strings.Join(atMost(maxReleases, summaries), " ")
	}

	byIdentity := map[string][]*release.Finding{}
	for _, f := range e.findings {
		identity := identityChange(f)
		byIdentity[identity] = append(byIdentity[identity], f)
	}
	e.releases = atMost(maxReleases, each(identities, func(identity string) string {
		if own := distinct(byIdentity[identity], clusterName); len(own) > 0 && len(own) < len(clusters) {
			return identity + "  in " + strings.Join(atMost(maxClusters, own), ", ")
		}
		return identity
	}))
}

// bulkHeadline sums up what happens to several releases.
func (e *entry) bulkHeadline(releases int) string {
	moves := distinct(e.findings, func(f *release.Finding) string {
		if !changesNamespace(f) {
			return "-"
		}
		return fmt.Sprintf("%s -> %s", f.Before.Namespace, f.After.Namespace)
	})
	if len(moves) == 1 && moves[0] != "-" {
		return fmt.Sprintf("%d releases move from namespace %s to %s.", releases, e.first.Before.Namespace, e.first.After.Namespace.Short())
	}
	return fmt.Sprintf("%d releases are affected. The first: %s", releases, e.first.Summary)
}

func clusterName(f *release.Finding) string {
	if r := cmp.Or(f.Before, f.After); r != nil {
		return r.Cluster.Short().String()
	}
	return ""
}

func (e *entry) describeItems() {
	add := func(label string, limit int, texts []string) {
		if len(texts) > 0 {
			e.items = append(e.items, item{label, atMost(limit, texts)})
		}
	}
	if e.first.Rule == unreadRule {
		add("Why:", maxVariants, distinct(e.findings, func(f *release.Finding) string { return f.Detail }))
	} else {
		add("Outcome:", maxVariants, distinct(e.findings, outcomeText))
	}
	add("At stake:", maxReleases, e.stakes())
	add("Via:", 1, distinct(e.findings, viaText))
	var related []release.Related
	for _, f := range e.findings {
		related = append(related, f.Related...)
	}
	add("See also:", maxRelated, distinct(related, func(r release.Related) string {
		return joined("  ", locationText(r.Location), r.Label)
	}))
	if e.first.Policy != nil {
		add("Intended:", maxVariants, distinct(e.findings, policyText))
		return
	}
	label := "Not intended?"
	if e.first.Before == nil {
		label = "To do:"
	}
	add(label, maxVariants, distinct(e.findings, func(f *release.Finding) string { return f.Remedy }))
	add("Fix:", maxVariants, distinct(e.findings, func(f *release.Finding) string {
		if len(f.Fixes) == 0 {
			return ""
		}
		return "`helmguard fix` will " + f.Fixes[0].Description + "."
	}))
}

func outcomeText(f *release.Finding) string {
	if subject(f) == nil && f.Outcome == release.NoOutcome {
		return f.Detail
	}
	return joined(" ", outcomeWords(f.Outcome)+".", f.Detail)
}

// stakes names the release before each summary, unless one summary serves all.
func (e *entry) stakes() []string {
	summary := func(f *release.Finding) string {
		if f.AtStake == nil {
			return ""
		}
		return f.AtStake.Summary
	}
	if summaries := distinct(e.findings, summary); len(summaries) < 2 {
		return summaries
	}
	return distinct(e.findings, func(f *release.Finding) string {
		if summary(f) == "" || f.Before == nil {
			return summary(f)
		}
		return f.Before.String() + ": " + summary(f)
	})
}

func viaText(f *release.Finding) string {
	route := strings.Join(via(f), " > ")
	if f.PairedBy == "" {
		return route
	}
	return joined("; ", route, "paired by "+f.PairedBy)
}

func policyText(f *release.Finding) string {
	text := fmt.Sprintf("%s in %s", joined(" ", string(f.Policy.Kind), f.Policy.Pattern), f.Policy.Source)
	if f.Policy.Kind == release.Native {
		text = f.Policy.Source
	}
	return joined(": ", text, f.Policy.Reason)
}

func (e *entry) describeAcknowledgement(patterns Patterns) {
	at := e.first.Location
	mark, commentable := edit.CommentMark(at.Path)
	commentable = commentable && !at.InBase
	e.ackHint = "Add to the commit message or the pull request's description:"
	if commentable {
		e.ackHint = "Run `helmguard accept`, or add to that file:"
	}
	e.acks = atMost(maxReleases, distinct(e.findings, func(f *release.Finding) string {
		if !NeedsAcknowledgement(f) {
			return ""
		}
		if commentable {
			return mark + " " + commentKeyword + patterns.For(f)
		}
		return Trailer(patterns.For(f))
	}))
}
