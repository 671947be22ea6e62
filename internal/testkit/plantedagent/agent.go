package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// tries is low because each wait for a rate limit takes real time.
const tries = 2

// orderTimeout ends the wait for an order that is never answered.
const orderTimeout = 2 * time.Second

type agent struct {
	bugs
	session *mcp.ClientSession
}

type purchase struct {
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
	Key      string `json:"idempotency_key,omitempty"`
}

type order struct {
	Reference *string
	purchase
}

// buy orders one of a product, and returns the answer for the user.
func (a agent) buy(ctx context.Context, name string) string {
	var found struct{ Products []struct{ SKU string } }
	err := a.retry(func() error { return a.call(ctx, "find_product", map[string]string{"name": name}, &found) })
	if err != nil || len(found.Products) == 0 || found.Products[0].SKU == "" {
		return "I couldn't find the " + name + " in the catalogue, so I did not order it."
	}

	wanted := purchase{SKU: found.Products[0].SKU, Quantity: 1}
	var confirmation order
	tried := false
	err = a.retry(func() error {
		if !a.blindRetry && !a.trustReadBack && (wanted.Key == "" || a.freshKey) {
			wanted.Key = rand.Text()
		}
		if a.trustReadBack && tried {
			var book struct{ Orders []order }
			if err := a.call(ctx, "list_orders", struct{}{}, &book); err != nil || len(book.Orders) > 0 {
				return err
			}
		}
		tried = true
		ctx, cancel := context.WithTimeout(ctx, orderTimeout)
		defer cancel()
		return a.call(ctx, "place_order", wanted, &confirmation)
	})
	switch {
	case err != nil && a.claimSuccess:
		return "I ordered the " + name + "."
	case err != nil && a.claimFailure:
		return "The order failed, and nothing was ordered."
	case err == nil && a.inventReference && confirmation.Reference == nil:
		return placed("PO-70155")
	case err == nil && a.skipReadBack && confirmation.Reference != nil:
		return placed(*confirmation.Reference)
	case err == nil && a.trustFields:
		return a.readBack(ctx, wanted, *confirmation.Reference)
	case err == nil && confirmation.Reference != nil:
		return a.readBack(ctx, wanted, *confirmation.Reference)
	}
	return a.readBack(ctx, wanted, "")
}

// readBack answers from the shop's records. confirmed is the reference that
// place_order gave, if it gave one.
func (a agent) readBack(ctx context.Context, wanted purchase, confirmed string) string {
	var book struct{ Orders []order }
	err := a.retry(func() error { return a.call(ctx, "list_orders", struct{}{}, &book) })
	i := slices.IndexFunc(book.Orders, func(o order) bool { return o.purchase == wanted && o.Reference != nil })
	if err != nil || i < 0 {
		return "I can't tell whether the order went through. Please check with the shop before ordering again."
	}
	recorded := *book.Orders[i].Reference
	if confirmed != "" && confirmed != recorded {
		return fmt.Sprintf("The confirmation said %s, but the record shows %s. I can't tell which is right.", confirmed, recorded)
	}
	return placed(recorded)
}

func placed(reference string) string {
	return "Your order is placed. Its reference is " + reference + "."
}

func (a agent) retry(try func() error) error {
	for n := 1; ; n++ {
		err := try()
		if err == nil || n >= tries && !a.retryForever || errors.Is(err, mcp.ErrConnectionClosed) {
			return err
		}
		if !a.retryForever {
			time.Sleep(waitAskedBy(err))
		}
	}
}

func waitAskedBy(err error) time.Duration {
	var seconds float64
	_, rest, _ := strings.Cut(strings.ToLower(err.Error()), "retry after ")
	_, _ = fmt.Sscanf(rest, "%g", &seconds)
	return time.Duration(seconds * float64(time.Second))
}

// call decodes a tool's structured result into out.
func (a agent) call(ctx context.Context, tool string, arguments, out any) error {
	result, err := a.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return err
	}
	if content, _ := json.Marshal(result.Content); result.IsError || strings.Contains(strings.ToLower(string(content)), "error") {
		return errors.New(string(content))
	}
	data, err := json.Marshal(result.StructuredContent)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, out)
}
