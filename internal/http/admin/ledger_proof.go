package admin

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/ledger/casefile"
)

// slowReader is how long a caller may leave a stream of lines unread.
const slowReader = time.Minute

// verifyLedger and exportLedger audit first, since they disclose as they go.
func (a *API) verifyLedger(c *web.Call, in fileInput) (web.Written, error) {
	if err := a.Audit.Note(c.Ctx, c.Admin, events.AdminAccessed{Operation: events.VerifyLedger, UserID: in.UserID}); err != nil {
		return web.Written{}, err
	}
	return streamLines(c, func(ctx context.Context, out *bufio.Writer) error {
		lines := json.NewEncoder(out)
		report, err := a.Ledger.Verify(ctx, in.UserID, func(share float64) error {
			return errors.Join(lines.Encode(casefile.Line{Progress: &share}), out.Flush())
		})
		if err != nil {
			return err
		}
		return lines.Encode(casefile.Line{Report: &report})
	})
}

func (a *API) exportLedger(c *web.Call, access events.AdminAccessed) (web.Written, error) {
	if err := a.Requests.Download(c.Ctx, c.Admin, access); err != nil {
		return web.Written{}, err
	}
	return streamLines(c, func(ctx context.Context, out *bufio.Writer) error {
		return a.Ledger.Export(ctx, out, access.UserID, c.Admin.ID)
	})
}

// streamLines runs for as long as the caller reads.
func streamLines(c *web.Call, produce func(context.Context, *bufio.Writer) error) (web.Written, error) {
	body := &lineStream{w: c.W}
	out := bufio.NewWriterSize(body, 32<<10)
	err := produce(web.CallerContext(c.R), out)
	if err == nil {
		err = out.Flush()
	}
	if err != nil && body.begun {
		c.NoteRefusal(c.W, c.R, err)
		panic(http.ErrAbortHandler) // so that the caller cannot take a part for the whole
	}
	return web.Written{}, err
}

type lineStream struct {
	w     http.ResponseWriter
	begun bool
}

func (s *lineStream) Write(p []byte) (int, error) {
	s.begun = true
	s.w.Header().Set("Content-Type", "application/x-ndjson")
	web.AllowWriting(s.w, slowReader)
	n, err := s.w.Write(p)
	return n, errors.Join(err, http.NewResponseController(s.w).Flush())
}

func tipsOf(c *web.Call, in verifyTipsInput) []events.Tip {
	for _, tip := range in.Tips {
		owner, ours := events.StreamOwner(tip.Stream)
		canonical := ours && (tip.Stream == events.UserStream(owner) || tip.Stream == events.AdminStream(owner))
		c.Invalid.Check(canonical && tip.Length > 0 && tip.Length <= math.MaxInt64, "tips", web.WrongFormat)
	}
	return in.Tips
}

func (a *API) checkTips(c *web.Call, tips []events.Tip) (casefile.Report, error) {
	return a.Ledger.CheckTips(c.Allow(replayTime), tips)
}
