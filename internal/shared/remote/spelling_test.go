package remote_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/shared/remote"
)

func describe(r remote.Reference, ok bool) string {
	if !ok {
		return "none"
	}
	return strings.Join(strings.Fields(fmt.Sprint(r.Kind, " ", r.Address, " ", r.Ref, r.Range, " ", strings.TrimPrefix(r.Path, "/"))), " ")
}

func TestModule(t *testing.T) {
	for source, want := range map[string]string{
		"birch/web/helm": "registry registry.terraform.io/birch/web/helm 1.0",
		"App.Example.com:8443/birch/web/helm//modules/a":   "registry app.example.com:8443/birch/web/helm 1.0 modules/a",
		"github.com/birch/web?ref=v1":                      "git https://github.com/birch/web v1",
		"github.com/birch/web/modules//a":                  "git https://github.com/birch/web modules/a",
		"bitbucket.org/birch/web":                          "git https://bitbucket.org/birch/web",
		"git@example.com:birch/web.git//a?ref=feature%2Fx": "git git@example.com:birch/web.git feature/x a",
		"git::deploy@example.com:web.git":                  "git deploy@example.com:web.git",
		"git::ssh://git@example.com:22/web.git//a?depth=1": "git ssh://git@example.com:22/web.git a",
		"git::https://example.com/birch/_git/web?ref=v1":   "git https://example.com/birch/_git/web v1",
		"https://example.com/web.zip//a?token=1":           "archive https://example.com/web.zip?token=1 a",
		"https::https://example.com/web":                   "archive https://example.com/web",
		"oci://example.com/web//a?tag=v1":                  "oci oci://example.com/web v1 a",
		"s3::https://s3.amazonaws.com/bucket/web.zip":      "none",
		"bucket.s3-eu-west-1.amazonaws.com/web.zip":        "none",
		"hg::https://example.com/web":                      "none",
		"git::file:///srv/web":                             "none",
		"git::ext::sh -c id":                               "none",
		"git::/srv/web":                                    "none",
		"":                                                 "none",
	} {
		if got := describe(remote.Module(source, "1.0")); got != want {
			t.Errorf("%q is %q, want %q", source, got, want)
		}
	}
}

func TestKustomize(t *testing.T) {
	for entry, want := range map[string]string{
		"github.com/birch/web/deploy/base?ref=v1":              "git https://github.com/birch/web v1 deploy/base",
		"https://example.com/group/sub/web//deploy?ref=v1":     "git https://example.com/group/sub/web v1 deploy",
		"https://example.com/group/sub/web.git/deploy":         "git https://example.com/group/sub/web.git deploy",
		"https://example.com/org/project/_git/web/deploy":      "git https://example.com/org/project/_git/web deploy",
		"git@example.com:birch/web.git/deploy?version=v1":      "git git@example.com:birch/web.git v1 deploy",
		"ssh://git@github.com:birch/web//deploy":               "git git@github.com:birch/web deploy",
		"ssh://git@example.com:2222/birch/web?ref=a&version=b": "git ssh://git@example.com:2222/birch/web a",
		"https://example.com/v1/install.yaml?raw=1":            "file https://example.com/v1/install.yaml?raw=1 file",
		"file:///srv/web//deploy":                              "none",
		"https://example.com":                                  "none",
	} {
		if got := describe(remote.Kustomize(entry, true)); got != want {
			t.Errorf("%q is %q, want %q", entry, got, want)
		}
	}
}

func TestParseAddress(t *testing.T) {
	for text, want := range map[string]string{
		"https://ci:secret@Example.com:443/birch/web.git/": "example.com example.com/birch/web",
		"git@example.com:birch/web":                        "example.com example.com/birch/web",
		"git@example.com:1234/web":                         "example.com example.com/1234/web",
		"example.com:8443/birch/web":                       "example.com:8443 example.com/birch/web",
		"https://named.example.com@other.example.com/web":  "other.example.com other.example.com/web",
		"https://[::1]:8443/web":                           "[::1]:8443 ::1/web",
		"ssh://-oProxyCommand=id/web":                      "",
		"https://a.example.com\\@b.example.com/web":        "",
		"/srv/web": "",
	} {
		got := ""
		if address, ok := remote.ParseAddress(text); ok {
			got = address.Server() + " " + address.Key()
		}
		if got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}
