// Command helmguard stops changes that orphan, drop or reinstall a Helm release.
package main

import (
	"os"

	"github.com/helmguard/helmguard/internal/app/cli"
)

func main() {
	os.Exit(cli.Main())
}
