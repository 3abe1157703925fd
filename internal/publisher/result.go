package publisher

import (
	"cmp"
	"fmt"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/skill"
	"clawhub.example/clawhub/skill/bundle"
	"clawhub.example/clawhub/skill/scan"
)

// Status is the outcome of a publish, in the stock client's words.
type Status string

// The outcomes.
const (
	Published    Status = "published"
	Pending      Status = "pending-publication"
	Submitted    Status = "submitted" // accepted, in a state that the registry did not name
	Unchanged    Status = "unchanged"
	WouldPublish Status = "would-publish"
)

// Result reports a publish. It starts with the stock client's JSON fields.
type Result struct {
	OK          bool   `json:"ok"`
	Status      Status `json:"status"`
	Slug        string `json:"slug"`
	DisplayName string `json:"displayName"`
	Folder      string `json:"folder"`
	Version     string `json:"version"`
	// LatestVersion was the latest before this publish, or nil for a new skill.
	LatestVersion     *string `json:"latestVersion"`
	FileCount         int     `json:"fileCount"`
	Fingerprint       string  `json:"fingerprint"`
	VersionID         string  `json:"versionId,omitempty"`
	PublicationStatus string  `json:"publicationStatus,omitempty"`
	AttemptID         string  `json:"attemptId,omitempty"`

	Registry      string            `json:"registry"`
	OwnerHandle   string            `json:"ownerHandle"`
	VersionSource api.VersionSource `json:"versionSource,omitempty"`
	Visibility    api.Visibility    `json:"visibility"`
	// State is empty if the registry has not named it.
	State       api.State          `json:"state,omitempty"`
	StateReason string             `json:"stateReason,omitempty"`
	Digest      string             `json:"digest"`
	Files       []bundle.File      `json:"files"`
	Omitted     []bundle.Omission  `json:"omitted"`
	Problems    []skill.Problem    `json:"problems"`
	Differences []skill.Difference `json:"differences"`
	Dropped     *skill.Drop        `json:"dropped,omitempty"`
	// Findings are those of the registry's scan.
	Findings []scan.Finding `json:"findings,omitempty"`
}

// result describes a draft by a registry's reply, or by a forecast of one.
func (to *Destination) result(d *Draft, reply *api.PublishResult, dryRun bool) (*Result, error) {
	ref := to.Ref(d)
	result := &Result{
		OK:                true,
		Status:            statusOf(reply, dryRun),
		Slug:              cmp.Or(reply.Slug, ref.Slug),
		DisplayName:       reply.DisplayName,
		Folder:            d.Folder,
		Version:           reply.Version,
		FileCount:         len(d.Bundle.Files),
		Fingerprint:       bundle.Fingerprint(d.Bundle.Files),
		Registry:          to.URL(),
		OwnerHandle:       cmp.Or(reply.OwnerHandle, ref.Owner),
		VersionSource:     reply.VersionSource,
		Visibility:        reply.Visibility,
		Digest:            d.Bundle.Digest(),
		Files:             d.Bundle.Files,
		Omitted:           append([]bundle.Omission{}, d.Bundle.Omitted...),
		Problems:          orEmpty(d.Problems),
		Differences:       append([]skill.Difference{}, d.Manifest.Differences...),
		Dropped:           d.Manifest.Dropped,
		VersionID:         reply.VersionID,
		PublicationStatus: reply.PublicationStatus,
		AttemptID:         reply.AttemptID,
		State:             reply.State,
		StateReason:       reply.StateReason,
		Findings:          reply.Findings,
	}
	if to.stock {
		result.Visibility = api.Public
	}
	if reply.PreviousVersion != "" {
		result.LatestVersion = &reply.PreviousVersion
	}
	if result.Status == WouldPublish {
		result.VersionID, result.PublicationStatus = "", ""
	}
	if result.Installable() {
		result.State = api.Published
	}
	// These end up in a command that the user is invited to paste.
	_, badVersion := skill.ParseVersion(result.Version)
	var badOwner error
	if result.OwnerHandle != "" {
		badOwner = skill.CheckHandle(result.OwnerHandle)
	}
	if err := cmp.Or(badOwner, skill.CheckSlug(result.Slug), badVersion); err != nil {
		return nil, fmt.Errorf("the reply of %s makes no sense: %w", to.URL(), err)
	}
	if reply.Digest != result.Digest {
		return nil, fmt.Errorf("%s reports the digest %q for files that hash to %s; tell its operator", to.URL(), reply.Digest, result.Digest)
	}
	return result, nil
}

func statusOf(reply *api.PublishResult, dryRun bool) Status {
	switch {
	case reply.Unchanged:
		return Unchanged
	case dryRun:
		return WouldPublish
	case reply.PublicationStatus == string(api.Published):
		return Published
	case reply.PublicationStatus == string(api.Pending):
		return Pending
	}
	return Submitted
}

// Installable reports whether the version can be installed now.
func (r *Result) Installable() bool { return r.PublicationStatus == string(api.Published) }

// Ref returns the reference that installs this version. It names the version
// only if the skill's latest may be another.
func (r *Result) Ref() skill.Ref {
	ref := skill.Ref{Owner: r.OwnerHandle, Slug: r.Slug, Want: r.Version}
	version, err := skill.ParseVersion(r.Version)
	if err != nil || version.Prerelease() != "" {
		return ref
	}
	if r.LatestVersion != nil && *r.LatestVersion != r.Version {
		if latest, err := skill.ParseVersion(*r.LatestVersion); err != nil || !version.GreaterThan(latest) {
			return ref
		}
	}
	ref.Want = ""
	return ref
}

// BelowLatest reports whether the skill already had a higher latest version.
func (r *Result) BelowLatest() bool {
	if r.LatestVersion == nil {
		return false
	}
	version, err := skill.ParseVersion(r.Version)
	latest, latestErr := skill.ParseVersion(*r.LatestVersion)
	return err == nil && latestErr == nil && version.LessThan(latest)
}

// LeftBehind reports whether a new version is below the latest only because its frontmatter says so.
func (r *Result) LeftBehind() bool {
	return r.Status != Unchanged && r.VersionSource == api.VersionFrontmatter && r.BelowLatest()
}
