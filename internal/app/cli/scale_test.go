//go:build unix

package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

// It runs as a process, since only that has the memory limit.
func TestOneDeletionOfThousandsOfReleasesStaysWithinMemory(t *testing.T) {
	t.Parallel()
	const provider = "provider \"helm\" {}\n"
	var text strings.Builder
	for i := range 5000 {
		text.WriteString(terraformRelease(fmt.Sprint("r", i), fmt.Sprintf(`name = "r%d"; namespace = "shop"`, i)))
	}
	f := newFolder(t)
	f.commit("deploy", "main.tf", provider+text.String())
	f.write("main.tf", provider)
	command, output := program(t, f.dir, nil, "check")
	_ = command.Run()
	result{code: command.ProcessState.ExitCode(), stdout: output.String()}.says(t, 0, "Uninstalls 5000 releases", `-2 | resource "helm_release" "r0" {`)
}
