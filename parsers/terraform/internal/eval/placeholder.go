package eval

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// placeholder is the form of the words that carry unknowns through a parser.
var placeholder = regexp.MustCompile(`unknown0part(\d+)x`)

// placeholders holds the unknown behind each such word, by its number.
type placeholders []value.Value

// write puts out a text with a word for each unknown part.
func (p *placeholders) write(out *strings.Builder, text value.Text) {
	for _, part := range text {
		if out.WriteString(part.Literal); part.Symbol != nil {
			fmt.Fprintf(out, "unknown0part%dx", len(*p))
			*p = append(*p, value.Value{Shape: part.Symbol})
		}
	}
}

// restore puts the unknowns back into parsed text. It returns false for text that has none.
func (p placeholders) restore(e Env, text string) (value.Value, bool) {
	if p == nil || !placeholder.MatchString(text) {
		return value.Value{}, false
	}
	var parts []value.Value
	matches := placeholder.FindAllStringSubmatch(text, -1)
	for i, literal := range placeholder.Split(text, -1) {
		if parts = append(parts, value.String(literal)); i < len(matches) {
			if n, err := strconv.Atoi(matches[i][1]); err == nil && n < len(p) {
				parts = append(parts, p[n])
			}
		}
	}
	return e.Concat(parts...), true
}
