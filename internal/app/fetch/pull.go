// Package fetch downloads charts from Helm repositories and OCI registries, and caches them on disk.
package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/helmpath"
	"helm.sh/helm/v3/pkg/registry"

	"github.com/helmguard/helmguard/internal/shared/memo"
)

const (
	// pullTime bounds one chart's download, and totalPullTime all of one Puller.
	pullTime      = 30 * time.Second
	totalPullTime = 2 * time.Minute
	// maxDownload bounds one response: an index, a manifest or an archive.
	maxDownload = 32 << 20
)

var (
	errPullTime    = fmt.Errorf("that takes longer than the limit of %.0f seconds for one chart, or %.0f minutes for all", pullTime.Seconds(), totalPullTime.Minutes())
	errDownload    = fmt.Errorf("a download is over the limit of %d MiB", maxDownload>>20)
	errNoVersion   = errors.New("its repository has no such chart or version")
	errUnreachable = errors.New("its repository cannot be reached, or gives no valid answer")
)

// reference is a chart in a repository or a registry.
type reference struct{ repository, name, version string }

type result[T any] struct {
	value T
	err   error
}

// Puller fetches charts from HTTP repositories and OCI registries, with the
// credentials that `helm repo add` and `helm registry login` have stored.
type Puller struct {
	cacheDir, repositoriesFile, registryFile string
	// timeout is pullTime, but for tests.
	timeout time.Duration

	indexes memo.Map[string, result[index]]
	pulled  memo.Map[reference, result[[]byte]]
	spent   time.Duration
}

// NewPuller finds Helm's files through the environment, as Helm does.
func NewPuller() *Puller {
	return &Puller{
		cacheDir:         helmpath.CachePath("helmguard"),
		repositoriesFile: cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml")),
		registryFile:     cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath(registry.CredentialsFileBasename)),
		timeout:          pullTime,
	}
}

// Pull returns a chart's archive. Its error holds no URL, which may have a password in it.
func (p *Puller) Pull(ctx context.Context, repository, name, version string) ([]byte, error) {
	ref := reference{repository, name, version}
	pulled := p.pulled.Get(ref, func() result[[]byte] { return p.download(ctx, ref) })
	return pulled.value, pulled.err
}

func (p *Puller) download(ctx context.Context, ref reference) result[[]byte] {
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, min(p.timeout, totalPullTime-p.spent))
	defer cancel()
	pull := p.fromRepository
	if registry.IsOCI(ref.repository) || registry.IsOCI(ref.name) {
		pull = p.fromRegistry
	}
	archive, err := pull(ctx, ref)
	if err != nil && ctx.Err() != nil {
		err = errPullTime
	}
	p.spent += time.Since(start)
	return result[[]byte]{archive, err}
}

// cached keeps an archive on disk under the exact version that it has.
func (p *Puller) cached(ref reference, fetch func() ([]byte, error)) ([]byte, error) {
	// With another form of the key, archives that are cached already would not be found.
	key := fmt.Appendf(nil, `{"" %q %q %q}`, ref.repository, ref.name, ref.version)
	name := filepath.Join(p.cacheDir, fmt.Sprintf("%x.tgz", sha256.Sum256(key)))
	if archive, err := os.ReadFile(name); err == nil {
		return archive, nil
	}
	archive, err := fetch()
	if err != nil {
		return nil, err
	}
	// A proxy's error page must not stay in the cache.
	if !strings.HasPrefix(string(archive), gzipMagic) {
		return nil, errUnreachable
	}
	_ = writeAtomically(name, archive) // Without a cache, the next run pulls again.
	return archive, nil
}

const gzipMagic = "\x1f\x8b"

func writeAtomically(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(name), "partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}

func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

// chooseVersion returns the version that a range means, or the newest for no range.
func chooseVersion(versions []string, wanted string) (string, error) {
	var sorted semver.Collection
	for _, text := range versions {
		if version, err := semver.NewVersion(text); err == nil {
			sorted = append(sorted, version)
		}
	}
	slices.SortFunc(sorted, func(a, b *semver.Version) int { return b.Compare(a) })
	tags := make([]string, len(sorted))
	for i, version := range sorted {
		tags[i] = version.Original()
	}
	chosen, err := registry.GetTagMatchingVersionOrConstraint(tags, wanted)
	if err != nil {
		return "", errNoVersion
	}
	return chosen, nil
}

// limitedTransport holds each request to a deadline and each response to maxDownload. It
// remembers what went wrong in words that are safe to show.
type limitedTransport struct {
	ctx     context.Context
	inner   *http.Transport
	mu      sync.Mutex
	lastErr error
}

func newLimitedTransport(ctx context.Context, config *tls.Config) *limitedTransport {
	return &limitedTransport{ctx: ctx, lastErr: errUnreachable, inner: &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableCompression: true, DisableKeepAlives: true,
	}}
}

func (t *limitedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.inner.RoundTrip(request.WithContext(t.ctx))
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastErr = errUnreachable
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		t.lastErr = fmt.Errorf("its repository answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	if response.ContentLength > maxDownload {
		t.lastErr = errDownload
		return nil, errors.Join(errDownload, response.Body.Close())
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxDownload)
	return response, nil
}

// safeError replaces an error of a request by one that can be shown.
func (t *limitedTransport) safeError(err error) error {
	if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
		return errDownload
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lastErr
}
