package check

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/release"
)

// tool connects one parser to the configuration and the command line. A value
// lives as long as its Checker, and may keep caches.
type tool interface {
	list(ctx context.Context, tree, checkout fs.FS, c *config.Config, fetch release.Fetch) (release.Inventory, error)
	compare(ctx context.Context, in *inputs) (release.Comparison, error)
}

func newTools(repo *gittree.Repo) []tool {
	flux, argo := &fluxTool{}, newArgoTool(repo)
	return []tool{flux, &terraformTool{}, &pulumiTool{}, argo, &helmfileTool{others: []tool{flux, argo}}}
}

// compare merges what every tool says, and pairs releases that change tools.
func (c *Checker) compare(ctx context.Context, request *Request) (in *inputs, all release.Comparison, err error) {
	if in, err = c.inputs(request); err != nil {
		return nil, all, err
	}
	// Flux runs last, since a chart that another tool installs may make HelmReleases.
	results := make([]release.Comparison, len(c.tools))
	for i, t := range slices.Backward(c.tools) {
		if results[i], err = withRecover(func() (release.Comparison, error) { return t.compare(ctx, in) }); err != nil {
			return nil, all, err
		}
		in.updates = append(in.updates, results[i].Updates...)
	}
	for _, one := range results {
		all.Changes = append(all.Changes, one.Changes...)
		all.Updates = append(all.Updates, one.Updates...)
		all.SkippedUpdates += one.SkippedUpdates
		all.DeletedNamespaces = append(all.DeletedNamespaces, one.DeletedNamespaces...)
		all.Failures = append(all.Failures, one.Failures...)
		all.Blind = append(all.Blind, one.Blind...)
		all.Unread = append(all.Unread, one.Unread...)
		all.Sensitive = append(all.Sensitive, one.Sensitive...)
		all.Roots = append(all.Roots, one.Roots...)
		all.Gaps = append(all.Gaps, one.Gaps...)
		all.Secrets = append(all.Secrets, one.Secrets...)
		if one.Counts != nil {
			if all.Counts == nil {
				all.Counts = &release.Counts{}
			}
			all.Counts.Base += one.Counts.Base
			all.Counts.Head += one.Counts.Head
		}
	}
	all.Changes = pairAcrossTools(all.Changes)
	err = c.addNamespaceLosses(ctx, in, &all)
	return in, all, err
}

// readOnce keeps parsed files for later checks, since standard input can be read only once.
type readOnce[T any] struct {
	parsed map[*InputFile]T
}

func (r *readOnce[T]) all(inputs []*InputFile, read func(*InputFile) (T, error)) ([]T, error) {
	if r.parsed == nil {
		r.parsed = map[*InputFile]T{}
	}
	var values []T
	for _, input := range inputs {
		if _, known := r.parsed[input]; !known {
			value, err := read(input)
			if err != nil {
				return nil, err
			}
			r.parsed[input] = value
		}
		values = append(values, r.parsed[input])
	}
	return values, nil
}

// withRecover turns a parser's panic into "could not check".
func withRecover[T any](parse func() (T, error)) (result T, err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("internal error, please report it: %s", redact.Panic(recovered))
		}
	}()
	return parse()
}
