//go:build conformance

package conformance

import (
	"encoding/base64"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/parsers/terraform"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of TestTerraformExpressions")
	seeds     = flag.Uint64("seeds", 4, "the number of its seeds")
)

const expressionsPerSeed = 500

// probes show a value X, and as much of its type as an expression can see.
var probes = []string{
	`X`,
	`[X == try(tolist(X), 0), X == try(toset(X), 0), X == try(tomap(X), 0)]`,
	`X == jsondecode(jsonencode(X))`,
	`[try(concat(X, tolist([1])), 0), try(lookup(X, "none", 1), 0), try(coalesce(X, 1), 0)]`,
}

// The answers that are no value.
const (
	refused = "refused"
	unknown = "unknown"
)

// sample is one expression, with an answer to each probe.
type sample struct {
	expression string
	// unknowns is set if it may use variables that only Terraform is given.
	unknowns bool
}

// tally counts expressions, and those of which helmguard knows the value or the failure.
type tally struct{ all, known int }

func (c tally) share() float64 { return float64(c.known) / float64(c.all) }

// TestTerraformExpressions compares random expressions with `terraform console`. Helmguard may say
// unknown, and never anything else. Where the versions differ, it may agree with `tofu console` instead.
func TestTerraformExpressions(t *testing.T) {
	var values, failures, withUnknowns tally
	usable := supported(t, generic)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		g := newGenerator(seed, usable)
		samples := make([]sample, expressionsPerSeed)
		for i := range samples {
			samples[i].unknowns = i%4 == 0
			samples[i].expression = g.expression('A', place{depth: 1 + g.IntN(4), unknowns: samples[i].unknowns})
		}
		theirs := consoleAnswers(t, "terraform", g, samples)
		// Inside try helmguard looks for every failure, and outside it evaluates only what it needs.
		inside, outside := ourAnswers(t, g, samples, guarded), ourAnswers(t, g, samples, "[%s]")
		for i, sample := range samples {
			agrees := func(theirs []string) bool {
				return (theirs[0] == refused || agree(outside[i], theirs, sample.unknowns)) && (sample.unknowns || agree(inside[i], theirs, false))
			}
			if !agrees(theirs[i]) {
				if tofu := consoleAnswers(t, "tofu", g, samples[i:i+1])[0]; !agrees(tofu) {
					t.Errorf("seed %d: %s\n%sterraform:   %q\ntofu:        %q\ninside try:  %q\noutside try: %q",
						seed, sample.expression, g.describe(sample.expression), theirs[i], tofu, inside[i], outside[i])
				}
			}
			switch {
			case theirs[i][0] != refused && sample.unknowns:
				withUnknowns.add(outside[i][:1])
			case theirs[i][0] != refused:
				values.add(append(outside[i], inside[i]...))
			case !sample.unknowns:
				failures.add(inside[i])
			}
		}
	}
	t.Logf("known: %d of %d values with their types, %d of %d failures, %d of %d values that may use unknowns",
		values.known, values.all, failures.known, failures.all, withUnknowns.known, withUnknowns.all)
	if values.share() < 0.95 || failures.share() < 0.9 || withUnknowns.share() < 0.4 || values.all < failures.all {
		t.Error("too few answers are known for the comparison to mean much")
	}
}

func (c *tally) add(answers []string) {
	if c.all++; !slices.Contains(answers, unknown) {
		c.known++
	}
}

// agree compares the answers to the probes. With unknowns only the value counts, since the other probes use try.
func agree(ours, theirs []string, unknowns bool) bool {
	for i := range ours {
		if ours[i] != theirs[i] && ours[i] != unknown && theirs[i] != unknown && (!unknowns || !strings.Contains(probes[i], "try")) {
			return false
		}
	}
	return true
}

// guarded has a second try, which catches a panic of the first.
const guarded = "try(try([%s]), [])"

// configuration has a local for each expression, and returns an expression for each answer.
func configuration(g *generator, samples []sample, wrapper string) (text string, answers []string) {
	var locals strings.Builder
	for i, sample := range samples {
		fmt.Fprintf(&locals, "  e%d = "+wrapper+"\n", i, sample.expression)
		for _, probe := range probes {
			// Base64 spares reading the console's escapes.
			probe = strings.ReplaceAll(probe, "X", fmt.Sprintf("local.e%d[0]", i))
			answers = append(answers, fmt.Sprintf("try(base64encode(jsonencode(%s)), %q)", probe, base64.StdEncoding.EncodeToString([]byte(refused))))
		}
	}
	const fixed = "  template = \"$${name}!\"\n  unwrapped = \"$${a}\"\n  file = \"data/text.txt\"\n"
	return g.declarations.String() + "locals {\n" + fixed + locals.String() + "}\n", answers
}

func decoded(answer string) string {
	if text, err := base64.StdEncoding.DecodeString(answer); err == nil && answer != "" {
		return string(text)
	}
	return unknown
}

func consoleAnswers(t *testing.T, program string, g *generator, samples []sample) [][]string {
	t.Helper()
	text, answers := configuration(g, samples, guarded)
	w := newWorkspace(t, program, t.TempDir())
	writeFiles(t, w.dir, sampleFiles)
	writeFiles(t, w.dir, map[string]string{
		"main.tf": text + "locals {\n  answers = [\n" + strings.Join(answers, ",\n") + "]\n}\n", "terraform.tfvars": g.arguments.String(),
	})
	w.stdin = "local.answers\n"
	lines := strings.Split(strings.TrimSpace(w.mustRun(t, "console")), "\n")
	// Warnings may come before the list.
	if lines = lines[max(0, slices.Index(lines, "[")):]; len(lines) != len(answers)+2 {
		t.Fatalf("%s console prints %d lines for %d answers, from %q", program, len(lines), len(answers), lines[:min(len(lines), 20)])
	}
	for i := range answers {
		answers[i] = decoded(strings.Trim(lines[i+1], ` ",`))
	}
	return slices.Collect(slices.Chunk(answers, len(probes)))
}

// ourAnswers makes each answer the name of a release.
func ourAnswers(t *testing.T, g *generator, samples []sample, wrapper string) [][]string {
	t.Helper()
	text, answers := configuration(g, samples, wrapper)
	var releases strings.Builder
	for i, answer := range answers {
		fmt.Fprintf(&releases, "resource \"helm_release\" \"a%d\" {\n  name = %s\n}\n", i, answer)
	}
	dir := t.TempDir()
	writeFiles(t, dir, sampleFiles)
	writeFiles(t, dir, map[string]string{"main.tf": text + releases.String() + "terraform {\n  backend \"local\" {}\n}\n"})
	inventory := new(terraform.Parser).List(os.DirFS(dir), nil, terraform.Options{})
	if len(inventory.Releases) != len(answers) {
		t.Fatalf("helmguard has %d of %d answers: %v", len(inventory.Releases), len(answers), inventory.Gaps)
	}
	for _, r := range inventory.Releases {
		i, err := strconv.Atoi(strings.TrimPrefix(r.Owner, "helm_release.a"))
		must(t, err)
		name, _ := r.Name.Text()
		answers[i] = decoded(name)
	}
	return slices.Collect(slices.Chunk(answers, len(probes)))
}
