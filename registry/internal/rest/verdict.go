package rest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"clawhub.example/clawhub/internal/wire"
	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/catalog"
	"clawhub.example/clawhub/registry/internal/refusal"
	"clawhub.example/clawhub/skill"
	"clawhub.example/clawhub/skill/bundle"
	"clawhub.example/clawhub/skill/scan"
)

func wireJudgement(objections []string) api.Judgement {
	if len(objections) > 0 {
		return api.Judgement{Decision: "fail", Reasons: objections}
	}
	return api.Judgement{OK: true, Decision: "pass", Reasons: []string{}}
}

func wireSecurity(verdict catalog.Verdict) api.Security {
	return api.Security{Status: verdict.Status, Passed: verdict.Status == api.SecurityClean, Summary: verdict.Summary}
}

func (s *server) verdicts(c echo.Context, caller account.Caller) error {
	var body wire.VerdictsRequest
	if err := readJSON(c.Request().Body, &body); err != nil {
		return err
	}
	if len(body.Items) == 0 || len(body.Items) > api.MaxVerdictItems {
		return refusal.New(refusal.Invalid, `"items" must name from 1 to %d versions, not %d`, api.MaxVerdictItems, len(body.Items))
	}
	// What is no version, such as the commit of a skill from elsewhere, finds nothing and spoils no other item.
	selectors := make([]catalog.Selector, len(body.Items))
	for i, item := range body.Items {
		version, _ := skill.ParseVersion(item.Version)
		selectors[i] = catalog.Selector{Name: catalog.NewName(item.OwnerHandle, item.Slug), Want: skill.Want{Version: version}}
	}
	found, err := s.Catalog.Resolve(c.Request().Context(), caller, selectors)
	if err != nil {
		return err
	}
	items := make([]api.Verdict, len(found))
	for i, one := range found {
		// OpenClaw refuses a verdict under another name than it asked for, even the skill's new one.
		asked, name := body.Items[i], selectors[i].Name
		item := api.Verdict{RequestedSlug: asked.Slug, RequestedVersion: asked.Version, RequestedOwnerHandle: name.Owner, Slug: name.Slug}
		if release := one.Release; release != nil {
			verdict := release.Verdict()
			item.Judgement, item.Security, item.Overview = wireJudgement(verdict.Objections()), new(wireSecurity(verdict)), verdict.Summary
			// OpenClaw installs nothing on a "pass" that has not passed. It still shows the status for review.
			item.Security.Passed = item.OK
			item.Version, item.PublisherHandle = &asked.Version, cmp.Or(name.Owner, release.Name.Owner)
			item.SecurityAuditURL = s.releaseURL(c, release, "verify")
		} else {
			item.Judgement, item.Error = missingVerdict(one.Err, selectors[i].Want)
			s.blockIfRevoked(c, &item, one.Err)
		}
		items[i] = item
	}
	return c.JSON(http.StatusOK, map[string]any{"schema": "clawhub.skill.security-verdicts.v1", "items": items})
}

// missingVerdict says why a version has no verdict.
func missingVerdict(cause error, want skill.Want) (api.Judgement, *api.Error) {
	refused, reason := Describe(cause), "version.not_found"
	switch {
	case refused.Status != http.StatusNotFound:
		reason = "version.unavailable"
	case strings.HasPrefix(refused.Message, "Skill not found"):
		reason = "skill.not_found"
	case want.Version == nil:
		refused.Message = "Version not found: name an exact version, such as 1.2.0"
	}
	refused.Code = strings.ReplaceAll(reason, ".", "_")
	return wireJudgement([]string{reason}), refused
}

// dossier describes the version or tag in the query.
func (s *server) dossier(c echo.Context, caller account.Caller) (*catalog.Dossier, error) {
	if c.QueryParam("version") != "" && c.QueryParam("tag") != "" {
		return nil, refusal.New(refusal.Invalid, "name either a version or a tag, not both")
	}
	wanted, err := selector(c, skillName(c))
	if err != nil {
		return nil, err
	}
	return s.Catalog.Dossier(c.Request().Context(), caller, wanted)
}

func (s *server) verify(c echo.Context, caller account.Caller) error {
	found, err := s.dossier(c, caller)
	if err != nil {
		return err
	}
	release, verdict := found.Release, found.Release.Verdict()
	files := make([]bundle.File, len(found.Version.Files))
	for i, file := range found.Version.Files {
		files[i] = bundle.File{Path: file.Path, SHA256: file.SHA256}
	}
	reply := api.Verification{
		Schema: "clawhub.skill.verify.v1", Judgement: wireJudgement(verdict.Objections()),
		Slug: release.Name.Slug, DisplayName: found.Skill.DisplayName,
		PageURL:         s.siteURL(c) + "/" + release.Name.Owner + "/skills/" + release.Name.Slug,
		PublisherHandle: release.Name.Owner, PublisherDisplayName: found.Skill.Owner.DisplayName,
		Version: release.Version, ResolvedFrom: "latest", CreatedAt: millisOf(found.Version.CreatedAt),
		Card:       api.CardLink{Available: true, URL: s.releaseURL(c, release, "card")},
		Artifact:   api.Artifact{SourceFingerprint: bundle.Fingerprint(files), Files: found.Version.Files, Digest: release.Digest},
		Provenance: api.Provenance{Source: "unavailable"}, Security: wireSecurity(verdict), Signature: api.Signature{Status: "unsigned"},
	}
	if tag := c.QueryParam("tag"); tag != "" {
		reply.ResolvedFrom, reply.Tag = "tag", &tag
	} else if c.QueryParam("version") != "" {
		reply.ResolvedFrom = "version"
	}
	return c.JSON(http.StatusOK, reply)
}

func (s *server) moderation(c echo.Context, caller account.Caller) error {
	release, err := s.release(c, caller, skillName(c))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]any{"moderation": wireModeration(release.Verdict())})
}

// wireModeration is nil without a scan, as the stock client has no word for that.
func wireModeration(verdict catalog.Verdict) *api.ModerationReport {
	if !verdict.Scanned() {
		return nil
	}
	codes := []string{}
	for _, finding := range verdict.Findings {
		if !slices.Contains(codes, finding.Rule) {
			codes = append(codes, finding.Rule)
		}
	}
	return &api.ModerationReport{
		IsSuspicious: verdict.Status == api.SecuritySuspicious && !verdict.Approved, IsMalwareBlocked: verdict.Status == api.SecurityMalicious,
		Verdict: verdict.Status, Summary: verdict.Summary, ReasonCodes: codes, Evidence: wireFindings(verdict.Findings),
	}
}

var stockSeverities = map[scan.Severity]string{scan.SeverityNote: "info", scan.SeverityWarning: "warn", scan.SeverityCritical: "critical"}

// wireFindings leaves the evidence empty, as the text concerned may be a secret.
func wireFindings(findings []scan.Finding) []api.Finding {
	wire := make([]api.Finding, len(findings))
	for i, f := range findings {
		wire[i] = api.Finding{Code: f.Rule, Severity: stockSeverities[f.Severity], File: f.File, Line: f.Line, Message: f.Message, Advice: f.Advice}
	}
	return wire
}
