package source

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// fetchedPrefix starts every [release.FetchedDir].
const fetchedPrefix = ".git/"

// IsFetched reports whether a path lies in the files of another repository.
func IsFetched(name string) bool { return strings.HasPrefix(name, fetchedPrefix) }

// CutFetched splits a path into its [release.FetchedDir], which is "" for one of this repository, and the rest.
func CutFetched(name string) (dir, rest string) {
	if !IsFetched(name) {
		return "", name
	}
	if i := strings.IndexByte(name[len(fetchedPrefix):], '/'); i >= 0 {
		return name[:len(fetchedPrefix)+i], name[len(fetchedPrefix)+i+1:]
	}
	return name, "."
}

// FetchedDirOf returns the [release.FetchedDir] that a path lies in, or "".
func FetchedDirOf(name string) string {
	dir, _ := CutFetched(name)
	return dir
}

// VersionInURL matches what a bump changes in the path of a URL.
var VersionInURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0-9a-f]{40}|v?\d+(\.\d+)+(-[a-z]+\.?\d+)?`) })

// Unversioned returns what is equal for one file in all versions of a source.
func Unversioned(name string) string {
	dir, rest := CutFetched(name)
	if dir == "" {
		return name
	}
	address, _, _ := strings.Cut(dir, "@")
	return VersionInURL().ReplaceAllString(address, "*") + "/" + rest
}

var fetchedInText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\B\.git/([\w.~%+-]+@[\w.~%+-]*)(/?)`) })

// ShowFetched spells each path of another repository in a text as ADDRESS@VERSION//PATH.
func ShowFetched(text string) string {
	if !strings.Contains(text, fetchedPrefix) {
		return text
	}
	return fetchedInText().ReplaceAllStringFunc(text, func(match string) string {
		parts := fetchedInText().FindStringSubmatch(match)
		name, err := url.QueryUnescape(parts[1])
		if err != nil {
			return match
		}
		return name + parts[2] + parts[2]
	})
}
