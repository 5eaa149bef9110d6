package cli_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/cli"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/internal/testkit/server"
)

// files takes pairs of a name and a text.
func files(pairs ...string) map[string][]byte {
	all := map[string][]byte{}
	for pair := range slices.Chunk(pairs, 2) {
		all[pair[0]] = []byte(pair[1])
	}
	return all
}

// moving returns two versions of the files that lay gives, of which the second moves the release from shop to store.
func moving(lay func(namespace string) map[string][]byte) []casefile.Version {
	return []casefile.Version{{Tag: "v1.0.0", Files: lay("shop")}, {Tag: "v2.0.0", Files: lay("store")}}
}

func webModule(namespace string) string {
	return "variable \"name\" { default = \"web\" }\nresource \"helm_release\" \"web\" {\n  name = var.name\n  chart = \"web\"\n  namespace = \"" + namespace + "\"\n}\n"
}

var (
	modules = moving(func(namespace string) map[string][]byte {
		return files("main.tf", webModule(namespace), "modules/web/main.tf", webModule(namespace))
	})
	tenants = moving(func(namespace string) map[string][]byte {
		return files("deploy/kustomization.yaml", "resources: [web.yaml]\n", "deploy/web.yaml", helmRelease(namespace, "web"))
	})
)

// calling returns a root whose module has its source on line 3, and its version on line 4.
func calling(source, version string) []string {
	if version != "" {
		version = "  version = \"" + version + "\"\n"
	}
	return []string{"main.tf", "provider \"helm\" {}\nmodule \"web\" {\n  source = \"" + source + "\"\n" + version + "}\n"}
}

const syncsItself = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {url: "https://127.0.0.1:1/fleet", ref: {branch: main}, recurseSubmodules: true}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {path: ./cluster, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
`

// tenant returns a cluster that applies the folder deploy of a source, whose ref is on line 6.
func tenant(name, url, ref string) []string {
	kind := "GitRepository"
	if strings.HasPrefix(url, "oci://") {
		kind = "OCIRepository"
	}
	return []string{"cluster/sync.yaml", syncsItself, "cluster/" + name + ".yaml", fmt.Sprintf(`apiVersion: source.toolkit.fluxcd.io/v1
kind: %s
metadata: {name: %s, namespace: flux-system}
spec:
  url: %s
  ref: {%s}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %[2]s, namespace: flux-system}
spec: {path: ./deploy, prune: true, sourceRef: {kind: %[1]s, name: %[2]s}}
`, kind, name, url, ref)}
}

// listing returns a cluster whose kustomization has an entry on line 3.
func listing(entry string) []string {
	return []string{"cluster/sync.yaml", syncsItself, "cluster/kustomization.yaml", "resources:\n  - sync.yaml\n  - " + entry + "\n"}
}

func change(t *testing.T, base, head []string) *folder {
	f := newFolder(t)
	f.commit("base", base...)
	f.commit("head", head...)
	return f
}

// fetching checks the last commit with --fetch.
func (f *folder) fetching(env []string, args ...string) result {
	f.t.Helper()
	return f.run(env, append([]string{"check", "--base=HEAD~1", "--head=HEAD", "--format=json", "--fetch"}, args...)...)
}

// finds holds a result against all its findings, and some text of them.
func (r result) finds(t *testing.T, want string, texts ...string) {
	t.Helper()
	var found []string
	for _, f := range r.findings(t) {
		found = append(found, f.String())
	}
	if got := strings.Join(found, "; "); got != want {
		t.Fatalf("found %q, want %q:\n%s", got, want, r.stdout)
	}
	if r.says(t, r.code, texts...); strings.Contains(r.stdout, "%2F") {
		t.Errorf("a fetched path is not spelled for people:\n%s", r.stdout)
	}
}

func gitIn(t *testing.T, dir string, args ...string) string { return (&folder{t, dir}).git(args...) }

const movedAt = "namespace-changed error reinstalled "

func TestFetchReadsEachSource(t *testing.T) {
	t.Parallel()
	s := server.New(t)
	module, moduleDir := s.Repository("web", modules...)
	team, teamDir := s.Repository("team", tenants...)
	gitIn(t, moduleDir, "branch", "old", "main~1")
	gitIn(t, teamDir, "branch", "master", "main~1")
	gitIn(t, teamDir, "update-ref", "refs/pull/7/head", "main")
	outer, _ := s.Repository("outer", moving(func(namespace string) map[string][]byte {
		ref := map[string]string{"shop": "v1.0.0", "store": "v2.0.0"}[namespace]
		return files("main.tf", `module "inner" { source = "./inner" }`, "inner/main.tf", `module "web" { source = "git::`+module+`?ref=`+ref+`" }`)
	})...)
	var archives, zips, manifests, digests []string
	var artifact string
	for i, v := range modules {
		archive := server.TarGz(files("web-"+v.Tag+"/main.tf", string(v.Files["main.tf"])))
		archives = append(archives, fmt.Sprintf("%s//*?checksum=sha256:%x", s.File(fmt.Sprintf("/%d.tar.gz", i), archive), sha256.Sum256(archive)))
		zips = append(zips, s.File("/zip/"+v.Tag, server.Zip(v.Files))+"//modules/web?archive=zip")
		manifests = append(manifests, s.File("/"+v.Tag+"/web.yaml", tenants[i].Files["deploy/web.yaml"]))
		url, digest := s.Artifact("team", tenants[i])
		artifact, digests = url, append(digests, "digest: '"+digest+"'")
	}
	s.Artifact("team", casefile.Version{Tag: "latest", Files: tenants[0].Files})
	registry := s.Module("birch/web/helm", map[string]string{
		"1.0.0": "git::" + module + "?ref=v1.0.0", "1.1.0": "git::" + module + "//modules/web?ref=v1.0.0", "2.0.0": "/zip/v2.0.0?archive=zip", "3.0.0-rc.1": "/nowhere",
	})
	commit := func(dir, revision string) string { return gitIn(t, dir, "rev-parse", revision) }
	const source, version, ref, entry = "main.tf:3", "main.tf:4", "cluster/team.yaml:6", "cluster/kustomization.yaml:3"
	for name, test := range map[string]struct {
		base, head []string
		at         string
		pinned     bool
	}{
		"module at a tag":       {calling("git::"+module+"?ref=v1.0.0", ""), calling("git::"+module+"?ref=v2.0.0", ""), source, true},
		"module in a subfolder": {calling("git::"+module+"//modules/web?ref=v1.0.0&depth=1", ""), calling("git::"+module+"//modules/web?ref=v2.0.0", ""), source, true},
		"module on a branch":    {calling("git::"+module+"?ref=old", ""), calling("git::"+module, ""), source, false},
		"module at a commit":    {calling("git::"+module+"?ref="+commit(moduleDir, "old"), ""), calling("git::"+module+"?ref="+commit(moduleDir, "main")[:8], ""), source, true},
		"module in a module":    {calling("git::"+outer+"?ref=v1.0.0", ""), calling("git::"+outer+"?ref=v2.0.0", ""), source, true},
		"registry version":      {calling(registry, "1.0.0"), calling(registry, "2.0.0"), version, true},
		"registry constraint":   {calling(registry, "~> 1.0"), calling(registry, ">= 1.0"), version, false},
		"registry submodule":    {calling(registry+"//modules/web", "1.0.0"), calling(registry+"//modules/web", "= 2.0.0"), version, true},
		"tar archive":           {calling(archives[0], ""), calling(archives[1], ""), source, true},
		"zip archive":           {calling(zips[0], ""), calling(zips[1], ""), source, true},
		"tenant at a tag":       {tenant("team", team, "tag: v1.0.0"), tenant("team", team, "tag: v2.0.0"), ref, true},
		"tenant on a branch":    {tenant("team", team, ""), tenant("team", team, "branch: main"), ref, false},
		"tenant in a range":     {tenant("team", team, "semver: 1.x, tag: v2.0.0"), tenant("team", team, "semver: '>=1', tag: v2.0.0"), ref, false},
		"tenant by name":        {tenant("team", team, "name: refs/tags/v1.0.0"), tenant("team", team, "name: refs/pull/7/head"), ref, false},
		"tenant at a commit":    {tenant("team", team, "branch: main, commit: '"+commit(teamDir, "main~1")+"'"), tenant("team", team, "branch: main, commit: '"+commit(teamDir, "main")+"'"), ref, true},
		"artifact at a tag":     {tenant("team", artifact, "tag: v1.0.0"), tenant("team", artifact, "tag: v2.0.0"), ref, true},
		"artifact by digest":    {tenant("team", artifact, digests[0]), tenant("team", artifact, digests[1]), ref, true},
		"artifact in a range":   {tenant("team", artifact, ""), tenant("team", artifact, "semver: '*'"), ref, false},
		"remote base":           {listing(team + "//deploy?ref=v1.0.0"), listing(team + "/deploy?version=v2.0.0"), entry, true},
		"resource URL":          {listing(manifests[0]), listing(manifests[1]), entry, true},
	} {
		t.Run(name, func(t *testing.T) {
			f, env := change(t, test.base, test.head), s.Env()
			if s.Requests(); f.run(env, "check", "--base=HEAD~1").code != cli.ExitClean || s.Requests() != nil {
				t.Error("without the flag, there is an error or a request")
			}
			f.fetching(env).finds(t, movedAt+test.at, " is in 127.0.0.1/")
			s.Requests()
			f.fetching(env, "--full").finds(t, movedAt+test.at)
			if requests := s.Requests(); (requests == nil) != test.pinned {
				t.Errorf("with a warm cache, the requests are %v", requests)
			}
			f.run(s.Env(), "list", "--fetch").says(t, cli.ExitClean, "store", "1 release in 1 root, 0 gaps")
			f.run(env, "history", "--fetch").says(t, cli.ExitClean, "1 of 2 commits would have failed")
		})
	}
}

func TestFetchOverSSH(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("this needs sh")
	}
	s := server.New(t)
	_, dir := s.Repository("web", modules...)
	// Git runs this in place of ssh, with the host and the command.
	env := append(s.Env(), "GIT_SSH_VARIANT=simple", `GIT_SSH_COMMAND=cd '`+filepath.ToSlash(filepath.Dir(dir))+`' && sh -c 'test "$0" = git@127.0.0.1 && eval "$1"'`)
	for _, source := range []string{"git@127.0.0.1:web.git", "git::ssh://git@127.0.0.1" + filepath.ToSlash(dir)} {
		change(t, calling(source+"?ref=v1.0.0", ""), calling(source+"//modules/web?ref=v2.0.0", "")).fetching(env).finds(t, movedAt+"main.tf:3")
	}
}

func TestFetchGetsOnlyWhatTheChangeNeeds(t *testing.T) {
	t.Parallel()
	s := server.New(t)
	module, _ := s.Repository("web", modules...)
	team, _ := s.Repository("team", tenants...)
	other, _ := s.Repository("other", casefile.Version{Tag: "v1.0.0", Files: files("main.tf", "", "deploy/db.yaml", helmRelease("shop", "db"))})
	release := func(image string) string {
		return helmRelease("shop", "cache") + "  values: {image: {tag: " + image + "}}\n---\n" +
			"{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: shop}, spec: {url: '" + s.URL + "/charts'}}\n"
	}
	resource := func(image string) string {
		return "resource \"helm_release\" \"cache\" {\n  name = \"cache\"\n  chart = \"cache\"\n  repository = \"" + s.URL + "/charts\"\n" +
			"  set = [{ name = \"image.tag\", value = \"" + image + "\" }]\n}\n"
	}
	overlay := func(image string) string {
		return "resources: ['" + other + "//deploy/db.yaml?ref=v1.0.0']\nimages: [{name: db, newTag: " + image + "}]\n"
	}
	secret := "{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: flux-system}}\n"
	base := slices.Concat(calling("git::"+module+"?ref=v1.0.0", ""), tenant("team", team, "tag: v1.0.0"), tenant("other", other, "branch: main"), []string{
		"cluster/cache.yaml", release("v1"), "cluster/login.yaml", secret, "cluster/overlay/kustomization.yaml", overlay("v1"), "cache.tf", resource("v1"),
		"other.tf", `module "other" { source = "git::` + other + `" }`,
	})
	for name, test := range map[string]struct {
		head       []string
		want, asks string
	}{
		"an image in Flux values":      {[]string{"cluster/cache.yaml", release("v2")}, "", ""},
		"an image in Terraform values": {[]string{"cache.tf", resource("v2")}, "", ""},
		"an image in a kustomization":  {[]string{"cluster/overlay/kustomization.yaml", overlay("v2")}, "", ""},
		"a new object beside them":     {[]string{"cluster/new.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: new}}\n"}, "", ""},
		"one module":                   {calling("git::"+module+"?ref=v2.0.0", ""), movedAt + "main.tf:3", "/git/web.git/"},
		"one tenant":                   {tenant("team", team, "tag: v2.0.0"), movedAt + "cluster/team.yaml:6", "/git/team.git/"},
	} {
		t.Run(name, func(t *testing.T) {
			change(t, base, test.head).fetching(s.Env()).finds(t, test.want)
			for _, request := range s.Requests() {
				if test.asks == "" || !strings.HasPrefix(request.Path, test.asks) {
					t.Errorf("%s is asked for", request.Path)
				}
			}
		})
	}
	change(t, base, []string{"cache.tf", resource("v2")}).fetching(s.Env(), "--format=text").says(t, cli.ExitClean, "1 image bump not rendered: --pull-charts")
}

func TestFetchReachesWhatAnUnchangedSourceDeploys(t *testing.T) {
	t.Parallel()
	s := server.New(t)
	module, _ := s.Repository("web", modules...)
	team, _ := s.Repository("team", tenants...)
	call := calling("git::"+module+"?ref=v1.0.0", "")
	namespace := "resource \"kubernetes_namespace\" \"shop\" {\n  metadata { name = \"shop\" }\n}\n"
	for name, test := range map[string]struct {
		base, head []string
		want       string
	}{
		"an input":             {call, []string{"main.tf", strings.Replace(call[1], "\n}", "\n  name = \"site\"\n}", 1)}, "release-name-changed error reinstalled main.tf:4"},
		"a label":              {call, []string{"main.tf", strings.Replace(call[1], `module "web"`, `module "site"`, 1)}, "owner-changed error missing main.tf:2"},
		"a resource beside it": {append([]string{"shop.tf", namespace}, call...), []string{"shop.tf", "# gone\n"}, "namespace-deleted error missing shop.tf:1"},
		"a Namespace of Flux": {
			append(tenant("team", team, "tag: v1.0.0"), "cluster/shop.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n"),
			[]string{"cluster/shop.yaml", "# gone\n"}, "namespace-deleted error missing cluster/shop.yaml:1",
		},
		"a kustomization above it": {
			listing(team + "//deploy?ref=v1.0.0"), []string{"cluster/kustomization.yaml", listing(team + "//deploy?ref=v1.0.0")[3] +
				"patches: [{target: {kind: HelmRelease}, patch: '- {op: add, path: /spec/releaseName, value: site}'}]\n"},
			"release-name-changed error reinstalled cluster/kustomization.yaml:4",
		},
	} {
		t.Run(name, func(t *testing.T) { change(t, test.base, test.head).fetching(s.Env()).finds(t, test.want) })
	}
}

func TestFetchFailuresAreWarnings(t *testing.T) {
	t.Parallel()
	s, gone := server.New(t), server.New(t)
	gone.Close()
	module, _ := s.Repository("web", append(slices.Clone(modules), casefile.Version{Tag: "broken", Files: files("main.tf", "resource {")})...)
	team, _ := s.Repository("team", tenants...)
	private, _ := s.Repository("private", tenants...)
	s.Protect("/git/private", "right")
	s.Protect("/v2/private", "right")
	artifact, _ := s.Artifact("team", tenants[0])
	registry := s.Module("birch/web/helm", map[string]string{"1.0.0": "git::" + module + "?ref=v1.0.0", "2.0.0": "s3::https://bucket.example.com/web.zip"})
	good := s.File("/good.tgz", server.TarGz(modules[0].Files))
	modulePair := func(was, is string) [2][]string { return [2][]string{calling(was, ""), calling(is, "")} }
	tenantPair := func(url, is string) [2][]string {
		return [2][]string{tenant("team", url, "tag: v1.0.0"), tenant("team", url, is)}
	}
	const password = "hunter2secret"
	withPassword := strings.Replace(private, "://", "://ci:"+password+"@", 1)
	for cause, tests := range map[string][][2][]string{
		"has no v9":                  {modulePair("git::"+module+"?ref=v1.0.0", "git::"+module+"?ref=v9"), tenantPair(team, "tag: v9"), tenantPair(artifact, "tag: v9"), {listing(team + "//deploy?ref=v1.0.0"), listing(team + "//deploy?ref=v9")}},
		"has no 1234":                {tenantPair(team, "commit: '"+strings.Repeat("1234", 10)+"'"), modulePair("git::"+module+"?ref=v1.0.0", "git::"+module+"?ref=1234567")},
		"no version that matches":    {{calling(registry, "1.0.0"), calling(registry, "~> 7.0")}, tenantPair(team, "semver: 7.x")},
		"cannot be reached":          {tenantPair(gone.URL+"/git/team", "tag: v2"), tenantPair("oci://"+gone.Host+"/team", "tag: v2"), {calling(gone.Host+"/birch/web/helm", "1.0.0"), calling(gone.Host+"/birch/web/helm", "2.0.0")}},
		"refuses access":             {tenantPair(private, "tag: v2.0.0"), tenantPair(withPassword, "tag: v2.0.0"), modulePair("git::"+withPassword+"?ref=v1", "git::"+withPassword+"?ref=v2")},
		"answers 401":                {tenantPair("oci://"+s.Host+"/private", "tag: v2")},
		"answers 404":                {modulePair(good, s.URL+"/none.zip?token="+password), {listing(s.URL + "/v1.0/a.yaml?token=" + password), listing(s.URL + "/v2.0/a.yaml?token=" + password)}},
		"does not exist":             {tenantPair(s.URL+"/git/none", "tag: v2")},
		"only https and ssh":         {tenantPair("http://"+s.Host+"/git/team.git", "tag: v2.0.0"), {calling(registry, "1.0.0"), calling(registry, "2.0.0")}},
		"no module in that folder":   {modulePair("git::"+module+"?ref=v1.0.0", "git::"+module+"//none?ref=v2.0.0"), modulePair("git::"+module+"?ref=v1.0.0", "git::"+module+"//../..?ref=v2.0.0")},
		"cannot be loaded":           {modulePair("git::"+module+"?ref=v1.0.0", "git::"+module+"?ref=broken")},
		"damaged":                    {modulePair(good, s.File("/page.tgz", []byte("<p>Sign in</p>")))},
		"leads out of it":            {modulePair(good, s.File("/up.tgz", server.TarGz(files("../main.tf", "")))), modulePair(good, s.File("/top.zip", server.Zip(files("/main.tf", ""))))},
		"does not have the checksum": {modulePair(good, good+"?checksum=sha256:00")},
	} {
		for i, test := range tests {
			t.Run(fmt.Sprint(cause, i), func(t *testing.T) {
				t.Parallel()
				// What is not known is neither removed nor added.
				for _, f := range []*folder{change(t, test[0], test[1]), change(t, test[1], test[0])} {
					got := f.fetching(s.Env())
					found := got.findings(t)
					if got.says(t, cli.ExitClean, cause); len(found) != 1 || !strings.HasPrefix(found[0].String(), "unread-change warning unknown") {
						t.Errorf("the findings are %v", found)
					}
					if listed := f.run(s.Env(), "list", "--fetch"); strings.Contains(got.stdout+got.stderr+listed.stdout+listed.stderr, password) {
						t.Errorf("the password is shown:\n%s%s", got.stdout, listed.stdout)
					}
				}
			})
		}
	}
}

func TestAReleaseThatMayBeInAFailedSourceIsNotRemoved(t *testing.T) {
	t.Parallel()
	s := server.New(t)
	team, _ := s.Repository("team", tenants...)
	allow := []string{".helmguard.yaml", "fetch: {hosts: [127.0.0.1]}\n"}
	for at, sides := range map[string][2][]string{
		"cluster/kustomization.yaml:3": {append(listing("web.yaml"), "cluster/web.yaml", helmRelease("shop", "web")), listing(team + "//deploy?ref=v9")},
		"main.tf:3":                    {append(calling("./web", ""), "web/main.tf", webModule("shop")), calling("git::"+team+"?ref=v9", "")},
	} {
		change(t, slices.Concat(sides[0], allow), sides[1]).fetching(s.Env()).finds(t, "unread-change warning unknown "+at, "has no v9")
	}
}

func TestFetchCache(t *testing.T) {
	t.Parallel()
	s := server.New(t)
	module, _ := s.Repository("web", modules...)
	f, env := change(t, calling("git::"+module+"?ref=v1.0.0", ""), calling("git::"+module+"?ref=v2.0.0", "")), s.Env()
	results := make(chan result, 4)
	for range cap(results) {
		go func() { results <- f.fetching(env) }()
	}
	for range cap(results) {
		(<-results).finds(t, movedAt+"main.tf:3")
	}
	cache := strings.TrimPrefix(env[1], "XDG_CACHE_HOME=")
	entries, _ := filepath.Glob(filepath.Join(cache, "helmguard", "sources", "*"))
	if len(entries) != 4 {
		t.Fatalf("two commits and two tags are %v", entries)
	}
	for _, damage := range []func([]byte) []byte{
		func(data []byte) []byte { return data[:len(data)/2] },
		func(data []byte) []byte { return append([]byte{^data[0]}, data[1:]...) },
		func([]byte) []byte { return nil },
	} {
		for _, name := range entries {
			data, _ := os.ReadFile(name)
			if err := os.WriteFile(name, damage(data), 0o600); err != nil {
				t.Fatal(err)
			}
			s.Requests()
			if f.fetching(env).finds(t, movedAt+"main.tf:3"); s.Requests() == nil {
				t.Error("a broken entry is not fetched again")
			}
		}
	}
	// A file is in the way of the cache.
	f.fetching(append(env, "XDG_CACHE_HOME="+entries[0])).finds(t, movedAt+"main.tf:3")
	s.Close()
	f.fetching(env).finds(t, movedAt+"main.tf:3")
}
