package postgres

import "encoding/base64"

// Stored rows depend on each piece here, and on its place. A new field of these events is stored as text, and needs no piece.

var templates = map[string]*template{
	"SessionRotatedEvent":      refreshes,
	"SignInCodeRequestedEvent": signInsAndOuts, "UserSignedInEvent": signInsAndOuts, "SessionRevokedEvent": signInsAndOuts,
}

var refreshes = &template{
	headerSize: 2,
	metadata: []piece{
		{`{"envelope":{`, nothing, ``},
		{`"key":`, asItIs, `,`},
		{`"version":1,"at":"`, instant, `","actor":{"kind":"anonymous"}`},
		{`,"traceparent":"00-`, hexadecimal(16), `-`},
		{``, hexadecimal(8), `-`},
		{``, hexadecimal(1), `"`},
		{`},"hash":"`, inBase64(32, base64.StdEncoding), `"}`},
	},
	data: []piece{
		{`{"sessionId":"`, guid, `"`},
		{`,"expiresAt":"`, instant, `"`},
		{`,"device":"`, sealed, `"`},
		{`,"retryKey":"`, inBase64(16, base64.RawURLEncoding), `"`},
		{`,"leftAt":"`, instant, `"`},
		{`}`, nothing, ``},
	},
}

// signInsAndOuts has no piece for staff, so what they did stays text.
var signInsAndOuts = &template{
	headerSize: 5, mark: 1 << 39,
	metadata: []piece{
		{`{"envelope":{`, nothing, ``},
		{`"key":`, asItIs, `,`},
		{`"version":1,"at":"`, instant, `","actor":{"kind":`},
		{`"anonymous"}`, nothing, ``},
		{`"user","id":"`, guid, `"}`},
		{`,"traceparent":"00-`, hexadecimal(16), `-`},
		{``, hexadecimal(8), `-`},
		{``, hexadecimal(1), `"`},
		{`,"from":"`, sealed, `"`},
		{`,"bySession":"`, guid, `"`},
		{`},"hash":"`, inBase64(32, base64.StdEncoding), `"}`},
	},
	data: []piece{
		{`{"sessionId":"`, guid, `"`},
		{`{"requestId":"`, guid, `"`},
		{`,"userId":"`, guid, `"`},
		{`,"revokedReason":"`, asItIs, `"`},
		{`,"revokedByUserId":"`, guid, `"`},
		{`,"method":"`, asItIs, `"`},
		{`,"requestId":"`, guid, `"`},
		{`,"expiresAt":"`, instant, `"`},
		{`,"hash":"`, sealed, `"`},
		{`,"platform":"`, asItIs, `"`},
		{`,"device":"`, sealed, `"`},
		{`,"attribution":"`, sealed, `"`},
		{`,"knownDevice":"`, guid, `"`},
		{`,"returning":true`, nothing, ``},
		{`,"probation":{"until":"`, instant, `"`},
		{`,"ifSignedIn":true`, nothing, ``},
		{`,"forgets":true`, nothing, ``},
		{`,"liveFrom":`, nothing, ``},
		{``, asItIs, ``},
	},
}
