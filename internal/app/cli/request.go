package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/app/check"
	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/policy"
	"github.com/helmguard/helmguard/internal/shared/source"
)

const standardInput = "standard input"

// requestFlags say what to compare.
type requestFlags struct {
	base, head, config       string
	staged, full, pullCharts bool
	fetch                    fetchFlags
	replace, plans, previews []string
}

// revisionFlag refuses the empty text that an unset variable leaves. Taken for no
// flag, it could compare head with itself.
type revisionFlag string

func (f *revisionFlag) String() string { return string(*f) }
func (f *revisionFlag) Type() string   { return "string" }

func (f *revisionFlag) Set(value string) error {
	if value == "" {
		return errors.New("the revision is empty: name one, or leave the flag out")
	}
	*f = revisionFlag(value)
	return nil
}

func (f *requestFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.Var((*revisionFlag)(&f.base), "base", "the `revision` to compare with (default: what CI says, else the merge base with the default branch)")
	flags.Var((*revisionFlag)(&f.head), "head", "the `revision` to check (default: the work tree)")
	flags.BoolVar(&f.staged, "staged", false, "check the index against HEAD")
	flags.StringArrayVar(&f.replace, "replace", nil, "acknowledge the release with this old NAMESPACE/NAME `pattern`; repeatable")
	flags.StringArrayVar(&f.plans, "terraform-plan", nil, "judge this `[DIR=]FILE` from terraform show -json; - is standard input; repeatable")
	flags.StringArrayVar(&f.previews, "pulumi-preview", nil, "judge this `[DIR=]FILE` from pulumi preview --json; - is standard input; repeatable")
	flags.BoolVar(&f.full, "full", false, "take no shortcuts; the findings are the same")
	flags.BoolVar(&f.pullCharts, "pull-charts", false, "fetch the charts of upgrades and findings from their repositories, to say what is at stake")
	f.fetch.register(command)
	registerConfig(command, &f.config)
	command.MarkFlagsMutuallyExclusive("head", "staged")
}

func registerConfig(command *cobra.Command, name *string) {
	command.Flags().StringVar(name, "config", "", "the configuration `file` (default: .helmguard.yaml, else .github/helmguard.yaml)")
}

// request turns flags and PATH arguments into a request that lacks only base and head.
func (a *app) request(repo *gittree.Repo, f *requestFlags, paths []string) (check.Request, error) {
	request := check.Request{Replace: f.replace, Full: f.full, PullCharts: f.pullCharts, ConfigPath: a.configPath(repo, f.config)}
	for _, pattern := range f.replace {
		if err := policy.CheckPattern(pattern); err != nil {
			return request, fmt.Errorf("--replace: %w", err)
		}
	}
	for _, name := range paths {
		inside, err := inRepository(repo, name)
		if err != nil {
			return request, err
		}
		request.Paths = append(request.Paths, inside)
	}
	var err error
	if request.Config, err = a.readConfig(f.config); err != nil {
		return request, err
	}
	stdinTaken := false
	if request.Plans, err = a.inputFiles(repo, f.plans, &stdinTaken); err != nil {
		return request, err
	}
	if request.Previews, err = a.inputFiles(repo, f.previews, &stdinTaken); err != nil {
		return request, err
	}
	return request, nil
}

// readConfig returns nil when no file is named.
func (a *app) readConfig(name string) (*config.Config, error) {
	if name == "" {
		return nil, nil
	}
	data, err := os.ReadFile(a.inputPath(name))
	if err != nil {
		return nil, fmt.Errorf("--config: %w: check the path", err)
	}
	return config.Parse(name, data)
}

// configPath returns the path of a --config file in the work tree, and "" for any other.
func (a *app) configPath(repo *gittree.Repo, name string) string {
	absolute, err := filepath.Abs(a.inputPath(name))
	if name == "" || repo.Bare || err != nil {
		return ""
	}
	inside, _ := inRepository(repo, absolute)
	return inside
}

// inRepository makes a path from the command line relative to the repository's top.
func inRepository(repo *gittree.Repo, name string) (string, error) {
	inside := path.Join(repo.Prefix, filepath.ToSlash(name))
	if filepath.IsAbs(name) {
		relative, _ := filepath.Rel(realPath(repo.Dir), filepath.Join(realPath(filepath.Dir(name)), filepath.Base(name)))
		if realPath(name) == realPath(repo.Dir) {
			relative = "."
		}
		inside = filepath.ToSlash(relative)
	}
	if !source.ValidPath(inside) {
		return "", fmt.Errorf("%s is outside the repository: name a path inside it, or use -C", name)
	}
	return inside, nil
}

// realPath follows the symlinks of as much of a path as exists.
func realPath(name string) string {
	resolved, err := filepath.EvalSymlinks(name)
	if dir := filepath.Dir(name); err != nil && dir != name {
		return filepath.Join(realPath(dir), filepath.Base(name))
	}
	return cmp.Or(resolved, name)
}

func (a *app) inputFiles(repo *gittree.Repo, values []string, stdinTaken *bool) ([]*check.InputFile, error) {
	var inputs []*check.InputFile
	for _, value := range values {
		input := &check.InputFile{Name: value}
		// A file whose own name holds "=" wins over the DIR=FILE reading.
		_, missing := os.Stat(a.inputPath(value))
		if dir, file, ok := strings.Cut(value, "="); ok && missing != nil {
			inside, err := inRepository(repo, dir)
			if err != nil {
				return nil, err
			}
			input.Dir, input.Name = inside, file
		}
		file := a.inputPath(input.Name)
		input.Open = func() (io.ReadCloser, error) { return os.Open(file) }
		if input.Name == "-" {
			if *stdinTaken {
				return nil, errors.New("standard input can be read only once: save the other plan or preview to a file")
			}
			*stdinTaken = true
			input.Name = standardInput
			input.Open = func() (io.ReadCloser, error) { return io.NopCloser(a.Stdin), nil }
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}
