package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/app/ci"
	"github.com/helmguard/helmguard/internal/app/github"
	"github.com/helmguard/helmguard/internal/app/policy"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// withMergedPullRequest checks again with what the pull request behind a queue
// entry or a push acknowledged. Those events carry no description, and a change
// that passed as a pull request must not fail once it is merged.
func (a *app) withMergedPullRequest(ctx context.Context, j *job, result *report.Report) (*report.Report, error) {
	if j.event == nil || j.event.Kind == ci.PullRequest || j.change.Head == nil || !result.HasErrorsOrWarnings() {
		return result, nil
	}
	client, err := github.NewClient(a.getenv)
	if err != nil && j.event.Number == 0 {
		return result, nil
	}
	var statements []policy.Statement
	if err == nil {
		statements, err = mergedStatements(ctx, client, j)
	}
	if errors.Is(err, github.ErrForbidden) {
		err = fmt.Errorf("give the job `pull-requests: read`: %w", err)
	}
	if err != nil {
		addGap(result, "The pull request", err)
	}
	if !slices.ContainsFunc(statements, func(s policy.Statement) bool { return len(policy.InStatement(s)) > 0 }) {
		return result, nil
	}
	j.request.Statements = append(j.request.Statements, statements...)
	return j.check(ctx, j.request)
}

// maxMergedCommits bounds the requests for one push. A merge queue pushes several pull requests at once.
const maxMergedCommits = 20

func mergedStatements(ctx context.Context, client *github.Client, j *job) ([]policy.Statement, error) {
	numbers := []int{j.event.Number}
	if j.event.Kind == ci.Push {
		for _, commit := range j.change.Commits[:min(len(j.change.Commits), maxMergedCommits)] {
			number, err := client.MergedAs(ctx, commit.ID)
			if err != nil {
				return nil, err
			}
			numbers = append(numbers, number)
		}
	}
	var statements []policy.Statement
	for _, number := range slices.DeleteFunc(numbers, func(number int) bool { return number == 0 }) {
		pull, err := client.PullRequest(ctx, number)
		if err != nil {
			return nil, err
		}
		name := fmt.Sprintf("pull request %d", number)
		for _, commit := range policy.Unreverted(pull.Commits) {
			statements = append(statements, policy.Statement{Source: name, Text: commit.Message})
		}
		statements = append(statements, policy.Statement{Source: name, Text: ci.WithoutHTMLComments(pull.Body)})
	}
	return statements, nil
}

// comment updates the comment and the suggestions, if the job is for a pull request.
func (a *app) comment(ctx context.Context, j *job, key string, result *report.Report) error {
	if a.getenv("GITHUB_ACTIONS") != "true" {
		return errors.New("--comment works only in GitHub Actions")
	}
	if j.event == nil || j.event.Kind != ci.PullRequest {
		return nil
	}
	client, err := github.NewClient(a.getenv)
	if err == nil {
		err = client.Comment(ctx, j.event.Number, key, result, github.RunURL(a.getenv))
	}
	if pullHead := j.change.PullHead; err == nil && pullHead != nil {
		err = client.Suggest(ctx, github.Review{
			Number: j.event.Number, Commit: pullHead.ID, Files: pullHead.Tree, Checked: j.request.Head.Tree,
			MayQuote: func(path, line string) bool { return result.Quote(path, line) == line },
		}, result.Findings)
	}
	if errors.Is(err, github.ErrForbidden) {
		return fmt.Errorf("%w: it needs `pull-requests: write`, which a fork's pull request never gets", err)
	}
	return err
}

// toPullHead moves a line of a test merge to the pull request's own head, where
// GitHub shows annotations. It returns nil if the two are one.
func (j *job) toPullHead() func(release.Location) release.Location {
	if j.change.PullHead == nil || j.change.PullHead.ID == j.request.Head.Name {
		return nil
	}
	return source.NewDelta(j.request.Head.Tree, j.change.PullHead.Tree).InHead
}
