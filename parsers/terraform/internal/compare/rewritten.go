package compare

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// How equal the lines of two blocks must be, where the namespace and the file stay, and otherwise.
const (
	alikeInPart = 0.5
	alikeAlone  = 0.8
)

// pairRewritten pairs the releases whose address and identity change together, as Flux's are paired.
func pairRewritten(pairs []releasePair) []releasePair {
	var removed, added []*instance
	for _, p := range pairs {
		if p.After == nil && p.Before.mayBeRewritten() {
			removed = append(removed, p.Before)
		} else if p.Before == nil && p.After.mayBeRewritten() && !p.After.adopts() {
			added = append(added, p.After)
		}
	}
	type key struct{ chart, name release.Value }
	type criterion = pair.Criterion[*instance, key]
	chartOf := func(inst *instance) release.Value { return inst.diff.comparable(inst.Chart, inst.inBase) }
	successors, taken := map[*instance]releasePair{}, map[*instance]bool{}
	for _, p := range pair.Match(removed, added,
		criterion{Name: "same name and chart", Score: sameName, Key: func(inst *instance) (key, bool) { return key{chartOf(inst), inst.name}, true }},
		criterion{Name: "same chart and image, and similar content", Score: similarBlocks, Key: func(inst *instance) (key, bool) { return key{chart: chartOf(inst)}, true }},
	) {
		if p.Before != nil && (p.After != nil || p.Candidates != nil) {
			successors[p.Before], taken[p.After] = p, true
		}
	}
	pairs = slices.DeleteFunc(pairs, func(p releasePair) bool { return p.Before == nil && taken[p.After] })
	for i, p := range pairs {
		if found, ok := successors[p.Before]; ok {
			pairs[i] = found
		}
	}
	return pairs
}

// mayBeRewritten is false for a release that is let go on purpose, and for one that is not known to exist.
func (inst *instance) mayBeRewritten() bool {
	d := inst.diff
	if inst.inBase && (inst.forgotten && d.Head.Exists() || d.plan == nil && inst.absenceIsUncertain()) {
		return false
	}
	return inst.Chart.Set && !inst.Name.Text.Unreliable() && !inst.headAddress.Symbolic()
}

// mayReplace reports whether one release can be another's successor. The instances of
// one block are alike by their making, as when one tenant leaves and another arrives.
func mayReplace(before, after *instance) bool {
	if before.diff != after.diff {
		return clusterAcrossRoots(before, after) == release.Same && differencesAcrossRoots(before, after) != 0
	}
	return before.headAddress.Blocks().String() != after.headAddress.Blocks().String() &&
		(before.Presence == eval.Disabled) == (after.Presence == eval.Disabled) &&
		before.diff.relateTargets(before.Target, after.Target) != release.Different
}

func sameName(before, after *instance) float64 {
	return pair.ScoreIf(mayReplace(before, after))
}

func similarBlocks(before, after *instance) float64 {
	if !mayReplace(before, after) || before.firstImage() != after.firstImage() {
		return 0
	}
	if before.diff != after.diff && before.diff.isUnit() && after.diff.isUnit() {
		// Units are alike by their module, and were told apart when the roots were paired.
		return 0
	}
	// Of two calls of one module, only the calls themselves can differ.
	old, now := before.Chain(), after.Chain()
	for len(old) > 1 && len(now) > 1 && old[0].Name == now[0].Name {
		old, now = old[1:], now[1:]
	}
	if len(old) == 0 || len(now) == 0 {
		return 0
	}
	was, is := old[0].Block, now[0].Block
	if len(old) != len(now) {
		was, is = old[len(old)-1].Block, now[len(now)-1].Block
	}
	needed := alikeAlone
	if before.namespace == after.namespace && was.TypeRange.Filename == is.TypeRange.Filename {
		needed = alikeInPart
	}
	if score := pair.Similarity(countLines(before.diff.blockText(was, true)), countLines(after.diff.blockText(is, false))); score >= needed {
		return score
	}
	return 0
}

// blockText returns the lines of a block, and none for one outside the repository.
func (d *rootDiff) blockText(block *config.Block, inBase bool) []string {
	at := block.Range()
	if at.Filename == "" {
		return nil
	}
	lines := d.Delta.File(at.Filename).Head
	if inBase {
		lines = d.Delta.File(at.Filename).Base
	}
	return lines[min(max(at.Start.Line-1, 0), len(lines)):min(max(at.Start.Line, at.End.Line), len(lines))]
}

// countLines leaves out the label, which is known to differ, and what every block has.
func countLines(block []string) map[string]int {
	counts := map[string]int{}
	for _, line := range block[min(1, len(block)):] {
		if line = strings.Join(strings.Fields(line), ""); strings.Trim(line, "{}[](),") != "" && line[0] != '#' {
			counts[line]++
		}
	}
	return counts
}

func (inst *instance) firstImage() string {
	if inst.image == nil {
		inst.image = new("")
		for _, layer := range inst.side().Install(inst.side().Inputs(inst.Release)).Values {
			key, value, _ := strings.Cut(layer.Set+layer.SetString, "=")
			if last := key[strings.LastIndexByte(key, '.')+1:]; key != "" {
				layer.YAML = []byte(last + ": " + value)
			}
			if *inst.image = install.FirstImage(manifest.ParseOne(string(layer.YAML))); *inst.image != "" {
				break
			}
		}
	}
	return *inst.image
}
