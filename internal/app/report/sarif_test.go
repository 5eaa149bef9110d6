package report_test

import (
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

type (
	message struct{ Text string }
	region  struct{ StartLine, StartColumn, EndLine, EndColumn int }
	result  struct {
		RuleID, Level       string
		Message             message
		PartialFingerprints map[string]string
		Locations           []struct {
			PhysicalLocation struct {
				ArtifactLocation struct{ URI string }
				Region           region
			}
		}
		Fixes []struct {
			ArtifactChanges []struct {
				Replacements []struct {
					DeletedRegion   region
					InsertedContent message
				}
			}
		}
	}
	rule struct {
		ID                                      string
		ShortDescription, FullDescription, Help message
	}
	run struct {
		Tool    struct{ Driver struct{ Rules []rule } }
		Results []result
	}
)

func sarifRun(t *testing.T, r *report.Report, opts report.Options) run {
	t.Helper()
	var log struct{ Runs []run }
	if err := json.Unmarshal([]byte(render(t, report.SARIF, r, opts)), &log); err != nil || len(log.Runs) != 1 {
		t.Fatal(log, err)
	}
	return log.Runs[0]
}

func sarifSamples() []*report.Report {
	placeless := release.Finding{Rule: "unused-acknowledgement", Severity: release.Warning, Summary: "Unused.", Fingerprint: "f"}
	reports := []*report.Report{{}, sample(), {Findings: []release.Finding{placeless}}}
	for _, s := range awkward {
		reports = append(reports, everywhere(s))
	}
	return reports
}

func TestSARIFMatchesTheSchema(t *testing.T) {
	file := os.Getenv("HELMGUARD_SARIF_SCHEMA")
	if file == "" {
		t.Skip("set HELMGUARD_SARIF_SCHEMA to the path of sarif-schema-2.1.0.json")
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range sarifSamples() {
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(render(t, report.SARIF, r, report.Options{Rules: rules.All(), Version: "v1.0.0"})))
		if err == nil {
			err = schema.Validate(log)
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func TestSARIFDescribesEveryRule(t *testing.T) {
	described := sarifRun(t, &report.Report{}, report.Options{Rules: rules.All()}).Tool.Driver.Rules
	if len(described) != len(rules.All()) {
		t.Fatalf("%d rules", len(described))
	}
	for i, want := range rules.All() {
		got := described[i]
		if got.ID != want.ID || got.Help.Text != want.Help || got.ShortDescription.Text == "" ||
			got.FullDescription.Text == "" || len(got.FullDescription.Text) > 1024 {
			t.Errorf("%+v", got)
		}
	}
}

func TestSARIFResultsMeetCodeScanning(t *testing.T) {
	for _, r := range sarifSamples() {
		open := slices.DeleteFunc(slices.Clone(r.Findings), func(f release.Finding) bool { return f.Policy != nil })
		results := sarifRun(t, r, report.Options{}).Results
		if results == nil || len(results) != len(open) {
			t.Fatalf("got %d results for %d findings that are not intended", len(results), len(open))
		}
		for i, result := range results {
			at := result.Locations[0].PhysicalLocation
			uri, err := url.Parse(at.ArtifactLocation.URI)
			if err != nil || uri.IsAbs() || uri.Path == "" || open[i].Location.Path != "" && uri.Path != open[i].Location.Path {
				t.Errorf("the URI of %q is %q", open[i].Location.Path, at.ArtifactLocation.URI)
			}
			if g := at.Region; g.StartLine < 1 || g.EndLine != g.StartLine || g.StartColumn < 1 || g.EndColumn <= g.StartColumn {
				t.Errorf("region %+v", g)
			}
			if result.RuleID == "" || result.Level == "" || result.Message.Text == "" || result.PartialFingerprints["helmguard/v1"] == "" ||
				strings.Contains(result.Message.Text, "[x](") {
				t.Errorf("%+v", result)
			}
		}
	}
}

func TestSARIFFixesEqualOurOwn(t *testing.T) {
	for _, text := range []string{"a\né\n", "a\r\né\r\n", "a\né", "a\r\né"} {
		for _, e := range []release.Edit{{Line: 1}, {Line: 1, Remove: 1}, {Line: 2, Remove: 1}, {Line: 3}} {
			e.Path, e.Insert = "f", []string{"x", "y"}
			f := rename()
			f.Fixes[0].Edits = []release.Edit{e}
			opts := report.Options{Head: fstest.MapFS{"f": {Data: []byte(text)}}}
			change := sarifRun(t, &report.Report{Findings: []release.Finding{f}}, opts).Results[0].Fixes[0].ArtifactChanges[0].Replacements[0]
			offset := func(line, column int) int {
				lines := strings.SplitAfter(text, "\n")
				return len(strings.Join(lines[:line-1], "") + string([]rune(lines[line-1])[:column-1]))
			}
			g := change.DeletedRegion
			got := text[:offset(g.StartLine, g.StartColumn)] + change.InsertedContent.Text + text[offset(g.EndLine, g.EndColumn):]
			if want, _ := edit.Apply([]byte(text), f.Fixes[0].Edits); got != string(want) {
				t.Errorf("%+v on %q: got %q, want %q", e, text, got, want)
			}
		}
	}
}
