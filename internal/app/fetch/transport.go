package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/remote"
)

const maxRedirects = 10

var (
	errUnreachable = errors.New("its repository cannot be reached, or gives no valid answer")
	errRefused     = errors.New("its repository refuses access")
	errCertificate = errors.New("its server's certificate is not trusted")
)

func overLimit(limit int64) error {
	return fmt.Errorf("a download is over the limit of %d MiB", limit>>20)
}

// statusError is an answer that is no success.
type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("its repository answers %d %s", int(e), http.StatusText(int(e)))
}

func (e statusError) Is(kind error) bool {
	return kind == errRefused && (e == http.StatusUnauthorized || e == http.StatusForbidden)
}

// limitedTransport holds each request to a deadline and to the permitted hosts, and each response to
// a size. It remembers what went wrong in words that are safe to show.
type limitedTransport struct {
	ctx   context.Context
	inner *http.Transport
	// permit may be nil.
	permit func(remote.Address) error
	limit  int64

	mu      sync.Mutex
	lastErr error
}

func newLimitedTransport(ctx context.Context, config *tls.Config, permit func(remote.Address) error) *limitedTransport {
	return &limitedTransport{ctx: ctx, permit: permit, limit: maxDownload, lastErr: errUnreachable, inner: &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableCompression: true, DisableKeepAlives: true,
	}}
}

func (t *limitedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, shown, err := t.roundTrip(request)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastErr = shown
	return response, err
}

func (t *limitedTransport) roundTrip(request *http.Request) (_ *http.Response, shown, err error) {
	if t.permit != nil {
		address := remote.Address{URL: *request.URL}
		address.Host = strings.ToLower(address.Host)
		if err := t.permit(address); err != nil {
			return nil, err, err
		}
	}
	response, err := t.inner.RoundTrip(request.WithContext(t.ctx))
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, errCertificate, err
	} else if err != nil {
		return nil, errUnreachable, err
	}
	if response.ContentLength > t.limit {
		_ = response.Body.Close()
		return nil, overLimit(t.limit), overLimit(t.limit)
	}
	if response.Body = http.MaxBytesReader(nil, response.Body, t.limit); response.StatusCode >= http.StatusBadRequest {
		return response, statusError(response.StatusCode), nil
	}
	return response, errUnreachable, nil
}

// safeError replaces an error of a request by one that can be shown.
func (t *limitedTransport) safeError(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return overLimit(t.limit)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lastErr
}

// get returns the body of a successful answer. A redirect keeps the request's credentials only for a URL that is trusted.
func (t *limitedTransport) get(request *http.Request, trusted func(*url.URL) bool) (answer, error) {
	client := http.Client{Transport: t, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if !trusted(next.URL) {
			next.Header.Del("Authorization")
		}
		if len(via) >= maxRedirects {
			return errUnreachable
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return answer{}, t.safeError(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNoContent {
		return answer{}, t.safeError(err)
	}
	return answer{data, response.Header, response.Request.URL}, nil
}

// answer is a response, and the URL that gave it.
type answer struct {
	body   []byte
	header http.Header
	from   *url.URL
}

// transport speaks only https, but to the plainHost.
func (d *download) transport(limit int64) *limitedTransport {
	config := &tls.Config{}
	// Go itself reads this variable only on some systems.
	if authorities, err := os.ReadFile(d.getenv("SSL_CERT_FILE")); err == nil {
		if config.RootCAs, err = x509.SystemCertPool(); err == nil {
			config.RootCAs.AppendCertsFromPEM(authorities)
		}
	}
	t := newLimitedTransport(d.ctx, config, func(address remote.Address) error {
		if address.Scheme != "https" && address.Host != d.plainHost {
			return errProtocol
		}
		return d.named.permit(address)
	})
	t.limit = limit
	return t
}

// getURL sends a token, which may be empty, only to the URL's own host.
func (d *download) getURL(address *url.URL, token string, limit int64) (answer, error) {
	request, err := http.NewRequestWithContext(d.ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return answer{}, errAddress
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return d.transport(limit).get(request, func(next *url.URL) bool { return next.Host == address.Host })
}
