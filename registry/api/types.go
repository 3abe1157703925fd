package api

import (
	"encoding/json"
	"time"

	"clawhub.example/clawhub/skill"
)

// Millis is a time in Unix milliseconds.
type Millis int64

// Time converts m.
func (m Millis) Time() time.Time { return time.UnixMilli(int64(m)) }

// Discovery is /.well-known/clawhub.json.
type Discovery struct {
	APIBase  string `json:"apiBase"`
	AuthBase string `json:"authBase,omitempty"`
	// Registry is the earlier name of APIBase.
	Registry string `json:"registry,omitempty"`
	// Extensions names the additions that the registry serves.
	Extensions []string `json:"extensions,omitempty"`
}

// The additions that a registry can announce.
const (
	// ExtensionResolve is POST /api/v1/skills/-/resolve.
	ExtensionResolve = "resolve"
	// ExtensionBundle is POST /api/v1/skills/-/bundle and GET /api/v1/skills/{slug}/bundle.
	ExtensionBundle = "bundle"
)

// User is an account, or the owner of a skill.
type User struct {
	Handle      string `json:"handle"`
	DisplayName string `json:"displayName,omitempty"`
	// Role is "admin", "moderator" or "user".
	Role string `json:"role,omitempty"`
}

// Page is one page of a listing. Only a nil NextCursor ends the listing.
type Page[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"nextCursor"`
}

// Visibility says who may read a skill.
type Visibility string

// The visibilities.
const (
	Public   Visibility = "public"   // anyone who reaches the registry
	Internal Visibility = "internal" // anyone signed in
	Private  Visibility = "private"  // the members of its owner
)

// State is where a version stands. Only published versions can be installed.
type State string

// The states of a version.
const (
	Pending   State = "pending"
	Held      State = "held"
	Published State = "published"
	Withdrawn State = "withdrawn"
	Revoked   State = "revoked"
)

// Skill describes a skill apart from any one version.
type Skill struct {
	Slug        string `json:"slug"`
	DisplayName string `json:"displayName"`
	Summary     string `json:"summary"`
	// Description is a longer text that ClawHub may send.
	Description string   `json:"description,omitempty"`
	Topics      []string `json:"topics,omitempty"`
	// Tags maps a tag to a version. It is never nil.
	Tags      map[string]string `json:"tags"`
	Stats     Stats             `json:"stats"`
	CreatedAt Millis            `json:"createdAt"`
	UpdatedAt Millis            `json:"updatedAt"`

	// Visibility is an addition.
	Visibility Visibility `json:"visibility,omitempty"`
}

// Stats are a skill's counters.
type Stats struct {
	Downloads int64 `json:"downloads"`
	Stars     int64 `json:"stars"`
	Versions  int64 `json:"versions"`
}

// Version describes one version of a skill.
type Version struct {
	Version   string `json:"version"`
	CreatedAt Millis `json:"createdAt"`
	Changelog string `json:"changelog"`
	// ChangelogSource is "auto" or "user", where ClawHub says who wrote it.
	ChangelogSource string `json:"changelogSource,omitempty"`
	// License is "MIT-0" or absent, as the stock client accepts nothing else.
	License string `json:"license,omitempty"`
	// Files is listed only when one version is asked for.
	Files []File `json:"files,omitempty"`

	// The remaining fields are additions.

	// Digest is the "h1:" hash of the files.
	Digest string `json:"digest,omitempty"`
	// DeclaredLicense is the licence that the publisher chose.
	DeclaredLicense string `json:"declaredLicense,omitempty"`
	State           State  `json:"state,omitempty"`
	StateReason     string `json:"stateReason,omitempty"`
	// OpenClaw is what the version's SKILL.md means to OpenClaw.
	OpenClaw *OpenClaw `json:"openclaw,omitempty"`
	// ForkOf and GitSource are the publisher's own word.
	ForkOf    *ForkOf    `json:"forkOf,omitempty"`
	GitSource *GitSource `json:"gitSource,omitempty"`
	// CIJob is set by the registry alone, if a trusted publisher made the version.
	CIJob *CIJob `json:"ciJob,omitempty"`
	// MirroredFrom is nil for a version published here.
	MirroredFrom *MirroredFrom `json:"mirroredFrom,omitempty"`

	// Raw is the version as [Client.Version] or [Client.Versions] received it.
	Raw json.RawMessage `json:"-"`
}

// OpenClaw summarises a SKILL.md by its lenient reading.
type OpenClaw struct {
	// Loads is false if OpenClaw drops the skill; Dropped then says why.
	Loads      bool                `json:"loads"`
	Dropped    *skill.Drop         `json:"dropped,omitempty"`
	Name       string              `json:"name"`
	Emoji      string              `json:"emoji,omitempty"`
	Homepage   string              `json:"homepage,omitempty"`
	PrimaryEnv string              `json:"primaryEnv,omitempty"`
	Always     bool                `json:"always,omitempty"`
	OS         []string            `json:"os,omitempty"`
	Requires   skill.Requirements  `json:"requires"`
	Install    []skill.InstallSpec `json:"install,omitempty"`
}

// File is one file of a version.
type File struct {
	Path        string `json:"path"`
	Size        int64  `json:"size"`
	SHA256      string `json:"sha256"`
	ContentType string `json:"contentType,omitempty"`
	// Executable is an addition.
	Executable bool `json:"executable,omitempty"`
}

// Detail is the reply of GET /skills/{slug}.
type Detail struct {
	Skill         *Skill      `json:"skill"`
	LatestVersion *Version    `json:"latestVersion"`
	Owner         *User       `json:"owner"`
	Moderation    *Moderation `json:"moderation,omitempty"`
	Metadata      *Metadata   `json:"metadata,omitempty"`

	// Raw is the reply as [Client.Skill] received it.
	Raw json.RawMessage `json:"-"`
}

// Moderation is a registry's judgement of a skill.
type Moderation struct {
	IsSuspicious     bool     `json:"isSuspicious"`
	IsMalwareBlocked bool     `json:"isMalwareBlocked"`
	Verdict          string   `json:"verdict,omitempty"`
	ReasonCodes      []string `json:"reasonCodes,omitempty"`
	Summary          string   `json:"summary,omitempty"`
}

// Metadata is ClawHub's summary of what a skill needs.
type Metadata struct {
	// Setup is never nil.
	Setup []Setting `json:"setup"`
	OS    []string  `json:"os,omitempty"`
}

// Setting is a variable or configuration path that a skill reads.
type Setting struct {
	Key      string `json:"key"`
	Required bool   `json:"required"`
}

// SearchResults is the reply of GET /search.
type SearchResults struct {
	// Results is never nil.
	Results []Hit `json:"results"`
	// Corrected is an addition: the query that was run, if a typo was mended.
	Corrected string `json:"corrected,omitempty"`
}

// Hit is one search result.
type Hit struct {
	Score float64 `json:"score"`
	// Source is "clawhub" for the registry's own skills; OpenClaw drops a hit
	// without it. ClawHub also lists those of another index, as "skills-sh".
	Source      string `json:"source"`
	OwnerHandle string `json:"ownerHandle"`
	Slug        string `json:"slug"`
	DisplayName string `json:"displayName"`
	Summary     string `json:"summary"`
	Version     string `json:"version,omitempty"`
	Downloads   int64  `json:"downloads"`
	UpdatedAt   Millis `json:"updatedAt,omitempty"`

	// The remaining fields are additions.

	Topics []string `json:"topics,omitempty"`
	// OpenClaw is what the latest version's SKILL.md means to OpenClaw.
	OpenClaw *OpenClaw `json:"openclaw,omitempty"`
}

// TagResult is the reply of POST /skills/{slug}/tags/{tag}.
type TagResult struct {
	OK      bool   `json:"ok"`
	Slug    string `json:"slug"`
	Tag     string `json:"tag"`
	Version string `json:"version"`
}
