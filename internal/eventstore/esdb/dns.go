package esdb

import "google.golang.org/grpc/resolver"

// gRPC asks DNS for a TXT record before it connects, and some resolvers never answer that.
// The client takes no dial options, so the look-up is turned off for the whole process.
func init() { resolver.Register(withoutServiceConfig{resolver.Get("dns")}) }

type withoutServiceConfig struct{ resolver.Builder }

func (b withoutServiceConfig) Build(
	target resolver.Target, conn resolver.ClientConn, options resolver.BuildOptions,
) (resolver.Resolver, error) {
	options.DisableServiceConfig = true
	return b.Builder.Build(target, conn, options)
}
