package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/release"
)

// headline says in one sentence what is lost by findings that share a rule and an outcome.
// It returns "" where no release is harmed, and their summary says it better.
func headline(findings []*release.Finding) string {
	first := findings[0]
	if subject(first) == nil || first.Outcome == release.NoOutcome {
		return ""
	}
	// Every sentence below starts with a verb, which loses its ending after "May".
	sure := !slices.ContainsFunc(findings, func(f *release.Finding) bool { return !isCertain(f) })
	verb := func(plain string) string {
		if sure {
			return plain + "s"
		}
		return plain
	}
	who, them := releasesText(findings)
	lost := prose.And(lostObjects(findings))
	var clauses []string
	and := " and "
	switch first.Outcome {
	case release.Reinstalled:
		clauses = []string{verb("reinstall") + " " + who}
	case release.Uninstalled:
		clauses = []string{verb("uninstall") + " " + who}
	case release.Missing:
		action := verb("uninstall")
		if first.Effect != nil && first.Effect.DeletedWith != 0 {
			action = verb("destroy")
		}
		clauses, and = []string{action + " " + who + " without reinstalling " + them}, ", and "
	case release.Orphaned:
		clauses = []string{verb("leave") + " " + who + " running with nothing to manage " + them}
	case release.Fails:
		clauses = []string{verb("break") + " the next deployment of " + who}
	case release.DataDeleted:
		clauses, lost = []string{verb("delete") + " " + cmp.Or(lost, "data") + " of " + who}, ""
	case release.DataDetached:
		clauses = []string{verb("start") + " " + who + " on an empty volume"}
	default:
		return unknownHeadline(first, who, lost)
	}
	if lost != "" {
		clauses = append(clauses, verb("delete")+" "+lost)
	}
	text := strings.Join(clauses, and)
	if !sure {
		text = "may " + text
	}
	return capital(text) + afterthought(findings, lost != "", them) + "."
}

func unknownHeadline(f *release.Finding, who, lost string) string {
	text := "May move or reinstall " + who
	switch {
	case f.Rule == collisionRule:
		return "Lets two owners overwrite or uninstall " + who + "."
	case f.Rule == renamedRule:
		return "May delete the objects of " + who + ", PVCs too, and make them anew."
	case f.After == nil:
		text = "May uninstall " + who
	}
	if lost != "" {
		text += " and delete " + lost
	}
	return text + "."
}

// afterthought says what is known of the data where no object is known to go.
func afterthought(findings []*release.Finding, namesLoss bool, them string) string {
	switch {
	case namesLoss || !kube.Uninstalls(findings[0].Outcome):
		return ""
	case slices.ContainsFunc(findings, func(f *release.Finding) bool { return f.AtStake != nil && f.AtStake.Unknown != "" }):
		if them == "it" {
			return ", and may delete its PVCs"
		}
		return ", and may delete their PVCs"
	case slices.ContainsFunc(findings, func(f *release.Finding) bool { return f.AtStake == nil || !f.AtStake.Stateless }):
		return ""
	default:
		return "; no data is lost"
	}
}

func isCertain(f *release.Finding) bool {
	return !f.Unmerged && (f.Effect == nil || f.Effect.Assumes == "" && !f.Effect.Race && !f.Effect.Deferred)
}

// releasesText names one release or counts several, and returns their pronoun.
func releasesText(findings []*release.Finding) (text, pronoun string) {
	names := distinct(findings, func(f *release.Finding) string { return cmp.Or(f.Before, f.After).String() })
	text, pronoun = "release "+releaseName(findings[0]), "it"
	if len(names) > 1 {
		text, pronoun = counted(len(names), "release"), "them"
	}
	if clusters := distinct(findings, clusterName); len(clusters) > 1 {
		text += " in " + counted(len(clusters), "cluster")
	}
	return text, pronoun
}

// releaseName is the name that a finding's release runs under today.
func releaseName(f *release.Finding) string { return shortName(cmp.Or(f.Before, f.After)) }

// lostObjects names or counts what the findings delete, a kind at a time and the worst first.
func lostObjects(findings []*release.Finding) []string {
	type inCluster struct {
		release.Object
		root    string
		cluster release.Value
	}
	const other = "other stateful object"
	seen, byNoun := map[inCluster]bool{}, map[string][]release.Object{}
	nouns := []string{release.KindNoun(kube.Claim), kube.Namespace, release.KindNoun(kube.CRD), other}
	for _, f := range findings {
		if f.AtStake == nil || f.Before == nil {
			continue
		}
		for _, object := range f.AtStake.Objects {
			// Releases of one namespace each list what is pruned beside them.
			key := inCluster{release.Object{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}, f.Before.Root, f.Before.Cluster}
			if seen[key] || object.Fate != release.Deleted && object.Fate != release.Pruned {
				continue
			}
			noun := release.KindNoun(object.Kind)
			if !slices.Contains(nouns, noun) {
				noun = other
			}
			seen[key], byNoun[noun] = true, append(byNoun[noun], object)
		}
	}
	var texts []string
	for _, noun := range nouns {
		switch objects := byNoun[noun]; {
		case len(objects) == 0:
		case len(objects) == 1:
			texts = append(texts, objectText(objects[0]))
		case slices.ContainsFunc(objects, kube.OfStatefulSet):
			texts = append(texts, "at least "+counted(len(objects), noun))
		case len(texts) == 0:
			texts = append(texts, counted(len(objects), strings.TrimPrefix(noun, "other ")))
		default:
			texts = append(texts, counted(len(objects), noun))
		}
	}
	return texts
}

func objectText(object release.Object) string {
	text := release.KindNoun(object.Kind) + " " + object.Name
	if object.Size != "" {
		text += " (" + object.Size + ")"
	}
	return text
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
