package fetch

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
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
	"github.com/helmguard/helmguard/internal/shared/remote"
)

const (
	// pullTime bounds one chart's download, and totalPullTime all of one Puller.
	pullTime      = 30 * time.Second
	totalPullTime = 2 * time.Minute
	// maxDownload bounds one response: an index, a manifest or an archive.
	maxDownload = 32 << 20
)

var (
	errPullTime  = fmt.Errorf("that takes longer than the limit of %.0f seconds for one chart, or %.0f minutes for all", pullTime.Seconds(), totalPullTime.Minutes())
	errNoVersion = errors.New("its repository has no such chart or version")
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
	// deadline is set by the first pull of a check.
	deadline func() time.Time
}

// NewPuller finds Helm's files through the environment, as Helm does.
func NewPuller() *Puller {
	p := &Puller{
		cacheDir:         helmpath.CachePath("helmguard"),
		repositoriesFile: cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml")),
		registryFile:     cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath(registry.CredentialsFileBasename)),
		timeout:          pullTime,
	}
	p.Renew()
	return p
}

// Renew gives the pulls that follow a time limit of their own.
func (p *Puller) Renew() {
	p.deadline = sync.OnceValue(func() time.Time { return time.Now().Add(totalPullTime) })
}

// Pull returns a chart's archive. Its error holds no URL, which may have a password in it.
func (p *Puller) Pull(ctx context.Context, repository, name, version string) ([]byte, error) {
	return p.pull(ctx, reference{repository, name, version}, nil)
}

// pull contacts only the addresses that pass a test, which may be nil.
func (p *Puller) pull(ctx context.Context, ref reference, permit func(remote.Address) error) ([]byte, error) {
	pulled := p.pulled.Get(ref, func() result[[]byte] { return (&chartPull{p, permit}).download(ctx, ref) })
	return pulled.value, pulled.err
}

// chartPull is the download of one chart.
type chartPull struct {
	*Puller
	permit func(remote.Address) error
}

func (p *chartPull) download(ctx context.Context, ref reference) result[[]byte] {
	ctx, cancel := context.WithTimeout(ctx, min(p.timeout, time.Until(p.deadline())))
	defer cancel()
	pull := p.fromRepository
	if registry.IsOCI(ref.repository) || registry.IsOCI(ref.name) {
		pull = p.fromRegistry
	}
	archive, err := pull(ctx, ref)
	if err != nil && ctx.Err() != nil {
		err = errPullTime
	}
	return result[[]byte]{archive, err}
}

// cached keeps an archive on disk under the exact version that it has.
func (p *Puller) cached(ref reference, fetch func() ([]byte, error)) ([]byte, error) {
	// With another form of the key, archives that are cached already would not be found.
	key := fmt.Appendf(nil, `{"" %q %q %q}`, ref.repository, ref.name, ref.version)
	name := filepath.Join(p.cacheDir, fmt.Sprintf("%x.tgz", sha256.Sum256(key)))
	if archive, err := os.ReadFile(name); err == nil && isGzip(archive) {
		return archive, nil
	}
	archive, err := fetch()
	if err != nil {
		return nil, err
	}
	// A proxy's error page must not stay in the cache.
	if !isGzip(archive) {
		return nil, errUnreachable
	}
	_ = writeAtomically(name, archive) // Without a cache, the next run pulls again.
	return archive, nil
}

// isGzip reads an archive through, which checks its sum. Helm's loader refuses one that is larger.
func isGzip(archive []byte) bool {
	content, err := gzip.NewReader(bytes.NewReader(archive))
	if err == nil {
		_, err = io.Copy(io.Discard, io.LimitReader(content, maxUnpacked))
	}
	return err == nil
}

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
