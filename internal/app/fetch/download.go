package fetch

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/release"
)

// download is the download of one source.
type download struct {
	*Scope
	ctx context.Context
	// withCredentials is set for a repository that base names.
	withCredentials bool
	// plainHost is an OCI registry on this machine that has no TLS.
	plainHost string
	// locations counts the addresses that have named a further one.
	locations int
}

// downloaded is one version of a source.
type downloaded struct {
	tree    *gittree.Tree
	version string
	// key is that of its entry in the cache, if it is kept.
	key string
	// moves is set where the same source may soon mean another version.
	moves bool
	// dir is the folder in it that the source means, if not its top.
	dir string
}

func (s *Scope) download(key downloadKey) release.Fetched {
	defer s.begin()()
	ctx, cancel := context.WithTimeout(s.ctx, min(s.timeout, time.Until(s.deadline())))
	defer cancel()
	d := &download{Scope: s, ctx: ctx, withCredentials: key.named}
	got, err := d.pinned(key.Source)
	switch {
	case err != nil && ctx.Err() != nil:
		return release.Fetched{Err: errSourceTime}
	case errors.Is(err, errRefused) && !key.named:
		return release.Fetched{Err: fmt.Errorf("%w, and credentials go only to the repositories that base names", err)}
	case err != nil:
		return release.Fetched{Err: err}
	}
	return release.Fetched{Dir: path.Join(s.repo.Mount(remote.KeyOf(key.Address), got.version, got.tree), got.dir)}
}

func (d *download) get(source release.Source) (downloaded, error) {
	address, ok := remote.ParseAddress(source.Address)
	if !ok {
		return downloaded{}, errAddress
	}
	if err := d.named.permit(address); err != nil {
		return downloaded{}, err
	}
	switch source.Kind {
	case release.GitSource:
		return d.fromGit(address, source)
	case release.OCISource:
		return d.fromOCI(address, source)
	case release.RegistrySource:
		return d.fromModuleRegistry(address, source)
	case release.ArchiveSource:
		return d.fromArchive(address)
	default:
		return d.fromFile(address)
	}
}

// pinned is get, unless the source was found never to move. The cache then answers without a connection.
func (d *download) pinned(source release.Source) (downloaded, error) {
	name := fmt.Sprintf("%q", []string{string(source.Kind), source.Address, source.Ref, source.Range, source.Filter, source.Layer})
	if parts := strings.Split(d.cache.pin(name), "\n"); len(parts) == 3 {
		if tree := d.cached(parts[0]); tree != nil {
			return downloaded{tree: tree, key: parts[0], version: parts[1], dir: parts[2]}, nil
		}
	}
	got, err := d.get(source)
	if err == nil && got.key != "" && !got.moves {
		d.cache.setPin(name, strings.Join([]string{got.key, got.version, got.dir}, "\n"))
	}
	return got, err
}
