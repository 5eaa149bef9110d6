package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/cli"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

func cloneWith(t *testing.T, versions ...casefile.Version) string {
	dir := t.TempDir()
	if err := casefile.ImportTagged(dir, versions...); err != nil {
		t.Fatal(err)
	}
	return dir
}

// offline checks the last commit without --fetch.
func (f *folder) offline(args ...string) result {
	f.t.Helper()
	return f.run(nil, append([]string{"check", "--base=HEAD~1", "--head=HEAD", "--format=json"}, args...)...)
}

func TestSourceMatchesEverySpelling(t *testing.T) {
	t.Parallel()
	dir, bare := cloneWith(t, modules...), t.TempDir()
	gitIn(t, dir, "clone", "--quiet", "--bare", ".", bare)
	for _, source := range []string{
		"github.com/birch/web", "github.com/birch/web/modules/web", "git@github.com:birch/web.git", "git::ssh://git@GitHub.com:2222/birch/web//modules/web", "git::https://ci@github.com/birch/web.git",
	} {
		f := change(t, calling(source+"?ref=v1.0.0", ""), calling(source+"?ref=v2.0.0", ""))
		f.offline("--source=https://github.com/birch/web="+dir).finds(t, movedAt+"main.tf:3")
		f.offline("--source=git@github.com:birch/web.git="+bare).finds(t, movedAt+"main.tf:3")
		f.offline("--source=https://github.com/birch/other="+dir).finds(t, "unread-change note unknown main.tf:3")
	}
	f := change(t, calling("birch/web/helm", "~> 1.0"), calling("birch/web/helm", "2.0.0"))
	for _, address := range []string{"birch/web/helm", "registry.terraform.io/Birch/web/helm", "https://github.com/birch/terraform-helm-web"} {
		f.offline("--source="+address+"="+dir).finds(t, movedAt+"main.tf:4", "registry.terraform.io/birch/web/helm@v2.0.0//main.tf:2")
	}
	// A hook's variables are about the repository under check.
	f.run([]string{"GIT_DIR=" + filepath.Join(f.dir, ".git")}, "check", "--base=HEAD~1", "--source=birch/web/helm="+dir).says(t, cli.ExitFindings, "namespace-changed")
	for value, want := range map[string]string{
		"birch/web/helm":                         "is not URL=DIR",
		"https://ci:hunter2@example.com/a":       "is not URL=DIR",
		"https://example.com/a?ref=v1=" + dir:    "without a ref",
		"birch/web/helm=" + t.TempDir():          "is not the top of a git repository",
		"birch/web/helm=" + f.dir + "/.git/refs": "is not the top of a git repository",
		"://=" + dir:                             "neither a URL nor",
	} {
		got := f.offline("--source=" + value)
		if got.says(t, cli.ExitFailure, want); strings.Contains(got.stderr, "hunter2") {
			t.Errorf("the password is shown: %s", got.stderr)
		}
	}
}

func TestTheRealModuleWinsOverItsStandIn(t *testing.T) {
	t.Parallel()
	const address = "aws-ia/eks-blueprints-addon/aws"
	dir := cloneWith(t, modules[0], casefile.Version{Tag: "v1.1.0", Files: modules[1].Files})
	f := change(t, calling(address, "1.0.0"), calling(address, "1.1.0"))
	f.offline().finds(t, "unread-change note unknown main.tf:4")
	f.offline("--source="+address+"="+dir).finds(t, movedAt+"main.tf:4")
	// The stand-in then serves both sides, since half of each would show differences that neither version has.
	change(t, calling(address, "1.0.0"), calling(address, "1.1.1")).offline("--source="+address+"="+dir).finds(t, "unread-change warning unknown main.tf:4")
}

func TestOwnTagsAndBranchesNeedNoFlag(t *testing.T) {
	t.Parallel()
	const own = "ssh://git@127.0.0.1/fleet.git"
	f := newFolder(t)
	f.commit("deploy", append(tenant("team", own, "tag: v1"), "deploy/web.yaml", helmRelease("shop", "web"))...)
	f.git("tag", "v1")
	f.run(nil, "list").says(t, cli.ExitClean, "127.0.0.1/fleet@v1//deploy/web.yaml", "a cluster applies it as a tag")
	f.commit("move", "deploy/web.yaml", helmRelease("store", "web"))
	f.offline().finds(t, "namespace-changed warning reinstalled deploy/web.yaml:5", "This takes effect when GitRepository flux-system/team moves from v1")
	f.git("tag", "v2")
	f.git("update-ref", "refs/remotes/origin/stable", "v1")
	f.commit("bump", tenant("team", own, "tag: v2")...)
	f.offline().finds(t, movedAt+"cluster/team.yaml:6")
	f.commit("break", "deploy/kustomization.yaml", "resources: [gone.yaml]\n")
	f.offline().finds(t, "render-failed warning fails deploy/kustomization.yaml:1", "This takes effect when")
	f.commit("another branch", tenant("team", own, "branch: stable")...)
	f.offline().finds(t, movedAt+"cluster/team.yaml:6")
	f.commit("a tag that is not there yet", tenant("team", own, "tag: v3")...)
	f.offline().finds(t, "unread-change note unknown cluster/team.yaml:6")

	f = newFolder(t)
	f.git("remote", "add", "origin", own)
	for _, v := range modules {
		f.commit("module", "modules/web/main.tf", string(v.Files["main.tf"]))
		f.git("tag", v.Tag)
	}
	for _, v := range modules {
		f.commit("call", calling("git::https://127.0.0.1/fleet//modules/web?ref="+v.Tag, "")...)
	}
	f.offline().finds(t, movedAt+"main.tf:3")
}

func TestCheckedOutSubmodulesNeedNoFlag(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		versions []casefile.Version
		users    []string
	}{
		"terraform": {modules, calling("./vendor/team/modules/web", "")},
		"flux":      {tenants, listing("../vendor/team/deploy")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, f := cloneWith(t, test.versions...), newFolder(t)
			f.git("clone", "--quiet", dir, "vendor/team")
			f.write(".gitmodules", "[submodule \"team\"]\n\tpath = vendor/team\n\turl = https://git.example.com/birch/team\n")
			for _, v := range test.versions {
				f.git("-C", "vendor/team", "checkout", "--quiet", v.Tag)
				f.commit(v.Tag, test.users...)
			}
			f.offline().finds(t, movedAt+"vendor/team:1", "git.example.com/birch/team@")
			f.run(nil, "accept", "--base=HEAD~1").says(t, cli.ExitClean)
			f.run(nil, "check", "--base=HEAD~1").says(t, cli.ExitClean, "Intended: acknowledgement")
			empty := f.checkout(f.git("rev-parse", "HEAD"), 2)
			if found := empty.offline().findings(t); len(found) != 1 || found[0].Rule != "unread-change" || found[0].Severity != "note" {
				t.Errorf("without the submodule, the findings are %v", found)
			}
			empty.offline("--source=git.example.com/birch/team="+dir).finds(t, movedAt+"vendor/team:1")
		})
	}
}
