package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/release"
)

// How much of one cause the formats for people show. JSON holds the rest.
const (
	maxReleases  = 20
	maxClusters  = 8
	maxRelated   = 4
	maxVariants  = 3
	maxGaps      = 10
	namesPerLine = 3
)

// entry is what people are told about the findings that share a cause. Its
// texts come from the repository and are not escaped yet.
type entry struct {
	// first gives the rule, severity, outcome and location of all the findings.
	first    *release.Finding
	findings []*release.Finding
	// headline says what is lost, and cause what the change does to bring that about. It may be empty.
	headline, cause string
	// clusters names the clusters, with that word in front.
	clusters string
	// releases gives the old and new identity of each, where the cause does not.
	releases []string
	items    []item
	// patterns are what to acknowledge, acks the lines to paste for that, and ackHint where they go.
	patterns, acks []string
	ackHint        string
}

// item is one labelled statement of an entry.
type item struct {
	label string
	texts []string
}

// entries groups the findings by cause, in the order of their first findings.
func (r *Report) entries(verbose bool) []*entry {
	type groupKey struct {
		rule               string
		severity           release.Severity
		outcome            release.Outcome
		location           release.Location
		intended, unmerged bool
	}
	var entries []*entry
	byCause := map[groupKey]*entry{}
	for i := range r.Findings {
		f := &r.Findings[i]
		key := groupKey{f.Rule, f.Severity, f.Outcome, f.Location, f.Policy != nil, f.Unmerged}
		if byCause[key] == nil {
			byCause[key] = &entry{first: f}
			entries = append(entries, byCause[key])
		}
		byCause[key].findings = append(byCause[key].findings, f)
	}
	patterns := NewPatterns(r.Findings)
	for _, e := range entries {
		e.describeReleases()
		e.describeEffect(verbose)
		e.describeRemedy(r.Next)
		if verbose || canBeMeant(e.first) {
			e.describeAcknowledgement(patterns, r.Next)
		}
	}
	return entries
}

func (e *entry) describeReleases() {
	clusters := distinct(e.findings, clusterName)
	e.clusters = clustersText(e.findings)

	identities := distinct(e.findings, identityChange)
	if e.cause = e.sharedCause(); len(identities) == 0 {
		e.cause = strings.Join(atMost(maxReleases, distinct(e.findings, summaryOf)), " ")
	}
	if e.headline = headline(e.findings); e.headline == "" {
		e.headline = sentenceAndSpace.FindString(e.cause)
		e.headline, e.cause = strings.TrimSpace(e.headline), strings.TrimPrefix(e.cause, e.headline)
	} else if e.first.Outcome == release.DataDeleted {
		// It would name the same objects again.
		e.cause = ""
	}
	if r := subject(e.first); len(identities) == 1 && r != nil && e.first.Changed&^release.Owner == 0 && (hasPlainOwner(*r) || strings.Contains(e.cause, r.Owner)) {
		return
	}
	if len(clusters) < 2 && !slices.ContainsFunc(e.findings, func(f *release.Finding) bool {
		return f.Changed != 0 || subject(f) == nil || !hasPlainOwner(*subject(f))
	}) {
		for names := range slices.Chunk(atMost(maxReleases, distinct(e.findings, releaseName)), namesPerLine) {
			e.releases = append(e.releases, strings.Join(names, ", "))
		}
		return
	}
	byIdentity := groupBy(e.findings, identityChange)
	e.releases = atMost(maxReleases, each(identities, func(identity string) string {
		if own := distinct(byIdentity[identity], clusterName); len(own) > 0 && len(own) < len(clusters) {
			return identity + "  in " + strings.Join(atMost(maxClusters, own), ", ")
		}
		return identity
	}))
}

func summaryOf(f *release.Finding) string { return f.Summary }

// mainSummary leaves out the further fields that differ, which the list of releases shows.
func mainSummary(f *release.Finding) string {
	text, _, _ := strings.Cut(f.Summary, " Also changed: ")
	return text
}

// summaryWith is mainSummary with other words in place of the release and its name.
func summaryWith(words string, f *release.Finding) string {
	return strings.NewReplacer("Release "+releaseName(f), capital(words), "release "+releaseName(f), words).Replace(mainSummary(f))
}

// sharedCause says what the change does to the releases, in one sentence if that fits them all.
func (e *entry) sharedCause() string {
	summaries := distinct(e.findings, mainSummary)
	if len(summaries) < 2 {
		return strings.Join(summaries, "")
	}
	ofEach := distinct(e.findings, func(f *release.Finding) string {
		if subject(f) == nil {
			return f.Summary
		}
		return summaryWith("each release", f)
	})
	switch {
	case len(ofEach) == 1:
		return ofEach[0]
	case len(summaries) <= maxVariants:
		return strings.Join(summaries, " ")
	default:
		return fmt.Sprintf("%s The same goes for %d more.", summaries[0], len(summaries)-1)
	}
}

func (e *entry) add(label string, limit int, texts []string) {
	if len(texts) > 0 {
		e.items = append(e.items, item{label, atMost(limit, texts)})
	}
}

func (e *entry) describeEffect(verbose bool) {
	e.add("Why:", maxVariants, distinct(e.findings, func(f *release.Finding) string { return f.Detail }))
	if !e.losesOnePVC() {
		e.add("At stake:", maxReleases, e.stakes())
	}
	e.add("Not known:", maxVariants, distinct(e.findings, func(f *release.Finding) string {
		if f.AtStake == nil || f.AtStake.LacksChart {
			// The end of the report says that once.
			return ""
		}
		return f.AtStake.Unknown
	}))
	var related []release.Related
	for _, f := range e.findings {
		related = append(related, f.Related...)
	}
	limit := maxRelated
	if verbose {
		limit = len(related)
		e.add("Paired by:", maxReleases, distinct(e.findings, func(f *release.Finding) string { return f.PairedBy }))
		e.add("Applied by:", len(e.findings), distinct(e.findings, func(f *release.Finding) string { return route(subject(f)) }))
	} else {
		e.add("Applied by:", maxVariants, e.sharedRoutes())
	}
	e.add("See also:", limit, distinct(related, func(r release.Related) string {
		if r.Location == e.first.Location {
			return r.Label
		}
		return joined("  ", locationText(r.Location), r.Label)
	}))
}

// losesOnePVC reports whether the headline names all that is at stake.
func (e *entry) losesOnePVC() bool {
	stake := e.first.AtStake
	return len(e.findings) == 1 && stake != nil && len(stake.Objects) == 1 && stake.Objects[0].Kind == kube.Claim && lostObjects(e.findings) != nil
}

// sharedRoutes gives for each root the steps that lead to all of the entry's releases.
func (e *entry) sharedRoutes() []string {
	var roots []*release.Release
	byRoot := map[string]*release.Release{}
	for _, f := range e.findings {
		r := subject(f)
		if r == nil {
			continue
		}
		shared := byRoot[r.Root]
		if shared == nil {
			byRoot[r.Root] = new(*r)
			roots = append(roots, byRoot[r.Root])
			continue
		}
		n := 0
		for n < min(len(shared.Via), len(r.Via)) && shared.Via[n] == r.Via[n] {
			n++
		}
		if shared.Via = shared.Via[:n]; shared.Conditional != r.Conditional {
			shared.Conditional = ""
		}
	}
	return distinct(roots, route)
}

func (e *entry) describeRemedy(next Next) {
	if e.first.Policy != nil {
		e.add("Intended:", maxVariants, distinct(e.findings, policyText))
		return
	}
	label := "Not intended?"
	if e.first.Before == nil || !canBeMeant(e.first) {
		label = "To do:"
	}
	e.add(label, maxVariants, distinct(e.findings, func(f *release.Finding) string { return f.Remedy }))
	e.add("Fix:", maxVariants, distinct(e.findings, func(f *release.Finding) string {
		switch {
		case len(f.Fixes) == 0:
			return ""
		case next.Fix == "":
			return capital(f.Fixes[0].Description) + "."
		case next.FixOnlyPrints:
			return fmt.Sprintf("`%s` shows how to %s.", next.Fix, f.Fixes[0].Description)
		default:
			return fmt.Sprintf("`%s` will %s.", next.Fix, f.Fixes[0].Description)
		}
	}))
	if steps := e.stepsToKeepData(); steps != nil {
		e.items = append(e.items, item{keepLabel, append(steps, "See "+keepingData)})
	}
}

const keepLabel = "To make the change and keep the data:"

// stepsToKeepData numbers the steps that the releases need, in an order that suits each of them.
func (e *entry) stepsToKeepData() []string {
	var steps []string
	for _, f := range e.findings {
		before := len(steps)
		for _, step := range slices.Backward(f.ToKeepData) {
			if i := slices.Index(steps, step); i >= 0 {
				before = min(before, i)
			} else {
				steps = slices.Insert(steps, before, step)
			}
		}
	}
	for i, step := range steps {
		steps[i] = fmt.Sprintf("%d. %s.", i+1, capital(step))
	}
	return steps
}

// stakes names the release before each summary, unless one summary serves all.
func (e *entry) stakes() []string {
	known := func(f *release.Finding) string {
		if f.AtStake == nil {
			return ""
		}
		return f.AtStake.Known
	}
	if !slices.ContainsFunc(e.findings, func(f *release.Finding) bool { return known(f) != known(e.first) }) {
		return distinct(e.findings, known)
	}
	return distinct(e.findings, func(f *release.Finding) string {
		if known(f) == "" || f.Before == nil {
			return known(f)
		}
		return releaseName(f) + ": " + known(f)
	})
}

func policyText(f *release.Finding) string {
	text := fmt.Sprintf("%s in %s", joined(" ", string(f.Policy.Kind), f.Policy.Pattern), f.Policy.Source)
	if f.Policy.Kind == release.Native {
		text = f.Policy.Source
	}
	return joined(": ", text, f.Policy.Reason)
}

func (e *entry) describeAcknowledgement(patterns Patterns, next Next) {
	e.patterns = distinct(e.findings, func(f *release.Finding) string {
		if !NeedsAcknowledgement(f) {
			return ""
		}
		return patterns.For(f)
	})
	mark, commentable := edit.CommentMark(e.first.Location.Path)
	hint, asLine := "add this comment to that file:", func(pattern string) string { return mark + " " + commentKeyword + pattern }
	switch {
	case next.Reads == Description:
		e.ackHint, e.acks = descriptionHint, each(e.patterns, Trailer)
		return
	case commentable && !e.first.Location.InBase:
	case next.Reads == FilesOnly:
		mark, hint = "#", "add this comment to any YAML or Terraform file, and stage that:"
	default:
		hint, asLine = "add this to the commit message or the pull request's description:", Trailer
	}
	// The lines are cut short only where a command writes them all.
	if e.ackHint, e.acks = capital(hint), each(e.patterns, asLine); next.Accept != "" {
		e.ackHint, e.acks = fmt.Sprintf("Run `%s`, or %s", next.Accept, hint), atMost(maxReleases, e.acks)
	}
}

const descriptionHint = "Add this to the pull request's description:"
