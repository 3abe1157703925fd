package rest

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/catalog"
	"clawhub.example/clawhub/registry/internal/refusal"
)

const (
	// hitSource marks a result as the registry's own. OpenClaw drops one without it.
	hitSource   = "clawhub"
	maxTrending = 100
)

func (s *server) browseRoutes(e *echo.Echo) {
	e.GET("/api/v1/skills", s.anyone(s.list))
	e.GET("/api/v1/trending", s.anyone(s.trending))
	e.POST("/api/v1/stars/:slug", s.signedIn(s.star))
	e.DELETE("/api/v1/stars/:slug", s.signedIn(s.unstar))
}

func filterParams(c echo.Context) api.Filter {
	return api.Filter{
		Owner: ownerParam(c), Platform: c.QueryParam("platform"), PrimaryEnv: c.QueryParam("primaryEnv"),
		Topic: c.QueryParam("topic"), Program: c.QueryParam("program"),
	}
}

func (s *server) list(c echo.Context, caller account.Caller) error {
	limit, err := limitParam(c)
	if err != nil {
		return err
	}
	page, next, err := s.Catalog.List(c.Request().Context(), caller, catalog.ListRequest{
		Sort: api.Sort(c.QueryParam("sort")), Prefix: c.QueryParam("prefix"), Filter: filterParams(c),
		Limit: limit, Cursor: c.QueryParam("cursor"),
	})
	if err != nil {
		return err
	}
	reply := api.Page[api.ListedSkill]{Items: make([]api.ListedSkill, len(page))}
	for i, item := range page {
		reply.Items[i] = api.ListedSkill{
			Skill: wireSkill(&item.Detail, item.Stars), OwnerHandle: item.Owner.Handle,
			LatestVersion: new(wireVersion(item.Latest)), Metadata: wireMetadata(item.Latest.OpenClaw),
		}
	}
	if next != "" {
		reply.NextCursor = &next
	}
	return c.JSON(http.StatusOK, reply)
}

func (s *server) trending(c echo.Context, caller account.Caller) error {
	limit, err := limitParam(c)
	if err != nil {
		return err
	}
	reply := trendingReply{Items: []trendingSkill{}}
	switch kind := c.QueryParam("kind"); kind {
	case "", "skills":
	case "plugins":
		return c.JSON(http.StatusOK, reply)
	default:
		return refusal.New(refusal.Invalid, "the kind %.40q is unknown: use skills", kind)
	}
	page, _, err := s.Catalog.List(c.Request().Context(), caller, catalog.ListRequest{Sort: api.SortTrending, Limit: min(limit, maxTrending)})
	if err != nil {
		return err
	}
	for _, item := range page {
		reply.Items = append(reply.Items, trendingSkill{
			Source: hitSource, Slug: item.Slug, DisplayName: item.DisplayName, Summary: item.Summary,
			Publisher: api.User{Handle: item.Owner.Handle, DisplayName: item.Owner.DisplayName},
			Metrics:   trendingMetrics{UpdatedAt: millisOf(item.UpdatedAt), RecentDownloads: item.RecentDownloads},
		})
	}
	return c.JSON(http.StatusOK, reply)
}

func (s *server) star(c echo.Context, caller account.Caller) error {
	changed, err := s.Catalog.Star(c.Request().Context(), caller, skillName(c))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, api.StarResult{OK: true, Starred: true, AlreadyStarred: !changed})
}

func (s *server) unstar(c echo.Context, caller account.Caller) error {
	changed, err := s.Catalog.Unstar(c.Request().Context(), caller, skillName(c))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, api.UnstarResult{OK: true, Unstarred: changed, AlreadyUnstarred: !changed})
}

// trendingReply is the reply of GET /trending, which is what OpenClaw shows for a
// search without words. [api.SortTrending] lists the same skills in more detail.
type trendingReply struct {
	// Items is never nil.
	Items []trendingSkill `json:"items"`
}

// trendingSkill is an item of [trendingReply].
type trendingSkill struct {
	// Source is "clawhub".
	Source      string          `json:"source"`
	Slug        string          `json:"slug"`
	DisplayName string          `json:"displayName"`
	Summary     string          `json:"summary"`
	Publisher   api.User        `json:"publisher"`
	Metrics     trendingMetrics `json:"metrics"`
}

// trendingMetrics are the figures of a [trendingSkill].
type trendingMetrics struct {
	UpdatedAt api.Millis `json:"updatedAt"`
	// RecentDownloads is an addition: those of the last seven days.
	RecentDownloads int64 `json:"recentDownloads"`
}
