package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/report"
)

// editFlags are those of the commands that change the work tree.
type editFlags struct {
	request requestFlags
	output  outputFlags
	dryRun  bool
}

func (f *editFlags) register(command *cobra.Command) {
	f.request.register(command)
	f.output.register(command)
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "write nothing, and print the edits as a unified diff")
}

// editResult is an edited copy of head, which has been checked.
type editResult struct {
	head   *gittree.Tree
	result *report.Report
	// done says what each edit does, and noEdits what to say if there is none.
	done    []string
	noEdits string
	// advice is what the user has to do next.
	advice []string
}

// editFunc makes the edits for the findings of a check.
type editFunc func(context.Context, *job, *report.Report) (*editResult, error)

// edit checks, writes the edits that makeEdits gives, and reports the findings that are left.
func (a *app) edit(ctx context.Context, f *editFlags, paths []string, makeEdits editFunc) error {
	out, err := a.newOutput(&f.output)
	if err != nil {
		return err
	}
	repo, err := a.open(ctx)
	if err != nil {
		return err
	}
	defer repo.Close()
	if repo.Bare && !f.dryRun {
		return errors.New("a bare repository has no work tree to edit: give --dry-run, which prints the diff")
	}
	j, err := a.newJob(ctx, repo, &f.request, paths, !repo.Bare)
	if err != nil {
		return err
	}
	result, err := j.check(ctx, j.request)
	if err != nil {
		return err
	}
	r, err := makeEdits(ctx, j, result)
	if err != nil {
		return err
	}
	// A dry run keeps standard output for the diff, so that git can apply it.
	reporter := *a
	if f.dryRun {
		reporter.Stdout = a.Stderr
		err = printDiff(a.Stdout, j.request.Head.Tree, r.head, result.Quote)
	} else {
		err = writeEdits(ctx, j, r)
	}
	if err != nil {
		return err
	}
	j.request.Head.Tree = r.head
	if err := reporter.print(ctx, out, j, r.result); err != nil {
		return err
	}
	notes := a.Stderr
	if out.format == report.Text {
		notes = reporter.Stdout
	}
	r.describe(notes, f.dryRun)
	return out.exitError(r.result)
}

func writeEdits(ctx context.Context, j *job, r *editResult) error {
	files, err := edit.Between(j.request.Head.Tree, r.head, j.repo.Checkout())
	if err != nil {
		return err
	}
	if len(r.done) > 0 && j.request.Head.Name != report.WorkTree {
		r.advice = append(r.advice, "The edits are in the work tree: stage and commit them.")
	}
	if len(r.done) > 0 {
		r.result.Head = report.WorkTree
	}
	if len(files) == 0 && len(r.done) > 0 {
		r.done, r.noEdits = nil, "Nothing was written."
	}
	root, err := os.OpenRoot(j.repo.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return edit.Write(ctx, root, files)
}

func printDiff(w io.Writer, head, edited *gittree.Tree, quote func(path, line string) string) error {
	files, err := edit.Between(head, edited, head)
	if err != nil {
		return err
	}
	var diff strings.Builder
	for _, file := range files {
		diff.WriteString(report.PlainDiff(file.Diff(quote)))
	}
	_, err = io.WriteString(w, diff.String())
	return err
}

// describe lists the edits and the advice. They come after the report, which may be long.
func (r *editResult) describe(w io.Writer, dryRun bool) {
	verb := "Edited "
	if dryRun {
		verb = "Would edit "
	}
	var lines []string
	seen := map[string]bool{}
	for _, text := range r.done {
		if !seen[text] {
			seen[text] = true
			lines = append(lines, verb+text)
		}
	}
	if len(lines) == 0 && r.noEdits != "" {
		lines = []string{r.noEdits}
	}
	_, _ = fmt.Fprintln(w)
	for _, line := range append(lines, r.advice...) {
		_, _ = fmt.Fprintln(w, report.Plain(line))
	}
}
