// Package cli is the clawhub command: flags, prompts and output. The rules
// live in the packages that it calls.
//
// Results go to stdout, as one JSON document under --json. Notes, prompts and
// progress go to stderr. Without a terminal nothing waits for input.
package cli

import (
	"bufio"
	"context"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"clawhub.example/clawhub/internal/environ"
	"clawhub.example/clawhub/internal/terminal"
)

// app is one run of the command.
type app struct {
	env environ.Env
	cwd string

	stdin           *bufio.Reader
	stdinIsTerminal bool
	// Printf and Table on these clean their arguments of control characters.
	stdout, stderr *terminal.Printer

	flags sharedFlags
	// worksFromCache is set by a command that may need no registry, and so outlives a failed discovery.
	worksFromCache bool
	// offline forbids even discovery.
	offline bool
	// transport serves every registry, so that connections are shared.
	transport func() (http.RoundTripper, error)

	questionAbandoned, saidInterrupted bool
}

// sharedFlags are the global flags, and those that mean the same on every
// command that has them.
type sharedFlags struct {
	registry, site string
	workdir, dir   string
	forAgent       agentFlag
	global         bool
	noInput        bool
	caFile         string
	allowHTTP      bool

	acceptRisk, forceInstall  bool
	json, yes                 bool
	workspace, agent, profile string
	dialect                   dialectFlag
}

// Main runs the command in this process and returns its exit code.
func Main() int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	// The first signal asks for a clean stop; a second one ends the process.
	context.AfterFunc(ctx, stop)

	env := environ.Env(os.Environ())
	cwd, _ := os.Getwd() // only commands that take a relative path miss it
	a := &app{
		env:             env,
		cwd:             cwd,
		stdin:           bufio.NewReader(os.Stdin),
		stdinIsTerminal: terminal.IsTerminal(os.Stdin),
		stdout:          terminal.NewPrinter(os.Stdout, env),
		stderr:          terminal.NewPrinter(os.Stderr, env),
	}
	return a.run(ctx, os.Args[1:])
}

// absolute resolves a path that the user typed.
func (a *app) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(a.cwd, path)
}
