// Package chart renders a release's Helm chart with Helm's own loader and engine.
//
// A chart is a program from an untrusted repository. Go can neither stop a
// goroutine nor survive a stack overflow, so charts run in a child process.
// Templates can put any value into an error, so no error here quotes Helm's.
package chart

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/release"
)

const (
	// chartTime bounds one rendering, and totalTime and maxRenderings all of one
	// Renderer. Both times are processor time.
	chartTime     = 5 * time.Second
	totalTime     = 15 * time.Second
	maxRenderings = 1000
	// exactRenderings is how many releases with one chart and equal values are
	// each rendered under their own name. Further ones share one rendering.
	exactRenderings = 8
)

// ErrBudget is the error of every rendering past the limits that all share.
var ErrBudget = source.Limit("the limit of %d renderings or %.0f seconds of processor time for one check is used up", maxRenderings, totalTime.Seconds())

// Rendering is what a chart makes for one release.
type Rendering struct {
	Objects []Object
	// Absent names the enabled dependencies that could not be had, and so made nothing.
	Absent []string
	// Templates takes the place of Objects under [Options.ByTemplate].
	Templates []release.Template
	Guesses
}

// Side is a release's chart and values, with the tree that they are in.
type Side struct {
	Tree    fs.FS
	Install *release.Install
}

// Options say at which point of a release's life it is rendered. The zero Options are its install.
type Options struct {
	// Upgrades is how many revisions it has had. It also sets the clock.
	Upgrades int
	// AsUpgrade is .Release.IsUpgrade.
	AsUpgrade bool
	// AllAPIs gives the cluster every API that the chart asks for.
	AllAPIs bool
	// ByTemplate asks for whole manifests, and passes over the templates that fail.
	ByTemplate bool
}

// Request is a rendering under the release's own name.
type Request struct {
	Side
	ID release.Identity
	Options
	// Live is base's side, where head's is rendered. `lookup` finds its objects, and
	// only charts that it names are pulled, so a change cannot aim the check at a new address.
	Live *Side
}

// PullFunc returns the archive of a chart that is not in the tree. Its error is shown to users.
// It must remember its results, and be safe for concurrent use.
type PullFunc func(ctx context.Context, repository, name, version string) ([]byte, error)

// Renderer renders charts, within limits that all its renderings share. It must be closed.
type Renderer struct {
	// PullNested, if set, is for the charts whose address only another repository names.
	PullNested PullFunc

	pull   PullFunc
	worker *worker
	// timeout is chartTime, but for tests.
	timeout time.Duration

	bundles    memo.Map[bundleKey, result[*bundle]]
	groups     map[groupKey]*group
	spent      time.Duration
	renderings int
}

// bundleKey is a chart in the tree with that content id.
type bundleKey struct {
	tree string
	ref  reference
	// allowed lists the only addresses that may be pulled, or is empty for any.
	allowed string
	nested  bool
}

type groupKey struct {
	input, live [sha256.Size]byte
	options     Options
}

// target is the name and namespace that a chart is rendered for.
type target struct{ name, namespace string }

// placeholders are the target of a rendering that releases share.
var placeholders = target{token.AnyName, token.AnyNamespace}

type result[T any] struct {
	value T
	err   error
}

// group holds the renderings of one chart with one set of values.
type group struct {
	job     job
	results map[target]result[Rendering]
	first   target
	// fatal is what ended the child that rendered them.
	fatal error
}

// NewRenderer returns a Renderer. With a nil pull, it renders only charts that are in a tree.
func NewRenderer(pull PullFunc) *Renderer {
	return &Renderer{pull: pull, timeout: chartTime, groups: map[groupKey]*group{}}
}

// Close ends the child process, if there is one.
func (r *Renderer) Close() {
	if r.worker != nil {
		r.worker.stop()
		r.worker = nil
	}
}

// Render returns the objects of an installed release. Many releases with one chart and
// equal values share a rendering. The error is a clause for people.
func (r *Renderer) Render(ctx context.Context, tree fs.FS, install *release.Install, id release.Identity) (Rendering, error) {
	return r.renderFor(ctx, Request{Side: Side{tree, install}, ID: id}, true)
}

// RenderExactly shares a rendering only between releases of one name. With an error,
// the rendering still says what it lacked.
func (r *Renderer) RenderExactly(ctx context.Context, request Request) (Rendering, error) {
	return r.renderFor(ctx, request, false)
}

// Prefetch pulls the two charts of an upgrade ahead of their renderings. Unlike those, it is safe for concurrent use.
func (r *Renderer) Prefetch(ctx context.Context, base, head *release.Install) {
	for _, install := range []*release.Install{base, head} {
		if pull := r.pullFor(base); pull != nil && install.ChartPath == "" && install.ChartName != "" && install.Repository == base.Repository && install.ChartName == base.ChartName {
			// The rendering meets the same error.
			_, _ = pull(ctx, install.Repository, install.ChartName, install.Version)
		}
	}
}

func (r *Renderer) pullFor(install *release.Install) PullFunc {
	if r.PullNested != nil && (install.Nested || source.IsFetched(install.ChartPath)) {
		return r.PullNested
	}
	return r.pull
}

// Renderings is how many have been made since the budget began.
func (r *Renderer) Renderings() int { return r.renderings }

// Renew gives the renderings that follow a budget of their own.
func (r *Renderer) Renew() { r.renderings, r.spent = 0, 0 }

func (r *Renderer) renderFor(ctx context.Context, request Request, mayShare bool) (Rendering, error) {
	g, err := r.group(ctx, request)
	if err != nil {
		return Rendering{}, err
	}
	id := request.ID
	own := target{id.Name.String(), id.Namespace.String()}
	_, nameKnown := id.Name.Text()
	_, namespaceKnown := id.Namespace.Text()
	if nameKnown && namespaceKnown && (!mayShare || len(g.results) < exactRenderings || !r.sharable(ctx, g, own)) {
		return r.render(ctx, g, own)
	}
	shared, err := r.render(ctx, g, placeholders)
	return shared.renamed(own), err
}

func (r *Renderer) group(ctx context.Context, request Request) (_ *group, err error) {
	work, key := job{Options: request.Options}, groupKey{options: request.Options}
	if request.Live != nil {
		if work.Live, err = r.input(ctx, *request.Live, nil); err != nil {
			return nil, err
		}
		key.live = work.Live.Digest
	}
	if work.Input, err = r.input(ctx, request.Side, work.Live); err != nil {
		return nil, err
	}
	if key.input = work.Input.Digest; r.groups[key] == nil {
		r.groups[key] = &group{job: work, results: map[target]result[Rendering]{}}
	}
	return r.groups[key], nil
}

// input collects a side's chart. Live may be nil.
func (r *Renderer) input(ctx context.Context, side Side, live *input) (*input, error) {
	install, c := side.Install, &collector{tree: side.Tree, pull: r.pullFor(side.Install)}
	key := bundleKey{tree: source.ID(side.Tree, "."), ref: reference{install.ChartPath, install.Repository, install.ChartName, install.Version}, nested: install.Nested}
	if live != nil {
		c.allowed = append([]address{}, live.Chart.addresses...)
		key.allowed = fmt.Sprintf("%q", c.allowed)
	}
	loaded := r.bundles.Get(key, func() result[*bundle] {
		b, err := c.collect(ctx, key.ref)
		return result[*bundle]{b, err}
	})
	if loaded.err != nil {
		return nil, loaded.err
	}
	in := &input{
		Digest: sha256.Sum256(fmt.Appendf(nil, "%#v %q %q %q %q %t %t",
			key, install.ValuesFiles, install.Values, install.PostRenderers, install.Annotations, install.Templated, install.SkipsCRDs)),
		Chart: loaded.value, Values: install.Values, PostRenderers: install.PostRenderers, Annotations: install.Annotations,
		Templated: install.Templated, SkipsCRDs: install.SkipsCRDs,
	}
	for _, name := range install.ValuesFiles {
		file := valuesFile{Name: name, InChart: install.ChartPath == ""}
		if !file.InChart {
			var err error
			if file.Data, err = fs.ReadFile(side.Tree, name); err != nil {
				return nil, fmt.Errorf("the values file %s cannot be read", name)
			}
		}
		in.ValuesFiles = append(in.ValuesFiles, file)
	}
	return in, nil
}

// sharable reports whether the shared rendering can stand for a release's own:
// it must do so for the group's first release.
func (r *Renderer) sharable(ctx context.Context, g *group, own target) bool {
	if _, done := g.results[own]; done {
		return false
	}
	shared, err := r.render(ctx, g, placeholders)
	first := g.results[g.first]
	return (err == nil) == (first.err == nil) && outline(shared.renamed(g.first).Objects) == outline(first.value.Objects)
}

// outline prints what a shared rendering must get right of some objects.
func outline(objects []Object) string {
	objects = slices.Clone(objects)
	for i := range objects {
		objects[i].Immutable, objects[i].Images = nil, nil
	}
	return fmt.Sprint(objects)
}

func (r *Renderer) render(ctx context.Context, g *group, as target) (Rendering, error) {
	if known, ok := g.results[as]; ok {
		return known.value, known.err
	}
	if g.fatal != nil {
		return Rendering{}, g.fatal
	}
	if r.renderings >= maxRenderings || r.spent >= totalTime {
		return Rendering{}, ErrBudget
	}
	if g.first.name == "" || g.first.name == placeholders.name {
		g.first = as
	}
	work := g.job
	work.Name, work.Namespace, work.Time = as.name, as.namespace, r.timeout
	resp, err := r.call(ctx, &work)
	r.renderings, r.spent = r.renderings+1, r.spent+resp.Time
	switch {
	case err != nil:
		// These values get no second child. With others, the chart may well render.
		r.Close()
		g.fatal = err
	case resp.Limit:
		err = source.Limit("%s", resp.Reason)
	case resp.Reason != "":
		err = errors.New(resp.Reason)
	}
	g.results[as] = result[Rendering]{resp.Rendering, err}
	return resp.Rendering, err
}

func (r *Renderer) call(ctx context.Context, work *job) (response, error) {
	if r.worker == nil {
		var err error
		if r.worker, err = startWorker(ctx); err != nil {
			return response{}, fmt.Errorf("the process that renders charts does not start: %w", err)
		}
	}
	return r.worker.call(work)
}

// renamed turns the shared rendering into that of one release.
func (r Rendering) renamed(as target) Rendering {
	r.Objects = slices.Clone(r.Objects)
	rename := func(text string) string {
		return strings.ReplaceAll(strings.ReplaceAll(text, placeholders.name, as.name), placeholders.namespace, as.namespace)
	}
	for i := range r.Objects {
		object := &r.Objects[i]
		object.Name, object.Namespace = rename(object.Name), rename(object.Namespace)
		object.Mounts = slices.Clone(object.Mounts)
		for j, claim := range object.Mounts {
			object.Mounts[j] = rename(claim)
		}
		object.Claims = Rendering{Objects: object.Claims}.renamed(as).Objects
	}
	return r
}
