package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/remote"
)

// Helm's package repo is not used: it links Helm's Kubernetes client and
// kubectl, whose start-up every run would pay for.

// repository is an entry of Helm's repositories.yaml.
type repository struct {
	Name, URL, Username, Password string
	CertFile                      string `yaml:"certFile"`
	KeyFile                       string `yaml:"keyFile"`
	CAFile                        string `yaml:"caFile"`
	Insecure                      bool   `yaml:"insecure_skip_tls_verify"`
	PassCredentialsAll            bool   `yaml:"pass_credentials_all"`
}

// index is a repository's index.yaml.
type index struct {
	Entries map[string][]struct {
		Version string
		URLs    []string
	}
}

var (
	errNoRepository = errors.New("its repository is neither a URL nor one that `helm repo add` has stored")
	errCertificates = errors.New("the certificates that `helm repo add` has stored for it cannot be read")
)

func isHTTP(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}

// storedRepository returns the entry that a URL or a name means, or one without credentials.
func (p *Puller) storedRepository(matches func(repository) bool) repository {
	var file struct{ Repositories []repository }
	data, _ := os.ReadFile(p.repositoriesFile)
	_ = yaml.Unmarshal(data, &file) // Without the file there are no credentials.
	if i := slices.IndexFunc(file.Repositories, matches); i >= 0 {
		return file.Repositories[i]
	}
	return repository{}
}

// locate returns a chart's repository, which may be given by the name that `helm repo add` gave it, and its name there.
func (p *Puller) locate(ref reference) (repository, string) {
	if alias, name, ok := strings.Cut(ref.name, "/"); ok && ref.repository == "" {
		ref.repository, ref.name = alias, name
	}
	address := strings.TrimSuffix(ref.repository, "/")
	alias := strings.TrimPrefix(strings.TrimPrefix(address, "@"), "alias:")
	from := p.storedRepository(func(r repository) bool { return strings.TrimSuffix(r.URL, "/") == address || r.Name == alias })
	from.URL = strings.TrimSuffix(cmp.Or(from.URL, address), "/")
	return from, ref.name
}

// addressOf returns where a pull starts.
func (p *Puller) addressOf(ref reference) remote.Address {
	text := ref.name
	if !strings.Contains(text, "://") {
		from, _ := p.locate(ref)
		text = from.URL
	}
	address, _ := remote.ParseAddress(text) // The pull refuses one that is not valid.
	return address
}

func (p *chartPull) fromRepository(ctx context.Context, ref reference) ([]byte, error) {
	if isHTTP(ref.name) {
		from := p.storedRepository(func(r repository) bool { return strings.HasPrefix(ref.name, strings.TrimSuffix(r.URL, "/")+"/") })
		from.URL = cmp.Or(from.URL, ref.name)
		return p.cached(reference{name: ref.name}, func() ([]byte, error) { return p.get(ctx, from, ref.name) })
	}
	from, name := p.locate(ref)
	if !isHTTP(from.URL) {
		return nil, errNoRepository
	}
	ref.repository, ref.name = from.URL, name
	if !isExact(ref.version) {
		var err error
		if ref.version, _, err = p.findInIndex(ctx, from, ref); err != nil {
			return nil, err
		}
	}
	return p.cached(ref, func() ([]byte, error) {
		_, address, err := p.findInIndex(ctx, from, ref)
		if err != nil {
			return nil, err
		}
		return p.get(ctx, from, address)
	})
}

// findInIndex looks a chart up in its repository's index, which is fetched once.
func (p *chartPull) findInIndex(ctx context.Context, from repository, ref reference) (version, address string, err error) {
	listed := p.indexes.Get(from.URL, func() (listed result[index]) {
		var data []byte
		if data, listed.err = p.get(ctx, from, "index.yaml"); listed.err == nil && yaml.Unmarshal(data, &listed.value) != nil {
			listed.err = errUnreachable
		}
		return listed
	})
	if listed.err != nil {
		return "", "", listed.err
	}
	addresses := map[string]string{}
	var versions []string
	for _, entry := range listed.value.Entries[ref.name] {
		if len(entry.URLs) > 0 {
			versions, addresses[entry.Version] = append(versions, entry.Version), entry.URLs[0]
		}
	}
	version, err = chooseVersion(versions, ref.version)
	return version, addresses[version], err
}

// get fetches an address. A relative one keeps the repository's query, as in ResolveReferenceURL of
// Helm v3.22. As there, credentials go only to the repository's own host.
func (p *chartPull) get(ctx context.Context, r repository, address string) ([]byte, error) {
	base, err := url.Parse(r.URL)
	if err != nil {
		return nil, errNoRepository
	}
	target, err := url.Parse(address)
	if err != nil {
		return nil, errUnreachable
	}
	if !target.IsAbs() {
		target = base.JoinPath("/").ResolveReference(target)
		target.RawQuery = base.RawQuery
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, errUnreachable
	}
	trusted := func(u *url.URL) bool { return r.PassCredentialsAll || u.Scheme == base.Scheme && u.Host == base.Host }
	if r.Username+r.Password != "" && trusted(target) {
		request.SetBasicAuth(r.Username, r.Password)
	}
	config, err := r.tlsConfig()
	if err != nil {
		return nil, errCertificates
	}
	got, err := newLimitedTransport(ctx, config, p.permit).get(request, trusted)
	return got.body, err
}

func (r repository) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: r.Insecure}
	if r.CAFile != "" {
		authority, err := os.ReadFile(r.CAFile)
		if config.RootCAs = x509.NewCertPool(); err != nil || !config.RootCAs.AppendCertsFromPEM(authority) {
			return nil, errCertificates
		}
	}
	if r.CertFile == "" {
		return config, nil
	}
	certificate, err := tls.LoadX509KeyPair(r.CertFile, r.KeyFile)
	config.Certificates = []tls.Certificate{certificate}
	return config, err
}
