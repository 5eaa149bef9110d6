// Package cli is the command line. All of it runs in process, given the
// arguments, the environment and the streams.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/heap"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// The exit codes.
const (
	ExitClean    = 0
	ExitFindings = 1
	ExitFailure  = 2
)

// errFindings ends a command that has already printed why it fails.
var errFindings = errors.New("findings")

var errInterrupted = errors.New("interrupted")

// interruptGrace is ample for ending git and for finishing or undoing a write.
// What takes longer, such as a build or a read that blocks, is not waited for.
const interruptGrace = 2 * time.Second

// Process is what the command line knows of its surroundings.
type Process struct {
	// Args are the arguments after the program's name.
	Args []string
	Env  []string
	// Program is the path of the executable, or empty if that is not known.
	Program string
	// Dir is the working directory, or empty for the real one.
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Main runs the command line as the real process, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second interrupt ends the process at once.
	context.AfterFunc(ctx, stop)
	if !signal.Ignored(syscall.SIGHUP) {
		// A terminal that closes may hang up twice, so this stays caught.
		var release context.CancelFunc
		ctx, release = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer release()
	}
	defer edit.Wait()
	process := Process{Args: os.Args[1:], Env: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	process.Program, _ = os.Executable()
	code := make(chan int, 3)
	abort := func(err error) {
		_, _ = fmt.Fprintln(os.Stderr, "helmguard:", err)
		(&app{Process: process}).removeReports()
		code <- ExitFailure
	}
	heap.Watch(func(limit int64) {
		abort(source.Limit("the check needs more than the limit of %d MiB of memory: "+
			"look for a file that expands without end, or raise the limit with GOMEMLIMIT", limit>>20))
	})
	context.AfterFunc(ctx, func() {
		time.Sleep(interruptGrace)
		abort(errInterrupted)
	})
	go func() { code <- Run(ctx, process) }()
	return <-code
}

// Run runs one command, and returns its exit code.
func Run(ctx context.Context, process Process) int {
	a := &app{Process: process}
	err := a.rootCommand().ExecuteContext(ctx)
	if err != nil && !errors.Is(err, errFindings) {
		a.removeReports()
	}
	switch {
	case err == nil:
		return ExitClean
	case errors.Is(err, errFindings):
		return ExitFindings
	case ctx.Err() != nil:
		_, _ = fmt.Fprintln(process.Stderr, "helmguard:", errInterrupted)
		return ExitFailure
	default:
		_, _ = fmt.Fprintln(process.Stderr, report.PlainLines("helmguard: "+strings.ReplaceAll(redact.Passwords(err.Error()), "\t", "  ")))
		return ExitFailure
	}
}

// app holds what all commands share.
type app struct {
	Process
	directory string
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "helmguard",
		Short: "Stop changes that orphan, drop or reinstall a Helm release",
		Long: "helmguard works out each Helm release's cluster, namespace, name and storage at two commits,\n" +
			"from Flux, Argo CD, Helmfile, Terraform, Terragrunt and Pulumi sources, and stops changes that lack a replace policy.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVarP(&a.directory, "directory", "C", ".", "the repository, which may be bare")
	_ = root.MarkPersistentFlagDirname("directory")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w: see `%s --help`", err, command.CommandPath())
	})
	root.AddCommand(
		a.checkCommand(),
		a.listCommand(),
		a.historyCommand(),
		a.driftCommand(),
		a.fixCommand(),
		a.acceptCommand(),
		a.explainCommand(),
		a.versionCommand(),
	)
	root.SetArgs(append([]string{}, a.Args...))
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	strictCompletion(root)
	return root
}

func (a *app) getenv(name string) string {
	for _, variable := range slices.Backward(a.Env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// localPath resolves a path against the working directory.
func (a *app) localPath(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.Dir, name)
}

// inputPath resolves a file to read: under -C as git would, else in the working directory.
func (a *app) inputPath(name string) string {
	inRepository := filepath.Join(a.localPath(a.directory), name)
	if _, err := os.Stat(inRepository); err == nil && !filepath.IsAbs(name) {
		return inRepository
	}
	return a.localPath(name)
}

func (a *app) open(ctx context.Context) (*gittree.Repo, error) {
	return gittree.Open(ctx, a.localPath(a.directory), a.Env)
}

// strictCompletion makes an unknown shell an error, where cobra would print its help and succeed.
func strictCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	}
}

// completeWith offers fixed values for a flag.
func completeWith(command *cobra.Command, flag string, values ...string) {
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
