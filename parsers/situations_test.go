package parsers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// declaration is a release in no tool's terms. Its owner is the name of the
// HelmRelease or the Application, or of the Terraform or Pulumi resource.
type declaration struct{ owner, namespace, name, chart, version, replicas string }

// unknownName stands for an expression that cannot be evaluated offline.
const unknownName = "?"

// side is the one file that declares a commit's releases.
type side struct {
	releases []declaration
	// reformatted adds comments and blank lines, and broken a line that does not parse.
	reformatted, broken bool
	crlf, utf16         bool
}

// situation is a change, and all of its findings, each as "RULE SEVERITY OUTCOME at LINE".
// LINE is a line of head: OWNER.FIELD, OWNER for the one that names the owner, "broken",
// or "end" for the last one, which is where the lines before it were deleted.
type situation struct {
	name       string
	base, head side
	// ancestor, if it has releases, is the commit before base.
	ancestor side
	want     string
	except   []exception
}

// exception is what one tool finds instead, and why.
type exception struct {
	tool         release.Tool
	want, reason string
}

var (
	web   = declaration{owner: "web", namespace: "shop", name: "site", chart: "nginx", version: "1.0.0", replicas: "1"}
	cache = declaration{owner: "cache", namespace: "data", name: "sessions", chart: "redis", version: "7.0.0", replicas: "3"}
)

func of(releases ...declaration) side { return side{releases: releases} }

// webWith returns the release web after an edit.
func webWith(edit func(*declaration)) declaration {
	edited := web
	edit(&edited)
	return edited
}

var moved = webWith(func(d *declaration) { d.namespace = "store" })

const movedFinding = "namespace-changed error reinstalled at web.namespace"

// leftRunning is what Helmfile finds instead of a reinstall.
func leftRunning(want string) []exception {
	return []exception{{release.Helmfile, strings.Replace(want, "reinstalled", "orphaned", 1), "Helmfile keeps no state, and so uninstalls nothing"}}
}

var situations = []situation{
	{name: "no change", base: of(web), head: of(web)},
	{name: "values only", base: of(web), head: of(webWith(func(d *declaration) { d.replicas = "2" }))},
	{name: "chart version only", base: of(web), head: of(webWith(func(d *declaration) { d.version = "2.0.0" }))},
	{name: "comments and format only", base: of(web), head: side{releases: []declaration{web}, reformatted: true}},
	{name: "order only", base: of(web, cache), head: of(cache, web)},
	{name: "namespace", base: of(cache, web), head: of(cache, moved), want: movedFinding, except: leftRunning(movedFinding)},
	{
		name: "release name", base: of(web), head: of(webWith(func(d *declaration) { d.name = "front" })),
		want: "release-name-changed error reinstalled at web.name", except: leftRunning("release-name-changed error reinstalled at web.name"),
	},
	{
		name: "namespace and release name", base: of(web), head: of(webWith(func(d *declaration) { d.namespace, d.name = "store", "front" })),
		want: movedFinding, except: leftRunning(movedFinding),
	},
	{
		name: "chart name", base: of(web), head: of(webWith(func(d *declaration) { d.chart = "caddy" })),
		except: []exception{{release.Flux, "chart-changed warning reinstalled at web.chart", "only helm-controller reinstalls for another chart"}},
	},
	{name: "added", base: of(web), head: of(web, cache)},
	{
		name: "removed", base: of(web, cache), head: of(web),
		want: "release-removed note uninstalled at end",
		except: []exception{
			{release.Terraform, "release-removed note uninstalled at main.tf:10", "the line diff takes the brace above as the first deleted line"},
			{release.ArgoCD, "release-removed note uninstalled at apps/releases.yaml:19", "the line diff takes the equal line above as the first deleted one"},
			{release.Helmfile, "release-removed warning orphaned at end", "only `installed: false` uninstalls"},
		},
	},
	{
		name: "owner renamed, identity kept", base: of(web), head: of(webWith(func(d *declaration) { d.owner = "front" })),
		want: "owner-changed error fails at front",
		except: []exception{
			{release.Flux, "owner-changed error reinstalled at front", "the old HelmRelease uninstalls the release, and the new one installs it again"},
			{release.ArgoCD, "owner-changed error reinstalled at front", "the old Application's finalizer deletes the objects, and the new one makes them again"},
			{release.Terraform, "owner-changed error missing at front", "the create is not ordered after the destroy, and usually fails"},
			{release.Helmfile, "", "a release has no owner but its identity"},
		},
	},
	{
		name: "two owners collide", base: of(web), head: of(web, webWith(func(d *declaration) { d.owner = "copy" })),
		want: "release-collision error fails at copy.name",
		except: []exception{
			{release.Flux, "release-collision error unknown at copy.name", "helm-controller lets both owners upgrade the one release"},
			{release.ArgoCD, "release-collision error unknown at copy.name", "each sync takes the objects from the other Application"},
			{release.Terraform, "release-collision error fails at copy", "an inconsistency: this parser points at the new block, not at its name"},
		},
	},
	{
		name: "invalid name", base: of(cache), head: of(cache, webWith(func(d *declaration) { d.name = "My_Site" })),
		want: "invalid-name error fails at web.name",
	},
	{
		name: "name becomes invalid", base: of(web), head: of(webWith(func(d *declaration) { d.name = "My_Site" })),
		want: "invalid-name error missing at web.name",
		except: []exception{
			{release.Pulumi, "invalid-name error fails at web.name", "Pulumi installs first, so the old release stays"},
			{release.ArgoCD, "invalid-name error fails at web.name", "Argo CD prunes nothing while the chart does not render"},
			{release.Helmfile, "invalid-name error fails at web.name", "the old release is left running"},
		},
	},
	{
		name: "name becomes unknown", base: of(web), head: of(webWith(func(d *declaration) { d.name = unknownName })),
		want: "unresolved-identity warning unknown at web.name",
	},
	{
		name: "head broken", base: of(web), head: side{releases: []declaration{web}, broken: true},
		want: "render-failed error fails at broken",
	},
	{name: "base broken, head repaired", ancestor: of(web), base: side{releases: []declaration{web}, broken: true}, head: of(web)},
	{
		name: "base broken, head repaired and moved", ancestor: of(web), base: side{releases: []declaration{web}, broken: true}, head: of(moved),
		want: movedFinding, except: leftRunning(movedFinding),
	},
	{
		name: "base broken without history, head repaired", base: side{releases: []declaration{web}, broken: true}, head: of(web),
		want: "unread-change note unknown at end",
	},
	{name: "line ends only", base: of(web), head: side{releases: []declaration{web}, crlf: true}},
	{
		name: "namespace in a CRLF file", base: side{releases: []declaration{web}, crlf: true}, head: side{releases: []declaration{moved}, crlf: true},
		want: movedFinding, except: leftRunning(movedFinding),
	},
	{
		name: "namespace in a UTF-16 file",
		base: side{releases: []declaration{web}, crlf: true, utf16: true}, head: side{releases: []declaration{moved}, crlf: true, utf16: true},
		want:   movedFinding,
		except: append(leftRunning(movedFinding), exception{release.Terraform, "unread-change note unknown at web.namespace", "Terraform reads only UTF-8, so both sides are broken"}),
	},
}

func TestSituations(t *testing.T) {
	for _, s := range situations {
		for _, tool := range tools {
			want, reason := s.want, "as for every tool"
			if i := slices.IndexFunc(s.except, func(e exception) bool { return e.tool == tool.name }); i >= 0 {
				want, reason = s.except[i].want, s.except[i].reason
			}
			for _, full := range []bool{false, true} {
				t.Run(fmt.Sprintf("%s/%s/full=%t", s.name, tool.name, full), func(t *testing.T) {
					comparison, err := tool.compare(tool.trees(s, full))
					if err != nil {
						t.Fatal(err)
					}
					var got []string
					for _, f := range findings(comparison) {
						got = append(got, fmt.Sprintf("%s %s %s at %s", f.Rule, f.Severity, f.Outcome, tool.lineName(s.head, f.Location)))
					}
					if got := strings.Join(got, "; "); got != want {
						t.Errorf("got %q, want %q: %s", got, want, reason)
					}
				})
			}
		}
	}
}

// findings applies the default rules to all of a comparison.
func findings(comparison release.Comparison) []release.Finding {
	var settings rules.Settings
	var all []release.Finding
	keep := func(finding release.Finding, applies bool) {
		if applies {
			all = append(all, finding)
		}
	}
	for i := range comparison.Changes {
		all = append(all, settings.JudgeAll(&comparison.Changes[i])...)
	}
	for _, problem := range comparison.Failures {
		keep(settings.Failed(problem))
	}
	for _, problem := range comparison.Blind {
		keep(settings.Blind(problem))
	}
	for _, edit := range comparison.Unread {
		keep(settings.Unread(edit))
	}
	return all
}
