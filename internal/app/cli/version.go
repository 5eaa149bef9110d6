package cli

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// stamped is set with -ldflags -X for releases, and where the source has no git
// history to ask: in the action and in the image.
var stamped string

// version is what the go command recorded: the tag, or else the commit, and
// whether the work tree had changes.
func version() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(a.Stdout, "helmguard", version())
			return err
		},
	}
}
