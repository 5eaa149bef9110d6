package layout

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	sampleName  = regexp.MustCompile(`^(_?examples?|samples|fixtures|validation|e2e|test(s|ing|data|envs?|cases?|suites?|[-_.\d].*)?)$`)
	stageName   = regexp.MustCompile(`^(prod|prd|stag|stg|dev|live|qa|uat)`)
	archiveName = regexp.MustCompile(`(?i)(^|/)[_.]?(archived?|archives|attic|deprecated|disabled|graveyard|old|retired|unused)(/|$)`)
)

// Siblings lists the folders in a folder.
type Siblings func(dir string) []string

// Folders returns the Siblings of a whole tree.
func Folders(tree fs.FS) Siblings {
	return func(dir string) (names []string) {
		entries, _ := fs.ReadDir(tree, dir)
		for _, entry := range entries {
			if entry.IsDir() {
				names = append(names, entry.Name())
			}
		}
		return names
	}
}

// SampleFolder returns the folder of examples or tests that a root lies in, or "". A folder
// named test is a stage if it lies beside one named prod. It also is one below the top of
// the repository if the root is declared, as by a backend. A folder in clusters is a cluster.
func SampleFolder(root string, declared bool, siblings Siblings) string {
	parts := strings.Split(root, "/")
	for i, part := range parts {
		if !sampleName.MatchString(part) || i > 0 && parts[i-1] == "clusters" {
			continue
		}
		mayBeStage := strings.HasPrefix(part, "test") && part != "testdata" || part == "e2e"
		if mayBeStage && (i > 0 && declared || slices.ContainsFunc(siblings(path.Join(".", path.Join(parts[:i]...))), stageName.MatchString)) {
			continue
		}
		return path.Join(parts[:i+1]...)
	}
	return ""
}

// IsArchived reports whether a folder, or one above it, is named as a place for what is no longer used.
func IsArchived(dir string) bool { return archiveName.MatchString(dir) }
