package gotemplate

import "strings"

// CutSlug shortens a slug at the end of a word, as gosimple/slug does by a setting for the whole process.
func CutSlug(slug string, longest int) string {
	if len(slug) <= longest || longest <= 0 {
		return slug
	}
	if end := strings.LastIndexByte(slug[:longest+1], '-'); end >= 0 {
		return slug[:end]
	}
	return slug[:longest]
}
