package openclaw

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"clawhub.example/clawhub/internal/fileio"
)

const maxEnvFileBytes = 1 << 20

// loadEnvFiles adds the variables of OpenClaw's .env files. The first to set a variable wins.
func (m *Machine) loadEnvFiles() {
	state := m.envFile()
	if local := filepath.Join(m.dir, ".env"); local != state {
		m.localEnv = m.loadEnvFile(local, trustedFromFolder)
	}
	everything := func(string) bool { return true }
	m.loadEnvFile(state, everything)
	if m.env.Get("OPENCLAW_STATE_DIR") == "" || m.stateDir == m.profileDir("") {
		m.loadEnvFile(filepath.Join(m.clawHome, ".config", "openclaw", "gateway.env"), everything)
	}
}

func (m *Machine) envFile() string { return filepath.Join(m.stateDir, ".env") }

// loadEnvFile returns the names of the variables that it set.
func (m *Machine) loadEnvFile(path string, accept func(name string) bool) (names []string) {
	data, _, err := fileio.Read(path, maxEnvFileBytes)
	switch {
	case isAbsent(err) || isDir(path): // .env is a usual name for a Python environment
		return nil
	case err != nil:
		m.warn(fmt.Sprintf("%s is ignored: %s", m.Abbreviate(path), fileio.Cause(err)), "make it a file that you can read")
		return nil
	case len(data) > maxEnvFileBytes:
		m.warn(m.Abbreviate(path)+" is ignored: it is larger than 1 MiB", "shorten it")
		return nil
	case isUTF16(data):
		m.warn(m.Abbreviate(path)+" is ignored: it is saved as UTF-16", "save it as UTF-8")
		return nil
	}
	known, vars := m.env, parseEnvFile(string(data))
	if len(vars) > maxVariables {
		m.warn(fmt.Sprintf("%s is ignored: it sets more than %d variables", m.Abbreviate(path), maxVariables), "shorten it")
		return nil
	}
	for name, value := range vars {
		if _, set := known.Lookup(name); !set && accept(name) {
			m.setenv(name, value)
			names = append(names, name)
		} else if i := slices.Index(m.localEnv, name); i >= 0 && value != "" {
			m.localEnv = slices.Delete(m.localEnv, i, i+1)
		}
	}
	return names
}

func isUTF16(data []byte) bool {
	return len(data) >= 2 && (string(data[:2]) == "\xff\xfe" || string(data[:2]) == "\xfe\xff")
}

// parseEnvFile reads the dialect of npm's dotenv, which expands no variables
// and skips lines that it does not understand. Go's libraries do neither.
func parseEnvFile(text string) map[string]string {
	text = strings.TrimPrefix(text, "\ufeff")
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	vars := map[string]string{}
	for text != "" {
		line, next, _ := strings.Cut(text, "\n")
		if i := strings.IndexAny(line, "=:"); i > 0 && (line[i] == '=' || strings.HasPrefix(line[i:], ": ")) {
			words := strings.Fields(line[:i])
			if len(words) == 2 && words[0] == "export" {
				words = words[1:]
			}
			if len(words) == 1 && isVariableName(words[0]) {
				vars[words[0]], next = cutEnvValue(strings.TrimLeft(text[i+1:], " \t"))
			}
		}
		text = next
	}
	return vars
}

// cutEnvValue takes one value, which may span lines if it is quoted, and the rest of its line.
func cutEnvValue(text string) (value, rest string) {
	if text != "" && strings.ContainsAny(text[:1], "\"'`") {
		end := 1
		for end < len(text) && (text[end] != text[0] || text[end-1] == '\\') {
			end++
		}
		if end < len(text) {
			tail, rest, _ := strings.Cut(text[end+1:], "\n")
			if tail = strings.TrimSpace(tail); tail == "" || tail[0] == '#' {
				if value = text[1:end]; text[0] == '"' {
					value = strings.ReplaceAll(strings.ReplaceAll(value, `\n`, "\n"), `\r`, "\r")
				}
				return value, rest
			}
		}
	}
	value, rest, _ = strings.Cut(text, "\n")
	value, _, _ = strings.Cut(value, "#")
	return strings.TrimSpace(value), rest
}

func isVariableName(name string) bool {
	return name != "" && !isDigit(rune(name[0])) &&
		!strings.ContainsFunc(name, func(r rune) bool { return !isAlphanumeric(r) && r != '_' })
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isAlphanumeric(r rune) bool { return isDigit(r) || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

// steersHost reports whether a variable changes how programs start, which OpenClaw lets no configuration do.
func steersHost(name string) bool {
	return hasAffix(name, strings.HasPrefix, "LD_ DYLD_ BASH_ NODE_OPTIONS NODE_PATH PYTHON PERL5 RUBY") ||
		slices.Contains([]string{"PATH", "PATHEXT", "HOME", "USERPROFILE", "SHELL", "ENV", "IFS"}, name)
}

// trustedFromFolder reports whether OpenClaw takes a variable from the current
// folder's .env. It refuses its own settings, endpoints and the credentials of
// model providers. Its list is by name and grows with each release; this one
// is by family, so as to err towards "missing".
func trustedFromFolder(name string) bool {
	const (
		settings = "OPENCLAW_ CLAWHUB_ CLOUDSDK_ AWS_ AZURE_ HOMEBREW_ NPM_ PNPM_ NODE_ UV_ PIP_ XDG_ GIT_ SSH_ SSL_ " +
			"SYNOLOGY_ SMS_ SPEECH_ VOLC IRC_HOST MATTERMOST_URL SLACK_API_URL DISCORD_API_URL"
		endpoints = "_API_HOST _BASE_URL _ENDPOINT _HOMESERVER _PROXY APPDATA _EXECUTABLE_PATH"
		providers = "AI_GATEWAY_ ANTHROPIC_ ARCEEAI_ BRAVE_ BYTEPLUS_ CEREBRAS_ CHUTES_ CLOUDFLARE_AI_ COMFY_ COPILOT_ " +
			"DASHSCOPE_ DEEP ELEVENLABS_ EXA_ FAL_ FIRECRAWL_ FIREWORKS_ GEMINI_ GH_ GITHUB_ GOOGLE_ GRADIUM_ GROQ_ HF_ " +
			"HUGGINGFACE_ INWORLD_ KILOCODE_ KIMI LITELLM_ LM_ MINIMAX_ MISTRAL_ MODEL MOONSHOT_ NVIDIA_ OLLAMA_ OPENAI_ " +
			"OPENCODE_ OPENROUTER_ PERPLEXITY_ QIANFAN_ QWEN_ RUNWAY SENSEAUDIO_ SGLANG_ STEPFUN_ SYNTHETIC_ TAVILY_ " +
			"TOGETHER_ TOKENHUB_ TOKENPLAN_ VENICE_ VLLM_ VOYAGE_ VYDRA_ XAI_ XI_ XIAOMI_ ZAI_ Z_AI_"
	)
	name = strings.ToUpper(name)
	credential := hasAffix(name, strings.HasPrefix, providers) && hasAffix(name, strings.Contains, "_KEY _TOKEN _SECRET")
	return !credential && !steersHost(name) &&
		!hasAffix(name, strings.HasPrefix, settings) && !hasAffix(name, strings.HasSuffix, endpoints) &&
		!hasAffix(name, strings.Contains, "DANGEROUSLY DISABLE_ SKIP_AUTH")
}

func hasAffix(name string, has func(s, affix string) bool, affixes string) bool {
	for affix := range strings.FieldsSeq(affixes) {
		if has(name, affix) {
			return true
		}
	}
	return false
}
