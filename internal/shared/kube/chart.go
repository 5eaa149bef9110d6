package kube

import (
	"regexp"
	"strings"
)

var archiveSuffix = regexp.MustCompile(`(-v?\d+\.\d+\.\d+.*)?\.tgz$`)

// ChartName returns the name in a reference to a chart: without its repository or
// folder, its query, its tag or digest, and the version and suffix of an archive.
func ChartName(reference string) string {
	reference, _, _ = strings.Cut(reference, "?")
	reference = strings.TrimRight(reference, "/")
	name := reference[strings.LastIndexByte(reference, '/')+1:]
	return archiveSuffix.ReplaceAllString(name[:strings.IndexAny(name+":", ":@")], "")
}
