package github

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/release"
)

// review is a pull request whose test merge has two more lines at the top, and
// whose diff shows lines 2 to 5.
func review(s *server) Review {
	const file = "a\nb\nc\nsecret\ne\nf\n"
	s.patches = map[string]string{"db.yaml": "@@ -2,3 +2,4 @@ a\n b\n+c\n secret\n e"}
	return Review{
		Number: 7, Commit: "head",
		Files:    fstest.MapFS{"db.yaml": {Data: []byte(file)}},
		Checked:  fstest.MapFS{"db.yaml": {Data: []byte("new\nlines\n" + file)}},
		MayQuote: func(_, line string) bool { return line != "secret" },
	}
}

func withFix(edits ...release.Edit) []release.Finding {
	findings := failing(2).Findings
	for i := range findings {
		findings[i].Fixes = []release.Fix{{Description: "pin it", Edits: edits}}
	}
	return findings
}

func at(line, remove int, insert ...string) release.Edit {
	return release.Edit{Path: "db.yaml", Line: line, Remove: remove, Insert: insert}
}

func TestSuggestions(t *testing.T) {
	for name, c := range map[string]struct {
		edits []release.Edit
		want  string
	}{
		"replace a line":       {[]release.Edit{at(5, 1, "x")}, "0-3 ```suggestion\nx\n```\n"},
		"replace two":          {[]release.Edit{at(4, 2, "```")}, "2-3 ````suggestion\n```\n````\n"},
		"insert below a line":  {[]release.Edit{at(6, 0, "x")}, "0-3 ```suggestion\nc\nx\n```\n"},
		"insert at a hunk":     {[]release.Edit{at(4, 0, "x")}, "0-2 ```suggestion\nx\nb\n```\n"},
		"insert near a secret": {[]release.Edit{at(7, 0, "x")}, "0-5 ```suggestion\nx\ne\n```\n"},
		"outside the diff":     {[]release.Edit{at(8, 1, "x")}, ""},
		"partly outside":       {[]release.Edit{at(5, 1, "x"), at(8, 1, "y")}, ""},
		"the target's line":    {[]release.Edit{at(2, 1, "x")}, ""},
		"a new file":           {[]release.Edit{{Path: "moved.tf", Line: 1, Insert: []string{"x"}}}, ""},
		"a control character":  {[]release.Edit{at(5, 1, "\u202e")}, ""},
	} {
		s, client := newServer(t)
		for range 2 {
			if err := client.Suggest(t.Context(), review(s), withFix(c.edits...)); err != nil {
				t.Fatal(err)
			}
		}
		got := ""
		for _, body := range s.reviews {
			var posted struct {
				Commit      string `json:"commit_id"`
				Event, Body string
				Comments    []reviewComment
			}
			if err := json.Unmarshal([]byte(body), &posted); err != nil || posted.Commit != "head" || posted.Event != "COMMENT" || posted.Body == "" {
				t.Errorf("%s: posted %s", name, body)
			}
			for _, m := range posted.Comments {
				_, fence, _ := strings.Cut(m.Body, "\n\n")
				got += fmt.Sprintf("%d-%d %s", m.StartLine, m.Line, fence)
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRejectedReviewIsDropped(t *testing.T) {
	s, client := newServer(t)
	posts := 0
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			posts++
			w.WriteHeader(http.StatusUnprocessableEntity)
		}
		return r.Method == http.MethodPost
	}
	if err := client.Suggest(t.Context(), review(s), withFix(at(5, 1, "x"))); err != nil || posts != 1 {
		t.Errorf("got %v after %d posts", err, posts)
	}
}
