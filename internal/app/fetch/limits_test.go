package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/internal/testkit/server"
	"github.com/helmguard/helmguard/release"
)

func newScope(t *testing.T, s *server.Server) *Scope {
	dir, env := t.TempDir(), append(casefile.Env(), s.Env()...)
	repo, err := gittree.Init(t.Context(), dir, env)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	fetcher, err := New(t.Context(), repo, Options{Env: env, Download: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(fetcher.Close)
	return fetcher.Scope(t.Context(), nil, func(release.Fetch) {})
}

func expectFailure(t *testing.T, scope *Scope, source release.Source, want error) {
	t.Helper()
	if got := scope.ForBase(source, true); got.Err == nil || got.Err.Error() != want.Error() {
		t.Errorf("%s %s gives %+v, want %q", source.Kind, source.Address, got, want)
	}
}

func TestSourcesThatAreTooLarge(t *testing.T) {
	t.Parallel()
	s := server.New(t)
	scope, noise := newScope(t, s), make([]byte, 2<<20)
	_, _ = rand.Read(noise)
	scope.limit = 1 << 20
	large := casefile.Version{Tag: "v1", Files: map[string][]byte{"noise": noise}}
	git, _ := s.Repository("large", large)
	artifact, _ := s.Artifact("large", large)
	for _, source := range []release.Source{
		{Kind: release.GitSource, Address: git, Ref: "v1"},
		{Kind: release.OCISource, Address: artifact, Ref: "v1"},
		{Kind: release.ArchiveSource, Address: s.File("/large.zip", server.Zip(large.Files))},
		{Kind: release.FileSource, Address: s.File("/large.yaml", noise)},
	} {
		expectFailure(t, scope, source, overLimit(scope.limit))
	}
}

func TestSourcesThatAreTooSlow(t *testing.T) {
	t.Parallel()
	s := server.New(t)
	scope := newScope(t, s)
	scope.timeout = 200 * time.Millisecond
	for _, prefix := range []string{"/slow/", "/v2/slow/", "/modules/slow/"} {
		s.HandleFunc(prefix, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	}
	for _, source := range []release.Source{
		{Kind: release.GitSource, Address: s.URL + "/slow/a"},
		{Kind: release.OCISource, Address: "oci://" + s.Host + "/slow", Ref: "v1"},
		{Kind: release.RegistrySource, Address: s.Host + "/slow/a/b"},
		{Kind: release.ArchiveSource, Address: s.URL + "/slow/a.zip"},
	} {
		expectFailure(t, scope, source, errSourceTime)
	}
}

// tarOf packs headers alone, so the last one may state any size.
func tarOf(headers ...*tar.Header) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	for _, header := range headers {
		_ = w.WriteHeader(header)
	}
	_, _ = w.Close(), zipped.Close()
	return archive.Bytes()
}

func TestArchivesStayWithinBounds(t *testing.T) {
	t.Parallel()
	s := server.New(t)
	scope := newScope(t, s)
	many := make([]*tar.Header, maxEntries+1)
	for i := range many {
		many[i] = &tar.Header{Name: fmt.Sprint(i), Typeflag: tar.TypeDir}
	}
	for name, archive := range map[string][]byte{
		"large": tarOf(&tar.Header{Name: "zeros", Size: maxUnpacked + 1}),
		"many":  tarOf(many...),
		"deep":  tarOf(&tar.Header{Name: strings.Repeat("a/", maxLevels+1) + "b"}),
	} {
		expectFailure(t, scope, release.Source{Kind: release.ArchiveSource, Address: s.File("/"+name+".tgz", archive)}, errUnpacked)
	}

	link := func(name, target string) *tar.Header {
		return &tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
	}
	links := tarOf(&tar.Header{Name: "./own"}, link("inside", "own"), link("up", "../../secret"), link("absolute", "/etc/hostname"), link("sibling", "../x/own"))
	dir := scope.ForBase(release.Source{Kind: release.ArchiveSource, Address: s.File("/links.tgz", links)}, true).Dir
	tree, _ := scope.repo.Empty().With(map[string][]byte{"secret": nil})
	for name, readable := range map[string]bool{"own": true, "inside": true, "up": false, "absolute": false, "sibling": false} {
		_, errResolve := source.Resolve(tree, path.Join(dir, name))
		if _, err := fs.ReadFile(tree, path.Join(dir, name)); (err == nil) != readable || (errResolve == nil) != readable {
			t.Errorf("%s gives %v and %v", name, err, errResolve)
		}
	}
}

func TestSourcesAreFetchedSideBySide(t *testing.T) {
	t.Parallel()
	s := server.New(t)
	scope := newScope(t, s)
	var last [2]int
	scope.Progress = func(done, total int) { last = [2]int{done, total} }
	// No answer comes until all have asked.
	var asked sync.WaitGroup
	asked.Add(3)
	s.HandleFunc("/files/", func(http.ResponseWriter, *http.Request) {
		asked.Done()
		asked.Wait()
	})
	session := remote.NewSession(scope.ForBase, scope.ForHead)
	var pairs []remote.Pair
	for i := range 3 {
		use := remote.Use{Source: release.Source{Kind: release.FileSource, Address: fmt.Sprint(s.URL, "/files/", i)}}
		pairs = append(pairs, remote.Pair{Before: session.Base.Open(use), Needed: true})
	}
	if !session.Settle(pairs, 0) || !session.Base.Open(pairs[2].Before.Use).Read() || last != [2]int{3, 3} {
		t.Errorf("the last progress is %v, and the content %+v", last, session.Base.Open(pairs[2].Before.Use))
	}
}

func TestAMovingRefIsResolvedOnce(t *testing.T) {
	t.Parallel()
	s := server.New(t)
	scope := newScope(t, s)
	url, dir := s.Repository("team", casefile.Version{Tag: "v1", Files: map[string][]byte{"a": nil}}, casefile.Version{Tag: "v2", Files: map[string][]byte{"b": nil}})
	first := scope.ForBase(release.Source{Kind: release.GitSource, Address: url, Ref: "main"}, true)
	if _, err := casefile.Git(dir, "update-ref", "refs/heads/main", "main~1"); err != nil {
		t.Fatal(err)
	}
	if second := scope.ForHead(release.Source{Kind: release.GitSource, Address: url, Ref: "refs/heads/main"}, true); first.Dir == "" || second != first {
		t.Errorf("base has %+v, and head %+v", first, second)
	}
}
