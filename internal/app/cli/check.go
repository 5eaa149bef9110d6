package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/release"
)

type checkFlags struct {
	request    requestFlags
	output     outputFlags
	comment    bool
	commentKey string
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Compare the releases of base and head",
		Long: "Compare the releases of base and head. PATHs narrow the report to the releases that they feed.\n\n" +
			"Exit 0: nothing at or above --fail-on. Exit 1: findings. Exit 2: could not check.",
		RunE: func(command *cobra.Command, paths []string) error {
			err := a.check(command.Context(), &f, paths)
			if err != nil && !errors.Is(err, errFindings) && f.output.format == string(report.GitHub) {
				_, _ = fmt.Fprint(a.Stdout, report.Annotation(release.Error, "helmguard could not check", release.Location{}, redact.Passwords(err.Error())))
			}
			return err
		},
	}
	f.request.register(command)
	f.output.register(command)
	command.Flags().BoolVar(&f.comment, "comment", false, "in GitHub Actions, keep one comment on the pull request, and suggest fixes")
	command.Flags().StringVar(&f.commentKey, "comment-key", "default", "the `name` of this job's comment, where several jobs comment")
	return command
}

func (a *app) check(ctx context.Context, f *checkFlags, paths []string) error {
	out, err := a.newOutput(&f.output)
	if err != nil {
		return err
	}
	repo, err := a.open(ctx)
	if err != nil {
		return err
	}
	defer repo.Close()
	j, err := a.newJob(ctx, repo, &f.request, paths, false)
	if err != nil {
		return err
	}
	result, err := j.check(ctx, j.request)
	if err == nil {
		result, err = a.withMergedPullRequest(ctx, j, result)
	}
	if err == nil {
		err = a.print(ctx, out, j, result)
	}
	if err != nil {
		return err
	}
	if f.comment {
		a.notice(out, "The pull request's comment is not up to date", a.comment(ctx, j, f.commentKey, result))
	}
	return out.exitError(result)
}
