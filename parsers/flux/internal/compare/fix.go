package compare

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// setting is a field below a HelmRelease's spec, with its new value.
type setting struct {
	path  []string
	value string
}

// pin returns the fix that writes out the defaults which a change has shifted.
// There is none where the author set or deleted the field, as that would only
// undo the edit, or where the old object uninstalls the release regardless.
func (d *clusterDiff) pin(ch *change) []release.Fix {
	before, after := ch.before, ch.after
	harmless := ch.Converted || before.Ref == after.Ref || before.Suspended()
	if !harmless || after.IsOperator() || ch.Unresolved != 0 || ch.Differs.Has(release.Cluster|release.StorageDriver) {
		return nil
	}
	fields := ch.Differs
	if fields.Has(release.Namespace) && after.Spec().Text("releaseName") == "" {
		// targetNamespace puts a prefix on the default name.
		fields |= release.Name
	}
	var settings []setting
	var words []string
	for _, pinned := range []struct {
		field release.Field
		key   string
	}{{release.Name, "releaseName"}, {release.Namespace, "targetNamespace"}, {release.StorageNamespace, "storageNamespace"}} {
		if !fields.Has(pinned.field) {
			continue
		}
		old, known := before.Value(pinned.field).Text()
		if !known || after.Spec().Get(pinned.key).Node != nil || before.Spec().Get(pinned.key).Exists() && !ch.Converted {
			return nil
		}
		settings, words = append(settings, setting{[]string{pinned.key}, old}), append(words, pinned.key+" to "+old)
	}
	return d.setFields(after, "pin "+strings.Join(words, " and "), settings...)
}

// setFields returns the fix that adds fields to a release's own document, in its style.
func (d *clusterDiff) setFields(r *deploy.Release, description string, settings ...setting) []release.Fix {
	if r.Doc == nil || !kinds.Of(r.Doc.Meta).IsRelease() || r.Doc.Get("sops").Exists() || source.IsFetched(r.Path) {
		return nil
	}
	lines := d.causes.File(r.Path).Head
	// All settings of one fix go into one mapping.
	key, mapping := r.Doc.Entry("spec")
	rest := func(s setting) []string { return s.path }
	if first := settings[0].path; len(first) > 1 && mapping.Get(first[0]).Node != nil {
		key, mapping = mapping.Entry(first[0])
		rest = func(s setting) []string { return s.path[1:] }
	}
	if !mapping.IsMapping() || mapping.Line < key.Line || mapping.Line > len(lines) || mapping.Get(rest(settings[0])...).Node != nil {
		return nil
	}
	edit := release.Edit{Path: r.Path, Line: key.Line + 1}
	if mapping.Style&yaml.FlowStyle != 0 {
		line := []rune(lines[mapping.Line-1])
		if mapping.Column > len(line) || line[mapping.Column-1] != '{' {
			return nil
		}
		var entries []string
		for _, s := range settings {
			entries = append(entries, flowEntry(rest(s), s.value, key.Style != 0)+",")
		}
		tail := strings.TrimSpace(string(line[mapping.Column:]))
		edit.Line, edit.Remove = mapping.Line, 1
		edit.Insert = []string{strings.TrimRight(string(line[:mapping.Column])+strings.Join(entries, " ")+" "+tail, " ")}
		return []release.Fix{{Description: description, Edits: []release.Edit{edit}}}
	}
	indent := indentBelow(lines, key)
	for _, s := range settings {
		for depth, name := range rest(s) {
			edit.Insert = append(edit.Insert, strings.Repeat(" ", indent+depth*(indent-key.Column+1))+name+":")
		}
		edit.Insert[len(edit.Insert)-1] += " " + scalar(s.value)
	}
	return []release.Fix{{Description: description, Edits: []release.Edit{edit}}}
}

// indentBelow returns the indentation of the first line with content under a key.
func indentBelow(lines []string, key yamlnode.Node) int {
	for _, line := range lines[min(key.Line, len(lines)):] {
		if text := strings.TrimLeft(line, " "); text != "" && text[0] != '#' {
			return len(line) - len(text)
		}
	}
	return key.Column + 1
}

func flowEntry(path []string, value string, quoted bool) string {
	key, text := path[0], scalar(value)
	if quoted {
		key, text = strconv.Quote(key), strconv.Quote(value)
	}
	if len(path) > 1 {
		text = "{" + flowEntry(path[1:], value, quoted) + "}"
	}
	return fmt.Sprintf("%s: %s", key, text)
}

// scalar quotes a name that YAML would take for a number or a boolean.
func scalar(value string) string {
	// A string always marshals.
	text, _ := kubeyaml.Marshal(value)
	return strings.TrimSpace(string(text))
}
