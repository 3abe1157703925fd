package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clawhub.example/clawhub/internal/testenv"
	"clawhub.example/clawhub/internal/testenv/registrytest"
)

type withServices struct{ *testing.M }

func (m withServices) Run() int {
	if testing.CoverMode() == "" { // else the commands must run in this binary, to be counted
		dir, err := os.MkdirTemp("", "cli-test-")
		if err == nil {
			defer os.RemoveAll(dir)
			err = useBuiltClient(dir)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
	}
	return registrytest.Main(m.M)
}

// useBuiltClient puts the client before testscript's copy of this binary, which links the
// server too and so takes several times as long to start. It has the race detector if this has.
func useBuiltClient(dir string) error {
	info, ok := debug.ReadBuildInfo()
	race := ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	build := exec.Command("go", "build", "-race="+strconv.FormatBool(race), "-buildvcs=false", "-ldflags=-s -w", "-o", dir, "../../cmd/clawhub")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the client: %w\n%s", err, out)
	}
	return os.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

func TestMain(m *testing.M) {
	testscript.Main(withServices{m}, map[string]func(){
		"clawhub": func() { os.Exit(Main()) },
	})
}

// scriptCommands are what scripts can use beside testscript's own. Other test
// files add theirs in init.
var scriptCommands = map[string]func(ts *testscript.TestScript, neg bool, args []string){
	"registry": startRegistry,
	"import":   importSkills,
	"user":     addUser,
	"exits":    exits,
	"mode":     checkMode,
}

// TestScripts runs testdata/script/*.txtar, each in an empty HOME.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script", Cmds: scriptCommands, Setup: setUpScript, RequireExplicitExec: true})
}

type testKey struct{}

func setUpScript(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, "home")
	env.Vars = append(env.Vars, testenv.PeerEnv()...)
	env.Setenv("HOME", home)
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	// An OpenClaw on this machine must not lend its skills to the tests.
	env.Setenv("OPENCLAW_BUNDLED_SKILLS_DIR", filepath.Join(env.WorkDir, "bundled"))
	env.Values[testKey{}] = env.T()
	return os.MkdirAll(home, 0o755)
}

// scriptTest returns the Go test that runs a script.
func scriptTest(ts *testscript.TestScript) testing.TB { return ts.Value(testKey{}).(testing.TB) }

// startRegistry is "registry [NAME]". It starts a real registry, and sets
// $REGISTRY, $ADMIN_TOKEN and $CLAWHUB_REGISTRY; or, for a further one, $NAME and $NAME_TOKEN.
func startRegistry(ts *testscript.TestScript, _ bool, args []string) {
	server := registrytest.Start(scriptTest(ts), registrytest.Options{})
	servers.Store(server.URL, server)
	if len(args) == 1 {
		ts.Setenv(args[0], server.URL)
		ts.Setenv(args[0]+"_TOKEN", server.AdminToken)
		return
	}
	ts.Setenv("REGISTRY", server.URL)
	ts.Setenv("CLAWHUB_REGISTRY", server.URL)
	ts.Setenv("ADMIN_TOKEN", server.AdminToken)
}

// servers holds the running registries by URL.
var servers sync.Map

func scriptRegistry(ts *testscript.TestScript) *registrytest.Server {
	server, ok := servers.Load(ts.Getenv("REGISTRY"))
	if !ok {
		ts.Fatalf(`start one with "registry" first`)
	}
	return server.(*registrytest.Server)
}

// importSkills is "import DIR", as clawhubd serve --import does it, into $REGISTRY.
func importSkills(ts *testscript.TestScript, _ bool, args []string) {
	scriptRegistry(ts).Import(scriptTest(ts), ts.MkAbs(args[0]))
}

// addUser is "user HANDLE". It sets $HANDLE_TOKEN, in capitals.
func addUser(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(strings.ToUpper(args[0])+"_TOKEN", scriptRegistry(ts).User(scriptTest(ts), args[0]))
}

// exits is "exits CODE PROGRAM ARG...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// checkMode is "mode OCTAL FILE".
func checkMode(ts *testscript.TestScript, _ bool, args []string) {
	info, err := os.Stat(ts.MkAbs(args[1]))
	ts.Check(err)
	if got := strconv.FormatUint(uint64(info.Mode()&^os.ModeDir), 8); got != args[0] {
		ts.Fatalf("%s has mode %s, want %s", args[1], got, args[0])
	}
}
