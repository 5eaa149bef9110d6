package rules

import "github.com/helmguard/helmguard/release"

var importMismatch = Rule{
	ID:      "import-mismatch",
	Default: release.Error,
	Title:   "A new Terraform or Pulumi import cannot match its release.",
	judge: func(change *release.Change) *match {
		return matchFact(change, change.BadImport, "The import of %s cannot match the release as it is declared.")
	},
}
