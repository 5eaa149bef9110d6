package deploy

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// repositoryPath returns the repository's path for one that the program names, or "".
func repositoryPath(p *discover.Project, name string) string {
	if rest, ok := strings.CutPrefix(name, checkoutRoot+"/"); ok {
		return discover.Inside(".", rest)
	}
	return discover.Inside(p.ProgramDir, name)
}

// readFile returns a file of the repository, and null for any other. One that
// cannot be read is an unknown that stays the same while the file does.
func (e *evaluator) readFile(name string) value {
	name = repositoryPath(e.project, name)
	if name == "" {
		return value{}
	}
	resolved, err := source.Resolve(e.project.Tree, name)
	if err != nil {
		return value{}
	}
	data, err := fs.ReadFile(e.project.Tree, resolved)
	content := text(string(source.Text(data)))
	if errors.Is(err, source.ErrLimit) || source.IsEncrypted(data) {
		content = unknownValue(path.Base(name) + "#" + plan.Digest(source.ID(e.project.Tree, resolved)))
	} else if err != nil {
		return value{}
	}
	return content.via(e.noteFile(resolved))
}

func (e *evaluator) noteFile(name string) release.Location {
	if !slices.Contains(e.stack.Files, name) {
		e.stack.Files = append(e.stack.Files, name)
	}
	return release.Location{Path: name, Line: 1}
}

// readAny returns the content of a file whose path is partly unknown: an unknown
// that stays the same while every file does that it could be.
func (e *evaluator) readAny(name value) value {
	const mark = "\x00"
	written := name.Value.String()
	for _, unknown := range name.Value.Unknowns() {
		written = strings.Replace(written, "${"+unknown+"}", mark, 1)
	}
	located := repositoryPath(e.project, written)
	// A file that only head has is for a stack that base could not deploy.
	candidates, inherited := e.baseCandidates[located]
	if pattern := source.Pattern(strings.Split(located, mark)); !inherited && len(pattern) > 1 && !name.Secret {
		fits := pattern.Matcher()
		_ = fs.WalkDir(e.project.Tree, pattern.Dir(), func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && fits(file) != nil && !slices.Contains(e.stack.Files[:e.ownFiles], file) {
				candidates = append(candidates, file)
			}
			return nil
		})
	}
	e.stack.candidates[located] = candidates
	contents := name.canonical()
	var result value
	for _, file := range candidates {
		resolved, _ := source.Resolve(e.project.Tree, file)
		contents += mark + source.ID(e.project.Tree, resolved)
		result = result.via(e.noteFile(file))
	}
	return unknownValue("fn::readFile#"+plan.Digest(contents)).from(result, name)
}

// writtenPath matches the known part of a path that is read or that leaves its folder, and the sign of an unknown one.
var writtenPath = regexp.MustCompile(`(?:fn::(?i:readFile)["']?\s*:\s*["']?([^\s"'$,\]}]*)|(\.\./[^\s"'$,\]}]*))(\$?)`)

// NamedPaths returns the files and folders that a project's text names.
// It is for a program that cannot be evaluated, and so may claim too much.
func NamedPaths(p *discover.Project) []string {
	var paths []string
	files := append(slices.Sorted(maps.Values(p.Stacks)), p.File, cmp.Or(p.Program, path.Join(p.Dir, "Main.yaml")))
	for _, file := range files {
		resolved, err := source.Resolve(p.Tree, file)
		if err != nil {
			continue
		}
		data, _ := fs.ReadFile(p.Tree, resolved)
		for _, match := range writtenPath.FindAllStringSubmatch(string(source.Text(data)), -1) {
			written := match[1] + match[2]
			if match[3] != "" {
				written, _ = path.Split(written)
			}
			if name := discover.Inside(cmp.Or(p.ProgramDir, p.Dir), written); name != "" {
				paths = append(paths, name)
			}
		}
	}
	return paths
}
