package github

import (
	"context"
	"net/http"

	"github.com/helmguard/helmguard/internal/app/policy"
)

// PullRequest holds the texts in which a pull request can acknowledge a change.
type PullRequest struct {
	Number int
	Body   string
	// Commits are its own, which squashing may have dropped.
	Commits []policy.Commit `json:"-"`
}

// PullRequest reads one pull request.
func (c *Client) PullRequest(ctx context.Context, number int) (PullRequest, error) {
	var pull PullRequest
	if _, err := c.call(ctx, http.MethodGet, c.repoURL("pulls/%d", number), nil, &pull); err != nil {
		return pull, err
	}
	commits, err := list[struct {
		SHA     string
		Parents []struct{ SHA string }
		Commit  struct{ Message string }
	}](ctx, c, "pulls/%d/commits", number)
	for _, commit := range commits {
		own := policy.Commit{ID: commit.SHA, Message: commit.Commit.Message}
		for _, parent := range commit.Parents {
			own.Parents = append(own.Parents, parent.SHA)
		}
		pull.Commits = append(pull.Commits, own)
	}
	return pull, err
}

// MergedAs returns the number of the pull request whose merge made a commit, or zero.
func (c *Client) MergedAs(ctx context.Context, commit string) (int, error) {
	pulls, err := list[struct {
		Number   int
		MergedAt string `json:"merged_at"`
		Commit   string `json:"merge_commit_sha"`
	}](ctx, c, "commits/%s/pulls", commit)
	for _, pull := range pulls {
		if pull.MergedAt != "" && pull.Commit == commit {
			return pull.Number, nil
		}
	}
	return 0, err
}
