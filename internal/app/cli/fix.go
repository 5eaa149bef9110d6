package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/internal/app/verify"
	"github.com/helmguard/helmguard/release"
)

// maxFixPasses bounds the passes in which one fix makes way for another.
const maxFixPasses = 5

func (a *app) fixCommand() *cobra.Command {
	var f editFlags
	command := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Edit the work tree so that releases keep their identities",
		Long: "Edit the work tree so that releases keep their identities, and leave the rest of the change standing.\n" +
			"Each fix is checked in all clusters before it is written. What has no fix is reported with its steps.\n\n" +
			"The exit code is that of a check of the result.",
		RunE: func(command *cobra.Command, paths []string) error {
			return a.edit(command.Context(), &f, paths, fix)
		},
	}
	f.register(command)
	return command
}

// fix applies verified fixes until there are no more.
func fix(ctx context.Context, j *job, result *report.Report) (*editResult, error) {
	r := &editResult{head: j.request.Head.Tree, result: result, noEdits: "Nothing can be fixed by an edit."}
	for range maxFixPasses {
		var set edit.Set
		fixed := map[string]bool{}
		for _, f := range r.result.Findings {
			if len(f.Fixes) > 0 && set.Add(f.Fixes[0].Edits...) {
				fixed[f.Fingerprint] = true
				r.done = append(r.done, fmt.Sprintf("%s: %s", f.Fixes[0].Edits[0].Path, f.Fixes[0].Description))
			}
		}
		if len(fixed) == 0 {
			break
		}
		var err error
		if r.head, err = verify.Edited(r.head, &set); err != nil {
			return nil, err
		}
		if j.hasPlans() {
			r.result.Findings = slices.DeleteFunc(r.result.Findings, func(f release.Finding) bool { return fixed[f.Fingerprint] })
			r.advice = append(r.advice, "The plan or preview is now out of date: make a new one, and check again.")
			break
		}
		if r.result, err = j.checkHead(ctx, r.head); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// checkHead checks an edited copy of head.
func (j *job) checkHead(ctx context.Context, head *gittree.Tree) (*report.Report, error) {
	request := j.request
	request.Head.Tree = head
	return j.check(ctx, request)
}
