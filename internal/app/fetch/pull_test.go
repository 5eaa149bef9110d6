package fetch

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v3/pkg/registry"

	"github.com/helmguard/helmguard/release"
)

const password = "hunter2"

// helmHome gives Helm an empty home, and returns a function that puts files there.
func helmHome(t *testing.T) func(name, content string) string {
	home := t.TempDir()
	for _, variable := range []string{"HELM_CONFIG_HOME", "HELM_CACHE_HOME", "DOCKER_CONFIG"} {
		t.Setenv(variable, home)
	}
	t.Setenv("HELM_REPOSITORY_CONFIG", "")
	t.Setenv("HELM_REGISTRY_CONFIG", "")
	write := func(name, content string) string {
		name = filepath.Join(home, name)
		if err := writeAtomically(name, []byte(content)); err != nil {
			t.Fatal(err)
		}
		return name
	}
	// With an entry there, no credential helper of the machine is asked.
	for _, name := range []string{"config.json", registry.CredentialsFileBasename} {
		write(name, `{"auths": {"unused": {}}}`)
	}
	return write
}

// version stands for an archive, of which only the gzip layer is looked at.
func version(number string) string {
	var archive strings.Builder
	w := gzip.NewWriter(&archive)
	_, _ = w.Write([]byte("v" + number))
	_ = w.Close()
	return archive.String()
}

// site serves files by path, and only to the right user if it is private.
func site(private bool, files map[string]string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, found := files[r.URL.Path]
		switch _, given, hasUser := r.BasicAuth(); {
		case private && given != password:
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
		case !private && hasUser:
			http.Error(w, "these credentials are another host's", http.StatusTeapot)
		case !found:
			http.NotFound(w, r)
		case strings.HasPrefix(content, "http"):
			http.Redirect(w, r, content, http.StatusFound)
		default:
			if path.Base(path.Dir(r.URL.Path)) == "manifests" {
				w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
				w.Header().Set("Docker-Content-Digest", digest(content))
			}
			w.Header().Set("Content-Length", strconv.Itoa(len(content)))
			_, _ = w.Write([]byte(content))
		}
	})
}

func serveSite(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func digest(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }

func expectPull(t *testing.T, install release.Install, want string) {
	t.Helper()
	archive, err := NewPuller().Pull(t.Context(), install.Repository, install.ChartName, install.Version)
	got := fmt.Sprint(err)
	if content, err := gzip.NewReader(bytes.NewReader(archive)); err == nil {
		text, _ := io.ReadAll(content)
		got = string(text)
	}
	if !strings.HasSuffix(got, want) || strings.Contains(got, password) {
		t.Errorf("%s at %q: got %q, want %q", install.ChartName, install.Version, got, want)
	}
}

func TestPullFromRepository(t *testing.T) {
	write := helmHome(t)
	elsewhere := serveSite(t, site(false, map[string]string{"/2.tgz": version("2"), "/3.tgz": version("3")}))
	server := serveSite(t, site(true, map[string]string{
		"/stable/index.yaml": "entries:\n  web:\n  - {version: 1.0.0, urls: [1.tgz]}\n  - {version: 4.0.0-rc.1, urls: [none.tgz]}\n" +
			"  - {version: 3.0.0, urls: [3.tgz]}\n  - {version: 2.0.0, urls: ['" + elsewhere.URL + "/2.tgz']}\n  - {version: 0.1.0, urls: [page]}\n",
		"/stable/1.tgz": version("1"), "/stable/3.tgz": elsewhere.URL + "/3.tgz", "/stable/page": "<p>Please sign in</p>",
	}))
	at := func(version string) release.Install {
		return release.Install{Repository: server.URL + "/stable/", ChartName: "web", Version: version}
	}
	expectPull(t, at("1.0.0"), "answers 401 Unauthorized")
	write("repositories.yaml", "repositories:\n- {name: acme, url: '"+server.URL+"/stable', username: ci, password: "+password+"}\n")
	for version, want := range map[string]string{"1.0.0": "v1", "<3": "v2", "": "v3", "9.x": errNoVersion.Error(), "0.1.0": errUnreachable.Error()} {
		expectPull(t, at(version), want)
	}
	expectPull(t, release.Install{ChartName: "acme/web", Version: "1.x"}, "v1")
	expectPull(t, release.Install{ChartName: server.URL + "/stable/1.tgz"}, "v1")
	expectPull(t, release.Install{ChartName: "other/web"}, errNoRepository.Error())

	expectPull(t, release.Install{Repository: "@acme", ChartName: "web", Version: "2.0.0"}, "v2")

	server.Close()
	expectPull(t, at("1.0.0"), "v1")
	expectPull(t, at("1.x"), errUnreachable.Error())
	expectPull(t, release.Install{Repository: strings.Replace(server.URL, "//", "//ci:"+password+"@", 1), ChartName: "web"}, errUnreachable.Error())
}

func TestPullKeepsTheRepositorysQuery(t *testing.T) {
	helmHome(t)
	files := site(false, map[string]string{"/stable/index.yaml": "entries: {web: [{version: 1.0.0, urls: [1.tgz]}]}", "/stable/1.tgz": version("1")})
	server := serveSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("key") != password {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		files.ServeHTTP(w, r)
	}))
	expectPull(t, release.Install{Repository: server.URL + "/stable", ChartName: "web"}, "answers 403 Forbidden")
	expectPull(t, release.Install{Repository: server.URL + "/stable?key=" + password, ChartName: "web"}, "v1")
}

func TestPullWithAStoredAuthority(t *testing.T) {
	write := helmHome(t)
	server := httptest.NewTLSServer(site(false, map[string]string{"/index.yaml": "entries: {web: [{version: 1.0.0, urls: [1.tgz]}]}", "/1.tgz": version("1")}))
	defer server.Close()
	install := release.Install{Repository: server.URL, ChartName: "web"}
	expectPull(t, install, errCertificate.Error())
	authority := write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	write("repositories.yaml", "repositories: [{url: '"+server.URL+"', caFile: '"+authority+"'}]")
	expectPull(t, install, "v1")
}

func TestPullFromRegistry(t *testing.T) {
	write := helmHome(t)
	const config, prefix = `{"name": "web", "version": "1.0.0"}`, "/v2/charts/web/"
	files := map[string]string{prefix + "tags/list": `{"tags": ["1.0.0", "2.0.0", "latest"]}`, prefix + "blobs/" + digest(config): config}
	for tag, number := range map[string]string{"1.0.0": "1", "2.0.0": "2", "latest": "2"} {
		layer := version(number)
		manifest := fmt.Sprintf(`{"schemaVersion": 2, "config": {"mediaType": %q, "digest": %q, "size": %d}, "layers": [{"mediaType": %q, "digest": %q, "size": %d}]}`,
			registry.ConfigMediaType, digest(config), len(config), registry.ChartLayerMediaType, digest(layer), len(layer))
		files[prefix+"manifests/"+tag], files[prefix+"manifests/"+digest(manifest)], files[prefix+"blobs/"+digest(layer)] = manifest, manifest, layer
	}
	server := serveSite(t, site(true, files))
	host := strings.TrimPrefix(server.URL, "http://")
	at := func(version string) release.Install {
		return release.Install{Repository: "oci://" + host + "/charts", ChartName: "web", Version: version}
	}
	expectPull(t, at("1.0.0"), "answers 401 Unauthorized")
	write(registry.CredentialsFileBasename, fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte("ci:"+password))))
	for version, want := range map[string]string{
		"1.0.0": "v1", "1.x": "v1", "": "v2", "latest": "v2", digest(files[prefix+"manifests/1.0.0"]): "v1", "3.0.0": "answers 404 Not Found",
	} {
		expectPull(t, at(version), want)
	}
	expectPull(t, release.Install{Repository: "oci://" + host + "/charts", ChartName: "web:latest"}, "v2")
	server.Close()
	expectPull(t, at("2.0.0"), "v2")
	expectPull(t, at("latest"), errUnreachable.Error())
}

func TestPullLimits(t *testing.T) {
	helmHome(t)
	flood := serveSite(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 1<<20); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	}))
	expectPull(t, release.Install{Repository: flood.URL, ChartName: "web"}, overLimit(maxDownload).Error())

	silent := serveSite(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	for _, repository := range []string{silent.URL, strings.Replace(silent.URL, "http", "oci", 1)} {
		puller := NewPuller()
		puller.timeout = 50 * time.Millisecond
		if _, err := puller.Pull(t.Context(), repository, "web", "1.0.0"); !errors.Is(err, errPullTime) {
			t.Errorf("%s: got %v, want the time limit", repository, err)
		}
		if entries, _ := os.ReadDir(puller.cacheDir); len(entries) > 0 {
			t.Errorf("the cache holds %v", entries)
		}
	}
}
