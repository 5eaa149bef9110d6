package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/check"
	"github.com/helmguard/helmguard/internal/report"
	"github.com/helmguard/helmguard/release"
)

type checkFlags struct {
	requestFlags
	format, failOn string
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Compare the releases of base and head",
		Long: "Compare the releases of base and head. PATHs narrow the report to the releases that they feed.\n\n" +
			"Exit 0: nothing at or above --fail-on. Exit 1: findings. Exit 2: could not check.",
		RunE: func(command *cobra.Command, paths []string) error { return a.check(command, &f, paths) },
	}
	f.register(command)
	command.Flags().StringVar(&f.format, "format", "text", "the `format` of standard output")
	command.Flags().StringVar(&f.failOn, "fail-on", "error", "the lowest `severity` that fails: error, warning, note or never")
	completeWith(command, "fail-on", "error", "warning", "note", "never")
	return command
}

func (a *app) check(command *cobra.Command, f *checkFlags, paths []string) error {
	format, err := report.ParseFormat(f.format)
	if err != nil {
		return err
	}
	threshold, known := release.ParseSeverity(f.failOn)
	if !known && f.failOn != "never" {
		return fmt.Errorf("--fail-on %q is not known: use error, warning, note or never", f.failOn)
	}
	repo, err := a.open(command.Context())
	if err != nil {
		return err
	}
	defer repo.Close()
	request, err := a.request(repo, &f.requestFlags, paths)
	if err != nil {
		return err
	}
	result, err := check.New(repo).Check(command.Context(), request)
	if err != nil {
		return err
	}
	if err := report.Write(a.Stdout, format, result, report.Options{Color: a.color()}); err != nil {
		return err
	}
	if known && slices.ContainsFunc(result.Findings, func(finding release.Finding) bool { return finding.Severity >= threshold }) {
		return errFindings
	}
	return nil
}
