package install

import (
	"cmp"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// FirstImage returns the first image repository in a release's values. On an
// all-purpose chart, nothing else tells two apps apart.
func FirstImage(values yamlnode.Node) string {
	image := ""
	values.Walk(func(key string, scalar yamlnode.Node) {
		if key == "repository" || key == "image" {
			name, _, _ := strings.Cut(scalar.Text(), "@")
			if tag := strings.LastIndex(name, ":"); tag > strings.LastIndex(name, "/") {
				name = name[:tag]
			}
			image = cmp.Or(image, name)
		}
	})
	return image
}
