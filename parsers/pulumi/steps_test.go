package pulumi_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/parsers/pulumi"
	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// This file writes previews in the shape of the recorded ones under testdata/cases.

const (
	prefix      = "urn:pulumi:prod::shop::"
	releaseURN  = prefix + "kubernetes:helm.sh/v3:Release::"
	providerURN = prefix + "pulumi:providers:kubernetes::"
	stackURN    = prefix + "pulumi:pulumi:Stack::shop-prod"
	unknown     = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
	secret      = "[secret]"
	token       = "example-deployer-token"
)

type object map[string]any

// with returns a copy with further members, given as names and values in turn.
func (o object) with(members ...any) object {
	result := maps.Clone(o)
	for member := range slices.Chunk(members, 2) {
		result[member[0].(string)] = member[1]
	}
	return result
}

func (o object) input(members ...any) object {
	return o.with("inputs", o["inputs"].(object).with(members...))
}

func (o object) on(provider string) object { return o.with("provider", providerURN+provider+"::id") }

func (o object) owning(group string, names ...string) object {
	return o.with("outputs", object{"resourceNames": object{group: names}})
}

func helm(logical, namespace, name string) object {
	return object{
		"urn": releaseURN + logical, "id": namespace + "/" + name, "sourcePosition": "project:///index.js#2,1",
		"inputs": object{"chart": "./charts/store", "name": name, "namespace": namespace},
	}.on("default_4_32_0").owning("PersistentVolumeClaim/v1", name+"-store")
}

func namespace(logical, name string) object {
	return object{
		"urn": prefix + "kubernetes:core/v1:Namespace::" + logical, "id": name, "inputs": object{"metadata": object{"name": name}},
	}.on("default_4_32_0")
}

func provider(logical string, inputs ...any) object {
	return object{"urn": providerURN + logical, "inputs": object{"version": "4.32.0"}.with(inputs...)}
}

func kubeconfig(server, more string) string {
	return "current-context: a\ncontexts: [{name: a, context: {cluster: c}}, {name: b, context: {cluster: c}}]\n" +
		"clusters: [{name: c, cluster: {server: 'https://" + server + ".example.com', " + more + "}}]\n" +
		"users: [{name: u, user: {token: " + token + "}}]\n"
}

func step(op string, old, now object, reasons ...string) object {
	s := object{"op": op, "diffReasons": reasons}
	if old != nil {
		s["urn"], s["oldState"] = old["urn"], old
	}
	if now != nil {
		goal := maps.Clone(now)
		delete(goal, "id")
		delete(goal, "outputs")
		s["urn"], s["newState"] = now["urn"], goal
	}
	if strings.Contains(op, "replace") {
		s["replaceReasons"] = reasons
	}
	return s
}

func same(state object) object   { return step("same", state, state) }
func create(state object) object { return step("create", nil, state) }
func remove(state object) object { return step("delete", state, nil) }

func imported(state object, id string) object {
	return step("import", nil, state.with("importID", id))
}

func diagnostic(severity, urn, message string) object {
	return object{"severity": severity, "urn": urn, "message": message}
}

// hidden stands for a same step that the preview leaves out.
var hidden = object{"op": "hidden"}

// document returns the --json form of steps, diagnostics and configuration.
func document(parts ...object) string {
	steps, diagnostics, config := []object{same(object{"urn": stackURN})}, []object{}, object{}
	sames := 1
	for _, part := range parts {
		switch {
		case part["severity"] != nil:
			diagnostics = append(diagnostics, part)
		case part["op"] == nil:
			config = part
		case part["op"] != "hidden":
			steps = append(steps, part)
		}
		if part["op"] == "same" || part["op"] == "hidden" {
			sames++
		}
	}
	return encode(object{"config": config, "steps": steps, "diagnostics": diagnostics, "changeSummary": object{"same": sames}}, "  ")
}

// events returns the streamed form, which has other names and fewer options.
func events(parts ...object) string {
	lines, config, sames := []object{}, object{}, 0
	for _, part := range parts {
		switch {
		case part["severity"] != nil:
			lines = append(lines, object{"diagnosticEvent": part})
		case part["op"] == nil:
			config = part
		case part["op"] != "hidden":
			metadata := object{"op": part["op"], "urn": part["urn"], "keys": part["replaceReasons"], "diffs": part["diffReasons"]}
			for from, to := range map[string]string{"oldState": "old", "newState": "new"} {
				if state, ok := part[from].(object); ok {
					metadata[to] = state.with("replaceOnChanges", nil, "importID", nil, "pendingReplacement", nil, "sourcePosition", nil, "dependencies", nil)
				}
			}
			lines = append(lines, object{"resourcePreEvent": object{"metadata": metadata}}, object{"resOutputsEvent": object{"metadata": metadata}})
		}
		if part["op"] == "same" || part["op"] == "hidden" {
			sames++
		}
	}
	lines = slices.Insert(lines, 0, object{"preludeEvent": object{"config": config}})
	var text strings.Builder
	for i, line := range append(lines, object{"summaryEvent": object{"resourceChanges": object{"same": sames}}}) {
		text.WriteString(encode(line.with("sequence", i), "") + "\n")
	}
	return strings.ReplaceAll(text.String(), `"`+secret+`"`, `{"4dabf18193072939515e22adb298388d":"1b47061264138c4ac30d75fd1eb44270","ciphertext":"[secret]"}`)
}

func encode(value object, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// tree makes files from paths and contents in turn.
func tree(files ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for file := range slices.Chunk(files, 2) {
		fsys[file[0]] = &fstest.MapFile{Data: []byte(file[1])}
	}
	return fsys
}

func nodeProject(more ...string) fstest.MapFS {
	return tree(append([]string{"Pulumi.yaml", "name: shop\nruntime: nodejs\n", "index.js", "1\n2\n3\n"}, more...)...)
}

func compare(t *testing.T, base, head fstest.MapFS, previews ...string) release.Comparison {
	t.Helper()
	var read []pulumi.Preview
	for _, text := range previews {
		preview, err := pulumi.ReadPreview("preview.json", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		read = append(read, preview)
	}
	comparison, err := new(pulumi.Parser).Compare(release.Trees{Base: base, Head: head, WantUpdates: true}, read...)
	if err != nil {
		t.Fatal(err)
	}
	return comparison
}

func findings(comparison release.Comparison) []release.Finding {
	var all []release.Finding
	keep := func(finding release.Finding, applies bool) {
		if applies {
			all = append(all, finding)
		}
	}
	var settings rules.Settings
	for i := range comparison.Changes {
		keep(settings.Judge(&comparison.Changes[i]))
	}
	for _, problem := range comparison.Failures {
		keep(settings.Failed(problem))
	}
	for _, problem := range comparison.Blind {
		keep(settings.Blind(problem))
	}
	return all
}

// verdicts gives every finding, notes too, as RULE SEVERITY OUTCOME, with the location if asked for.
func verdicts(comparison release.Comparison, located bool) string {
	var all []string
	for _, f := range findings(comparison) {
		verdict := fmt.Sprintf("%s %s %s", f.Rule, f.Severity, f.Outcome)
		if located {
			verdict += " " + f.Location.String()
		}
		all = append(all, verdict)
	}
	return strings.Join(all, "; ")
}
