// Package discover finds the files of a tree that may be Helmfile's, by their text alone.
package discover

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/scan"
	"github.com/helmguard/helmguard/internal/shared/source"
)

const (
	// Folder is the one whose files Helmfile runs together.
	Folder = "helmfile.d"
	// TemplateSuffix ends the files that every version renders.
	TemplateSuffix = ".gotmpl"
)

// File may be a state file.
type File struct {
	Path string
	// Includes holds the paths and patterns that it lists as sub-helmfiles or bases, under any condition.
	Includes []string
}

// NewScanner returns one that lists such files.
func NewScanner() *scan.Scanner[File] {
	return &scan.Scanner[File]{
		Reads:    func(name string) bool { return manifest.IsYAML(name) || strings.HasSuffix(name, TemplateSuffix) },
		Describe: describe,
	}
}

// HasDefaultName reports whether Helmfile takes a file without -f.
func HasDefaultName(name string) bool {
	base := strings.TrimSuffix(path.Base(name), TemplateSuffix)
	return base == "helmfile.yaml" || base == "helmfile.yml"
}

var (
	stateKeys = strings.Fields(`apiVersions bases chart commonLabels defaultInherit environments filepath helmBinary helmDefaults helmfiles hooks kubeContext
		kubeVersion kustomizeBinary lockFilePath missingFileHandler missingFileHandlerConfig namespace releases renderedvalues repositories templates values`)
	topKey   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^["']?([\w.-]+)["']?\s*:(\s|$)`) })
	hasChart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(chart|inherit)["']?\s*:|<<\s*:|\{\{`) })
)

func describe(tree fs.FS, name string) (File, bool) {
	data, err := fs.ReadFile(tree, name)
	text, named := source.Text(data), HasDefaultName(name)
	if errors.Is(err, source.ErrTooLarge) || layout.IsScaffold(name) || strings.HasPrefix(path.Base(name), "helmwave") {
		return File{Path: name}, named && err != nil
	}
	if !named && !startsLine(text, "releases") && !startsLine(text, "helmfiles") && (!strings.Contains(name, "helmfile") || !startsLine(text, "bases")) {
		return File{}, false
	}
	file, sections := File{Path: name}, map[string]bool{}
	section, declares := "", false
	for _, line := range source.SplitLines(text) {
		if match := topKey().FindStringSubmatch(line); match != nil {
			section, sections[match[1]] = match[1], true
		}
		switch section {
		case "helmfiles", "bases":
			declares, file.Includes = true, append(file.Includes, pathsIn(path.Dir(name), line)...)
		case "releases":
			declares = declares || hasChart().MatchString(line) || sections["defaultInherit"]
		}
	}
	known := 0
	for key := range sections {
		if slices.Contains(stateKeys, key) {
			known++
		}
	}
	if named {
		// Another tool's file may be named after the program.
		return file, known > 0 || len(sections) < 2
	}
	// Helmfile refuses any other key, but a later version may have more.
	return file, declares && 2*known > len(sections) && !sections["kind"] && !isOfChart(tree, name)
}

// pathsIn returns what may be a path in a line of YAML. It leaves a line with a template to the evaluation.
func pathsIn(dir, line string) (paths []string) {
	if line, _, _ = strings.Cut(line, "#"); strings.Contains(line, "{{") {
		return nil
	}
	for word := range strings.FieldsFuncSeq(line, func(c rune) bool { return strings.ContainsRune(" \t,[]{}\"'", c) }) {
		if word != "-" && !strings.ContainsAny(word, ":=") {
			paths = append(paths, path.Join(dir, word))
		}
	}
	return paths
}

// startsLine reports whether a line starts with a word, which may be quoted.
func startsLine(text []byte, word string) bool {
	for offset := 0; ; {
		i := bytes.Index(text[offset:], []byte(word))
		if i < 0 {
			return false
		}
		before := bytes.TrimRight(text[:offset+i], `"'`)
		if offset += i + len(word); len(before) == 0 || before[len(before)-1] == '\n' {
			return true
		}
	}
}

// isOfChart reports whether a file is a chart's values or one of its templates.
func isOfChart(tree fs.FS, name string) bool {
	dir, _, isTemplate := strings.Cut("/"+name, "/templates/")
	if !isTemplate {
		dir = path.Dir(name)
	}
	return (isTemplate || strings.Contains(path.Base(name), "values")) && source.ID(tree, path.Join(".", dir, install.ChartFile)) != ""
}
