package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/internal/app/github"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// outputFlags say where a report goes, and what makes it a failure.
type outputFlags struct {
	format, failOn string
	files          []string
	verbose        bool
}

func (f *outputFlags) register(command *cobra.Command) {
	formats := report.FormatNames()
	flags := command.Flags()
	flags.StringVar(&f.format, "format", "text", "the `format` of standard output: "+strings.Join(formats, ", "))
	flags.StringArrayVar(&f.files, "output", nil, "also write a format to a file, as `FORMAT=FILE`; repeatable")
	flags.StringVar(&f.failOn, "fail-on", "error", "the lowest `severity` that fails: error, warning, note or never")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "also say how each release was paired and reached, and shorten nothing that repeats")
	completeWith(command, "format", formats...)
	completeWith(command, "fail-on", "error", "warning", "note", "never")
}

// output is outputFlags, checked before any work is done.
type output struct {
	// format is that of standard output.
	format report.Format
	// destinations end with SARIF, so that none is written if another fails. An empty
	// file would close every alert.
	destinations []destination
	// threshold is zero where nothing fails.
	threshold release.Severity
	verbose   bool
}

// destination is a format with its file, which is empty for standard output.
type destination struct {
	format report.Format
	file   string
}

// removeReports follows a run that could not check. What an earlier one left at
// an --output would pass for its report. It reads the arguments by itself, since
// any other flag may be the one that is wrong.
func (a *app) removeReports() {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	values := flags.StringArray("output", nil, "")
	flags.SetOutput(io.Discard)
	_ = flags.Parse(a.Args)
	for _, value := range *values {
		if to, err := a.parseDestination(value); err == nil {
			edit.RemoveFile(to.file)
		}
	}
}

func (a *app) newOutput(f *outputFlags) (*output, error) {
	format, err := report.ParseFormat(f.format)
	if err != nil {
		return nil, fmt.Errorf("--format: %w", err)
	}
	threshold, known := release.ParseSeverity(f.failOn)
	if !known && f.failOn != "never" {
		return nil, fmt.Errorf("--fail-on %q is not known: use error, warning, note or never", f.failOn)
	}
	var all []destination
	for _, value := range f.files {
		to, err := a.parseDestination(value)
		if err != nil {
			return nil, fmt.Errorf("--output %s: %w", value, err)
		}
		all = append(all, to)
	}
	all = append(all, destination{format: format})
	rank := map[report.Format]int{report.SARIF: 1}
	slices.SortStableFunc(all, func(x, y destination) int { return rank[x.format] - rank[y.format] })
	return &output{format, all, threshold, f.verbose}, nil
}

func (a *app) parseDestination(value string) (destination, error) {
	name, file, _ := strings.Cut(value, "=")
	if file == "" || file == "-" {
		return destination{}, errors.New("write FORMAT=FILE, such as sarif=helmguard.sarif; --format sets standard output")
	}
	format, err := report.ParseFormat(name)
	if err != nil {
		return destination{}, err
	}
	if info, err := os.Stat(filepath.Dir(a.localPath(file))); err != nil || !info.IsDir() {
		return destination{}, fmt.Errorf("the folder %s does not exist: create it first", filepath.Dir(file))
	}
	if info, err := os.Stat(a.localPath(file)); err == nil && info.IsDir() {
		return destination{}, fmt.Errorf("%s is a folder: name a file", file)
	}
	return destination{format, a.localPath(file)}, nil
}

// print writes the report to every destination, and tells the Actions runner.
func (a *app) print(ctx context.Context, out *output, j *job, result *report.Report) error {
	annotate := j.toPullHead()
	result = withoutUnquotableFixes(result)
	sarif := ""
	for _, to := range out.destinations {
		opts := report.Options{Verbose: out.verbose}
		if to.file == "" {
			opts = a.screen(out.verbose)
		}
		opts.Version, opts.Rules, opts.Head, opts.Annotate = version(), rules.All(), j.request.Head.Tree, annotate
		var text bytes.Buffer
		err := report.Write(&text, to.format, result, opts)
		if err == nil && to.file == "" {
			_, err = text.WriteTo(a.Stdout)
		} else if err == nil {
			err = edit.WriteFile(ctx, to.file, text.Bytes())
		}
		if err != nil {
			return err
		}
		if to.format == report.SARIF && to.file != "" {
			sarif = to.file
		}
	}
	if out.format == report.GitHub {
		a.notice(out, "The job summary was not written", github.WriteSummary(a.getenv, result))
		a.notice(out, "The step's outputs were not written", github.WriteOutputs(a.getenv, result, sarif))
	}
	return nil
}

// withoutUnquotableFixes leaves out the fixes that repeat a line which may hold a
// secret, as one of a minified file does. `helmguard fix` still makes them.
func withoutUnquotableFixes(result *report.Report) *report.Report {
	shown := *result
	shown.Findings = slices.Clone(result.Findings)
	for i := range shown.Findings {
		f := &shown.Findings[i]
		f.Fixes = slices.DeleteFunc(slices.Clone(f.Fixes), func(fix release.Fix) bool {
			return slices.ContainsFunc(fix.Edits, func(e release.Edit) bool {
				return e.Remove > 0 && slices.ContainsFunc(e.Insert, func(line string) bool { return result.Quote(e.Path, line) != line })
			})
		})
	}
	return &shown
}

// notice reports an error that leaves the exit code alone.
func (a *app) notice(out *output, what string, err error) {
	if err == nil {
		return
	}
	message := fmt.Sprintf("%s: %v", what, err)
	if out.format == report.GitHub {
		_, _ = fmt.Fprint(a.Stdout, report.Annotation(release.Note, "helmguard", release.Location{}, message))
	} else {
		_, _ = fmt.Fprintln(a.Stderr, report.PlainLines("helmguard: "+message))
	}
}

// exitError returns errFindings if the report holds a finding that fails.
func (out *output) exitError(result *report.Report) error {
	if out.threshold != 0 && slices.ContainsFunc(result.Findings, func(f release.Finding) bool { return f.Severity >= out.threshold }) {
		return errFindings
	}
	return nil
}
