package parsers_test

import (
	"os/exec"
	"strings"
	"testing"
)

// Helm and client-go slow the start of a program, and internal/app tunes the garbage collector.
func TestLibraryPackagesLinkNoneOfTheProgram(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../release", "../rules", "./flux", "./terraform", "./pulumi", "./argocd", "./helmfile").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, forbidden := range []string{"helm.sh/", "k8s.io/client-go", "k8s.io/klog", "/helmguard/internal/app/"} {
		if strings.Contains(string(out), forbidden) {
			t.Errorf("a library package links %s", forbidden)
		}
	}
}
