package rest

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/labstack/echo/v4"

	"clawhub.example/clawhub/internal/wire"
	"clawhub.example/clawhub/registry/api"
	"clawhub.example/clawhub/registry/internal/account"
	"clawhub.example/clawhub/registry/internal/catalog"
)

// transferBody also reads the request of clawhub 0.8.0, which encodes its JSON twice.
type transferBody wire.TransferRequest

func (b *transferBody) UnmarshalJSON(data []byte) error {
	var inner string
	if json.Unmarshal(data, &inner) == nil {
		data = []byte(inner)
	}
	return json.Unmarshal(data, (*wire.TransferRequest)(b))
}

func (s *server) requestTransfer(c echo.Context, caller account.Caller) error {
	var body transferBody
	if err := readJSON(c.Request().Body, &body); err != nil {
		return err
	}
	outcome, err := s.Catalog.RequestTransfer(c.Request().Context(), caller, ownedName(c, body.OwnerHandle), body.ToUserHandle, body.Message)
	if err != nil {
		return err
	}
	reply := api.TransferResult{OK: true, SkillSlug: outcome.Name.Slug, ToUserHandle: outcome.To}
	if outcome.ID == "" {
		reply.Transferred, reply.ToPublisherHandle = true, outcome.To
	} else {
		reply.TransferID, reply.ExpiresAt = outcome.ID, millisOf(outcome.ExpiresAt)
	}
	return c.JSON(http.StatusOK, reply)
}

func (s *server) answerOffer(answer catalog.Answer) handler {
	return func(c echo.Context, caller account.Caller) error {
		var body struct {
			OwnerHandle string `json:"ownerHandle"`
		}
		if err := readOptionalJSON(c, &body); err != nil {
			return err
		}
		name, err := s.Catalog.AnswerOffer(c.Request().Context(), caller, ownedName(c, body.OwnerHandle), answer)
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, api.TransferDecision{OK: true, SkillSlug: name.Slug, OwnerHandle: name.Owner})
	}
}

func listOffers(list func(context.Context, account.Caller) ([]catalog.Offer, error)) handler {
	return func(c echo.Context, caller account.Caller) error {
		offers, err := list(c.Request().Context(), caller)
		if err != nil {
			return err
		}
		transfers := make([]api.Transfer, len(offers))
		for i, o := range offers {
			transfers[i] = api.Transfer{
				ID: o.ID, Skill: api.TransferSkill{ID: o.Name().String(), Slug: o.Slug, DisplayName: o.DisplayName},
				FromUser: transferParty(o.From), ToUser: transferParty(o.To), Message: o.Message,
				RequestedAt: millisOf(o.RequestedAt), ExpiresAt: millisOf(o.ExpiresAt),
			}
		}
		return c.JSON(http.StatusOK, api.Transfers{Transfers: transfers})
	}
}

func transferParty(owner catalog.Owner) *api.TransferParty {
	return &api.TransferParty{ID: "@" + owner.Handle, Handle: owner.Handle, DisplayName: owner.DisplayName}
}
