// Command lint is helmguard under the name that linter runners expect.
package main

import (
	"os"

	"github.com/helmguard/helmguard/internal/app/cli"
)

func main() {
	os.Exit(cli.Main())
}
