package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/app/drift"
	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/release"
)

// WriteDrift prints how a cluster differs from its declaration, as JSON or else as text.
func WriteDrift(w io.Writer, format Format, result *drift.Result, opts Options) error {
	if format == JSON {
		return WriteJSON(w, newJSONDrift(result))
	}
	return writeString(w, driftText(result, opts))
}

type jsonDrift struct {
	Version    int              `json:"version"`
	Roots      []string         `json:"roots"`
	Installed  int              `json:"installed"`
	Matched    int              `json:"matched"`
	Ignored    int              `json:"ignored"`
	Undeclared []jsonUndeclared `json:"undeclared"`
	Missing    []jsonRelease    `json:"missing"`
	Moves      []jsonMove       `json:"moves"`
	Unsure     []jsonUnsure     `json:"unsure"`
	Cut        bool             `json:"cut"`
	Notes      []string         `json:"notes"`
	Gaps       []jsonGap        `json:"gaps"`
}

type jsonUndeclared struct {
	drift.Installed
	DeclaredIn []string     `json:"declaredIn"`
	DroppedBy  *jsonDropped `json:"droppedBy"`
}

type jsonDropped struct {
	Commit   string       `json:"commit"`
	Subject  string       `json:"subject"`
	Location jsonLocation `json:"location"`
}

type jsonMove struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Evidence string `json:"evidence"`
}

type jsonUnsure struct {
	Release string `json:"release"`
	Reason  string `json:"reason"`
}

func newJSONDrift(r *drift.Result) jsonDrift {
	out := jsonDrift{
		Version: jsonVersion, Roots: r.Scope.Roots, Installed: r.Installed, Matched: r.Matched, Ignored: r.Ignored,
		Undeclared: []jsonUndeclared{}, Missing: each(r.Missing, newJSONRelease), Moves: []jsonMove{},
		Unsure: each(r.Unsure, func(u drift.Unsure) jsonUnsure { return jsonUnsure(u) }),
		Cut:    r.Cut, Notes: orEmpty(r.Notes), Gaps: each(r.Gaps, newJSONGap),
	}
	for _, u := range r.Undeclared {
		undeclared := jsonUndeclared{Installed: u.Installed, DeclaredIn: orEmpty(u.DeclaredIn)}
		if u.Dropped != nil {
			undeclared.DroppedBy = &jsonDropped{u.Dropped.ID, u.Dropped.Subject, jsonLocation(u.Dropped.Location)}
		}
		if out.Undeclared = append(out.Undeclared, undeclared); u.Successor != nil {
			out.Moves = append(out.Moves, jsonMove{u.String(), u.Successor.String(), u.Evidence})
		}
	}
	return out
}

// whenMissing says how each tool is brought to install a release that it takes for installed.
var whenMissing = map[release.Tool]string{
	release.Flux:      "`flux get helmreleases --all-namespaces` says why Flux has not installed it.",
	release.Terraform: "Terraform may still have it in its state: `terraform plan` finds that it is gone, and offers to install it.",
	release.Pulumi:    "Pulumi may still have it in its state: `pulumi up --refresh` finds that it is gone, and offers to install it.",
	release.Helmfile:  "`helmfile apply` installs it, if no selector leaves it out.",
}

func driftText(r *drift.Result, opts Options) string {
	p := &page{Options: opts}
	if len(r.Undeclared) > 0 {
		p.text("", red, "Running, and not declared:")
		for _, u := range r.Undeclared {
			p.after("  ", bold, Plain(u.String()), "", " ("+joined(", ", u.Chart, u.Status)+")")
			p.list("    ", aboutUndeclared(u, r))
		}
		p.labelled("  ", "To do:", []string{"To keep one, declare it again as it was; Terraform and Pulumi also need an import. " +
			"Before you uninstall one, read `helm get manifest`: what is in it is deleted, PVCs and CRDs too, even if another release now uses it. " +
			"If something else manages it, pass --ignore NAMESPACE/NAME."})
		p.line()
	}
	if len(r.Missing) > 0 {
		p.text("", red, "Declared, and not running:")
		for _, m := range r.Missing {
			p.after("  ", bold, Plain(m.String()), "", " ("+m.Owner+" at "+fileOf(m)+")")
		}
		p.labelled("  ", "To do:", distinct(r.Missing, func(m release.Release) string { return whenMissing[m.Tool] }))
		p.line()
	}
	p.section("Not sure:", each(r.Unsure, func(u drift.Unsure) string { return u.Release + "  " + u.Reason }))
	if len(r.Undeclared) > 0 {
		p.section("Not read, and so may declare more:", atMost(maxGaps, each(r.Gaps, gapText)))
	}
	for _, note := range r.Notes {
		p.text("", yellow, note)
	}
	p.text("", "", fmt.Sprintf("Compared %s of %s with %d running: %d in common.",
		counted(len(r.Scope.Releases), "declared release"), prose.And(each(r.Scope.Roots, rootName)), r.Installed, r.Matched))
	p.text("", bold, driftConclusion(r))
	return p.String()
}

func aboutUndeclared(u *drift.Undeclared, r *drift.Result) []string {
	var texts []string
	if c := u.Dropped; c != nil {
		texts = append(texts, fmt.Sprintf("Dropped by %.10s (%s), at %s.", c.ID, c.Subject, c.Location))
	}
	if next := u.Successor; next != nil {
		state := "and both run"
		if slices.ContainsFunc(r.Missing, func(m release.Release) bool { return m.Identity == next.Identity }) {
			state = "which does not run"
		} else if slices.ContainsFunc(r.Unsure, func(u drift.Unsure) bool { return u.Release == next.String() }) {
			state = "which is not listed"
		}
		texts = append(texts, fmt.Sprintf("Likely half of a move to %s, %s: %s.", next, state, u.Evidence))
	}
	if u.DeclaredIn != nil {
		texts = append(texts, "Declared for another cluster or root, in "+prose.And(atMost(maxClusters, each(u.DeclaredIn, rootName)))+".")
	}
	return texts
}

func driftConclusion(r *drift.Result) string {
	var parts []string
	for _, part := range []struct {
		n     int
		words string
	}{{len(r.Undeclared), "not declared"}, {len(r.Missing), "not running"}, {len(r.Unsure), "not sure"}, {r.Ignored, "ignored"}} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.n, part.words))
		}
	}
	switch {
	case r.HasDrift():
		return "Drift: " + strings.Join(parts, ", ") + "."
	case parts != nil:
		return "No drift was found: " + strings.Join(parts, ", ") + "."
	case r.Cut:
		return "No drift in what is listed."
	default:
		return "No drift."
	}
}
