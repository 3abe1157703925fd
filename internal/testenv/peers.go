package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// nowhere is a loopback port outside the ephemeral range that no test listens on.
const nowhere = "18291"

// OpenClaw returns a command that runs the real OpenClaw CLI on a test home,
// without bundled skills. To override a variable, append to its Env.
func OpenClaw(t testing.TB, home string, args ...string) *exec.Cmd {
	t.Helper()
	return Peer(t, home, "openclaw/openclaw.mjs", args...)
}

// Peer returns a command that runs a script under the peers' node_modules on
// a test home, with telemetry off and every default host moved to loopback.
func Peer(t testing.TB, home, script string, args ...string) *exec.Cmd {
	t.Helper()
	script = filepath.Join(Peers(t), "node_modules", filepath.FromSlash(script))
	cmd := exec.CommandContext(t.Context(), Program(t, "node"), append([]string{script}, args...)...)
	cmd.Dir = home
	cmd.Env = append(PeerEnv(), "PATH="+os.Getenv("PATH"), "HOME="+home,
		"TMPDIR="+t.TempDir(), "OPENCLAW_BUNDLED_SKILLS_DIR="+t.TempDir(),
		"NODE_DISABLE_COMPILE_CACHE=1") // OpenClaw would spend seconds filling one in each new TMPDIR
	return cmd
}

// PeerEnv returns the variables that keep the real clients off the network
// and away from any OpenClaw gateway that runs on this machine.
func PeerEnv() []string {
	const deadEnd = "http://127.0.0.1:" + nowhere
	return []string{
		"LANG=C.UTF-8", "NO_COLOR=1", "DO_NOT_TRACK=1", "DISABLE_TELEMETRY=1", "CLAWHUB_DISABLE_TELEMETRY=1",
		"OPENCLAW_NO_AUTO_UPDATE=1", "OPENCLAW_OFFLINE=1", "OPENCLAW_NO_RESPAWN=1", "OPENCLAW_GATEWAY_PORT=" + nowhere,
		"OPENCLAW_CLAWHUB_URL=" + deadEnd, "CLAWHUB_SITE=" + deadEnd, "CLAWHUB_REGISTRY=" + deadEnd,
		"CLAWHUB_GITHUB_CODELOAD_BASE_URL=" + deadEnd, "SKILLS_API_URL=" + deadEnd, "SKILLS_DOWNLOAD_URL=" + deadEnd,
	}
}
