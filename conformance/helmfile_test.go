//go:build conformance

package conformance

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/helmfilesample"
	"github.com/helmguard/helmguard/parsers/helmfile"
)

// recordingHelm takes the place of Helm, so that Helmfile reaches no cluster. Only its arguments show a release's context.
const recordingHelm = `#!/bin/sh
case "$*" in
*version*) echo v3.18.0 ;;
*upgrade*) echo "$*" >>"$HOME/calls" ;;
esac
`

var helmArgument = regexp.MustCompile(`--(install|namespace|kube-context)[ =](\S+)`)

// TestHelmfileIdentities compares the releases of generated repositories with `helmfile list`, and their contexts with what a sync gives Helm.
func TestHelmfileIdentities(t *testing.T) {
	t.Parallel()
	for seed := range uint64(16) {
		w := newWorkspace(t, "helmfile", t.TempDir())
		w.env = []string{"HELMFILE_UPGRADE_NOTICE_DISABLED=true", "KUBECONFIG=" + os.DevNull}
		writeFiles(t, w.dir, helmfilesample.Sample{Seed: seed, Releases: 18}.Files())
		helm := filepath.Join(w.home, "helm")
		must(t, os.WriteFile(helm, []byte(recordingHelm), 0o700))
		inventory := new(helmfile.Parser).List(os.DirFS(w.dir), helmfile.Options{})
		for _, environment := range helmfilesample.Environments {
			var ours, withContexts []string
			for _, r := range inventory.Releases {
				if context, _ := r.Cluster.Text(); r.Root == helmfilesample.EntryPoint+" ("+environment+")" {
					ours, withContexts = append(ours, r.String()), append(withContexts, context+" "+r.String())
				}
			}
			slices.Sort(ours)
			slices.Sort(withContexts)
			if theirs := listedByHelmfile(t, w, environment); !slices.Equal(ours, theirs) || len(ours) == 0 {
				t.Errorf("seed %d in %s:\nhelmguard: %q\nhelmfile:  %q", seed, environment, ours, theirs)
			}
			if theirs := syncedByHelmfile(t, w, helm, environment); !slices.Equal(withContexts, theirs) {
				t.Errorf("seed %d in %s:\nhelmguard: %q\nthe sync:  %q", seed, environment, withContexts, theirs)
			}
		}
	}
}

func listedByHelmfile(t *testing.T, w workspace, environment string) (identities []string) {
	t.Helper()
	var listed []struct {
		Name, Namespace    string
		Enabled, Installed bool
	}
	must(t, json.Unmarshal([]byte(w.mustRun(t, "-e", environment, "list", "--skip-charts", "--output", "json")), &listed))
	for _, r := range listed {
		if r.Enabled && r.Installed {
			identities = append(identities, cmp.Or(r.Namespace, "default")+"/"+r.Name)
		}
	}
	slices.Sort(identities)
	return identities
}

func syncedByHelmfile(t *testing.T, w workspace, helm, environment string) (identities []string) {
	t.Helper()
	calls := filepath.Join(w.home, "calls")
	must(t, os.WriteFile(calls, nil, 0o600))
	w.mustRun(t, "-e", environment, "--helm-binary", helm, "sync", "--skip-deps")
	text, err := os.ReadFile(calls)
	must(t, err)
	for call := range strings.Lines(string(text)) {
		arguments := map[string]string{}
		for _, match := range helmArgument.FindAllStringSubmatch(call, -1) {
			arguments[match[1]] = match[2]
		}
		identities = append(identities, arguments["kube-context"]+" "+cmp.Or(arguments["namespace"], "default")+"/"+arguments["install"])
	}
	slices.Sort(identities)
	return identities
}
