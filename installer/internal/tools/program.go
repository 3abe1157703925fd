package tools

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"clawhub.example/clawhub/internal/lazy"
)

// readHead returns the first bytes of a file, enough to tell what it is.
func readHead(path string) (string, error) { return readStart(path, 512) }

func readStart(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, limit))
	return string(head), err
}

// builtFor reads an executable's header. Either result is empty if it does not tell.
func builtFor(head string) (platform, arch string) {
	switch {
	case len(head) < 20:
	case strings.HasPrefix(head, "\x7fELF"):
		machines := map[uint16]string{3: "386", 40: "arm", 62: "amd64", 183: "arm64", 243: "riscv64"}
		return "linux", machines[binary.LittleEndian.Uint16([]byte(head[18:20]))]
	case strings.HasPrefix(head, "\xcf\xfa\xed\xfe"):
		return "darwin", map[byte]string{7: "amd64", 12: "arm64"}[head[4]]
	case strings.HasPrefix(head, "\xca\xfe\xba\xbe"):
		return "darwin", ""
	case strings.HasPrefix(head, "MZ") && !strings.HasPrefix(head, "MZqFpD"): // the latter runs anywhere
		return windows, ""
	}
	return "", ""
}

func looksLikeProgram(head string) bool {
	platform, _ := builtFor(head)
	return platform != "" || strings.HasPrefix(head, "#!")
}

// checkRunnable refuses a file that would make a skill look ready and then not run.
func (t *Toolbox) checkRunnable(head string) error {
	platform, arch := builtFor(head)
	// Macs and Windows run the other CPU's programs; a 64-bit Linux, its 32-bit ones.
	emulated := t.Platform != "linux" && arch == "amd64" || arch == "386" && t.Arch == "amd64" || arch == "arm" && t.Arch == "arm64"
	switch {
	case platform != "" && platform != t.Platform, arch != "" && arch != t.Arch && !emulated:
		return fmt.Errorf("it is built for %s, and this machine is %s %s", strings.TrimSpace(platform+" "+arch), t.Platform, t.Arch)
	case sniffFormat(head) != "", strings.HasPrefix(head, "\xfd7zXZ"):
		return errors.New("it is an archive, not a program")
	case strings.HasPrefix(http.DetectContentType([]byte(head)), "text/html"):
		return errors.New("it is a web page, not a program")
	}
	return nil
}

var selfLocating = lazy.Regexp(`(?s)^#!.*(\$\{?0|BASH_SOURCE|__file__|__FILE__)`)

// locatesItself reports whether path is a script that reads its own path, and
// so would look for its other files beside a link to it.
func locatesItself(path string) bool {
	text, _ := readStart(path, 64<<10)
	return selfLocating().MatchString(text)
}

// launcherFor stages a shim that runs a script by its real path. It lies beside
// the script, so that the program is missing again if that folder is deleted.
func launcherFor(script move) (move, error) {
	file, err := os.CreateTemp(filepath.Dir(script.from), stagePrefix)
	if err != nil {
		return move{}, err
	}
	_, err = file.WriteString(shellShim(script.to))
	dir, name := filepath.Split(script.to)
	return move{file.Name(), filepath.Join(dir, "."+name+".launcher")}, errors.Join(err, file.Chmod(0o755), file.Close())
}
