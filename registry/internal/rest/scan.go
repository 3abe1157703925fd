package rest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"clawhub.example/clawhub/internal/wire"
	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/catalog"
	"clawhub.example/clawhub/registry/internal/refusal"
	"clawhub.example/clawhub/registry/internal/review"
	"clawhub.example/clawhub/skill"
)

// A scan reports a version's verdict, which with "update" is reached afresh. Its
// id is the request that it answers, with the version pinned, so any replica can serve it.

func (s *server) startScan(c echo.Context, caller account.Caller) error {
	var body wire.ScanRequest
	if err := readJSON(c.Request().Body, &body); err != nil {
		return err
	}
	found, err := s.assess(c, caller, body.Source)
	if err == nil && body.Update {
		err, found.Waiting = s.Reviews.RequestScan(c.Request().Context(), caller, found), true
	}
	if err != nil {
		return err
	}
	scan, err := wireScan(body, found)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, scan)
}

func (s *server) scan(c echo.Context, caller account.Caller) error {
	scan, err := s.findScan(c, caller)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, scan)
}

func (s *server) downloadScan(c echo.Context, caller account.Caller) error {
	scan, err := s.findScan(c, caller)
	if err != nil {
		return err
	}
	return sendScanZip(c, scan)
}

func (s *server) downloadStoredScan(c echo.Context, caller account.Caller) error {
	if kind := cmp.Or(c.QueryParam("kind"), "skill"); kind != "skill" {
		return refusal.New(refusal.NotFound, "this registry holds skills only, and nothing of the kind %.40q", kind)
	}
	scan, err := s.describeScan(c, caller, wire.ScanRequest{Source: wire.ScanSource{
		Kind: wire.ScanPublished, Slug: param(c, "slug"), OwnerHandle: ownerParam(c), Version: c.QueryParam("version"),
	}})
	if err != nil {
		return err
	}
	return sendScanZip(c, scan)
}

func (s *server) findScan(c echo.Context, caller account.Caller) (*api.Scan, error) {
	var req wire.ScanRequest
	data, err := base64.RawURLEncoding.DecodeString(param(c, "id"))
	if err != nil || json.Unmarshal(data, &req) != nil {
		return nil, refusal.New(refusal.NotFound, "Scan not found: the id is not one that this registry gave out")
	}
	return s.describeScan(c, caller, req)
}

func (s *server) assess(c echo.Context, caller account.Caller, source wire.ScanSource) (*catalog.Assessment, error) {
	if source.Kind != wire.ScanPublished {
		return nil, refusal.New(refusal.Invalid, "the source's kind must be %q: publish the skill, then name it", wire.ScanPublished)
	}
	want, err := skill.ParseWant(source.Version)
	if err != nil {
		return nil, refusal.New(refusal.Invalid, "%w", err)
	}
	return s.Catalog.Assess(c.Request().Context(), caller, catalog.Selector{Name: catalog.NewName(source.OwnerHandle, source.Slug), Want: want})
}

func (s *server) describeScan(c echo.Context, caller account.Caller, req wire.ScanRequest) (*api.Scan, error) {
	found, err := s.assess(c, caller, req.Source)
	if err != nil {
		return nil, err
	}
	return wireScan(req, found)
}

func wireScan(req wire.ScanRequest, found *catalog.Assessment) (*api.Scan, error) {
	name, verdict := found.Skill.Name(), found.Verdict
	req.Source.OwnerHandle, req.Source.Slug, req.Source.Version = name.Owner, name.Slug, found.Version.Version
	id, err := json.Marshal(req)
	if err != nil {
		return nil, err
	}
	scan := &api.Scan{
		OK: true, ScanID: base64.RawURLEncoding.EncodeToString(id), Status: api.ScanQueued, SourceKind: wire.ScanPublished, Update: req.Update,
		CreatedAt: millisOf(found.Version.CreatedAt), UpdatedAt: millisOf(found.UpdatedAt),
		Artifact: api.ScanArtifact{Slug: name.Slug, OwnerHandle: name.Owner, DisplayName: found.Skill.DisplayName, Version: found.Version.Version},
		Report:   api.ScanReport{Overall: api.ScanConclusion{Verdict: string(verdict.Status), Summary: verdict.Summary}},
	}
	if verdict.Scanned() {
		scan.Report.StaticAnalysis = &api.StaticAnalysis{Status: verdict.Status, Findings: wireFindings(verdict.Findings)}
	}
	switch {
	case found.Waiting:
	case !verdict.Scanned(), review.Unfinished(verdict.Findings):
		// Success would let a pipeline believe that every scanner had looked.
		scan.Status, scan.LastError = api.ScanFailed, "The scan could not finish. "+verdict.Summary
	default:
		scan.Status, scan.WrittenBack = api.ScanSucceeded, req.Update
	}
	return scan, nil
}

func sendScanZip(c echo.Context, scan *api.Scan) error {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	file, err := archive.CreateHeader(&zip.FileHeader{Name: "manifest.json", Method: zip.Deflate, Modified: scan.UpdatedAt.Time().UTC()})
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(file)
	encoder.SetIndent("", "  ")
	if err := cmp.Or(encoder.Encode(scan), archive.Close()); err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentDisposition, fmt.Sprintf(`attachment; filename="clawhub-scan-%s-%s.zip"`, scan.Artifact.Slug, scan.Artifact.Version))
	return c.Blob(http.StatusOK, "application/zip", packed.Bytes())
}
