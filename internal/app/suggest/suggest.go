// Package suggest helps with misspelt names.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

// maxDistance is how many edits a typing error is taken to make.
const maxDistance = 3

// Hint returns a clause that names the closest choice, or else all of them.
func Hint(given string, choices []string) string {
	best, distance := "", maxDistance+1
	for _, choice := range choices {
		if d := levenshtein.Distance(strings.ToLower(given), strings.ToLower(choice), nil); d < distance && d < len(choice) {
			best, distance = choice, d
		}
	}
	if best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "use one of " + strings.Join(choices, ", ")
}
