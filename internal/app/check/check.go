// Package check runs the stages of a check: parse both trees, judge the
// changes, apply the policy, and hand over a report.
package check

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/internal/app/fetch"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/policy"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/internal/app/verify"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// Request says what to compare.
type Request struct {
	Base, Head Side
	// Config takes the place of both trees' own configuration.
	Config *config.Config
	// Statements are the commit messages and descriptions that belong to the change.
	Statements []policy.Statement
	// Replace holds acknowledgements from the command line.
	Replace []string
	// Paths narrow the report to the releases that they feed.
	Paths           []string
	Plans, Previews []*InputFile
	Full            bool
	// PullCharts allows fetching the charts of findings and upgrades that are not in the repository.
	PullCharts bool
	// ConfigPath is where the repository has Config, if it does. Head may then have written it.
	ConfigPath string
	// Fixes asks for fixes, which cost a further check to verify.
	Fixes bool
	// Merged, if set, returns states of the default branch. A finding about a release
	// that none of them has is at most a warning, provided that there are any.
	Merged func() []*gittree.Tree

	access *access
}

// Side is one state of the repository.
type Side struct {
	// Name is a commit id, or one of the report's names for other states.
	Name string
	Tree *gittree.Tree
}

// InputFile is a plan or a preview.
type InputFile struct {
	// Name is the file as the user gave it, for messages.
	Name string
	// Dir is the root or project that it belongs to, or empty to infer that.
	Dir string
	// Open can be called only once for standard input.
	Open func() (io.ReadCloser, error)
}

// Checker checks one repository. It keeps what it has parsed and built, so that
// later checks of neighbouring commits are cheap.
type Checker struct {
	repo    *gittree.Repo
	tools   []tool
	fetcher *fetch.Fetcher
}

// New returns a Checker for an open repository, and the Fetcher of its sources.
func New(repo *gittree.Repo, fetcher *fetch.Fetcher) *Checker {
	return &Checker{repo: repo, tools: newTools(repo), fetcher: fetcher}
}

// Check compares two states. An error means that nothing can be said.
func (c *Checker) Check(ctx context.Context, request Request) (_ *report.Report, err error) {
	defer func() { err = c.overridingError(ctx, err) }()
	request.access = c.accessOf(ctx, &request)
	charts := chart.NewRenderer(request.access.pull)
	charts.PullNested = request.access.pullNested
	defer charts.Close()
	in, comparison, err := c.compareWithCharts(ctx, charts, &request)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(request.Base.Tree.Absent(), request.Head.Tree.Absent()) {
		if in.delta.Differs(name) {
			return nil, fmt.Errorf("%s has changed, and %w: run git fsck, or clone again", name, source.ErrAbsent)
		}
	}
	secrets := newRedactor(comparison.Secrets)
	if err := limitError(comparison.Unread, in.head, secrets); err != nil {
		return nil, err
	}
	comparison.Gaps = slices.Concat(comparison.Gaps,
		currentGaps(request.Head.Tree.Absent(), source.ErrAbsent.Error()), currentGaps(request.Head.Tree.Assumed, assumedUnchanged))
	comparison.Unread = slices.DeleteFunc(append(comparison.Unread, unreadByIgnoredFailures(comparison.Failures, in)...), func(edit release.Unread) bool {
		return in.head.Ignored(edit.Location.Path) || !anyUnder(request.Paths, append(slices.Clip(edit.Files), edit.Location.Path)...)
	})
	findings := applyRules(comparison, in)
	addStakes(ctx, charts, in.trees.Base, findings)
	inRepository(findings, in)
	secrets.findings(findings)
	findings = applyPolicy(findings, in, secrets)
	findings = filterByPaths(findings, comparison, request.Paths)
	c.lowerUnmerged(ctx, &request, findings)
	c.verifyFixes(ctx, charts, request, findings)
	quotes := newQuoter(comparison, findings)
	finish(findings, in, quotes)
	return &report.Report{
		Base:     request.Base.Name,
		Head:     request.Head.Name,
		Findings: findings,
		Redact:   quotes.secrets.text,
		Quote:    quotes.line,
		Coverage: report.Coverage{
			ChangedFiles: len(in.delta.Changed()),
			Unchecked:    countEdits(comparison.Unread),
			NotRendered:  comparison.SkippedUpdates,
			OnlyImages:   in.trees.SkipsImages,
			Releases:     comparison.Counts,
			Roots:        secrets.roots(comparison.Roots),
			Gaps:         secrets.gaps(comparison.Gaps, in.head),
		},
	}, nil
}

// overridingError prefers to err an interrupt or an unreadable repository, either of
// which makes every other result meaningless.
func (c *Checker) overridingError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("interrupted: %w", ctx.Err())
	}
	if unreadable := cmp.Or(c.repo.Err(), c.fetcher.Err()); unreadable != nil {
		return unreadable
	}
	return err
}

// verifyFixes leaves the findings only fixes that work, and none unless the request asks for them.
func (c *Checker) verifyFixes(ctx context.Context, charts *chart.Renderer, request Request, findings []release.Finding) {
	if !request.Fixes {
		for i := range findings {
			findings[i].Fixes = nil
		}
		return
	}
	partial := len(request.Plans)+len(request.Previews)+len(request.Paths) > 0
	request.Plans, request.Previews, request.Paths = nil, nil, nil
	recheck := func(head *gittree.Tree) ([]release.Finding, error) {
		request.Head.Tree = head
		charts.Renew()
		in, comparison, err := c.compareWithCharts(ctx, charts, &request)
		if err != nil {
			return nil, err
		}
		return applyRules(comparison, in), nil
	}
	verify.Fixes(ctx, verify.Request{Head: request.Head.Tree, Recheck: recheck, Partial: partial}, findings)
}

// limitError returns the error for a change that a limit keeps from being checked. One in another repository is a warning.
func limitError(edits []release.Unread, settings *config.Config, secrets *redactor) error {
	for i, edit := range edits {
		if source.IsFetched(edit.Limit) {
			// Nobody here can make it smaller.
			edits[i].Requested = true
		} else if edit.Limit != "" && !settings.Ignored(edit.Limit) && !settings.Ignored(edit.Location.Path) {
			return source.Limit("cannot check %s. %s %s Or list %s under `ignore` in .helmguard.yaml, which leaves such changes unchecked",
				secrets.text(edit.Edit), secrets.text(edit.Reason), edit.Remedy, edit.Limit)
		}
	}
	return nil
}

const assumedUnchanged = "it has a new time stamp and its old size, and is taken as unchanged, since its git filter is not run: if it is edited, stage it"

// currentGaps returns a gap of this very check for each file.
func currentGaps(files []string, reason string) []release.Gap {
	var gaps []release.Gap
	for _, name := range files {
		gaps = append(gaps, release.Gap{Path: name, Reason: reason, Current: true})
	}
	return gaps
}

// inputs is all that the tools get to see.
type inputs struct {
	request *Request
	trees   release.Trees
	delta   *source.Delta
	// base and head are each side's configuration. Policy is head's alone.
	base, head *config.Config
	// updates are those of the tools that have run so far.
	updates []release.Update
}

// ignores reports whether a release is nil, or declared in a file that the configuration ignores.
func (in *inputs) ignores(r *release.Release) bool {
	return r == nil || in.head.Ignored(r.Declared.Path)
}

func (c *Checker) inputs(request *Request) (*inputs, error) {
	in := &inputs{
		request: request,
		trees: release.Trees{
			Base: request.Base.Tree, Head: request.Head.Tree,
			Ancestors: c.ancestors(request.Base), Checkout: c.repo.Checkout(), Full: request.Full,
			WantUpdates: true, PullsCharts: request.access.pull != nil, SkipsImages: c.fetcher.Download && !request.PullCharts,
		},
		delta: source.NewDelta(request.Base.Tree, request.Head.Tree),
	}
	for _, name := range request.Paths {
		if source.ID(in.trees.Base, name) == "" && source.ID(in.trees.Head, name) == "" {
			return nil, fmt.Errorf("%s is in neither base nor head: check the path, or give a revision with --base", name)
		}
	}
	var err error
	in.base, in.head, err = configsOf(request)
	return in, err
}

// configsOf returns the configuration that each side is evaluated with.
func configsOf(request *Request) (base, head *config.Config, err error) {
	if request.Config != nil {
		return request.Config, request.Config, nil
	}
	if head, err = config.Load(request.Head.Tree); err != nil {
		return nil, nil, err
	}
	// A change that repairs the configuration must pass.
	if base, err = config.Load(request.Base.Tree); err != nil {
		base = &config.Config{}
	}
	base.Ignore, base.Flux, base.Terraform = head.Ignore, cmp.Or(base.Flux, head.Flux), cmp.Or(base.Terraform, head.Terraform)
	base.ArgoCD, base.Helmfile = cmp.Or(base.ArgoCD, head.ArgoCD), cmp.Or(base.Helmfile, head.Helmfile)
	return base, head, nil
}

func (c *Checker) ancestors(base Side) iter.Seq[fs.FS] {
	if base.Name == report.EmptyTree {
		return nil
	}
	return c.repo.Ancestors(base.Name, source.MaxAncestors)
}
