package web

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/wire"
)

// Call is one request to a route of the contract.
type Call struct {
	*Server
	W   http.ResponseWriter
	R   *http.Request
	Ctx context.Context

	// Query has the URL's parameters, and Invalid what is wrong with the input.
	Query   map[string]string
	Invalid FieldErrors

	// Bearer calls an account's route, and Admin an admin's route.
	Bearer token.Bearer
	Admin  commands.Admin
	// Client calls a route for machines.
	Client clients.Client
	// Key is the one that a sign-in or a refresh has proved, if any.
	Key accesstoken.Thumbprint
	// Access is what the audit will say of an admin's read. A handler adds what only it can know.
	Access events.AdminAccessed

	cancel func()
}

// NewCall begins a call. End it afterwards.
func (s *Server) NewCall(w http.ResponseWriter, r *http.Request) *Call {
	return &Call{Server: s, W: w, R: r, Ctx: r.Context(), Invalid: FieldErrors{}, cancel: func() {}}
}

// End frees what Allow has taken.
func (c *Call) End() { c.cancel() }

// Allow gives the call more time than usual. The context that it returns also ends when the caller hangs up.
func (c *Call) Allow(more time.Duration) (wanted context.Context) {
	c.Ctx, wanted, c.cancel = WaitUpTo(c.W, c.R, more)
	return wanted
}

// MarkReplay says that the answer is the one that an idempotency key has had before.
func (c *Call) MarkReplay(replayed bool) {
	if replayed {
		c.W.Header().Set("Idempotent-Replayed", "true")
	}
}

// Operation is a route of the contract, with the generated code that reads and checks its input.
type Operation[In any] struct {
	wire.Route
	// Read fails if the body cannot be decoded. It notes any other fault in the call's Invalid.
	Read func(*Call) (In, error)
}

// Input returns the input, or else all that is wrong with it.
func (op Operation[In]) Input(c *Call) (In, error) {
	in, err := op.Read(c)
	return in, cmp.Or(err, c.Invalid.Err())
}

// Refined adds the checks that a schema cannot state, such as those between two fields, and may give the input another form.
// They run before the input is refused, so the caller hears of every fault at once. So refine must bear any input.
func Refined[In, Out any](op Operation[In], refine func(*Call, In) Out) Operation[Out] {
	return Operation[Out]{Route: op.Route, Read: func(c *Call) (Out, error) {
		in, err := op.Read(c)
		return refine(c, in), err
	}}
}

type (
	// NoInput is the input of a route that takes none.
	NoInput struct{}
	// Done is the answer 204.
	Done struct{}
	// Written is the answer of a handler that has written its own.
	Written struct{}
)

// Guard decides who may call a route. It calls serve for a caller whom it lets in.
type Guard func(c *Call, serve func() error) error

// Handle serves an operation. The handler runs only for a caller whom the guard has let in, and only with a valid input.
func Handle[In, Out any](s *Server, op Operation[In], guard Guard, handle func(*Call, In) (Out, error)) Route {
	return Route{Method: op.Method, Path: op.Path, Handler: func(w http.ResponseWriter, r *http.Request) error {
		c := s.NewCall(w, r)
		defer c.End()
		return guard(c, func() error {
			in, err := op.Input(c)
			if err != nil {
				return err
			}
			out, err := handle(c, in)
			switch any(out).(type) {
			case Done:
				return NoContent(c.W, err)
			case Written:
				return err
			}
			if err != nil {
				return err
			}
			return OK(c.W, out)
		})
	}}
}

// Unchecked hands the reading of the input to the handler, for a route that must act even on a bad one.
func Unchecked(route wire.Route) Operation[NoInput] {
	return Operation[NoInput]{Route: route, Read: func(*Call) (NoInput, error) { return NoInput{}, nil }}
}

// ReadQuery fills in Query, and ignores any other parameter.
func (c *Call) ReadQuery(known ...string) {
	given := c.R.URL.Query()
	c.Query = map[string]string{}
	for _, name := range known {
		c.Query[name] = given.Get(name)
	}
}

// ReadQueryStrictly fills in Query, and refuses a parameter that is unknown or repeated.
func (c *Call) ReadQueryStrictly(known ...string) { c.Query = c.Invalid.Parameters(c.R, known...) }
