package report

import "github.com/helmguard/helmguard/release"

// jsonVersion rises when a field is removed or changes its meaning.
const jsonVersion = 1

type jsonReport struct {
	Version  int           `json:"version"`
	Base     string        `json:"base"`
	Head     string        `json:"head"`
	Findings []jsonFinding `json:"findings"`
	Coverage jsonCoverage  `json:"coverage"`
}

type jsonFinding struct {
	Rule        string          `json:"rule"`
	Severity    string          `json:"severity"`
	Outcome     release.Outcome `json:"outcome"`
	Tool        release.Tool    `json:"tool"`
	Owner       string          `json:"owner"`
	Before      *jsonIdentity   `json:"before"`
	After       *jsonIdentity   `json:"after"`
	Location    jsonLocation    `json:"location"`
	Message     string          `json:"message"`
	Remedy      string          `json:"remedy"`
	Acknowledge *string         `json:"acknowledge"`
	Fingerprint string          `json:"fingerprint"`
	PairedBy    *string         `json:"pairedBy"`
	Via         []string        `json:"via"`
	Related     []jsonRelated   `json:"related"`
	Policy      *jsonPolicy     `json:"policy"`
	AtStake     *jsonStake      `json:"atStake"`
	Fixes       []jsonFix       `json:"fixes"`
}

type jsonIdentity struct {
	Cluster          *string `json:"cluster"`
	Namespace        *string `json:"namespace"`
	Name             *string `json:"name"`
	StorageNamespace *string `json:"storageNamespace"`
	StorageDriver    *string `json:"storageDriver"`
	Chart            *string `json:"chart"`
}

type jsonLocation struct {
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndColumn int    `json:"endColumn,omitempty"`
	InBase    bool   `json:"inBase,omitempty"`
}

type jsonRelated struct {
	Location jsonLocation `json:"location"`
	Label    string       `json:"label"`
}

type jsonPolicy struct {
	Kind    release.PolicyKind `json:"kind"`
	Source  string             `json:"source"`
	Pattern string             `json:"pattern"`
	Reason  string             `json:"reason"`
}

type jsonStake struct {
	Summary   string       `json:"summary"`
	Stateless bool         `json:"stateless"`
	Unknown   *string      `json:"unknown"`
	Objects   []jsonObject `json:"objects"`
}

type jsonObject struct {
	Kind      string       `json:"kind"`
	Namespace string       `json:"namespace,omitempty"`
	Name      string       `json:"name"`
	Size      string       `json:"size,omitempty"`
	Fate      release.Fate `json:"fate"`
}

type jsonFix struct {
	Description string     `json:"description"`
	Edits       []jsonEdit `json:"edits"`
}

type jsonEdit struct {
	Path   string   `json:"path"`
	Line   int      `json:"line"`
	Remove int      `json:"remove"`
	Insert []string `json:"insert"`
}

type jsonCoverage struct {
	ChangedFiles int         `json:"changedFiles"`
	Releases     *jsonCounts `json:"releases"`
	Roots        []jsonRoot  `json:"roots"`
	Gaps         []jsonGap   `json:"gaps"`
	Skipped      string      `json:"skipped,omitempty"`
	NotRendered  int         `json:"upgradesNotRendered,omitempty"`
}

type jsonCounts struct {
	Base int `json:"base"`
	Head int `json:"head"`
}

type jsonRoot struct {
	Tool       release.Tool `json:"tool"`
	Name       string       `json:"name"`
	Path       string       `json:"path"`
	FoundBy    string       `json:"foundBy"`
	Confidence string       `json:"confidence"`
}

type jsonGap struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func newJSONReport(r *Report) jsonReport {
	return jsonReport{
		Version:  jsonVersion,
		Base:     r.Base,
		Head:     r.Head,
		Findings: each(r.Findings, newJSONFinding),
		Coverage: jsonCoverage{
			ChangedFiles: r.Coverage.ChangedFiles,
			Releases:     (*jsonCounts)(r.Coverage.Releases),
			Roots:        each(r.Coverage.Roots, newJSONRoot),
			Gaps:         each(r.Coverage.Gaps, newJSONGap),
			Skipped:      r.Coverage.Skipped,
			NotRendered:  r.Coverage.NotRendered,
		},
	}
}

func newJSONFinding(f release.Finding) jsonFinding {
	out := jsonFinding{
		Rule:        f.Rule,
		Severity:    f.Severity.String(),
		Outcome:     f.Outcome,
		Tool:        f.Tool,
		Owner:       f.Owner,
		Before:      newJSONIdentity(f.Before),
		After:       newJSONIdentity(f.After),
		Location:    jsonLocation(f.Location),
		Message:     f.Message(),
		Remedy:      wholeRemedy(&f),
		Fingerprint: f.Fingerprint,
		PairedBy:    nullIfEmpty(f.PairedBy),
		Via:         orEmpty(via(&f)),
		Policy:      (*jsonPolicy)(f.Policy),
		Fixes:       each(f.Fixes, newJSONFix),
		Related: each(f.Related, func(r release.Related) jsonRelated {
			return jsonRelated{jsonLocation(r.Location), r.Label}
		}),
	}
	if f.Pattern != "" {
		out.Acknowledge = new(commentKeyword + f.Pattern)
	}
	if stake := f.AtStake; stake != nil {
		objects := each(stake.Objects, func(o release.Object) jsonObject { return jsonObject(o) })
		out.AtStake = &jsonStake{stake.Summary, stake.Stateless, nullIfEmpty(stake.Unknown), objects}
	}
	return out
}

func newJSONIdentity(r *release.Release) *jsonIdentity {
	if r == nil {
		return nil
	}
	return &jsonIdentity{
		Cluster:          knownOrNull(r.Cluster),
		Namespace:        knownOrNull(r.Namespace),
		Name:             knownOrNull(r.Name),
		StorageNamespace: knownOrNull(r.StorageNamespace),
		StorageDriver:    knownOrNull(r.Effective(release.StorageDriver)),
		Chart:            knownOrNull(r.Chart),
	}
}

func newJSONFix(fix release.Fix) jsonFix {
	return jsonFix{fix.Description, each(fix.Edits, func(e release.Edit) jsonEdit {
		return jsonEdit{e.Path, e.Line, e.Remove, orEmpty(e.Insert)}
	})}
}

func newJSONRoot(root release.Root) jsonRoot {
	return jsonRoot{root.Tool, root.Name, root.Path, root.FoundBy, root.Confidence.String()}
}

func newJSONGap(gap release.Gap) jsonGap { return jsonGap{gap.Path, gap.Reason} }

func knownOrNull(value release.Value) *string {
	if text, known := value.Text(); known {
		return &text
	}
	return nil
}

func nullIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func orEmpty(texts []string) []string {
	return append([]string{}, texts...)
}
