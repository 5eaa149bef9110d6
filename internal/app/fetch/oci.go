package fetch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	oci "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/release"
)

// maxTags ends a list of tags that has no last page.
const maxTags = 100_000

func (d *download) fromOCI(address remote.Address, source release.Source) (downloaded, error) {
	found, err := d.fromOCIRepository(address, source)
	if errors.Is(err, errUnreachable) && isLoopback(address.Host) {
		// As Docker does, try a registry on this machine without TLS too.
		d.plainHost = address.Host
		return d.fromOCIRepository(address, source)
	}
	return found, err
}

// fromOCIRepository mirrors the OCIRepository reconciler of source-controller v1.9.
func (d *download) fromOCIRepository(address remote.Address, source release.Source) (downloaded, error) {
	repository, err := oci.NewRepository(address.Host + address.Path)
	if err != nil {
		return downloaded{}, errAddress
	}
	transport := d.transport(d.limit)
	repository.PlainHTTP = d.plainHost != ""
	repository.Client = &auth.Client{Client: &http.Client{Transport: transport}, Cache: auth.NewCache(), Credential: d.registryCredentials()}
	failure := func(err error) error {
		if errors.Is(err, errdef.ErrNotFound) {
			return lacksRef(source)
		}
		return transport.safeError(err)
	}
	if source.Range != "" {
		var tags []string
		if err := repository.Tags(d.ctx, "", func(page []string) error {
			if tags = append(tags, page...); len(tags) > maxTags {
				return errUnreachable
			}
			return nil
		}); err != nil {
			return downloaded{}, failure(err)
		}
		if source.Ref, err = newest(tags, source); err != nil {
			return downloaded{}, err
		}
	}
	descriptor, body, err := repository.FetchReference(d.ctx, source.Ref)
	if err != nil {
		return downloaded{}, failure(err)
	}
	defer body.Close()
	var manifest ocispec.Manifest
	if data, err := content.ReadAll(body, descriptor); err != nil || json.Unmarshal(data, &manifest) != nil {
		return downloaded{}, failure(err)
	}
	i := slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool { return source.Layer == "" || layer.MediaType == source.Layer })
	if i < 0 {
		return downloaded{}, errors.New("its artifact has no such layer")
	}
	layer, format := manifest.Layers[i], "tar.gz"
	if layer.MediaType == remote.ZipLayer {
		format = "zip"
	}
	found := downloaded{version: fmt.Sprintf("%.19s", source.Ref), key: fmt.Sprint("oci ", address.Host, address.Path, " ", layer.Digest)}
	if found.moves = source.Range != "" || !isPinned(source.Ref); !strings.Contains(source.Ref, ":") {
		found.version = source.Ref
	}
	found.tree, err = d.tree(found.key, func(p *packer) error {
		if layer.Size > d.limit {
			return overLimit(d.limit)
		}
		data, err := content.FetchAll(d.ctx, repository, layer)
		if err != nil {
			return transport.safeError(err)
		}
		return p.addArchive(format, data)
	})
	return found, err
}

// registryCredentials returns what `docker login` and `helm registry login` have stored, or nil.
func (d *download) registryCredentials() auth.CredentialFunc {
	if !d.withCredentials {
		return nil
	}
	docker := cmp.Or(d.getenv("DOCKER_CONFIG"), filepath.Join(cmp.Or(d.getenv("HOME"), d.getenv("USERPROFILE")), ".docker"))
	var stores []credentials.Store
	for _, name := range []string{filepath.Join(docker, "config.json"), d.charts.registryFile} {
		// A relative path would lead into the repository under check.
		if store, err := credentials.NewStore(name, credentials.StoreOptions{}); err == nil && filepath.IsAbs(name) {
			stores = append(stores, store)
		}
	}
	if stores == nil {
		return nil
	}
	return credentials.Credential(credentials.NewStoreWithFallbacks(stores[0], stores[1:]...))
}
