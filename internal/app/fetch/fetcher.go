// Package fetch gets what lies outside the commit under check: charts, git repositories, Terraform
// modules, OCI artifacts and files. It takes them from local clones or downloads them, and caches them on disk.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/release"
)

const (
	// sourceTime bounds the download of one source, and totalSourceTime all of one check.
	sourceTime      = time.Minute
	totalSourceTime = 3 * time.Minute
	// maxSource bounds the bytes that are downloaded for one source.
	maxSource = 128 << 20
	// maxSources bounds the sources of one check, and sideBySide those that are downloaded at one time.
	maxSources = 500
	sideBySide = 8
)

// The errors of this package are clauses for people. None quotes a server or a URL, where a token may be.
var (
	errSourceTime = fmt.Errorf("that takes longer than the limit of %.0f seconds for one source, or %.0f minutes for all", sourceTime.Seconds(), totalSourceTime.Minutes())
	errSources    = fmt.Errorf("the check needs more than the limit of %d sources", maxSources)
	errProtocol   = errors.New("only https and ssh are used")
	errAddress    = errors.New("its address is not valid")
)

// Options say where sources may come from.
type Options struct {
	// Env is the environment of git, and holds the user's settings.
	Env []string
	// Clones are the folders of local clones, by the address that each stands for.
	Clones map[string]string
	// Download allows connections.
	Download bool
	// Progress, which may be nil, is told how many downloads have ended and how many have begun.
	Progress func(done, total int)
}

// Fetcher serves the sources of one repository, and remembers them for later checks. It is safe for concurrent use.
type Fetcher struct {
	Options
	repo   *gittree.Repo
	clones *clones
	cache  *cache
	charts *Puller
	// timeout is sourceTime and limit is maxSource, but for tests.
	timeout time.Duration
	limit   int64

	onMachine memo.Map[release.Source, release.Fetched]
	downloads memo.Map[downloadKey, release.Fetched]
	listings  memo.Map[listingKey, result[*listing]]
	modules   memo.Map[listingKey, result[*moduleListing]]
	slots     chan struct{}

	mu          sync.Mutex
	done, total int
}

type downloadKey struct {
	release.Source
	named bool
}

// New returns a Fetcher that mounts sources in the trees of a repository. The caller must Close it.
func New(ctx context.Context, repo *gittree.Repo, options Options) (*Fetcher, error) {
	options.Env = gittree.ForOtherRepository(options.Env)
	f := &Fetcher{Options: options, repo: repo, charts: NewPuller(), timeout: sourceTime, limit: maxSource, slots: make(chan struct{}, sideBySide)}
	f.cache = newCache(f.getenv)
	var err error
	f.clones, err = openClones(ctx, repo, options)
	return f, err
}

// Close ends the processes and closes the files that serve the sources.
func (f *Fetcher) Close() {
	f.clones.close()
	f.cache.close()
}

// Err returns the first failure to read a local clone, which parsers take for an error in its content.
func (f *Fetcher) Err() error { return f.clones.err() }

func (f *Fetcher) getenv(name string) string {
	for _, variable := range slices.Backward(f.Env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// Scope is the access of one check: what its base names, and what is left of its limits.
type Scope struct {
	*Fetcher
	ctx   context.Context
	named *named

	// deadline is set by the first download.
	deadline func() time.Time
	asked    map[release.Source]bool
}

// Scope starts a check. Hosts are those of base's configuration. ListBase must pass every source of base
// to its argument, and is called only if head asks for one that the check has not met in base.
func (f *Fetcher) Scope(ctx context.Context, hosts []string, listBase func(release.Fetch)) *Scope {
	f.charts.Renew()
	s := &Scope{Fetcher: f, ctx: ctx, asked: map[release.Source]bool{}}
	s.deadline = sync.OnceValue(func() time.Time { return time.Now().Add(totalSourceTime) })
	s.named = newNamed(hosts, func() {
		listBase(func(source release.Source, _ bool) release.Fetched {
			return release.Fetched{Dir: s.ForBase(source, false).Dir}
		})
	})
	return s
}

// ForBase is the [release.Fetch] of base, which may so name a host.
func (s *Scope) ForBase(source release.Source, download bool) release.Fetched {
	if s.Download {
		s.named.add(s.clones.addressOf(source), source.Nested)
	}
	return s.ForHead(source, download)
}

// ForHead is the [release.Fetch] of head.
func (s *Scope) ForHead(source release.Source, download bool) release.Fetched {
	found := s.onMachine.Get(source, func() release.Fetched { return s.clones.fetch(source) })
	if found.Dir != "" || found.Err != nil || !s.Download {
		return found
	}
	if source.Address = s.clones.addressOf(source); source.Address == "" || !download {
		return release.Fetched{Downloadable: source.Address != ""}
	}
	address, ok := remote.ParseAddress(source.Address)
	if !ok {
		return release.Fetched{Err: errAddress}
	}
	if err := cmp.Or(s.named.permit(address), s.count(source)); err != nil {
		return release.Fetched{Err: err}
	}
	source.Own, source.Nested, source.Submodule = false, false, ""
	key := downloadKey{source, s.named.has(address)}
	return s.downloads.Get(key, func() release.Fetched { return s.download(key) })
}

func (s *Scope) count(source release.Source) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.asked[source] && len(s.asked) >= maxSources {
		return errSources
	}
	s.asked[source] = true
	return nil
}

// Pull returns the archive of a chart whose address base names. It follows that only to the hosts that a source may come from.
func (s *Scope) Pull(ctx context.Context, repository, name, version string) ([]byte, error) {
	defer s.begin()()
	ref := reference{repository, name, version}
	own := s.charts.addressOf(ref).Server()
	return s.charts.pull(ctx, ref, func(address remote.Address) error {
		if server := address.Server(); server == own || serves(own, server) {
			return nil
		}
		return s.named.permit(address)
	})
}

// PullNested is [Scope.Pull] for an address that only a source names.
func (s *Scope) PullNested(ctx context.Context, repository, name, version string) ([]byte, error) {
	if err := s.named.permit(s.charts.addressOf(reference{repository, name, version})); err != nil {
		return nil, err
	}
	return s.Pull(ctx, repository, name, version)
}

// PullAnywhere is [Scope.Pull] that follows the chart's repository wherever it leads.
func (s *Scope) PullAnywhere(ctx context.Context, repository, name, version string) ([]byte, error) {
	defer s.begin()()
	return s.charts.Pull(ctx, repository, name, version)
}

// begin waits until a download may start, and returns what ends it.
func (f *Fetcher) begin() (end func()) {
	show := func(count *int) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if *count++; f.Progress != nil {
			f.Progress(f.done, f.total)
		}
	}
	show(&f.total)
	f.slots <- struct{}{}
	return func() {
		<-f.slots
		show(&f.done)
	}
}
