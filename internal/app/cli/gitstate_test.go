package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/helmguard/helmguard/internal/app/cli"
)

const (
	prodProvider = "provider \"helm\" {\n  kubernetes = {\n    config_context = \"prod\"\n  }\n}\n"
	variableRoot = prodProvider + "variable \"namespace\" {}\n" +
		"resource \"helm_release\" \"web\" {\n  name = \"web\"\n  namespace = var.namespace\n  chart = \"web\"\n}\n"
	agreedMove = "Move web\n\nHelmguard-Replace: shop/web"
)

// movedOnTopic has shop/web moved on the branch that is checked out.
func movedOnTopic(t *testing.T, message string) *folder {
	f := fleet(t)
	f.git("switch", "--quiet", "--create", "topic")
	f.commit(message, "apps/web.yaml", helmRelease("store", "web"))
	return f
}

// touch makes the index's record of a file stale, so that its bytes must be read.
func (f *folder) touch(name string) {
	f.t.Helper()
	if err := os.Chtimes(filepath.Join(f.dir, name), time.Time{}, time.Unix(1_600_000_000, 0)); err != nil {
		f.t.Fatal(err)
	}
}

// checkOutAgain writes a file as git's present settings have it, and touches it.
func (f *folder) checkOutAgain(name string) {
	f.t.Helper()
	if err := os.Remove(filepath.Join(f.dir, name)); err != nil {
		f.t.Fatal(err)
	}
	f.git("checkout", "--quiet", "--", name)
	f.touch(name)
}

func TestDamagedHeadIsNoUnbornBranch(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", strings.Repeat("1", 40) + "\n"} {
		f := movedOnTopic(t, "Move web")
		f.write(".git/refs/heads/topic", text)
		f.run(nil, "check").says(t, cli.ExitFailure, "HEAD")
		f.run(nil, "check", "--staged").says(t, cli.ExitFailure, "HEAD")
	}
	unborn := newFolder(t)
	unborn.write("web.yaml", helmRelease("shop", "web"))
	unborn.run(nil, "check").says(t, cli.ExitClean)
}

func TestEmptyRevisionIsRefused(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.commit("Move web", "apps/web.yaml", helmRelease("store", "web"))
	f.run(nil, "check", "--base", "", "--head", "HEAD").says(t, cli.ExitFailure, "--base")
	f.run(nil, "check", "--base", "HEAD", "--head", "").says(t, cli.ExitFailure, "--head")
}

func TestEncryptedVariableFileIsNamed(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.commit("Start", "infra/main.tf", variableRoot, "infra/prod.tfvars", "\x00GITCRYPT\x00aaaa\xff")
	f.commit("Edit", "infra/prod.tfvars", "\x00GITCRYPT\x00bbbb\xff")
	f.run(nil, "check", "--base", "HEAD~1").says(t, cli.ExitClean, "unread-change", "infra/prod.tfvars")
}

func TestFilteredFileIsNotShownInClear(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.git("config", "filter.crypt.clean", `printf '\0GITCRYPT\0'; tr a-z n-za-m`)
	f.commit("Start", ".gitattributes", "*.tfvars filter=crypt\n", "infra/main.tf", variableRoot, "infra/terraform.tfvars", "namespace = \"hunter2\"\n")
	f.touch("infra/terraform.tfvars")
	for _, args := range [][]string{{"check"}, {"check", "--full"}} {
		got := f.run(nil, append(args, "--fail-on=warning")...)
		if got.says(t, cli.ExitClean); strings.Contains(got.stdout+got.stderr, "hunter2") {
			t.Errorf("%v prints the clear text:\n%s", args, got.stdout)
		}
	}
	f.write("infra/terraform.tfvars", "namespace = \"hunter2-edited\"\n")
	got := f.run(nil, "check")
	if got.says(t, cli.ExitClean, "unread-change", "infra/terraform.tfvars"); strings.Contains(got.stdout+got.stderr, "hunter2") {
		t.Errorf("an edit prints the clear text:\n%s", got.stdout)
	}
}

func TestConvertedLineEndsAreNoChange(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.commit("Start", "seed.txt", "a\nb\n", "main.tf", prodProvider+
		"resource \"helm_release\" \"web\" {\n  name = \"web-${md5(file(\"${path.module}/seed.txt\"))}\"\n  chart = \"web\"\n}\n")
	f.git("config", "core.autocrlf", "true")
	if f.checkOutAgain("seed.txt"); f.read("seed.txt") != "a\r\nb\r\n" {
		t.Fatalf("git wrote %q", f.read("seed.txt"))
	}
	f.finds("")
	f.write("seed.txt", "a\r\nc\r\n")
	f.run(nil, "check").says(t, cli.ExitFindings, "release-name-changed")
}

func TestLinkCheckedOutAsTextIsStillALink(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.git("config", "core.symlinks", "false")
	f.commit("Start", "shared/root.tf", variableRoot, "infra/terraform.tfvars", "namespace = \"shop\"\n", "infra/root.tf", "../shared/root.tf")
	f.git("update-index", "--cacheinfo", "120000,"+f.git("rev-parse", "HEAD:infra/root.tf")+",infra/root.tf")
	f.git("commit", "--quiet", "--amend", "--no-edit")
	f.checkOutAgain("infra/root.tf")
	f.finds("")
	f.write("infra/terraform.tfvars", "namespace = \"store\"\n")
	f.run(nil, "check").says(t, cli.ExitFindings, "namespace-changed")
}

func TestUnfinishedMergeBlamesOnlyTheBranch(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.git("switch", "--quiet", "--create", "topic")
	f.commit("Explain", "README", "text\n")
	f.git("switch", "--quiet", "main")
	f.commit(agreedMove, "apps/web.yaml", helmRelease("store", "web"))
	f.git("switch", "--quiet", "topic")
	f.git("merge", "--quiet", "--no-commit", "main")
	f.finds("")
	f.finds("", "--staged")
	f.write("apps/web.yaml", helmRelease("market", "web"))
	f.finds(webMoved)
}

func TestNameThatIsNotUTF8IsSeen(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"apps/caf\xe9.yaml", "apps/caf\xe9/web.yaml"} {
		f := newFolder(t)
		if os.MkdirAll(filepath.Join(t.TempDir(), name), 0o755) != nil {
			t.Skip("the file system refuses the name")
		}
		f.commit("Start", "clusters/prod/apps.yaml", syncsApps, name, helmRelease("shop", "web"))
		f.commit("Move web", name, helmRelease("store", "web"))
		for _, head := range [][]string{nil, {"--head=HEAD"}} {
			if got := f.command("check", head, "--base=HEAD~1"); got.code == cli.ExitClean || !strings.Contains(got.stdout+got.stderr, "apps/caf") {
				t.Errorf("%q with %v: exit %d:\n%s%s", name, head, got.code, got.stdout, got.stderr)
			}
		}
	}
}

func TestRevertedTrailerApprovesNothing(t *testing.T) {
	t.Parallel()
	f := movedOnTopic(t, agreedMove)
	f.run(nil, "check").says(t, cli.ExitClean)
	f.git("revert", "--no-edit", "HEAD")
	f.commit("Tidy", "apps/web.yaml", helmRelease("shop", "web")+"  releaseName: oops\n")
	f.run(nil, "check").says(t, cli.ExitFindings, "release-name-changed")
}

func TestSubmoduleBumpIsNamed(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.commit("Start", "infra/main.tf", prodProvider+"module \"app\" {\n  source = \"../vendor/app\"\n}\n",
		".gitmodules", "[submodule \"app\"]\n\tpath = vendor/app\n\turl = ../app\n")
	for _, digit := range []string{"1", "2"} {
		f.git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat(digit, 40)+",vendor/app")
		f.git("commit", "--quiet", "--message", "Pin the module")
	}
	f.run(nil, "check", "--base", "HEAD~1", "--head", "HEAD").says(t, cli.ExitClean, "unread-change", "vendor/app")
}

func TestRepairAfterManyBrokenCommitsShowsTheMove(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.write("apps/web.yaml", helmRelease("store", "web"))
	for i := range 22 {
		f.commit("Broken", "apps/kustomization.yaml", fmt.Sprintf("resources:\n  - web.yaml\n  - gone%d.yaml\n", i))
	}
	f.commit("Repair", "apps/kustomization.yaml", "resources:\n  - web.yaml\n")
	f.finds(webMoved, "--base", "HEAD~1")
}

func TestRelativeGitDirFromASubfolder(t *testing.T) {
	t.Parallel()
	f := movedOnTopic(t, "Move web")
	run(t, filepath.Join(f.dir, "apps"), "GIT_DIR=../.git", "GIT_WORK_TREE=..", "check").says(t, cli.ExitFindings, "apps/web.yaml:5")
	run(t, filepath.Join(f.dir, "apps"), "GIT_DIR=../.git", "check", "--head=HEAD").says(t, cli.ExitFindings, "apps/web.yaml:5")
}

func TestRepairAfterARenamedClusterShowsTheMove(t *testing.T) {
	t.Parallel()
	sync := func(cluster string) string {
		return strings.NewReplacer("name: apps", "name: flux-system", "./apps", "./clusters/"+cluster).Replace(syncsApps)
	}
	f := fleet(t)
	f.commit("Bootstrap", "clusters/prod/sync.yaml", sync("prod"))
	f.git("mv", "clusters/prod", "clusters/live")
	f.commit("Rename, and break", "clusters/live/sync.yaml", sync("live"),
		"apps/web.yaml", helmRelease("store", "web"), "apps/kustomization.yaml", "resources:\n  - web.yaml\n  - gone.yaml\n")
	f.commit("Repair", "apps/kustomization.yaml", "resources:\n  - web.yaml\n")
	f.finds(webMoved, "--base", "HEAD~1")
}
