package cli_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/app/cli"
	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/rules"
)

// The tests of this file hold the program to what has been released. They have no
// -update: what fails here breaks a user.
const releasedDir = "testdata/released/"

// released returns the lines of a record, without its comments.
func released(t *testing.T, name string) []string {
	t.Helper()
	lines := slices.DeleteFunc(strings.Split((&folder{t, projectRoot}).read(releasedDir+name), "\n"), func(line string) bool {
		return line == "" || line[0] == '#'
	})
	if len(lines) == 0 {
		t.Fatalf("%s%s is missing or empty", releasedDir, name)
	}
	return lines
}

// stillOffers fails for each line of a record that is not among the offered.
func stillOffers(t *testing.T, name string, offered []string) {
	t.Helper()
	for _, line := range released(t, name) {
		if !slices.Contains(offered, line) {
			t.Errorf("%s%s has %q, which is gone or has changed", releasedDir, name, line)
		}
	}
}

func decodeYAML(t *testing.T, name string, into any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte((&folder{t, projectRoot}).read(name)), into); err != nil {
		t.Fatal(name, err)
	}
}

func commandLines(command *cobra.Command) []string {
	command.InitDefaultHelpCmd()
	command.InitDefaultHelpFlag()
	command.InitDefaultVersionFlag()
	lines := []string{command.CommandPath()}
	for _, flags := range []*pflag.FlagSet{command.LocalFlags(), command.InheritedFlags()} {
		flags.VisitAll(func(f *pflag.Flag) {
			line := fmt.Sprintf("%s --%s %s %q", command.CommandPath(), f.Name, f.Value.Type(), f.DefValue)
			if lines = append(lines, line); f.Shorthand != "" {
				lines = append(lines, line+" -"+f.Shorthand)
			}
		})
	}
	for _, child := range command.Commands() {
		lines = append(lines, commandLines(child)...)
	}
	return lines
}

func TestReleasedCommands(t *testing.T) {
	stillOffers(t, "commands.txt", commandLines(cli.RootCommand()))
}

// withMove returns a repository whose last commit moves shop/db, and adds the files.
func withMove(t *testing.T, message string, files ...string) (f *folder, base, head string) {
	f = newFolder(t)
	base = f.commit("Start", "db.yaml", helmRelease("shop", "db"))
	return f, base, f.commit(message, append([]string{"db.yaml", helmRelease("store", "db")}, files...)...)
}

func TestReleasedExitCodes(t *testing.T) {
	t.Parallel()
	f, _, _ := withMove(t, "Move")
	for _, line := range released(t, "exit-codes.txt") {
		words := strings.Fields(line)
		if got := f.run(nil, words[1:]...); fmt.Sprint(got.code) != words[0] {
			t.Errorf("%s: exit %d, want %s: %s", words[1:], got.code, words[0], got.stderr)
		}
	}
}

func TestReleasedActionAndHooks(t *testing.T) {
	var action struct {
		Inputs, Outputs map[string]struct{ Default string }
	}
	var hooks []struct{ ID string }
	decodeYAML(t, "action.yml", &action)
	decodeYAML(t, ".pre-commit-hooks.yaml", &hooks)
	var lines []string
	for name, input := range action.Inputs {
		lines = append(lines, fmt.Sprintf("input %s %q", name, input.Default))
	}
	for name := range action.Outputs {
		lines = append(lines, "output "+name)
	}
	for _, hook := range hooks {
		lines = append(lines, "hook "+hook.ID)
	}
	stillOffers(t, "action-and-hooks.txt", lines)
}

func TestReleasedRules(t *testing.T) {
	var lines []string
	for _, rule := range rules.All() {
		lines = append(lines, rule.ID+" "+rule.Default.String())
	}
	stillOffers(t, "rules.txt", lines)
}

// keyPaths returns "PATH TYPE" for a JSON value and for all that it holds.
func keyPaths(path string, value json.RawMessage) []string {
	kind := map[byte]string{'{': "object", '[': "array", '"': "string", 't': "boolean", 'f': "boolean", 'n': "null"}[value[0]]
	lines := []string{path + " " + cmp.Or(kind, "number")}
	var object map[string]json.RawMessage
	var array []json.RawMessage
	if json.Unmarshal(value, &object) != nil {
		_ = json.Unmarshal(value, &array) // A scalar holds nothing.
	}
	for key, member := range object {
		lines = append(lines, keyPaths(path+"."+key, member)...)
	}
	for _, item := range array {
		lines = append(lines, keyPaths(path+"[]", item)...)
	}
	return lines
}

func TestReleasedJSON(t *testing.T) {
	t.Parallel()
	var lines []string
	add := func(name string, got result) {
		if json.Valid([]byte(got.stdout)) {
			lines = append(lines, keyPaths(name, json.RawMessage(got.stdout))...)
		}
	}
	for _, name := range released(t, "json-cases.txt") {
		c, err := casefile.Load(projectRoot + "/testdata/cases/" + name + ".txtar")
		if err != nil {
			t.Fatal(err)
		}
		dir := unpack(t, c)
		add("check", run(t, dir, checkArgs(c)...))
		add("sarif", run(t, dir, checkArgs(c, "--format=sarif")...))
		add("gitlab", run(t, dir, checkArgs(c, "--format=gitlab")...))
		add("list", run(t, dir, "list", "--format=json"))
		add("history", run(t, dir, "history", "--format=json"))
	}
	f, _, head := withMove(t, "Move")
	add("check", f.run(nil, "check", "--base=HEAD", "--format=json"))
	add("history", f.checkout(head, 1).run(nil, "history", "--format=json"))
	add("fix", f.run(nil, "fix", "--base=HEAD~1", "--format=json"))
	add("accept", f.run(nil, "accept", "--base=HEAD~1", "--format=json"))
	stillOffers(t, "json.txt", lines)
}

// configLines gives each value of a configuration under its key in the file.
func configLines(c *config.Config) []string {
	var lines []string
	add := func(key string, value any) { lines = append(lines, fmt.Sprintf("%s %q", key, value)) }
	for _, name := range config.Names {
		add("file", name)
	}
	add("ignore", c.Ignore)
	for id, severity := range c.Rules.Severities {
		add("rules."+id, severity)
	}
	for id, isOff := range c.Rules.Off {
		if isOff {
			add("rules."+id, "off")
		}
	}
	add("replace", c.Standing.Replace)
	add("protect", c.Standing.Protect)
	add("stateless", c.Standing.Stateless)
	add("flux.vars", c.Flux.Vars)
	add("flux.version", c.Flux.Version)
	for _, root := range c.Flux.Roots {
		add("flux.roots[].name", root.Name)
		add("flux.roots[].path", root.Path)
		add("flux.roots[].source", root.Source)
		add("flux.roots[].vars", root.Vars)
		add("flux.roots[].version", root.Version)
	}
	for _, root := range c.Terraform.Roots {
		add("terraform.roots[].path", root.Path)
		add("terraform.roots[].varFiles", root.VarFiles)
	}
	return lines
}

func TestReleasedConfiguration(t *testing.T) {
	c, err := config.Parse("config.yaml", []byte(strings.Join(released(t, "config.yaml"), "\n")))
	if err != nil || c.Flux == nil || c.Terraform == nil {
		t.Fatal(c, err)
	}
	stillOffers(t, "config.txt", configLines(c))
}

func TestReleasedAcknowledgements(t *testing.T) {
	t.Parallel()
	var forms map[string]struct{ File, Text, Message, Description, Flag, Reason string }
	if decodeYAML(t, releasedDir+"acknowledgements.yaml", &forms); len(forms) == 0 {
		t.Fatal("no forms are recorded")
	}
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, base, head := withMove(t, "Move\n\n"+form.Message, cmp.Or(form.File, "empty"), form.Text)
			payload := fmt.Sprintf(`{"pull_request": {"body": %q, "base": {"sha": %q}, "head": {"sha": %q}}}`, form.Description, base, head)
			args := append([]string{"check", "--base", base, "--format=json"}, strings.Fields(form.Flag)...)
			got := f.run(event(t, "pull_request", head, payload), args...)
			var report struct {
				Findings []struct{ Policy struct{ Kind, Reason string } }
			}
			if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || got.code != 0 || len(report.Findings) != 1 {
				t.Fatalf("exit %d, want 0 with one finding: %s%s", got.code, got.stdout, got.stderr)
			}
			if policy := report.Findings[0].Policy; policy.Kind != "acknowledgement" || policy.Reason != form.Reason {
				t.Errorf("got %+v, want an acknowledgement with the reason %q", policy, form.Reason)
			}
		})
	}
}
