package rules

import (
	"fmt"

	"github.com/helmguard/helmguard/release"
)

var operatorMigration = Rule{
	ID:      "operator-migration",
	Default: release.Error,
	Title:   "A conversion from helm.fluxcd.io/v1 does not keep the identity.",
	judge: func(change *release.Change) *match {
		fields := change.Differs & release.IdentityFields
		if !change.Converted || change.Move == nil || fields == 0 {
			return nil
		}
		return &match{effect: *change.Move, fields: fields, isMove: true, summary: fmt.Sprintf(
			"Converting %s from helm-operator changes its %s.", change.Before.Identity, transitions(change, fields))}
	},
}
