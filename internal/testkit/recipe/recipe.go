// Package recipe reads testdata/recipes, which holds each recipe of the manual's
// guide to keeping data as a txtar file.
//
// The header line "uses: NAME..." names the files of common/ that a recipe starts
// from. N/PATH is a file as step N leaves it, where 0 is the start and an empty
// file is a deleted one. N/commands is what a step runs by hand. The header line
// "hasty: RULE SEVERITY OUTCOME" is the finding for making the change in one merge.
package recipe

import (
	"maps"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/tools/txtar"
)

// Files maps paths to contents.
type Files = map[string][]byte

// Step is a merge, or shell commands that leave the files as they were.
type Step struct {
	Files    Files
	Commands string
}

// Recipe is a change that keeps its data.
type Recipe struct {
	Name string
	// Steps starts with what is deployed.
	Steps []Step
	// HastyFinding is RULE SEVERITY OUTCOME for the merge of [Recipe.Hasty].
	HastyFinding string
}

var acknowledgement = regexp.MustCompile(`# helmguard:replace .*\n`)

// Hasty returns the files of the last step without acknowledgements. Merged
// straight onto the start, they make the change with nothing protected.
func (r Recipe) Hasty() Files {
	files := Files{}
	for name, data := range r.Steps[len(r.Steps)-1].Files {
		files[name] = acknowledgement.ReplaceAll(data, nil)
	}
	return files
}

// Load reads the recipes of a folder.
func Load(dir string) ([]Recipe, error) {
	names, _ := filepath.Glob(filepath.Join(dir, "*.txtar"))
	var recipes []Recipe
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			return nil, err
		}
		start, err := Common(dir, strings.Fields(header(archive, "uses"))...)
		if err != nil {
			return nil, err
		}
		recipes = append(recipes, Recipe{
			Name: strings.TrimSuffix(filepath.Base(name), ".txtar"), Steps: steps(start, archive.Files), HastyFinding: header(archive, "hasty"),
		})
	}
	return recipes, nil
}

// Common lays the named archives of a folder's common/ over each other.
func Common(dir string, names ...string) (Files, error) {
	files := Files{}
	for _, name := range names {
		archive, err := txtar.ParseFile(filepath.Join(dir, "common", name+".txtar"))
		if err != nil {
			return nil, err
		}
		for _, file := range archive.Files {
			put(files, file.Name, file.Data)
		}
	}
	return files, nil
}

func header(archive *txtar.Archive, key string) string {
	_, rest, _ := strings.Cut(string(archive.Comment), "\n"+key+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

func steps(start Files, files []txtar.File) []Step {
	all, current := []Step{{Files: start}}, "0"
	for _, file := range files {
		number, path, _ := strings.Cut(file.Name, "/")
		if number != current {
			all, current = append(all, Step{Files: maps.Clone(all[len(all)-1].Files)}), number
		}
		if step := &all[len(all)-1]; path == "commands" {
			step.Commands = string(file.Data)
		} else {
			put(step.Files, path, file.Data)
		}
	}
	return all
}

func put(files Files, path string, data []byte) {
	if files[path] = data; len(data) == 0 {
		delete(files, path)
	}
}
