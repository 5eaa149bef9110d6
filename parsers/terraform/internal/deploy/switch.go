package deploy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

func mayHoldRelease(block *config.Block) bool {
	address, _ := config.LiteralAttr(block, "source")
	return block.Labels[0] == "helm_release" || block.Type == "module" && !catalog.Unrelated(address)
}

// addSwitchedOff finds the releases that are off by default. That takes an evaluation
// of its own, since their blocks would change what other expressions see.
func (s *Snapshot) addSwitchedOff() {
	on := evaluateWith(s.tree, s.Root, eval.Options{SwitchesOn: true})
	maps.Copy(s.ReadSet, on.ReadSet)
	for _, r := range on.Releases {
		if r.Instance.Switch == "" {
			continue
		}
		gap := release.Gap{Path: r.Declared().Path, Reason: fmt.Sprintf("%s is off unless %s is set outside the repository", r.Address.Blocks(), r.Instance.Switch)}
		if s.SwitchedOn = on; !slices.Contains(s.Gaps, gap) {
			s.Gaps = append(s.Gaps, gap)
		}
	}
}
