package cli_test

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/cli"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/internal/testkit/server"
)

// redirect sends all under a path elsewhere.
func redirect(s *server.Server, from, to string) {
	s.HandleFunc(from, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, to+strings.TrimPrefix(r.URL.RequestURI(), from), http.StatusMovedPermanently)
	})
}

func TestOnlyHostsThatBaseNamesAreContacted(t *testing.T) {
	named, other := server.New(t), server.New(t)
	t.Setenv("HELM_CACHE_HOME", t.TempDir())
	module, _ := named.Repository("web", modules...)
	team, _ := named.Repository("team", tenants...)
	artifact, _ := named.Artifact("team", tenants[0])
	otherModule, _ := other.Repository("web", modules...)
	otherTeam, _ := other.Repository("team", tenants...)
	otherArtifact, _ := other.Artifact("team", tenants[1])
	other.File("/web.tgz", server.TarGz(modules[1].Files))
	redirect(named, "/away/", other.URL+"/")
	redirect(named, "/v2/away/", other.URL+"/v2/team/")
	outer, _ := named.Repository("outer", moving(func(namespace string) map[string][]byte {
		source := map[string]string{"shop": module + "?ref=v1.0.0", "store": otherModule + "?ref=v2.0.0"}[namespace]
		return files("main.tf", `module "web" { source = "git::`+source+`" }`)
	})...)
	both, _ := named.Repository("both", moving(func(namespace string) map[string][]byte {
		return files("main.tf", `module "web" { source = "git::`+otherModule+`?ref=`+map[string]string{"shop": "v1.0.0", "store": "v2.0.0"}[namespace]+`" }`)
	})...)
	registry := named.Module("birch/web/helm", map[string]string{"1.0.0": "git::" + module + "?ref=v1.0.0", "2.0.0": "git::" + otherModule + "?ref=v2.0.0"})
	call, platform := calling("git::"+module+"?ref=v1.0.0", ""), tenant("team", team, "tag: v1.0.0")
	allow := []string{".helmguard.yaml", "fetch: {hosts: ['" + other.Host + "']}\n"}
	for name, test := range map[string][2][]string{
		"a module":                    {call, calling("git::"+otherModule+"?ref=v2.0.0", "")},
		"a module's module":           {calling("git::"+outer+"?ref=v1.0.0", ""), calling("git::"+outer+"?ref=v2.0.0", "")},
		"one that both versions call": {calling("git::"+both+"?ref=v1.0.0", ""), calling("git::"+both+"?ref=v2.0.0", "")},
		"a registry's location":       {calling(registry, "1.0.0"), calling(registry, "2.0.0")},
		"a redirect of git":           {call, calling("git::"+named.URL+"/away/git/web.git?ref=v2.0.0", "")},
		"a redirected archive":        {call, calling(named.URL+"/away/web.tgz", "")},
		"a tenant":                    {platform, tenant("team", otherTeam, "tag: v2.0.0")},
		"an artifact":                 {tenant("team", artifact, "tag: v1.0.0"), tenant("team", otherArtifact, "tag: v2.0.0")},
		"a redirected artifact":       {tenant("team", artifact, "tag: v1.0.0"), tenant("team", "oci://"+named.Host+"/away", "tag: v2.0.0")},
		"a remote base":               {listing(team + "//deploy?ref=v1.0.0"), listing(otherTeam + "//deploy?ref=v2.0.0")},
	} {
		t.Run(name, func(t *testing.T) {
			// Neither a mention nor head's own configuration names a host.
			f := change(t, append([]string{"README.md", other.URL + "/git/web.git\n"}, test[0]...), slices.Concat(test[1], allow))
			other.Requests()
			for _, args := range [][]string{nil, {"--config=.helmguard.yaml"}} {
				got := f.fetching(named.Env(), args...)
				if got.says(t, cli.ExitClean, "base does not name the host "+other.Host); !strings.HasPrefix(got.findings(t)[0].String(), "unread-change warning") {
					t.Errorf("the findings are %v", got.findings(t))
				}
			}
			if requests := other.Requests(); requests != nil {
				t.Fatalf("the other host got %v", requests)
			}
			change(t, slices.Concat(test[0], allow), test[1]).fetching(named.Env()).says(t, cli.ExitFindings, "namespace-changed")
		})
	}
	t.Run("a host that another root names", func(t *testing.T) {
		elsewhere := []string{"other/main.tf", calling("git::"+otherTeam, "")[1]}
		change(t, slices.Concat(call, elsewhere), calling("git::"+otherModule+"?ref=v2.0.0", "")).fetching(named.Env()).finds(t, movedAt+"main.tf:3")
	})
	t.Run("a variable that head supplies", func(t *testing.T) {
		base := tenant("team", "https://${host}/git/team.git", "tag: v1.0.0")
		base[1] = strings.Replace(base[1], "prune: true,", "prune: true, postBuild: {substituteFrom: [{kind: Secret, name: hosts}]},", 1)
		head := slices.Concat(tenant("team", "https://${host}/git/team.git", "tag: v2.0.0")[2:], []string{".helmguard.yaml", "flux: {vars: {host: '" + other.Host + "'}}\n"})
		other.Requests()
		if change(t, base, head).fetching(named.Env()).says(t, cli.ExitClean, "base does not name the host"); other.Requests() != nil {
			t.Error("the other host was contacted")
		}
	})
}

func TestFetchFollowsAChartOnlyToNamedHosts(t *testing.T) {
	url, requested := serveCharts(t)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, url+"/old"+r.URL.Path, http.StatusFound)
	}))
	defer front.Close()
	side := func(version string) []string {
		return []string{"main.tf", "provider \"helm\" {}\nresource \"helm_release\" \"web\" {\n  name = \"web\"\n  chart = \"web\"\n" +
			"  repository = \"" + front.URL + "\"\n  version = \"" + version + "\"\n}\n"}
	}
	f := change(t, side("1.0.0"), side("2.0.0"))
	if f.fetching(nil).finds(t, "unread-change warning unknown main.tf:6", "fetch.hosts"); requested() != nil {
		t.Error("the other host was contacted")
	}
	f.fetching(nil, "--pull-charts").finds(t, "data-deleted error deleted main.tf:6")

	// Only a variable of head spells this address.
	release := func(version string) []string {
		return []string{"cluster/web.yaml", "{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: a, namespace: shop}, spec: {url: '${charts}'}}\n---\n" +
			"apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}\n" +
			"spec: {chart: {spec: {chart: web, version: " + version + ", sourceRef: {kind: HelmRepository, name: a}}}}\n"}
	}
	sync := []string{"cluster/sync.yaml", strings.Replace(syncsItself, "prune: true,", "prune: true, postBuild: {substituteFrom: [{kind: Secret, name: hosts}]},", 1)}
	vars := []string{".helmguard.yaml", "flux: {vars: {charts: '" + url + "/old'}}\n"}
	requested()
	if change(t, slices.Concat(sync, release("1.0.0")), slices.Concat(vars, release("2.0.0"))).fetching(nil).says(t, cli.ExitClean, "fetch.hosts"); requested() != nil {
		t.Error("head's host was contacted")
	}
	change(t, slices.Concat(sync, vars, release("1.0.0")), release("2.0.0")).fetching(nil).says(t, cli.ExitFindings, "data-deleted")

	// Only a module names this chart.
	inModule := func(version string) casefile.Version {
		return casefile.Version{Tag: "v" + version, Files: files("main.tf", strings.Replace(side(version)[1], front.URL, url+"/old", 1))}
	}
	clone := "--source=git.example.com/web=" + cloneWith(t, inModule("1.0.0"), inModule("2.0.0"))
	base, head := calling("git::https://git.example.com/web?ref=v1.0.0", ""), calling("git::https://git.example.com/web?ref=v2.0.0", "")
	requested()
	if change(t, base, head).fetching(nil, clone).finds(t, "unread-change warning unknown main.tf:3", "fetch.hosts"); requested() != nil {
		t.Error("the module's host was contacted")
	}
	change(t, append(base, ".helmguard.yaml", "fetch: {hosts: [127.0.0.1]}\n"), head).fetching(nil, clone).finds(t, "data-deleted error deleted main.tf:3")
}

func TestCredentialsGoOnlyToWhatBaseNames(t *testing.T) {
	t.Parallel()
	const secret = "hunter2secret"
	s := server.New(t)
	module, _ := s.Repository("web", modules...)
	sibling, _ := s.Repository("sibling", modules...)
	redirect(s, "/git/web/", module+"/")
	locations := map[string]string{}
	for _, v := range modules {
		locations[v.Tag[1:]] = s.File("/"+v.Tag+".zip", server.Zip(v.Files))
	}
	registry, siblingRegistry := s.Module("birch/web/helm", locations), s.Module("birch/sibling/helm", locations)
	var artifact, siblingArtifact string
	for _, v := range tenants {
		artifact, _ = s.Artifact("team", v)
		siblingArtifact, _ = s.Artifact("sibling", v)
	}
	for _, prefix := range []string{"/git/web.git", "/git/sibling", "/modules/", "/v2/"} {
		s.Protect(prefix, secret)
	}
	git := [3][]string{calling("git::"+module+"?ref=v1.0.0", ""), calling("git::"+s.URL+"/git/web?ref=v2.0.0", ""), calling("git::"+sibling+"?ref=v2.0.0", "")}
	inRegistry := [3][]string{calling(registry, "1.0.0"), calling(registry, "2.0.0"), calling(siblingRegistry, "2.0.0")}
	basic := base64.StdEncoding.EncodeToString([]byte("ci:" + secret))
	for name, test := range map[string]struct {
		// sides are base, a bump, and a repository that base does not name.
		sides      [3][]string
		env, files []string
	}{
		"a credential helper": {git, []string{"GIT_CONFIG_GLOBAL=~/config"}, []string{"config", "[credential]\nhelper = store\n", ".git-credentials", "https://ci:" + secret + "@" + s.Host + "\n"}},
		"a header":            {git, []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0=Authorization: Basic " + basic}, nil},
		".netrc":              {git, nil, []string{".netrc", "machine 127.0.0.1 login ci password " + secret + "\n"}},
		"the job's token":     {git, []string{"GITHUB_SERVER_URL=" + s.URL, "GITHUB_TOKEN=" + secret}, nil},
		"TF_TOKEN":            {inRegistry, []string{"TF_TOKEN_" + strings.ReplaceAll(s.Host, ".", "_") + "=" + secret}, nil},
		".terraformrc":        {inRegistry, nil, []string{".terraformrc", "credentials \"" + s.Host + "\" {\n  token = \"" + secret + "\"\n}\n"}},
		"terraform login":     {inRegistry, nil, []string{".terraform.d/credentials.tfrc.json", `{"credentials": {"` + s.Host + `": {"token": "` + secret + `"}}}`}},
		"docker login": {
			[3][]string{tenant("team", artifact, "tag: v1.0.0"), tenant("team", artifact, "tag: v2.0.0"), tenant("team", siblingArtifact, "tag: v2.0.0")},
			nil, []string{"config.json", `{"auths": {"` + s.Host + `": {"auth": "` + basic + `"}}}`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			env := s.Env()
			home := &folder{t, strings.TrimPrefix(env[0], "HOME=")}
			for pair := range slices.Chunk(test.files, 2) {
				home.write(pair[0], pair[1])
			}
			for _, variable := range test.env {
				env = append(env, strings.Replace(variable, "~", filepath.ToSlash(home.dir), 1))
			}
			change(t, test.sides[0], test.sides[1]).fetching(env).says(t, cli.ExitFindings, "namespace-changed")
			s.Requests()
			change(t, test.sides[0], test.sides[2]).fetching(env).says(t, cli.ExitClean, "credentials go only to the repositories that base names")
			for _, request := range s.Requests() {
				if request.Secret != "" && request.Path != "/.well-known/terraform.json" {
					t.Errorf("%s got the secret", request.Path)
				}
			}
		})
	}
	t.Run("the job's token stays with GitHub", func(t *testing.T) {
		s.Requests()
		change(t, git[0], git[1]).fetching(append(s.Env(), "GITHUB_SERVER_URL=https://127.0.0.1:1", "GITHUB_TOKEN="+secret)).says(t, cli.ExitClean, "refuses access")
		if slices.ContainsFunc(s.Requests(), func(r server.Request) bool { return r.Secret != "" }) {
			t.Error("another host got the token")
		}
	})
}

func TestFetchRunsNoHookAndAsksNothing(t *testing.T) {
	t.Parallel()
	s := server.New(t)
	module, _ := s.Repository("web", modules...)
	private, _ := s.Repository("private", modules...)
	s.Protect("/git/private", "right")
	home := &folder{t, t.TempDir()}
	script := "#!/bin/sh\necho ran >'" + filepath.Join(home.dir, "ran") + "'\n"
	if err := os.WriteFile(filepath.Join(home.dir, "reference-transaction"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	home.write("config", "[core]\nhooksPath = "+filepath.ToSlash(home.dir)+"\n")
	env := append(s.Env(), "GIT_CONFIG_GLOBAL="+filepath.Join(home.dir, "config"), "GIT_ASKPASS="+filepath.Join(home.dir, "reference-transaction"))
	change(t, calling("git::"+module+"?ref=v1.0.0", ""), calling("git::"+module+"?ref=1234567", "")).fetching(env).says(t, cli.ExitClean, "has no 1234567")
	change(t, calling("git::"+private+"?ref=v1.0.0", ""), calling("git::"+private+"?ref=v2.0.0", "")).fetching(env).says(t, cli.ExitClean, "refuses access")
	if home.read("ran") != "" {
		t.Error("a hook or a prompt ran")
	}
}
