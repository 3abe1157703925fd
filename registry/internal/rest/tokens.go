package rest

import (
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/refusal"
)

func (s *server) tokenRoutes(e *echo.Echo) {
	e.GET("/api/v1/tokens", s.added(s.signedIn(s.listTokens)))
	e.POST("/api/v1/tokens", s.added(s.signedIn(s.createToken)))
	e.DELETE("/api/v1/tokens/:id", s.added(s.signedIn(s.revokeToken)))
	e.GET("/api/v1/admin/users", s.added(s.signedIn(s.listUsers)))
	e.POST("/api/v1/admin/users", s.added(s.signedIn(s.addUser)))
	e.PATCH("/api/v1/admin/users/:handle", s.added(s.signedIn(s.changeUser)))
}

func (s *server) createToken(c echo.Context, caller account.Caller) error {
	var body api.TokenRequest
	if err := readJSON(c.Request().Body, &body); err != nil {
		return err
	}
	limits, err := account.ParseLimits(body.Owners, body.Skills)
	if err != nil {
		return err
	}
	// The bounds keep a wild number from wrapping round into a good one.
	seconds := min(max(body.ExpiresIn, -1), int64(account.MaxTokenLifetime/time.Second)+1)
	token, err := s.Accounts.IssueToken(c.Request().Context(), caller, account.TokenSpec{
		Handle: body.User, Name: body.Name, Scope: account.Scope(body.Scope), Limits: limits, Lifetime: time.Duration(seconds) * time.Second,
	})
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, wireToken(token, caller))
}

func (s *server) listTokens(c echo.Context, caller account.Caller) error {
	tokens, err := s.Accounts.Tokens(c.Request().Context(), caller, c.QueryParam("user"))
	if err != nil {
		return err
	}
	reply := api.Tokens{Tokens: make([]api.Token, len(tokens))}
	for i, token := range tokens {
		reply.Tokens[i] = wireToken(token, caller)
	}
	return c.JSON(http.StatusOK, reply)
}

func (s *server) revokeToken(c echo.Context, caller account.Caller) error {
	id, err := strconv.ParseInt(param(c, "id"), 10, 64)
	if err != nil {
		return refusal.New(refusal.Invalid, "a token's id is a number; `clawhub token list` shows them")
	}
	token, err := s.Accounts.RevokeToken(c.Request().Context(), caller, id)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, wireToken(token, caller))
}

func wireToken(t account.Token, caller account.Caller) api.Token {
	token := api.Token{
		ID: t.ID, User: t.Handle, Name: t.Name, Kind: string(t.Kind), Scope: string(t.Scope), Owners: []string{}, Skills: []string{},
		CreatedAt: millisOf(t.CreatedAt), ExpiresAt: millisOrZero(t.ExpiresAt), LastUsedAt: millisOrZero(t.LastUsedAt),
		Current: t.ID == caller.TokenID, Token: t.Secret,
	}
	for _, limit := range t.Limits {
		if limit.Slug == "" {
			token.Owners = append(token.Owners, limit.String())
		} else {
			token.Skills = append(token.Skills, limit.String())
		}
	}
	return token
}

func millisOf(t time.Time) api.Millis { return api.Millis(t.UnixMilli()) }

func millisOrZero(t *time.Time) api.Millis {
	if t == nil {
		return 0
	}
	return millisOf(*t)
}
