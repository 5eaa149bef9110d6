package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/release"
)

const token = "ghs_sample"

// server is a pull request as the REST API shows it.
type server struct {
	*httptest.Server
	// login owns the token. It is empty for a job's token.
	login             string
	comments, remarks []comment
	patches           map[string]string
	reviews           []string
	// writes holds the method and path of each request that changes something.
	writes []string
	// intercept may answer a request in the server's place.
	intercept func(http.ResponseWriter, *http.Request) bool
	waits     []time.Duration
}

func by(login string, id int, body string) comment {
	m := comment{ID: int64(id), Body: body}
	m.User.Login = login
	return m
}

func newServer(t *testing.T) (*server, *Client) {
	s := &server{}
	mux := s.routes()
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			t.Errorf("%s %s has no token", r.Method, r.URL)
		}
		if s.intercept != nil && s.intercept(w, r) {
			return
		}
		if r.Method != http.MethodGet {
			s.writes = append(s.writes, r.Method+" "+strings.TrimPrefix(r.URL.Path, "/api/v3/repos/o/r/"))
		}
		http.StripPrefix("/api/v3", mux).ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	env := map[string]string{"GITHUB_TOKEN": token, "GITHUB_API_URL": s.URL + "/api/v3/", "GITHUB_REPOSITORY": "o/r"}
	client, err := NewClient(func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	client.sleep = func(_ context.Context, d time.Duration) error {
		s.waits = append(s.waits, d.Round(10*time.Second))
		return nil
	}
	return s, client
}

func (s *server) author() string {
	if s.login == "" {
		return "github-actions[bot]"
	}
	return s.login
}

func (s *server) routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /user", func(w http.ResponseWriter, _ *http.Request) {
		if s.login == "" {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = fmt.Fprintf(w, `{"login": %q}`, s.login)
	})
	mux.HandleFunc("GET /repos/o/r/issues/7/comments", func(w http.ResponseWriter, r *http.Request) { page(s, w, r, s.comments) })
	mux.HandleFunc("GET /repos/o/r/pulls/7/comments", func(w http.ResponseWriter, r *http.Request) { page(s, w, r, s.remarks) })
	mux.HandleFunc("GET /repos/o/r/pulls/7/files", func(w http.ResponseWriter, r *http.Request) {
		var files []map[string]string
		for name, patch := range s.patches {
			files = append(files, map[string]string{"filename": name, "patch": patch})
		}
		page(s, w, r, files)
	})
	save := func(w http.ResponseWriter, r *http.Request) {
		var m comment
		if json.NewDecoder(r.Body).Decode(&m) != nil || len([]rune(m.Body)) > 65536 {
			w.WriteHeader(http.StatusUnprocessableEntity)
		} else if id, err := strconv.Atoi(r.PathValue("id")); err == nil {
			s.comments[id].Body = m.Body
		} else {
			s.comments = append(s.comments, by(s.author(), len(s.comments), m.Body))
		}
	}
	mux.HandleFunc("POST /repos/o/r/issues/7/comments", save)
	mux.HandleFunc("PATCH /repos/o/r/issues/comments/{id}", save)
	mux.HandleFunc("POST /repos/o/r/pulls/7/reviews", func(_ http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		var review struct{ Comments []comment }
		_ = json.Unmarshal(data, &review)
		s.reviews = append(s.reviews, string(data))
		for _, m := range review.Comments {
			s.remarks = append(s.remarks, by(s.author(), 0, m.Body))
		}
	})
	return mux
}

func page[T any](s *server, w http.ResponseWriter, r *http.Request, items []T) {
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	from, _ := strconv.Atoi(r.FormValue("from"))
	if from+size < len(items) {
		w.Header().Set("Link", fmt.Sprintf(`<%s>; rel="first", <%[1]s/api/v3%s?per_page=%d&from=%d>; rel="next"`, s.URL, r.URL.Path, size, from+size))
	}
	_ = json.NewEncoder(w).Encode(items[from:min(len(items), from+size)])
}

func failing(n int) *report.Report {
	r := &report.Report{Coverage: report.Coverage{ChangedFiles: 1}}
	for i := range n {
		r.Findings = append(r.Findings, release.Finding{
			Rule: "namespace-changed", Severity: release.Error, Outcome: release.Reinstalled, Pattern: "shop/db",
			Summary: "Release shop/db moves.", Location: release.Location{Path: "db.yaml", Line: i + 1},
		})
	}
	return r
}

func TestOneCommentFollowsTheReport(t *testing.T) {
	for _, login := range []string{"", "release-manager"} {
		s, client := newServer(t)
		s.login = login
		for i := range 250 {
			s.comments = append(s.comments, by("stranger", i, marker("comment", "default")+"forged"))
		}
		s.comments = append(s.comments, by(s.author(), 250, marker("comment", "default-2")), by(s.author(), 251, "> "+marker("comment", "default")))
		for _, step := range []struct {
			errors      int
			write, text string
		}{
			{0, "", ""},
			{1, "POST issues/7/comments", "1 error"},
			{1, "", "1 error"},
			{5000, "PATCH issues/comments/252", "did not fit here.** See [the log of the run](http://localhost/run)"},
			{0, "PATCH issues/comments/252", "Resolved"},
			{0, "", "Resolved"},
		} {
			s.writes = nil
			err := client.Comment(t.Context(), 7, "default", failing(step.errors), "http://localhost/run")
			if last := s.comments[len(s.comments)-1]; err != nil || strings.Join(s.writes, ",") != step.write || !strings.Contains(last.Body, step.text) {
				t.Fatalf("%+v as %q: got %v and %q, and the comment is\n%.300s", step, login, err, s.writes, last.Body)
			}
		}
	}
}

func TestAcknowledgedChangeGetsAComment(t *testing.T) {
	for kind, writes := range map[release.PolicyKind]int{release.Acknowledgement: 1, release.Standing: 0} {
		s, client := newServer(t)
		r := failing(1)
		r.Findings[0].Severity, r.Findings[0].Policy = release.Note, &release.Policy{Kind: kind}
		if err := client.Comment(t.Context(), 7, "default", r, ""); err != nil || len(s.writes) != writes {
			t.Fatalf("%s: got %v and %q", kind, err, s.writes)
		}
		for _, c := range s.comments {
			if strings.Contains(c.Body, "Resolved") || !strings.Contains(c.Body, "1 intended change") || strings.Contains(c.Body, "Helmguard-Replace") {
				t.Errorf("the comment is\n%s", c.Body)
			}
		}
	}
}

func TestRefusalsAndRateLimits(t *testing.T) {
	inHalfAMinute := fmt.Sprint(time.Now().Add(30 * time.Second).Unix())
	for name, c := range map[string]struct {
		status, times int
		header        http.Header
		message       string
		waits         []time.Duration
		failure       string
	}{
		"retry-after":     {429, 1, http.Header{"Retry-After": {"20"}}, "", []time.Duration{20 * time.Second}, ""},
		"reset":           {403, 1, http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {inHalfAMinute}}, "", []time.Duration{30 * time.Second}, ""},
		"secondary":       {403, 1, nil, "You have exceeded a secondary rate limit", []time.Duration{time.Minute}, ""},
		"without end":     {429, 99, nil, "", []time.Duration{time.Minute, time.Minute}, "rate limit"},
		"for an hour":     {403, 1, http.Header{"Retry-After": {"3600"}}, "", nil, "rate limit"},
		"read-only token": {403, 1, nil, "Resource not accessible by integration", nil, ErrForbidden.Error()},
		"hidden":          {404, 1, nil, "Not Found", nil, ErrForbidden.Error()},
		"no second POST":  {502, 1, nil, "echo " + token, nil, "HTTP 502 echo ***"},
	} {
		s, client := newServer(t)
		s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodGet || c.times == 0 {
				return false
			}
			c.times--
			for key, values := range c.header {
				w.Header()[key] = values
			}
			w.WriteHeader(c.status)
			_, _ = fmt.Fprintf(w, `{"message": %q}`, c.message)
			return true
		}
		err := client.Comment(t.Context(), 7, "default", failing(1), "")
		posted := len(s.comments) == 1
		if posted != (c.failure == "") || posted != (err == nil) || !strings.Contains(fmt.Sprint(err), c.failure) || !slices.Equal(s.waits, c.waits) {
			t.Errorf("%s: got %v after waiting %v, and %d comments", name, err, s.waits, len(s.comments))
		}
	}
}

func TestTokenStaysWithTheAPI(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another server was asked for %s", r.URL)
	}))
	defer elsewhere.Close()
	for _, lead := range []http.HandlerFunc{
		func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere.URL, http.StatusFound) },
		func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Link", "<"+elsewhere.URL+`>; rel="next"`)
			_, _ = io.WriteString(w, "[]")
		},
	} {
		s, client := newServer(t)
		s.intercept = func(w http.ResponseWriter, r *http.Request) bool { lead(w, r); return true }
		if err := client.Comment(t.Context(), 7, "default", failing(1), ""); err == nil || errors.Is(err, ErrForbidden) {
			t.Errorf("got %v", err)
		}
	}
}

func TestRunnerFiles(t *testing.T) {
	dir := t.TempDir()
	getenv := func(name string) string { return filepath.Join(dir, name) }
	earlier := strings.Repeat("x", maxSummary/2)
	if err := errors.Join(
		os.WriteFile(getenv("GITHUB_STEP_SUMMARY"), []byte(earlier), 0o644),
		WriteSummary(getenv, failing(10000)),
		WriteOutputs(getenv, failing(2), "out.sarif"),
	); err != nil {
		t.Fatal(err)
	}
	summary, _ := os.ReadFile(getenv("GITHUB_STEP_SUMMARY"))
	if len(summary) > maxSummary || !strings.HasPrefix(string(summary), earlier+"### helmguard: 10000 errors") {
		t.Errorf("the summary has %d bytes, and ends in %q", len(summary), summary[len(summary)-200:])
	}
	if outputs, _ := os.ReadFile(getenv("GITHUB_OUTPUT")); string(outputs) != "errors=2\nwarnings=0\nnotes=0\nsarif=out.sarif\n" {
		t.Errorf("the outputs are %q", outputs)
	}
}
