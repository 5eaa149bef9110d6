//go:build conformance

package conformance

import (
	"bytes"
	"encoding/json"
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

// TestRemoteModules holds the module that --fetch reads against the one that `terraform get` installs. Each names its release after its version and folder.
func TestRemoteModules(t *testing.T) {
	s := server.New(t)
	var versions []casefile.Version
	for _, version := range []string{"1.0.0", "1.3.0", "1.3.2", "1.10.0", "2.0.0-rc.1", "2.0.0", "3.0.0-beta"} {
		files := map[string][]byte{}
		for _, dir := range []string{"", "sub/"} {
			files[dir+"main.tf"] = fmt.Appendf(nil, "resource \"helm_release\" \"a\" {\n  name = \"%s\"\n  chart = \"a\"\n}\n", strings.TrimSuffix(dir, "/")+"v"+version)
		}
		versions = append(versions, casefile.Version{Tag: "v" + version, Files: files})
	}
	git, _ := s.Repository("a", versions...)
	locations := map[string]string{}
	for _, v := range versions {
		locations[v.Tag[1:]] = "git::" + git + "?ref=" + v.Tag
	}
	s.File("/a.tgz", server.TarGz(versions[1].Files))
	locations["1.3.0"] = "/a.tgz"
	registry := s.Module("birch/a/helm", locations)
	calls := []string{
		fmt.Sprintf("source = %q", "git::"+git), fmt.Sprintf("source = %q", "git::"+git+"//sub?ref=v1.3.2"), fmt.Sprintf("source = %q", s.URL+"/a.tgz//su*"),
		fmt.Sprintf("source = %q", s.File("/a", server.Zip(versions[0].Files))+"?archive=zip"), fmt.Sprintf("source = %q", registry+"//sub"),
	}
	for _, constraint := range []string{"1.3", "v1.3.2", "~> 1.3", "~> 1.3.0", "~> 1", ">= 1.0, < 2.0", "!= 2.0.0", "2.0.0-rc.1", "=3.0.0-beta", ">= 2.0.0-rc.1"} {
		calls = append(calls, fmt.Sprintf("source = %q\n  version = %q", registry, constraint))
	}
	for _, call := range calls {
		dir, env := t.TempDir(), append(append(casefile.Env(), s.Env()...), "CHECKPOINT_DISABLE=1")
		root := map[string][]byte{"main.tf": []byte("provider \"helm\" {}\nmodule \"a\" {\n  " + call + "\n}\n")}
		if err := (&casefile.Case{Head: root}).Unpack(dir); err != nil {
			t.Fatal(err)
		}
		var listed bytes.Buffer
		cli.Run(t.Context(), cli.Process{Args: []string{"list", "--fetch", "--format=json"}, Env: env, Dir: dir, Stdout: &listed, Stderr: &listed})
		var ours struct{ Releases []struct{ Name string } }
		if err := json.Unmarshal(listed.Bytes(), &ours); err != nil || len(ours.Releases) != 1 {
			t.Fatalf("%s: %s", call, &listed)
		}
		get := exec.CommandContext(t.Context(), "terraform", "get")
		get.Dir, get.Env = dir, env
		out, err := get.CombinedOutput()
		manifest, _ := os.ReadFile(filepath.Join(dir, ".terraform", "modules", "modules.json"))
		var theirs struct{ Modules []struct{ Key, Dir string } }
		if err != nil || json.Unmarshal(manifest, &theirs) != nil {
			t.Fatalf("%s: %s", call, out)
		}
		installed := theirs.Modules[slices.IndexFunc(theirs.Modules, func(m struct{ Key, Dir string }) bool { return m.Key == "a" })]
		if text, _ := os.ReadFile(filepath.Join(dir, installed.Dir, "main.tf")); !bytes.Contains(text, []byte(`"`+ours.Releases[0].Name+`"`)) {
			t.Errorf("%s: helmguard reads %s, and Terraform installs\n%s", call, ours.Releases[0].Name, text)
		}
	}
}
