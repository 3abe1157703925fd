package review

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clawhub.example/clawhub/internal/fileio"
	"clawhub.example/clawhub/internal/process"
	"clawhub.example/clawhub/registry/internal/catalog"
	"clawhub.example/clawhub/registry/internal/scratch"
	"clawhub.example/clawhub/skill/bundle"
)

// CommandScanner runs a program, without a shell, with a folder of each version's
// files as a further argument. The timeout may be 0.
func CommandScanner(command []string, timeout time.Duration) (*Scanner, error) {
	if _, err := exec.LookPath(command[0]); err != nil {
		return nil, err
	}
	ask := func(ctx context.Context, version *catalog.Submission, files *bundle.Bundle) ([]byte, error) {
		parent, err := scratch.Dir()
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(parent)
		dir := filepath.Join(parent, version.Name.Slug)
		if err := fileio.Extract(dir, files); err != nil {
			return nil, err
		}
		cmd := exec.CommandContext(ctx, command[0], append(slices.Clone(command[1:]), dir)...)
		cmd.Env = append(slices.DeleteFunc(cmd.Environ(), registrySetting),
			"CLAWHUB_SCAN_SKILL="+version.Name.String(), "CLAWHUB_SCAN_VERSION="+version.Version, "CLAWHUB_SCAN_DIGEST="+version.Digest)
		stdout, stderr := &head{limit: maxScannerReply + 1}, &head{limit: maxScannerText}
		cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, time.Second
		process.Isolate(cmd) // it is often a script, whose children a timeout must end too
		if err = cmd.Run(); err != nil {
			err = fmt.Errorf("%w: %s", err, stderr.kept)
		}
		if len(stdout.kept) > maxScannerReply {
			return nil, errLongReply
		}
		return stdout.kept, err
	}
	return &Scanner{timeout: cmp.Or(timeout, DefaultScannerTimeout), ask: ask}, nil
}

// registrySetting reports whether a variable may hold one of the registry's secrets.
func registrySetting(variable string) bool {
	return slices.ContainsFunc([]string{"CLAWHUBD_", "AWS_", "PG"}, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}

// head keeps the start of what is written to it.
type head struct {
	limit int
	kept  []byte
}

func (h *head) Write(p []byte) (int, error) {
	h.kept = append(h.kept, p[:min(len(p), h.limit-len(h.kept))]...)
	return len(p), nil
}
