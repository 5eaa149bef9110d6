//go:build conformance

package conformance

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFiles[Text string | []byte](t *testing.T, dir string, files map[string]Text) {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

// workspace is a root folder, and the program that applies it.
type workspace struct {
	program, dir, home string
	stdin              string
	env                []string
}

func newWorkspace(t *testing.T, program, dir string) workspace {
	return workspace{program: program, dir: dir, home: t.TempDir()}
}

// run runs the program with a home of its own, so that it finds no kubeconfig or
// credentials, and returns its output.
func (w workspace) run(t *testing.T, args ...string) (string, error) {
	command := exec.CommandContext(t.Context(), w.program, args...)
	var stdout, stderr bytes.Buffer
	command.Dir, command.Stdin, command.Stdout, command.Stderr = w.dir, strings.NewReader(w.stdin), &stdout, &stderr
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "CHECKPOINT_DISABLE=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color"}
	command.Env = append(command.Env, w.env...)
	if err := command.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s %s: %w\n%s", w.program, args[0], err, &stderr)
	}
	return stdout.String(), nil
}

func (w workspace) mustRun(t *testing.T, args ...string) string {
	t.Helper()
	out, err := w.run(t, args...)
	must(t, err)
	return out
}

// init takes providers only from local folders.
func (w workspace) init(t *testing.T) {
	t.Helper()
	args := []string{"init"}
	for _, dir := range filepath.SplitList(os.Getenv("HELMGUARD_PLUGIN_DIRS")) {
		args = append(args, "-plugin-dir="+dir)
	}
	if len(args) == 1 {
		t.Fatal("HELMGUARD_PLUGIN_DIRS is not set: use conformance/run")
	}
	w.mustRun(t, args...)
}

// plan returns the JSON of a plan.
func (w workspace) plan(t *testing.T) (string, error) {
	if _, err := w.run(t, "plan", "-out=tfplan"); err != nil {
		return "", err
	}
	return w.run(t, "show", "-json", "tfplan")
}

func requirement(provider, version string) string {
	return fmt.Sprintf("    %s = {\n      source  = \"registry.terraform.io/hashicorp/%[1]s\"\n      version = %q\n    }\n", provider, version)
}

func settings(requirements ...string) string {
	return "terraform {\n  required_providers {\n" + strings.Join(requirements, "") + "  }\n}\n"
}
