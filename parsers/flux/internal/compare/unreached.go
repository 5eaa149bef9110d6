package compare

import (
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// noteUnreached notes identity edits in files that no entry point reaches, so
// that an entry point which was missed cannot stay hidden.
func (c *comparison) noteUnreached() {
	const hints = discover.HelmRelease | discover.Kustomization | discover.KustomizationFile
	was := map[string]string{}
	for _, file := range c.base.Files {
		was[file.Path] = file.ID
	}
	noted := map[release.Location]bool{}
	for _, file := range c.head.Files {
		if !file.Has(hints) || was[file.Path] == "" || was[file.Path] == file.ID || len(c.head.Clusters) == 0 {
			continue
		}
		if c.reached()[file.Path] || c.head.InChart(file.Path) {
			continue
		}
		root := deploy.RootAround(file)
		d := newClusterDiff(c, c.base.EvaluateRoot(root), c.head.EvaluateRoot(root), c.causes)
		d.run()
		for _, ch := range d.changes {
			if ch.Move == nil || noted[ch.After.Declared] {
				continue
			}
			noted[ch.After.Declared] = true
			c.result.Secrets = append(append(c.result.Secrets, d.base.Secrets...), d.head.Secrets...)
			ch.Before.Install, ch.Collision, ch.StorageMissing = nil, nil, nil
			ch.Move = &release.Effect{
				Outcome: release.NoOutcome, Harmless: true,
				Detail: "No entry point reaches " + file.Path + ", so nothing is applied.",
				Remedy: "If a cluster does apply it, list that cluster under flux.roots in .helmguard.yaml.",
			}
			c.result.Changes = append(c.result.Changes, ch.Change)
		}
	}
}

// reachedFiles returns the files that the builds of base read, and with head those of both sides.
func reachedFiles(diffs []*clusterDiff, withHead bool) map[string]bool {
	reached := map[string]bool{}
	for _, d := range diffs {
		if d.base.AddReached(reached); withHead {
			d.head.AddReached(reached)
		}
	}
	return reached
}
