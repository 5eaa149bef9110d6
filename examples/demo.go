//go:build example

// Demo makes a small Flux repository in a temporary folder, and checks its last
// commit. The build tag keeps it out of `go install ./...`.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/helmguard/helmguard/internal/app/cli"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

func main() {
	if err := demo(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(cli.ExitFailure)
	}
}

func demo() error {
	example, err := casefile.Load("examples/moved-namespace.txtar")
	if err != nil {
		return fmt.Errorf("run this from the top of the clone: %w", err)
	}
	dir, err := os.MkdirTemp("", "helmguard-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := example.Unpack(dir); err != nil {
		return err
	}
	code := cli.Run(context.Background(), cli.Process{
		Args: []string{"check", "--base", "HEAD~1"}, Env: casefile.Env(), Dir: dir, Stdout: os.Stdout, Stderr: os.Stderr,
	})
	if code != cli.ExitFindings {
		return fmt.Errorf("the check ended with exit code %d, and not with a finding", code)
	}
	return nil
}
