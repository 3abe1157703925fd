package rest

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/catalog"
)

// stockLicense is the only licence that the stock client can be told of.
const stockLicense = "MIT-0"

func (s *server) search(c echo.Context, caller account.Caller) error {
	limit, err := limitParam(c)
	if err != nil {
		return err
	}
	found, err := s.Catalog.Search(c.Request().Context(), caller,
		catalog.SearchRequest{Text: c.QueryParam("q"), Limit: limit, Exact: c.QueryParam("mode") == "exact", Filter: filterParams(c)})
	if err != nil {
		return err
	}
	reply := api.SearchResults{Results: make([]api.Hit, len(found.Hits)), Corrected: found.Corrected}
	for i, hit := range found.Hits {
		reply.Results[i] = api.Hit{
			Score: hit.Score, Source: hitSource, OwnerHandle: hit.Owner.Handle, Slug: hit.Slug, DisplayName: hit.DisplayName,
			Summary: hit.Summary, Version: hit.Version, Downloads: hit.Downloads, UpdatedAt: millisOf(hit.UpdatedAt),
			Topics: hit.Topics, OpenClaw: hit.OpenClaw,
		}
	}
	return c.JSON(http.StatusOK, reply)
}

func (s *server) detail(c echo.Context, caller account.Caller) error {
	reply, err := s.Catalog.EncodedDetail(c.Request().Context(), caller, skillName(c), s.encodeDetail)
	if err != nil {
		return err
	}
	return sendEncoded(c, reply)
}

func (s *server) encodeDetail(found *catalog.Detail, stars int64) (catalog.Encoded, error) {
	reply := api.Detail{
		Skill: new(wireSkill(found, stars)),
		Owner: &api.User{Handle: found.Owner.Handle, DisplayName: found.Owner.DisplayName},
	}
	if latest := found.Latest; latest != nil {
		reply.LatestVersion, reply.Metadata = new(wireVersion(latest)), wireMetadata(latest.OpenClaw)
	}
	// The stock clients ask before they install what is flagged here.
	if report := wireModeration(found.Verdict()); report != nil && (report.IsSuspicious || report.IsMalwareBlocked) {
		reply.Moderation = &api.Moderation{
			IsSuspicious: report.IsSuspicious, IsMalwareBlocked: report.IsMalwareBlocked,
			Verdict: string(report.Verdict), ReasonCodes: report.ReasonCodes, Summary: report.Summary,
		}
	}
	return serializer{stockOnly: s.StockOnly}.encodeRead(reply)
}

func (s *server) versions(c echo.Context, caller account.Caller) error {
	limit, err := limitParam(c)
	if err != nil {
		return err
	}
	page, next, err := s.Catalog.Versions(c.Request().Context(), caller, skillName(c), limit, c.QueryParam("cursor"))
	if err != nil {
		return err
	}
	reply := api.Page[api.Version]{Items: make([]api.Version, len(page))}
	for i := range page {
		reply.Items[i] = wireVersion(&page[i])
	}
	if next != "" {
		reply.NextCursor = &next
	}
	return c.JSON(http.StatusOK, reply)
}

func (s *server) version(c echo.Context, caller account.Caller) error {
	of, version, err := s.Catalog.Version(c.Request().Context(), caller, skillName(c), param(c, "version"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]any{
		"skill":   map[string]any{"slug": of.Slug, "displayName": of.DisplayName},
		"version": new(wireVersion(version)),
	})
}

func wireSkill(d *catalog.Detail, stars int64) api.Skill {
	return api.Skill{
		Slug: d.Slug, DisplayName: d.DisplayName, Summary: d.Summary, Topics: d.Topics, Tags: d.Tags,
		Stats:     api.Stats{Downloads: d.Downloads, Stars: stars, Versions: d.Versions},
		CreatedAt: millisOf(d.CreatedAt), UpdatedAt: millisOf(d.UpdatedAt), Visibility: d.Visibility,
	}
}

func wireVersion(v *catalog.Version) api.Version {
	wire := api.Version{
		Version: v.Version, CreatedAt: millisOf(v.CreatedAt), Changelog: v.Changelog, Files: v.Files,
		Digest: v.Digest, DeclaredLicense: v.License, State: v.State, StateReason: v.StateReason, OpenClaw: v.OpenClaw,
		ForkOf: v.ForkOf, GitSource: v.GitSource, CIJob: v.CIJob, MirroredFrom: v.Provenance,
	}
	if v.License == stockLicense {
		wire.License = stockLicense
	}
	return wire
}

func wireMetadata(manifest *api.OpenClaw) *api.Metadata {
	metadata := &api.Metadata{Setup: []api.Setting{}, OS: manifest.OS}
	for _, key := range slices.Concat(manifest.Requires.Env, manifest.Requires.Config) {
		metadata.Setup = append(metadata.Setup, api.Setting{Key: key, Required: true})
	}
	return metadata
}
