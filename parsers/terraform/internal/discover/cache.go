// Package discover finds the Terraform folders of a tree, tells roots from
// modules, and reads their files. It parses only what is asked for.
package discover

import (
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
)

// Cache holds what was learnt from files and folders, by their content ids.
// The zero Cache is empty.
type Cache struct {
	listings   memo.Map[string, *listing]
	hints      memo.Map[string, *hints]
	files      memo.Map[fileKey, *config.File]
	terragrunt memo.Map[*config.File, *config.Terragrunt]
	data       memo.Map[dataKey, *config.Data]
	// outlines is keyed by the id of a content, in the place of its text.
	outlines memo.Map[dataKey, *config.Outline]
	views    memo.Map[string, *view]
	// charts says by a folder's id whether there may be a chart in or under it.
	charts memo.Map[string, bool]
	// modules is keyed by a folder and its digest.
	modules memo.Map[[2]string, *config.Module]
}

type fileKey struct{ name, path, id string }

type dataKey struct {
	isYAML bool
	text   string
}

// Age forgets what has not been used since the last call.
func (c *Cache) Age() {
	c.listings.Age()
	c.hints.Age()
	c.files.Age()
	c.terragrunt.Age()
	c.data.Age()
	c.outlines.Age()
	c.views.Age()
	c.charts.Age()
	c.modules.Age()
}
