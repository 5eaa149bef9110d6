// Package server serves git repositories, Terraform modules, OCI artifacts and files on loopback, over TLS.
package server

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

// Server is one host. Git's own http-backend answers under /git/.
type Server struct {
	*http.ServeMux
	// Host has the port, and URL the scheme too.
	Host, URL string
	// Close makes it unreachable.
	Close func()

	t   testing.TB
	dir string
	oci http.Handler

	mu       sync.Mutex
	requests []Request
	// secrets holds what each private path, and all under it, must be shown.
	secrets map[string]string
}

// Request is one that the server got, with its password or token.
type Request struct{ Path, Secret string }

// New starts a Server that ends with the test.
func New(t testing.TB) *Server {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	quiet := log.New(io.Discard, "", 0)
	s := &Server{ServeMux: http.NewServeMux(), t: t, dir: t.TempDir(), secrets: map[string]string{}, oci: registry.New(registry.Logger(quiet))}
	s.Handle("/git/", &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Root: "/git", Logger: quiet, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + s.dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	})
	s.Handle("/v2/", s.oci)
	s.HandleFunc("/.well-known/terraform.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"modules.v1": "/modules/"}`)
	})
	listening := httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	listening.Config.ErrorLog = quiet
	listening.StartTLS()
	t.Cleanup(listening.Close)
	s.Host, s.URL, s.Close = listening.Listener.Addr().String(), listening.URL, listening.Close
	s.must(os.WriteFile(filepath.Join(s.dir, "authority.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: listening.Certificate().Raw}), 0o600))
	return s
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	_, password, _ := r.BasicAuth()
	shown := cmp.Or(password, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	s.mu.Lock()
	s.requests = append(s.requests, Request{r.URL.Path, shown})
	refused := false
	for prefix, secret := range s.secrets {
		refused = refused || strings.HasPrefix(r.URL.Path, prefix) && shown != secret
	}
	s.mu.Unlock()
	if refused {
		w.Header().Set("WWW-Authenticate", `Basic realm="private"`)
		// A careless server repeats what it was given.
		http.Error(w, "wrong: "+shown, http.StatusUnauthorized)
		return
	}
	s.ServeHTTP(w, r)
}

// Env returns the variables of a new user who trusts every Server, and has an empty cache.
func (s *Server) Env() []string {
	home, authority := s.t.TempDir(), filepath.Join(s.dir, "authority.pem")
	return []string{
		"HOME=" + home, "XDG_CACHE_HOME=" + filepath.Join(home, "cache"), "DOCKER_CONFIG=" + home, "APPDATA=", "TF_CLI_CONFIG_FILE=",
		"SSL_CERT_FILE=" + authority, "GIT_SSL_CAINFO=" + authority, "NO_PROXY=*", "no_proxy=*",
	}
}

// Requests returns those since the call before.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// Protect refuses the paths with a prefix to whoever lacks a password or token.
func (s *Server) Protect(prefix, secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.secrets[prefix] = secret
}

// Repository makes a repository with a tagged commit on main for each version. It returns the URL and the folder.
func (s *Server) Repository(name string, versions ...casefile.Version) (url, dir string) {
	s.t.Helper()
	dir = filepath.Join(s.dir, name+".git")
	s.must(casefile.ImportTagged(dir, versions...))
	return s.URL + "/git/" + name + ".git", dir
}

// File serves some content, and returns its URL.
func (s *Server) File(path string, content []byte) string {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) })
	return s.URL + path
}

// Module lists NAMESPACE/NAME/PROVIDER in the registry, with the location of each version. It returns the address.
func (s *Server) Module(name string, locations map[string]string) string {
	var versions []string
	for version, location := range locations {
		versions = append(versions, fmt.Sprintf(`{"version": %q}`, version))
		s.HandleFunc("/modules/"+name+"/"+version+"/download", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Terraform-Get", location)
			w.WriteHeader(http.StatusNoContent)
		})
	}
	s.File("/modules/"+name+"/versions", []byte(`{"modules": [{"versions": [`+strings.Join(versions, ",")+`]}]}`))
	return s.Host + "/" + name
}

// Artifact pushes a version as `flux push artifact` does. It returns the repository's URL, and the digest.
func (s *Server) Artifact(name string, version casefile.Version) (url, digest string) {
	s.t.Helper()
	push := func(method, path string, content []byte) {
		answer := httptest.NewRecorder()
		request := httptest.NewRequest(method, "/v2/"+name+path, bytes.NewReader(content))
		request.Header.Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		if s.oci.ServeHTTP(answer, request); answer.Code != http.StatusCreated {
			s.t.Fatalf("pushing %s: %d %s", name, answer.Code, answer.Body)
		}
	}
	blob := func(mediaType string, content []byte) json.RawMessage {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(content))
		push(http.MethodPost, "/blobs/uploads/?digest="+digest, content)
		return fmt.Appendf(nil, `{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, digest, len(content))
	}
	manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json", "config": %s, "layers": [%s]}`,
		blob("application/vnd.cncf.flux.config.v1+json", []byte("{}")), blob("application/vnd.cncf.flux.content.v1.tar+gzip", TarGz(version.Files)))
	push(http.MethodPut, "/manifests/"+version.Tag, manifest)
	return "oci://" + s.Host + "/" + name, fmt.Sprintf("sha256:%x", sha256.Sum256(manifest))
}

// TarGz packs files. Writing to memory cannot fail.
func TarGz(files map[string][]byte) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))})
		_, _ = w.Write(files[name])
	}
	_, _ = w.Close(), zipped.Close()
	return archive.Bytes()
}

// Zip is [TarGz] for that format.
func Zip(files map[string][]byte) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, _ := w.Create(name)
		_, _ = file.Write(files[name])
	}
	_ = w.Close()
	return archive.Bytes()
}
