package fetch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/registry"
)

func (p *chartPull) fromRegistry(ctx context.Context, ref reference) ([]byte, error) {
	name := ref.name
	if !registry.IsOCI(name) {
		name = strings.TrimSuffix(ref.repository, "/") + "/" + name
	}
	name = strings.TrimPrefix(name, "oci://")
	transport := newLimitedTransport(ctx, nil, p.permit)
	options := []registry.ClientOption{
		registry.ClientOptHTTPClient(&http.Client{Transport: transport}), registry.ClientOptCredentialsFile(p.registryFile),
		registry.ClientOptWriter(io.Discard), registry.ClientOptEnableCache(true),
	}
	if isLoopback(name) {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	client, err := registry.NewClient(options...)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read", p.registryFile)
	}
	fetch := func(target string) ([]byte, error) {
		result, err := client.Pull(target)
		if err != nil {
			return nil, transport.safeError(err)
		}
		return result.Chart.Data, nil
	}
	target := name + ":" + ref.version
	switch _, notRange := semver.NewConstraint(cmp.Or(ref.version, "*")); {
	case strings.Contains(path.Base(name), ":"):
		return fetch(name)
	case strings.HasPrefix(ref.version, "sha256:"):
		target = name + "@" + ref.version
	case isExact(ref.version):
	case notRange != nil:
		// A tag such as "latest" moves, so it is not cached.
		return fetch(target)
	default:
		tags, err := client.Tags(name)
		if err != nil {
			return nil, transport.safeError(err)
		}
		version, err := chooseVersion(tags, ref.version)
		if err != nil {
			return nil, err
		}
		target = name + ":" + version
	}
	return p.cached(reference{name: target}, func() ([]byte, error) { return fetch(target) })
}

// isLoopback tells the registries that are spoken to without TLS, as by Docker.
func isLoopback(name string) bool {
	host, _, _ := strings.Cut(name, "/")
	host = (&url.URL{Host: host}).Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
