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

var errBudget = source.Limit("the limit of %d renderings or %.0f seconds of processor time for one check is used up", maxRenderings, totalTime.Seconds())

// Rendering is what a chart makes for one release.
type Rendering struct {
	Objects []Object
	// Absent names the enabled dependencies that could not be had, and so made nothing.
	Absent []string
}

// Object is the part of a manifest that decides its fate.
type Object struct {
	Kind, Name string
	// Namespace is empty where the manifest names none.
	Namespace string
	// Size is the storage of a claim or a volume.
	Size string
	// Kept is set for what an uninstall spares: hooks, and the resource policy keep.
	Kept         bool
	Hook         bool
	LoadBalancer bool
	// Claims are a StatefulSet's claim templates, which go with it only if DeletesClaims is set.
	Claims        []Object
	DeletesClaims bool
}

// PullFunc returns the archive of a chart that is not in the tree. Its error is shown to users.
type PullFunc func(ctx context.Context, repository, name, version string) ([]byte, error)

// Renderer renders charts, within limits that all its renderings share. It must be closed.
type Renderer struct {
	pull   PullFunc
	worker *worker
	// timeout is chartTime, but for tests.
	timeout time.Duration

	bundles    memo.Map[bundleKey, result[*bundle]]
	groups     map[[sha256.Size]byte]*group
	spent      time.Duration
	renderings int
}

// bundleKey is a chart in the tree with that content id.
type bundleKey struct {
	tree string
	ref  reference
}

// target is the name and namespace that a chart is rendered for.
type target struct{ name, namespace string }

// placeholders are the target of a rendering that releases share.
var placeholders = target{"zq1name", "zq2space"}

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
	return &Renderer{pull: pull, timeout: chartTime, groups: map[[sha256.Size]byte]*group{}}
}

// Close ends the child process, if there is one.
func (r *Renderer) Close() {
	if r.worker != nil {
		r.worker.stop()
		r.worker = nil
	}
}

// Render returns a release's objects. The error is a clause for people.
func (r *Renderer) Render(ctx context.Context, tree fs.FS, install *release.Install, id release.Identity) (Rendering, error) {
	g, err := r.group(ctx, tree, install)
	if err != nil {
		return Rendering{}, err
	}
	own := target{id.Name.String(), id.Namespace.String()}
	_, nameKnown := id.Name.Text()
	_, namespaceKnown := id.Namespace.Text()
	if nameKnown && namespaceKnown && (len(g.results) < exactRenderings || !r.sharable(ctx, g, own)) {
		return r.render(ctx, g, own)
	}
	shared, err := r.render(ctx, g, placeholders)
	return shared.renamed(own), err
}

func (r *Renderer) group(ctx context.Context, tree fs.FS, install *release.Install) (*group, error) {
	ref := reference{path: install.ChartPath, repository: install.Repository, name: install.ChartName, version: install.Version}
	chart := bundleKey{source.ID(tree, "."), ref}
	loaded := r.bundles.Get(chart, func() result[*bundle] {
		b, err := (&collector{tree: tree, pull: r.pull}).load(ctx, ref)
		return result[*bundle]{b, err}
	})
	if loaded.err != nil {
		return nil, loaded.err
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", chart, install.ValuesFiles, install.Values))
	if g := r.groups[key]; g != nil {
		return g, nil
	}
	g := &group{job: job{Chart: loaded.value, Values: install.Values}, results: map[target]result[Rendering]{}}
	for _, name := range install.ValuesFiles {
		file := valuesFile{Name: name, InChart: ref.path == ""}
		if !file.InChart {
			var err error
			if file.Data, err = fs.ReadFile(tree, name); err != nil {
				return nil, fmt.Errorf("the values file %s cannot be read", name)
			}
		}
		g.job.ValuesFiles = append(g.job.ValuesFiles, file)
	}
	r.groups[key] = g
	return g, nil
}

// sharable reports whether the shared rendering can stand for a release's own:
// it must do so for the group's first release.
func (r *Renderer) sharable(ctx context.Context, g *group, own target) bool {
	if _, done := g.results[own]; done {
		return false
	}
	shared, err := r.render(ctx, g, placeholders)
	first := g.results[g.first]
	return (err == nil) == (first.err == nil) && fmt.Sprint(shared.renamed(g.first)) == fmt.Sprint(first.value)
}

func (r *Renderer) render(ctx context.Context, g *group, as target) (Rendering, error) {
	if known, ok := g.results[as]; ok {
		return known.value, known.err
	}
	if g.fatal != nil {
		return Rendering{}, g.fatal
	}
	if r.renderings >= maxRenderings || r.spent >= totalTime {
		return Rendering{}, errBudget
	}
	if g.first.name == "" || g.first.name == placeholders.name {
		g.first = as
	}
	work := g.job
	work.Name, work.Namespace, work.Time = as.name, as.namespace, r.timeout
	resp, err := r.call(ctx, &work)
	r.renderings, r.spent = r.renderings+1, r.spent+resp.Time
	if err != nil {
		// These values get no second child. With others, the chart may well render.
		r.Close()
		g.fatal = err
	} else if resp.Reason != "" {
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
		object.Claims = Rendering{Objects: object.Claims}.renamed(as).Objects
	}
	return r
}
