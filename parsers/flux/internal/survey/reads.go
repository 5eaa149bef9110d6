package survey

import (
	"bytes"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/parsers/flux/internal/manifest"
)

// Field is the first two steps of a path in an object. An empty step stands for
// every step, so the zero Field covers the whole object.
type Field [2]string

// Covers reports whether a path may lie in the field.
func (f Field) Covers(steps []string) bool {
	for i, step := range f {
		if step != "" && i < len(steps) && steps[i] != step {
			return false
		}
	}
	return true
}

func fieldOf(path, separator string) Field {
	var field Field
	for i, step := range strings.SplitN(strings.TrimPrefix(path, separator), separator, len(field)+1) {
		if i == len(field) || strings.ContainsAny(step, `*[$&|>~\`) {
			break
		}
		field[i] = step
	}
	return field
}

// Patches may be text inside text, where quotes and line ends are escaped.
var patterns = sync.OnceValue(func() (p struct{ fieldPath, readingOp, pointer, selectingPath *regexp.Regexp }) {
	p.fieldPath = regexp.MustCompile(`^[\\"']*\s*:\s*[\\"']*([^\s\\"',}]*)`)
	p.readingOp = regexp.MustCompile(`^[\\"']*\s*:\s*[\\"']*(copy|move|test|[*&$])`)
	p.pointer = regexp.MustCompile(`(?:from|path)[\\"']*\s*:\s*[\\"']*([^\s\\"',}]*)`)
	p.selectingPath = regexp.MustCompile(`[^\s\\"',\[]*\[[^\s\]=]*=`)
	return p
})

// readsOf finds the fields whose values a file may copy elsewhere or test: those
// of replacements, vars and JSON patches.
func readsOf(text []byte) []Field {
	var fields []Field
	add := func(field Field) {
		if !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	// Both spellings of fieldPath are in use. Its tail is the quicker to search for.
	hasTargets := false
	for _, key := range []string{"dPath", "dpath"} {
		for rest := range after(text, key) {
			hasTargets = hasTargets || bytes.HasPrefix(rest, []byte("s"))
			if match := patterns().fieldPath.FindSubmatch(rest); match != nil {
				add(fieldOf(string(match[1]), "."))
			}
		}
	}
	if hasTargets {
		// A target such as spec.list.[key=value] depends on values too.
		for _, match := range patterns().selectingPath.FindAll(text, -1) {
			add(fieldOf(string(match), "."))
		}
	}
	if hasReadingOperation(text) {
		for _, match := range patterns().pointer.FindAllSubmatch(text, -1) {
			if pointer := string(match[1]); pointer == "" || strings.ContainsAny(pointer[:1], "/*&$") {
				add(fieldOf(pointer, "/"))
			}
		}
	}
	return fields
}

func hasReadingOperation(text []byte) bool {
	for rest := range after(text, "op") {
		if len(rest) > 0 && bytes.IndexByte([]byte(`:"' \`), rest[0]) >= 0 && patterns().readingOp.Match(rest) {
			return true
		}
	}
	return false
}

// after yields a short stretch of the text behind each occurrence of a key.
func after(text []byte, key string) iter.Seq[[]byte] {
	const stretch = 300
	return func(yield func([]byte) bool) {
		for found := true; found; {
			if _, text, found = bytes.Cut(text, []byte(key)); found && !yield(text[:min(len(text), stretch)]) {
				return
			}
		}
	}
}

// namesUnsurveyedPatch reports whether a kustomization takes a patch or a
// replacement from a file that a survey does not read.
func namesUnsurveyedPatch(text string) bool {
	for rest := range after([]byte(text), "path") {
		match := patterns().fieldPath.FindSubmatch(rest)
		if match == nil {
			continue
		}
		if name := string(match[1]); !strings.HasPrefix(name, "/") && path.Ext(path.Base(name)) != "" && !manifest.IsYAML(name) {
			return true
		}
	}
	return false
}

// Embeds reports whether one of the file's generators may take a file of this name as text.
func (f *Facts) Embeds(name string) bool {
	if !strings.Contains(f.Text, "Generator") || !strings.Contains(f.Text, name) {
		return false
	}
	found := false
	for _, doc := range manifest.Parse([]byte(f.Text)).Docs {
		doc.Walk(func(key string, scalar manifest.Node) {
			key = strings.ToLower(key)
			found = found || (key == "files" || key == "envs" || key == "env") && strings.HasSuffix(scalar.Value, name)
		})
	}
	return found
}
