import { once } from "node:events";
import { createServer, get, type IncomingMessage, type OutgoingHttpHeaders, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { identityOf, type Middleware } from "@pin/identity/gateway";

/** Serves on loopback until the test ends, and returns the URL. */
export async function serve(t: TestContext, handler: RequestListener): Promise<string> {
  const server = createServer(handler).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Unlike fetch, it sends the Host, the path and repeated headers as they are given. */
export async function ask(url: string, headers: OutgoingHttpHeaders, path = "/"): Promise<Response> {
  const [answer] = (await once(get(url, { path, headers: { Host: "example.com", ...headers } }), "response")) as [IncomingMessage];
  return new Response(await text(answer), { status: answer.statusCode, headers: answer.headers as Record<string, string> });
}

/** A service that says who is calling, and which X headers it got in any of Node's views of them. */
export const upstream = (middleware: Middleware): RequestListener => (request, response) =>
  void middleware(request, response, () => {
    const { headers, headersDistinct, rawHeaders } = request;
    const raw = rawHeaders.flatMap((name, i) => (i % 2 ? [] : [[name, rawHeaders[i + 1]] as const]));
    const all = [...Object.entries(headers), ...Object.entries(headersDistinct), ...raw];
    const saw = new Set(all.map(([name, value]) => `${name.toLowerCase()}=${String(value)}`).filter((line) => line.startsWith("x")));
    const { userId, sessionId, familyId, level } = identityOf(request);
    response.setHeader("Upstream-Saw", [...saw].sort().join(" ")).end(`${userId} ${sessionId} ${familyId} ${level}`);
  });
