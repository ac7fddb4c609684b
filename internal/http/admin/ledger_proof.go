package admin

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"slices"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/platform/id"
)

// slowReader is how long a caller may leave a stream of lines unread.
const slowReader = time.Minute

func (a *API) verifyLedger(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	return a.streamLines(w, r, by, events.VerifyLedger, func(ctx context.Context, out *bufio.Writer, userID id.User) error {
		lines := json.NewEncoder(out)
		report, err := a.Ledger.Verify(ctx, userID, func(share float64) error {
			return errors.Join(lines.Encode(casefile.Line{Progress: &share}), out.Flush())
		})
		if err != nil {
			return err
		}
		return lines.Encode(casefile.Line{Report: &report})
	})
}

func (a *API) exportLedger(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	return a.streamLines(w, r, by, events.ExportLedger, func(ctx context.Context, out *bufio.Writer, userID id.User) error {
		return a.Ledger.Export(ctx, out, userID, by.ID)
	})
}

// streamLines audits first, since it discloses as it goes. It runs for as long as the caller reads.
func (a *API) streamLines(w http.ResponseWriter, r *http.Request, by commands.Admin, operation events.Operation,
	produce func(context.Context, *bufio.Writer, id.User) error,
) error {
	f, access, note := web.FieldErrors{}, events.AdminAccessed{Operation: operation}, a.Audit.Note
	if slices.Contains(events.Downloads, operation) {
		access, note = downloadOf(f, r, by, operation, id.User{}), a.Requests.Download
	}
	f.OptionalGUID("userId", f.Parameters(r, "userId")["userId"], &access.UserID)
	if err := f.Err(); err != nil {
		return err
	}
	if err := note(r.Context(), by, access); err != nil {
		return err
	}
	body := &lineStream{w: w}
	out := bufio.NewWriterSize(body, 32<<10)
	err := produce(web.CallerContext(r), out, access.UserID)
	if err == nil {
		err = out.Flush()
	}
	if err != nil && body.begun {
		a.NoteRefusal(w, r, err)
		panic(http.ErrAbortHandler) // so that the caller cannot take a part for the whole
	}
	return err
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

func (a *API) checkTips(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form struct {
		Tips []events.Tip `json:"tips"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.NoParameters(r)
	for _, tip := range form.Tips {
		owner, ours := events.StreamOwner(tip.Stream)
		canonical := ours && (tip.Stream == events.UserStream(owner) || tip.Stream == events.AdminStream(owner))
		f.Check(canonical && tip.Length > 0 && tip.Length <= math.MaxInt64, "tips", web.WrongFormat)
	}
	if err := f.Err(); err != nil {
		return err
	}
	ctx, wanted, cancel := web.WaitUpTo(w, r, replayTime)
	defer cancel()
	return audited(ctx, a, w, by, events.AdminAccessed{Operation: events.VerifyLedger}, func() (casefile.Report, error) {
		return a.Ledger.CheckTips(wanted, form.Tips)
	})
}
