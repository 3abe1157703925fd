// Clawhub finds, installs and publishes agent skills.
package main

import (
	"os"

	"clawhub.example/clawhub/internal/cli"
)

func main() {
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	os.Exit(cli.Main())
}
