package manifest

import (
	"encoding/base64"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// shortestSecret leaves out the values that any text holds by chance.
const shortestSecret = 4

// SecretValues returns the values of a Secret: as they are written, decoded, and line by line.
func SecretValues(secret yamlnode.Node) []string {
	var values []string
	add := func(text string) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); len(line) >= shortestSecret && line != "true" && line != "false" && !IsEncrypted(line) {
				values = append(values, line)
			}
		}
	}
	for _, node := range secret.Get("stringData").Entries() {
		add(node.Text())
	}
	for _, node := range secret.Get("data").Entries() {
		add(node.Text())
		if decoded, err := base64.StdEncoding.DecodeString(node.Text()); err == nil {
			add(string(decoded))
		}
	}
	return values
}
