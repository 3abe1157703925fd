// Package source reads skills that come from no registry: a folder, an archive
// or a git repository.
//
// A lockfile spells them "file:PATH" and "git+URL[#:FOLDER]", with paths
// relative to the work folder. docs/sources.md has what users may type.
package source

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"clawhub.example/clawhub/internal/lazy"
	"clawhub.example/clawhub/skill"
)

const (
	filePrefix = "file:"
	gitPrefix  = "git+"
	maxLength  = 2048
)

var (
	pathPattern    = lazy.Regexp(`^(\.\.?$|(\.\.?|~|[A-Za-z]:)?[/\\])`)
	archivePattern = lazy.Regexp(`(?i)\.(tar\.gz|tgz|zip)$`)
	scpPattern     = lazy.Regexp(`^\w[\w.-]*@\w[\w.-]*:[^:\s-]\S*$`)
	hostPattern    = lazy.Regexp(`^(\w[\w.-]*|[0-9A-Fa-f:]+)$`)
	userPattern    = lazy.Regexp(`^\w[\w.-]*$`)
	refPattern     = lazy.Regexp(`^[\pL\pN_][\pL\pN_./+@-]*$`)
	commitPattern  = lazy.Regexp(`^[0-9a-f]{7,40}$`)
	versionSuffix  = lazy.Regexp(`[-_@]v?\d+\.\d+.*$`)
	userInfo       = lazy.Regexp(`://[^/\s]*@`)
)

// Source is a place that holds one skill. Exactly one of Path and URL is set.
type Source struct {
	// Path is a folder, an archive or, with Git, a repository on this machine.
	Path string
	// URL is a remote repository, without credentials.
	URL string
	Git bool
	// Ref is a branch, tag or commit. Empty means the default branch.
	Ref string
	// Folder is the skill's place in the repository.
	Folder string

	// login is URL as it was typed, if that had credentials.
	login string
}

// Is reports whether text names a source rather than a registry's skill. The disk is not consulted.
func Is(text string) bool {
	// With another user, USER@HOST:PATH could as well be SLUG@TAG, and needs "git+".
	scp := strings.HasPrefix(text, "git@") && scpPattern().MatchString(text)
	return Recorded(text) || pathPattern().MatchString(text) || strings.Contains(text, "://") || scp ||
		archivePattern().MatchString(text) && !strings.Contains(text, "@")
}

// Recorded reports whether the source of a lock entry is one of this package's, and so no registry.
func Recorded(text string) bool {
	return strings.HasPrefix(text, filePrefix) || strings.HasPrefix(text, gitPrefix)
}

// Redact removes the credentials from any URL in text.
func Redact(text string) string { return userInfo().ReplaceAllString(text, "://") }

// Parse reads what a user typed or a lockfile has. Relative paths start at base.
func Parse(text, base string) (Source, error) {
	if len(text) > maxLength || strings.ContainsFunc(text, unicode.IsControl) {
		return Source{}, fmt.Errorf("a source has at most %d bytes, and no control characters", maxLength)
	}
	rest, git := strings.CutPrefix(text, gitPrefix)
	local := strings.HasPrefix(rest, filePrefix) || pathPattern().MatchString(rest)
	if !git && (local || !strings.Contains(text, "://") && !scpPattern().MatchString(text)) {
		return Source{Path: localPath(text, base)}, nil
	}
	address, fragment, _ := strings.Cut(rest, "#")
	s := Source{Git: true}
	s.Ref, s.Folder, _ = strings.Cut(fragment, ":")
	switch {
	case local:
		s.Path = localPath(address, base)
	case scpPattern().MatchString(address):
		s.URL = address
	default:
		if err := s.setURL(address); err != nil {
			return Source{}, err
		}
	}
	if s.Folder = path.Clean(strings.Trim(s.Folder, "/")); !fs.ValidPath(s.Folder) {
		return Source{}, fmt.Errorf("the folder %q is not inside the repository", s.Folder)
	}
	if s.Folder == "." {
		s.Folder = ""
	}
	return s, CheckRef(s.Ref)
}

func localPath(text, base string) string {
	if u, err := url.Parse(text); err == nil && strings.HasPrefix(text, "file:///") {
		if text = u.Path; filepath.VolumeName(text[1:]) != "" {
			text = text[1:]
		}
	}
	text = filepath.FromSlash(strings.TrimPrefix(text, filePrefix))
	if filepath.IsAbs(text) {
		return filepath.Clean(text)
	}
	return filepath.Join(base, text)
}

func (s *Source) setURL(address string) error {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Scheme != "https" && u.Scheme != "ssh":
		return errors.New("a repository's address must be https://HOST/PATH, ssh://HOST/PATH, git@HOST:PATH or git+./FOLDER")
	case !hostPattern().MatchString(u.Hostname()), u.RawQuery != "", strings.Trim(u.Path, "/") == "",
		u.Scheme == "ssh" && u.User != nil && !userPattern().MatchString(u.User.Username()):
		return errors.New(`a repository's address needs a plain host and a path, and takes no "?"`)
	case archivePattern().MatchString(u.Path):
		return errors.New("archives are installed from this machine: download it, then name the file")
	}
	u.Host, u.Path = strings.ToLower(u.Host), strings.TrimRight(u.Path, "/")
	// The address of a folder's page: /OWNER/REPO/tree/REF/FOLDER.
	if parts := strings.SplitN(u.Path, "/", 6); u.Host == "github.com" && len(parts) >= 5 && parts[3] == "tree" && s.Ref+s.Folder == "" {
		u.Path, s.Ref, s.Folder = strings.Join(parts[:3], "/"), parts[4], strings.Join(parts[5:], "")
	}
	switch {
	case u.User == nil:
	case u.Scheme == "ssh":
		u.User = url.User(u.User.Username())
	default:
		s.login, u.User = u.String(), nil
	}
	s.URL = u.String()
	return nil
}

// CheckRef refuses what git could read as an option, a refspec or an expression.
func CheckRef(ref string) error {
	if ref != "" && (len(ref) > maxLength || !refPattern().MatchString(ref) || strings.Contains(ref, "..")) {
		return fmt.Errorf("%.120q is not the name of a branch, tag or commit", ref)
	}
	return nil
}

// CheckRecord reports why a lock entry's source, ref and version cannot be used.
func CheckRecord(text, ref, version string) error {
	s, err := Parse(text, "")
	switch {
	case err != nil:
		return err
	case s.Ref != "" || s.login != "":
		return errors.New(`its "source" must have neither a ref nor credentials`)
	case !commitPattern().MatchString(version):
		return errors.New(`its "version" must be a commit or a content hash`)
	}
	return CheckRef(ref)
}

// Record spells the source for the lockfile in workdir, without its ref.
func (s Source) Record(workdir string) string {
	text := s.URL
	if s.Path != "" {
		relative, err := filepath.Rel(workdir, s.Path)
		if err != nil {
			relative = s.Path // on another drive
		}
		text = filePrefix + filepath.ToSlash(relative)
	}
	if s.Git {
		text = gitPrefix + text
	}
	if s.Folder != "" {
		text += "#:" + s.Folder
	}
	return text
}

// Slug is the name that the place suggests. It may be empty.
func (s Source) Slug() string {
	if s.Folder != "" {
		return skill.Slugify(path.Base(s.Folder))
	}
	name := filepath.Base(s.Path)
	if s.URL != "" {
		name = s.URL[strings.LastIndexAny(s.URL, "/:")+1:]
	}
	if archivePattern().MatchString(name) {
		name = versionSuffix().ReplaceAllString(archivePattern().ReplaceAllString(name, ""), "")
	}
	return skill.Slugify(strings.TrimSuffix(name, ".git"))
}

// IsGit reports whether the source of a lock entry is a repository.
func IsGit(text string) bool { return strings.HasPrefix(text, gitPrefix) }

// String spells the source as a user would type it in any folder.
func (s Source) String() string {
	text := s.Path + s.URL
	if !s.Git {
		return text
	}
	if s.Folder != "" {
		return gitPrefix + text + "#" + s.Ref + ":" + s.Folder
	}
	return strings.TrimSuffix(gitPrefix+text+"#"+s.Ref, "#")
}
