package cli

import "github.com/spf13/cobra"

// RootCommand returns the commands as Run builds them.
func RootCommand() *cobra.Command { return new(app).rootCommand() }
