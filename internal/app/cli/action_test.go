package cli_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/app/cli"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/internal/testkit/server"
)

const projectRoot = "../../.."

// asProgram makes the test binary act as helmguard, for tests that need a process.
const asProgram = "HELMGUARD_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Main())
	}
	m.Run()
}

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []step }
}

type step struct {
	ID  string
	Env map[string]string
}

func readAction(t *testing.T) action {
	var a action
	if err := yaml.Unmarshal([]byte((&folder{t, projectRoot}).read("action.yml")), &a); err != nil || len(a.Inputs) == 0 {
		t.Fatal("cannot read action.yml:", err)
	}
	return a
}

// runAction runs the action's check as the runner would, with the given inputs.
func runAction(t *testing.T, dir string, env []string, inputs map[string]string) (result, string) {
	if _, err := exec.LookPath("bash"); err != nil || runtime.GOOS == "windows" {
		t.Skip("this needs bash")
	}
	a, runner := readAction(t), &folder{t, t.TempDir()}
	script, _ := filepath.Abs(filepath.Join(projectRoot, "action", "check.sh"))
	command := exec.CommandContext(t.Context(), "bash", script)
	command.Dir, command.Env = dir, slices.Concat(casefile.Env(), env)
	for variable, expression := range a.Runs.Steps[slices.IndexFunc(a.Runs.Steps, func(s step) bool { return s.ID == "check" })].Env {
		name := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
		value, given := inputs[name]
		if !given && name != "token" {
			value = a.Inputs[name].Default
		}
		command.Env = append(command.Env, variable+"="+value)
	}
	program, _ := os.Executable()
	command.Env = append(command.Env, asProgram+"=1", "BINARY="+program, "RUNNER_TEMP="+runner.dir, "GITHUB_OUTPUT="+filepath.Join(runner.dir, "outputs"))
	out, _ := command.CombinedOutput()
	return result{code: command.ProcessState.ExitCode(), stdout: string(out)}, runner.read("outputs")
}

func TestAction(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t, "Move the database")
	clone, env := p.checkout(p.merge, 1), event(t, "pull_request", p.merge, p.payload(""))

	got, outputs := runAction(t, clone.dir, env, nil)
	if got.says(t, 1, "::error file=db.yaml"); !regexp.MustCompile(`^errors=1\nwarnings=0\nnotes=0\nsarif=/.*\.sarif\nexit-code=1\n$`).MatchString(outputs) {
		t.Errorf("the outputs are %q", outputs)
	}
	got, _ = runAction(t, clone.dir, env, map[string]string{"replace": "lab/other\r\n\n  shop/*\n", "paths": "db.yaml\n", "output": "json=my report.json", "full": "true"})
	if got.says(t, 0, "::notice file=db.yaml"); clone.read("my report.json") == "" {
		t.Error("the output input wrote nothing")
	}
	got, outputs = runAction(t, clone.dir, env, map[string]string{"base": "$(touch ran)"})
	if got.says(t, 2, "::error title=", "::stop-commands::"); outputs != "exit-code=2\n" || slices.Contains(strings.Fields(clone.git("status", "--short")), "ran") {
		t.Errorf("the outputs are %q, or an input was run", outputs)
	}
}

func TestActionNamesItsCacheByContent(t *testing.T) {
	t.Parallel()
	s := server.New(t)
	module, dir := s.Repository("web", modules...)
	f := change(t, calling("git::"+module+"?ref=v1.0.0", ""), calling("git::"+module+"?ref=v2.0.0", ""))
	key := func(inputs map[string]string) string {
		inputs["base"] = "HEAD~1"
		got, outputs := runAction(t, f.dir, s.Env(), inputs)
		got.says(t, 1, "::error file=main.tf,line=3")
		return regexp.MustCompile(`cache=\w+`).FindString(outputs)
	}
	if first, again := key(map[string]string{"fetch": "true"}), key(map[string]string{"fetch": "true"}); first == "" || first != again {
		t.Errorf("equal downloads give %q and %q", first, again)
	}
	if fromClone := key(map[string]string{"fetch": "true", "source": module + "=" + dir + "\n"}); fromClone != "" {
		t.Errorf("without a download, the output is %q", fromClone)
	}
}

func TestActionCoversEveryFlag(t *testing.T) {
	t.Parallel()
	flags := []string{"paths", "token"}
	for _, match := range regexp.MustCompile(`(?m)^ +(?:-\w, )?--([a-z-]+)`).FindAllStringSubmatch(run(t, ".", "check", "--help").stdout, -1) {
		if match[1] != "help" {
			flags = append(flags, match[1])
		}
	}
	slices.Sort(flags)
	if inputs := slices.Sorted(maps.Keys(readAction(t).Inputs)); !slices.Equal(inputs, flags) {
		t.Errorf("the inputs are %v, and the flags %v", inputs, flags)
	}
	root := &folder{t, projectRoot}
	for _, name := range flags {
		variable := "INPUT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		passed := strings.Contains(root.read("action.yml"), fmt.Sprintf("%s: ${{ inputs.%s }}", variable, name)) && strings.Contains(root.read("action/check.sh"), variable)
		if !passed && name != "token" || !strings.Contains(root.read("docs/setup.md"), "`"+name+"`") {
			t.Errorf("the input %s is not passed on, or not in the manual", name)
		}
	}
}

// TestWorkflows lints the project's workflows and those in the manual. The
// action is made a local one, so that their inputs and outputs are checked too.
func TestWorkflows(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not installed")
	}
	root, f := &folder{t, projectRoot}, newFolder(t)
	f.write("action.yml", root.read("action.yml"))
	published := regexp.MustCompile(`OWNER/helmguard@\S+`)
	block := regexp.MustCompile("(?s)\n```ya?ml\n(.*?\n)```")
	for _, pattern := range []string{".github/workflows/*", "README.md", "docs/*.md"} {
		names, _ := filepath.Glob(filepath.Join(projectRoot, pattern))
		for _, name := range names {
			text := root.read(strings.TrimPrefix(filepath.ToSlash(name), projectRoot))
			samples := [][]string{{text, text}}
			if strings.HasSuffix(name, ".md") {
				samples = block.FindAllStringSubmatch(text, -1)
			}
			for i, sample := range samples {
				if workflow := asWorkflow(sample[1]); workflow != "" {
					f.write(fmt.Sprintf(".github/workflows/%s-%d.yaml", filepath.Base(name), i+1), published.ReplaceAllString(workflow, "./"))
				}
			}
		}
	}
	command := exec.CommandContext(t.Context(), "actionlint")
	command.Dir = f.dir
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}

// asWorkflow completes a sample that is only a list of steps. It returns "" for other YAML.
func asWorkflow(sample string) string {
	switch {
	case strings.Contains(sample, "\njobs:\n"):
		return sample
	case strings.HasPrefix(strings.TrimSpace(sample), "- ") && strings.Contains(sample, "uses: "):
		return "on: push\njobs:\n  sample:\n    runs-on: ubuntu-latest\n    steps:" + strings.ReplaceAll("\n"+sample, "\n", "\n      ")
	default:
		return ""
	}
}
