// Package layout tells what the names and the text of a repository say about its parts:
// which stage a folder is for, and what is a sample, an archive or another tool's template.
package layout

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	word   = regexp.MustCompile(`[a-z]+|\d+`)
	stages = map[string]string{
		"prod": "prod", "production": "prod", "prd": "prod", "preprod": "preprod", "preproduction": "preprod", "nonprod": "nonprod",
		"staging": "staging", "stage": "staging", "stg": "staging", "dev": "dev", "development": "dev", "test": "test", "testing": "test",
		"qa": "qa", "uat": "uat", "integration": "integration", "sandbox": "sandbox",
	}
)

// Words splits a name, and spells each stage in one way.
func Words(name string) []string {
	words := word.FindAllString(strings.ToLower(name), -1)
	for i, w := range words {
		words[i] = cmp.Or(stages[w], w)
	}
	return words
}

// OtherStages reports whether the [Words] of two names both say a stage, and share none.
func OtherStages(a, b []string) bool {
	isStage := func(w string) bool { return stages[w] != "" }
	return slices.ContainsFunc(a, isStage) && slices.ContainsFunc(b, isStage) &&
		!slices.ContainsFunc(a, func(w string) bool { return isStage(w) && slices.Contains(b, w) })
}
