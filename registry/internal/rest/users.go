package rest

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
)

func (s *server) listUsers(c echo.Context, caller account.Caller) error {
	users, err := s.Accounts.Users(c.Request().Context(), caller, c.QueryParam("cursor"))
	if err != nil {
		return err
	}
	reply := api.Accounts{Users: make([]api.Account, len(users))}
	for i, user := range users {
		reply.Users[i] = wireAccount(user)
	}
	if len(users) == account.UserPageSize {
		reply.NextCursor = users[len(users)-1].Handle
	}
	return c.JSON(http.StatusOK, reply)
}

func (s *server) addUser(c echo.Context, caller account.Caller) error {
	var body api.AccountRequest
	if err := readJSON(c.Request().Body, &body); err != nil {
		return err
	}
	user, err := s.Accounts.AddUser(c.Request().Context(), caller,
		account.User{Handle: body.Handle, DisplayName: body.DisplayName, Admin: body.Admin, Service: body.Service})
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, wireAccount(user))
}

func (s *server) changeUser(c echo.Context, caller account.Caller) error {
	var body api.AccountChange
	if err := readJSON(c.Request().Body, &body); err != nil {
		return err
	}
	user, err := s.Accounts.ChangeUser(c.Request().Context(), caller, param(c, "handle"), account.UserChange(body))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, wireAccount(user))
}

func wireAccount(u account.User) api.Account {
	return api.Account{
		Handle: u.Handle, DisplayName: u.DisplayName, Admin: u.Admin, Service: u.Service, Disabled: u.Disabled,
		CreatedAt: millisOf(u.CreatedAt), LastSeenAt: millisOrZero(u.LastSeenAt),
	}
}
