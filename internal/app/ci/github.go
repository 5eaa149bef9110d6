package ci

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// payload is what helmguard reads of the file at GITHUB_EVENT_PATH.
type payload struct {
	PullRequest *struct {
		Number, Commits int
		Body            string
		Base, Head      struct{ Ref, SHA string }
	} `json:"pull_request"`
	MergeGroup *struct {
		BaseSHA string `json:"base_sha"`
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`
	Number             int
	Ref, Before, After string
	Deleted            bool
	Repository         struct {
		DefaultBranch string `json:"default_branch"`
	}
}

func gitHubEvent(getenv func(string) string) (*Event, error) {
	e := &Event{
		name:      getenv("GITHUB_EVENT_NAME"),
		depthHint: "let the job fetch it (`contents: read`), check out with `fetch-depth: 0`",
		login:     gitHubLogin(getenv),
	}
	e.Privileged = e.name == "pull_request_target"
	if !strings.HasPrefix(e.name, "pull_request") && e.name != "merge_group" && e.name != "push" {
		return e, nil
	}
	var p payload
	file := getenv("GITHUB_EVENT_PATH")
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	if err != nil {
		return e, fmt.Errorf("the event in GITHUB_EVENT_PATH (%q) cannot be read: mount it, or give --base (%w)", file, err)
	}
	switch {
	case e.name == "push":
		p.Ref, p.After = cmp.Or(p.Ref, getenv("GITHUB_REF")), cmp.Or(p.After, getenv("GITHUB_SHA"))
		e.readPush(&p)
	case p.MergeGroup != nil && p.MergeGroup.BaseSHA != "":
		e.Kind, e.base, e.head = MergeQueue, p.MergeGroup.BaseSHA, cmp.Or(p.MergeGroup.HeadSHA, getenv("GITHUB_SHA"))
		if match := regexp.MustCompile(`/pr-(\d+)-[0-9a-f]+$`).FindStringSubmatch(p.MergeGroup.HeadRef); match != nil {
			e.Number, _ = strconv.Atoi(match[1])
		}
	case p.PullRequest != nil:
		pull := p.PullRequest
		e.Kind, e.Number, e.Description = PullRequest, cmp.Or(pull.Number, p.Number), WithoutHTMLComments(pull.Body)
		e.head, e.commits = pull.Head.SHA, pull.Commits
		e.branch, e.branchTip = cmp.Or(pull.Base.Ref, getenv("GITHUB_BASE_REF"), "HEAD"), pull.Base.SHA
		if pull.Base.Ref != p.Repository.DefaultBranch {
			e.OtherTarget = pull.Base.Ref
		}
		if !e.Privileged {
			e.merge = getenv("GITHUB_SHA")
			e.depthHint = "let the job fetch it (`contents: read`), check out with `fetch-depth: 2`"
		}
	}
	return e, nil
}

func (e *Event) readPush(p *payload) {
	e.Kind, e.head = Push, p.After
	switch {
	case strings.HasPrefix(p.Ref, "refs/tags/"):
		e.skipped = "a tag was pushed"
	case p.Deleted || isNone(p.After):
		e.skipped = "the branch was deleted"
	case !isNone(p.Before):
		// After a forced push too: that tree is what was deployed.
		e.base = p.Before
	case p.Ref != "refs/heads/"+p.Repository.DefaultBranch:
		e.branch = cmp.Or(p.Repository.DefaultBranch, "HEAD")
	}
}

// WithoutHTMLComments returns a description without its HTML comments. Reviewers do not see
// those, and templates keep their examples there.
func WithoutHTMLComments(description string) string {
	var visible strings.Builder
	for description != "" {
		text, hidden, _ := strings.Cut(description, "<!--")
		visible.WriteString(text)
		_, description, _ = strings.Cut(hidden, "-->")
	}
	return visible.String()
}
