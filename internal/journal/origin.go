package journal

import (
	"context"

	"pin.internal/identity/internal/events"
)

type (
	originKey   struct{}
	languageKey struct{}
	appKey      struct{}
)

// WithOrigin says where the work under ctx came from. It travels as the trace does, so that no command can forget to record it.
func WithOrigin(ctx context.Context, from events.Device) context.Context {
	return context.WithValue(ctx, originKey{}, from)
}

// OriginOf returns what WithOrigin was given.
func OriginOf(ctx context.Context) events.Device {
	from, _ := ctx.Value(originKey{}).(events.Device)
	return from
}

// WithLanguage says which language the request under ctx has asked for.
func WithLanguage(ctx context.Context, in events.Language) context.Context {
	return context.WithValue(ctx, languageKey{}, in)
}

func languageOf(ctx context.Context) events.Language {
	in, _ := ctx.Value(languageKey{}).(events.Language)
	return in
}

// WithApp says for which app the request under ctx is made, if its session does not.
func WithApp(ctx context.Context, app events.App) context.Context {
	return context.WithValue(ctx, appKey{}, app)
}

func appOf(ctx context.Context) events.App {
	app, _ := ctx.Value(appKey{}).(events.App)
	return app
}
