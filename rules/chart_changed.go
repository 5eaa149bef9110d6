package rules

import (
	"fmt"

	"github.com/helmguard/helmguard/release"
)

var chartChanged = Rule{
	ID:      "chart-changed",
	Default: release.Warning,
	Title:   "A release's chart gets another name, and the tool reinstalls for that.",
	judge: func(change *release.Change) *match {
		swap, loss := change.ChartSwap, change.DataLoss
		// Unless both are certain, the loss beside the release is judged on its own.
		if swap == nil || loss != nil && (swap.Outcome != release.Reinstalled || swap.Assumes != "" || loss.Assumes != "") {
			return nil
		}
		m := &match{effect: *swap, fields: release.Chart, summary: fmt.Sprintf(
			"Release %s changes its %s.", change.Before.Identity, transitions(change, release.Chart))}
		if m.effect.LosesData && m.effect.Outcome == release.Reinstalled {
			m.severity = release.Error
		}
		return m
	},
}
