package cli_test

import (
	"strings"
	"testing"
)

// onBranch returns a repository whose branch has added shop/db to the shop/web of main.
func onBranch(t *testing.T) *folder {
	f := fleet(t)
	f.git("switch", "--quiet", "--create", "topic")
	f.commit("add", "apps/db.yaml", helmRelease("shop", "db"), "apps/kustomization.yaml", "resources:\n  - web.yaml\n  - db.yaml\n")
	return f
}

func (f *folder) stage(name, text string) {
	f.write(name, text)
	f.git("add", "--all")
}

const (
	dbCorrected = "namespace-changed warning reinstalled apps/db.yaml:5"
	dbMoved     = "namespace-changed error reinstalled apps/db.yaml:5"
)

func TestHookLetsABranchCorrectItsOwnRelease(t *testing.T) {
	t.Parallel()
	f := onBranch(t)
	f.stage("apps/db.yaml", helmRelease("store", "db"))
	got := f.run(nil, "check", "--staged")
	got.says(t, 0, "The default branch never had this release")
	got.neverSays(t, "helmguard accept")
	f.finds(dbMoved, "--staged", "--base=HEAD")
	f.stage("apps/web.yaml", helmRelease("store", "web"))
	f.finds(webMoved+"; "+dbCorrected, "--staged")
}

func TestHookGuardsWhatTheDefaultBranchHad(t *testing.T) {
	t.Parallel()
	for name, then := range map[string]func(f *folder){
		"merged since":              func(f *folder) { f.git("branch", "--force", "main", "topic") },
		"merged on the remote only": func(f *folder) { f.git("update-ref", "refs/remotes/origin/main", "topic") },
		"merged and not pushed": func(f *folder) {
			f.git("update-ref", "refs/remotes/origin/main", "main")
			f.git("branch", "--force", "main", "topic")
		},
		"merged and dropped": func(f *folder) {
			f.git("switch", "--quiet", "--force-create", "main")
			f.commit("drop", "apps/kustomization.yaml", "resources:\n  - web.yaml\n")
			f.git("switch", "--quiet", "topic")
		},
		"committed on the default branch": func(f *folder) {
			f.git("update-ref", "refs/remotes/origin/main", "main")
			f.git("switch", "--quiet", "--force-create", "main")
		},
		"the default branch does not build": func(f *folder) {
			f.git("switch", "--quiet", "main")
			f.commit("break", "apps/kustomization.yaml", "resources:\n  - db.yaml\n")
			f.git("switch", "--quiet", "topic")
		},
		"no default branch": func(f *folder) { f.git("branch", "--move", "main", "other") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := onBranch(t)
			then(f)
			f.stage("apps/db.yaml", helmRelease("store", "db"))
			f.finds(dbMoved, "--staged")
		})
	}
}

func TestHookKnowsAReleaseUnderARenamedRoot(t *testing.T) {
	t.Parallel()
	f := onBranch(t)
	f.git("mv", "clusters/prod", "clusters/live")
	f.commit("rename the cluster")
	f.stage("apps/web.yaml", helmRelease("store", "web"))
	f.finds(webMoved, "--staged")
}

func TestHookTellsClustersApart(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.git("switch", "--quiet", "--create", "topic")
	f.commit("a second cluster", "clusters/lab/apps.yaml", syncsApps)
	f.stage("clusters/lab/apps.yaml", syncsApps+"  targetNamespace: store\n")
	if got := f.found("--staged"); len(got) != 1 || !strings.HasPrefix(got[0], "namespace-changed warning") {
		t.Errorf("got %q", got)
	}
}

func TestPushHookGoesByTheRemoteBranch(t *testing.T) {
	t.Parallel()
	f := onBranch(t)
	from := f.git("rev-parse", "HEAD")
	env := []string{"PRE_COMMIT_FROM_REF=" + from, "PRE_COMMIT_TO_REF=" + f.commit("correct", "apps/db.yaml", helmRelease("store", "db"))}
	f.run(append(env, "PRE_COMMIT_REMOTE_BRANCH=refs/heads/topic"), "check", "--staged").says(t, 0, "1 warning")
	f.run(append(env, "PRE_COMMIT_REMOTE_BRANCH=refs/heads/main"), "check", "--staged").says(t, 1, "1 error")
	f.run(env, "check", "--staged").says(t, 1, "1 error")
}

func TestHookDoesNotTakeUnlistedForUnmerged(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	call := func(label string) string {
		return "provider \"helm\" {}\nmodule \"" + label + "\" {\n  source = \"git::https://git.example.com/helm-web.git?ref=v1\"\n  namespace = \"shop\"\n}\n"
	}
	f.commit("deploy", "main.tf", call("web"))
	f.git("switch", "--quiet", "--create", "topic")
	f.commit("notes", "README.md", "text\n")
	f.stage("main.tf", call("site"))
	got := f.run(nil, "check", "--staged", "--fail-on=warning")
	got.says(t, 1, "owner-changed")
	got.neverSays(t, "never had")
}
