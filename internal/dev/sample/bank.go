package sample

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"pin.internal/identity/gateway"
)

const openingCash = 12_480

var (
	errAmount   = errors.New("the amount is not whole dollars, or more than there is")
	errFormUsed = errors.New("that form has already withdrawn another amount")
)

// bank keeps pretend dollars, and pays none without an approval.
type bank struct {
	guard       *gateway.Gateway
	mu          sync.Mutex
	withdrawals table[[]withdrawal]
}

type withdrawal struct {
	// Key is made with the form. So a double click, or a reload after a lost answer, is the same withdrawal.
	Key    string
	Amount int
	At     time.Time
}

// payment is what she must approve. A real bank would look up her own account.
func (w withdrawal) payment() gateway.Act {
	payee := gateway.Payee{Name: "Pretend Savings Bank", Account: "0001 2345 6789"}
	return gateway.Act{Type: gateway.Payment, Amount: strconv.Itoa(w.Amount), Currency: "USD", Payee: payee}
}

type portfolio struct {
	Cash        int
	Withdrawals []withdrawal
}

func (b *bank) portfolioOf(userID string) (portfolio, error) {
	withdrawals, err := b.withdrawals.get(userID)
	return portfolioAfter(withdrawals), err
}

func portfolioAfter(withdrawals []withdrawal) portfolio {
	p := portfolio{openingCash, slices.Clone(withdrawals)}
	for _, w := range withdrawals {
		p.Cash -= w.Amount
	}
	slices.Reverse(p.Withdrawals)
	return p
}

func (b *bank) check(userID string, asked withdrawal) (made bool, _ error) {
	p, err := b.portfolioOf(userID)
	if err != nil {
		return false, err
	}
	return p.check(asked)
}

// check says whether a withdrawal is made already, or else why it cannot be.
func (p portfolio) check(asked withdrawal) (made bool, _ error) {
	switch i := slices.IndexFunc(p.Withdrawals, func(w withdrawal) bool { return w.Key == asked.Key }); {
	case i >= 0 && p.Withdrawals[i].Amount != asked.Amount:
		return false, errFormUsed
	case i < 0 && (asked.Key == "" || asked.Amount < 1 || asked.Amount > p.Cash):
		return false, errAmount
	default:
		return i >= 0, nil
	}
}

func (b *bank) withdraw(ctx context.Context, userID string, asked withdrawal, approvalID string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	earlier, err := b.withdrawals.get(userID)
	if err != nil {
		return err
	}
	if made, err := portfolioAfter(earlier).check(asked); made || err != nil {
		return err
	}
	// The bank names the account and the payment itself, so an approval of anything else is refused.
	spending := gateway.Spending{ApprovalID: approvalID, UserID: userID, Details: asked.payment(), IdempotencyKey: asked.Key}
	if _, err := b.guard.Spend(ctx, spending); err != nil {
		return err
	}
	asked.At = time.Now()
	return b.withdrawals.put(userID, append(earlier, asked))
}
