package cli_test

import (
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/app/cli"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

var (
	backticked = regexp.MustCompile("`([^`]+)`")
	// notCode matches commands, flags, single words that only name a setting, and Helm's annotation, which goes wherever the chart takes it.
	notCode = regexp.MustCompile(`^(?:(?:helmguard|helm|flux|kubectl|terraform|tofu|pulumi|argocd|helmfile|terragrunt|git) |--|[\w.:/-]+$|helm.sh/resource-policy: keep$)`)
	// bareBlock is HCL outside backticks, where the test would miss it.
	bareBlock      = regexp.MustCompile(`\b(?:moved|removed|import|lifecycle) \{`)
	entryHeading   = regexp.MustCompile(`^(?:error|warning|note) [a-z-]+  (.+?)(?::\d+)*(?:  |\n)`)
	printedComment = regexp.MustCompile(`^    (\S+ helmguard:replace .*)`)
)

func parseHCL(text string) error {
	if _, problems := hclsyntax.ParseConfig([]byte(text+"\n"), "pasted.tf", hcl.InitialPos); problems.HasErrors() {
		return problems
	}
	return nil
}

// parseYAML asks for a mapping, since nearly any text is a YAML scalar.
func parseYAML(text string) error {
	var mapping map[string]any
	return yaml.Unmarshal([]byte(text), &mapping)
}

// parseAny takes either syntax, since a handover gives steps for two tools.
func parseAny(text string) error {
	if asHCL := parseHCL(text); asHCL != nil {
		if asYAML := parseYAML(text); asYAML != nil {
			return errors.Join(asHCL, asYAML)
		}
	}
	return nil
}

func TestSnippetsParseWhenPasted(t *testing.T) {
	eachCase(t, func(t *testing.T, c *casefile.Case) {
		if c.Refusal != "" || len(c.Wants) == 0 {
			t.Skip("the case has no finding")
		}
		f := &folder{t, unpack(t, c)}
		got := f.run(nil, checkArgs(c, "--output=text=.git/report")...)
		var document struct {
			Findings []struct {
				Rule, Tool, Remedy string
				Location           struct{ Path string }
			}
		}
		if err := json.Unmarshal([]byte(got.stdout), &document); err != nil {
			t.Fatalf("exit %d without JSON: %s", got.code, got.stderr)
		}
		for _, found := range document.Findings {
			parse := parseYAML
			if (found.Rule == "owner-changed" || found.Rule == "namespace-deleted") && mixesTools(c) {
				parse = parseAny
			} else if found.Tool == "terraform" {
				parse = parseHCL
			}
			for _, match := range backticked.FindAllStringSubmatch(found.Remedy, -1) {
				if err := parse(match[1]); err != nil && !notCode.MatchString(match[1]) {
					t.Errorf("%s in %s advises %s: %v", found.Rule, found.Location.Path, match[0], err)
				}
			}
			if prose := backticked.ReplaceAllString(found.Remedy, ""); bareBlock.MatchString(prose) || strings.Contains(prose, "`") {
				t.Errorf("%s has code outside a pair of backticks: %s", found.Rule, found.Remedy)
			}
		}
		f.pasteComments(c, f.read(".git/report"))
	})
}

// pasteComments puts each acknowledgement that a text report prints at the top of
// the file that its entry names. The file must still parse, and the comment count.
func (f *folder) pasteComments(c *casefile.Case, report string) {
	var pasted []string
	name := ""
	for line := range strings.Lines(report) {
		if heading := entryHeading.FindStringSubmatch(line); heading != nil {
			name = heading[1]
		} else if comment := printedComment.FindStringSubmatch(line); comment != nil {
			parse, before := parserOf(name), f.read(name)
			f.write(name, comment[1]+"\n"+before)
			if err := parse(f.read(name)); err != nil && parse(before) == nil {
				f.t.Errorf("%s does not parse with %q: %v", name, comment[1], err)
			}
			pasted = append(pasted, comment[1])
		}
	}
	if pasted == nil {
		return
	}
	again := f.command("check", c.Args, "--base=HEAD~1")
	for _, comment := range pasted {
		if again.code == cli.ExitFailure || strings.Contains(again.stdout, "    "+comment+"\n") {
			f.t.Errorf("%q was pasted in vain:\n%s%s", comment, again.stdout, again.stderr)
		}
	}
}

// parserOf returns a parser that takes anything for a program's source.
func parserOf(name string) func(string) error {
	switch path.Ext(name) {
	case ".tf", ".tofu", ".tfvars", ".hcl":
		return parseHCL
	case ".yaml", ".yml":
		return parseYAML
	case ".json":
		return func(text string) error { return json.Unmarshal([]byte(text), new(any)) }
	default:
		return func(string) error { return nil }
	}
}

func mixesTools(c *casefile.Case) bool {
	has := map[string]bool{}
	for _, files := range []map[string][]byte{c.Base, c.Head} {
		for name := range files {
			has[path.Ext(name)] = true
		}
	}
	return has[".tf"] && has[".yaml"]
}
