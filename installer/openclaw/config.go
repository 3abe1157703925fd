package openclaw

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"clawhub.example/clawhub/internal/fileio"
	"clawhub.example/clawhub/internal/json5"
)

const (
	configName      = "openclaw.json"
	includeKey      = "$include"
	maxIncludeDepth = 10
	maxIncludeBytes = 2 << 20
	// OpenClaw limits none of these; they bound our own work.
	maxConfigBytes = 16 << 20 // with all includes, and again for the variables' values
	maxConfigFiles = 1000
	maxVariables   = 5000 // in one .env file or env block, and uses of ${NAME}
	maxWarnings    = 100
)

// ConfigError is a fault in openclaw.json, or a file it includes, that keeps OpenClaw from starting.
type ConfigError struct {
	File string `json:"file"`
	// Line counts from 1, and is 0 if no one line is at fault.
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// Error gives the place, the fault and the fix.
func (e *ConfigError) Error() string {
	return fmt.Sprintf("%s: %s; %s", place(e.File, e.Line), e.Message, e.Fix)
}

func place(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

func (m *Machine) loadConfig() {
	if !exists(m.configPath) {
		return
	}
	reader := configReader{roots: []string{realPath(filepath.Dir(m.configPath))}}
	for _, root := range filepath.SplitList(m.env.Get("OPENCLAW_INCLUDE_ROOTS")) {
		if root = m.resolve(root); root != "" {
			reader.roots = append(reader.roots, realPath(root))
		}
	}
	value, err := reader.read(m.configPath, maxConfigBytes, nil)
	if err != nil {
		m.configErr = err
		return
	}
	config, ok := value.(map[string]any)
	if !ok {
		m.configErr = &ConfigError{File: m.configPath, Message: "it does not hold an object", Fix: "put the settings between { and }"}
		return
	}
	m.config = config
	if m.configErr = m.applyVariables(); m.configErr == nil {
		m.checkSchema(reader.files)
	}
}

// configReader reads a configuration file with all that it includes.
type configReader struct {
	roots []string // includes must lie in one of these
	files configFiles
	bytes int // read so far, counting a file each time that it is included
}

type configFile struct {
	path string
	text []byte
}

type configFiles []configFile

// find returns where a path of keys is most likely written. The parser keeps
// no positions, so it looks for each key's text after that of its parent.
func (files configFiles) find(path ...string) (file string, line int) {
	for ; len(path) > 0; path = path[1:] { // an included file lacks the outer keys
		for _, f := range files {
			if line := f.lineOf(path...); line > 0 {
				return f.path, line
			}
		}
	}
	return files[0].path, 0
}

func (f configFile) lineOf(path ...string) int {
	offset := 0
	for _, key := range path {
		for found := false; !found; {
			i := bytes.Index(f.text[offset:], []byte(key))
			if i < 0 || key == "" {
				return 0
			}
			offset += i + len(key)
			found = bytes.HasPrefix(bytes.TrimLeft(f.text[offset:], "\"' \t"), []byte(":"))
		}
	}
	return 1 + bytes.Count(f.text[:offset], []byte("\n"))
}

// read parses one file. The chain holds the files that led to it.
func (r *configReader) read(path string, limit int, chain []string) (any, *ConfigError) {
	data, _, err := fileio.Read(path, limit)
	switch {
	case err != nil:
		return nil, &ConfigError{File: path, Message: "it cannot be read: " + fileio.Cause(err).Error(), Fix: "make it a file that you can read"}
	case len(data) > limit:
		return nil, &ConfigError{File: path, Message: fmt.Sprintf("it is larger than %d MiB", limit>>20), Fix: "shorten it"}
	case isUTF16(data):
		return nil, &ConfigError{File: path, Message: "it is saved as UTF-16", Fix: "save it as UTF-8"}
	case len(bytes.TrimSpace(data)) == 0:
		return nil, &ConfigError{File: path, Message: "it is empty", Fix: "write {} in it"}
	}
	value, err := json5.Parse(data)
	if err != nil {
		fault := &ConfigError{File: path, Message: "invalid JSON5: " + err.Error(),
			Fix: "look for a missing comma, quote or bracket on that line or the one before"}
		if syntax, ok := errors.AsType[*json5.SyntaxError](err); ok {
			fault.Line, fault.Message = syntax.Line, "invalid JSON5: "+syntax.Message
		}
		return nil, fault
	}
	r.bytes += len(data)
	file := configFile{path, data}
	r.files = append(r.files, file)
	return r.expand(value, file, append(slices.Clip(chain), realPath(path)))
}

// expand replaces each $include under value by what it names.
func (r *configReader) expand(value any, from configFile, chain []string) (_ any, err *ConfigError) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if value[i], err = r.expand(item, from, chain); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		targets, includes := value[includeKey]
		delete(value, includeKey)
		for _, key := range object(value).keys() {
			if value[key], err = r.expand(value[key], from, chain); err != nil {
				return nil, err
			}
		}
		if includes {
			return r.include(targets, value, from, chain)
		}
	}
	return value, nil
}

func (r *configReader) include(targets any, siblings map[string]any, from configFile, chain []string) (any, *ConfigError) {
	fault := func(message, fix string) *ConfigError {
		return &ConfigError{File: from.path, Line: from.lineOf(includeKey), Message: message, Fix: fix}
	}
	list, ok := targets.([]any)
	if !ok {
		list = []any{targets}
	}
	var merged any = map[string]any{}
	for _, item := range list {
		target, ok := item.(string)
		if !ok {
			return nil, fault("$include must be a path or a list of paths", "put each path in quotes")
		}
		path := absolute(filepath.Dir(from.path), target)
		resolved := realPath(path)
		switch {
		case !exists(path):
			return nil, fault(fmt.Sprintf("the included file %q does not exist", target), "create it, or correct the path, which is relative to this file")
		case !slices.ContainsFunc(r.roots, func(root string) bool { return within(root, resolved) }):
			return nil, fault(fmt.Sprintf("the included file %q is outside the configuration folder", target), "move it there, or add its folder to OPENCLAW_INCLUDE_ROOTS")
		case slices.Contains(chain, resolved):
			return nil, fault(fmt.Sprintf("including %q makes a circle", target), "remove that $include")
		case len(chain) > maxIncludeDepth:
			return nil, fault(fmt.Sprintf("includes are nested more than %d deep", maxIncludeDepth), "include the files from openclaw.json itself")
		case len(r.files) >= maxConfigFiles:
			return nil, fault(fmt.Sprintf("more than %d files are included", maxConfigFiles), "include fewer")
		case r.bytes > maxConfigBytes:
			return nil, fault(fmt.Sprintf("the included files come to more than %d MiB", maxConfigBytes>>20), "include fewer, and each only once")
		}
		value, err := r.read(path, maxIncludeBytes, chain)
		if err != nil {
			return nil, err
		}
		merged = merge(merged, value)
	}
	if len(siblings) == 0 {
		return merged, nil
	}
	if _, ok := merged.(map[string]any); !ok {
		return nil, fault("$include has keys beside it, but what it includes is not an object", "remove those keys")
	}
	return merge(merged, siblings), nil
}

// applyVariables sets the variables that the configuration defines, and fills in those that it uses.
func (m *Machine) applyVariables() *ConfigError {
	tooMany := &ConfigError{File: m.configPath, Fix: "use fewer",
		Message: fmt.Sprintf("it sets or uses more than %d variables, or their values come to more than %d MiB", maxVariables, maxConfigBytes>>20)}
	for _, vars := range []object{m.config.child("env"), m.config.child("env", "vars")} {
		if len(vars) > maxVariables {
			return tooMany
		}
		m.applyConfigEnv(vars)
	}
	uses, size := 0, 0
	exhausted := func() bool { return uses > maxVariables || size > maxConfigBytes }
	m.substitute(map[string]any(m.config), nil, func(name string) string {
		if exhausted() {
			return "-" // not blank, which would draw a warning
		}
		value, _ := m.env.Lookup(name)
		uses, size = uses+1, size+len(value)
		return value
	})
	if exhausted() {
		return tooMany
	}
	return nil
}

// applyConfigEnv sets the variables of an "env" block that are still blank.
func (m *Machine) applyConfigEnv(vars object) {
	for name := range vars {
		value := vars.text(name)
		_, references := expandVariables(value, func(string) string { return "" })
		if value != "" && len(references) == 0 && isVariableName(name) && !steersHost(name) &&
			!strings.HasPrefix(name, "OPENCLAW_") && m.env.Get(name) == "" {
			m.setenv(name, value)
		}
	}
}

// substitute replaces ${NAME} in every string under value.
func (m *Machine) substitute(value any, path []string, getenv func(string) string) any {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range object(value).keys() {
			value[key] = m.substitute(value[key], append(path, key), getenv)
		}
	case []any:
		for i, item := range value {
			value[i] = m.substitute(item, path, getenv)
		}
	case string:
		text, unset := expandVariables(value, getenv)
		for _, name := range unset[:min(len(unset), maxWarnings-len(m.warnings))] {
			m.warn(fmt.Sprintf("%s in %s uses ${%s}, which is not set", strings.Join(path, "."), m.Abbreviate(m.configPath), name), m.envFileFix(name))
		}
		return text
	}
	return value
}

func (m *Machine) expandVariables(text string) (expanded string, unset []string) {
	return expandVariables(text, func(name string) string {
		value, _ := m.env.Lookup(name)
		return value
	})
}

// expandVariables replaces ${NAME}, and $${NAME} by ${NAME}. An unset one stays as written.
func expandVariables(text string, getenv func(string) string) (expanded string, unset []string) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "${")
		if !found {
			return out.String() + text, unset
		}
		end := strings.IndexFunc(after, func(r rune) bool { return !isDigit(r) && r != '_' && (r < 'A' || r > 'Z') })
		if end < 0 || after[end] != '}' || !isVariableName(after[:end]) {
			out.WriteString(before + "${")
			text = after
			continue
		}
		name, reference := after[:end], "${"+after[:end+1]
		text = after[end+1:]
		if literal, escaped := strings.CutSuffix(before, "$"); escaped {
			out.WriteString(literal + reference)
		} else if value := getenv(name); value != "" {
			out.WriteString(before + value)
		} else {
			out.WriteString(before + reference)
			unset = append(unset, name)
		}
	}
}
