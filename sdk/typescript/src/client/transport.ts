import createClient, { type Client } from "openapi-fetch";
import type { paths } from "../schema.js";
import type { Device } from "./device.js";
import { IdentityError } from "./errors.js";

export type Api = Client<paths>;
export type Send = (request: Request) => Promise<Response>;

/** Twice the service's own deadline. A call that hung would keep every tab from refreshing. */
const timeoutOf = ({ url }: Request) => (url.endsWith("/me/export") ? 60_000 : 10_000);

export function connect(url: string, { platform }: Device, language: string | undefined, send: Send): Api {
  const web = platform === "web";
  return createClient<paths>({
    baseUrl: url,
    fetch: send,
    credentials: web ? "include" : "omit",
    headers: { "X-Client-Platform": platform, "X-Refresh-Cookie": web ? undefined : "none", "Accept-Language": language },
  });
}

/** Makes every way of getting no whole answer in time the one error NO_ANSWER. */
export function wholeAnswers(send: Send): Send {
  return async (request) => {
    const deadline = new AbortController(); // React Native lacks AbortSignal.timeout
    const abort = () => deadline.abort();
    const timer = setTimeout(abort, timeoutOf(request));
    request.signal.addEventListener("abort", abort);
    if (request.signal.aborted) abort();
    try {
      const response = await send(new Request(request, { signal: deadline.signal }));
      const body = await response.text();
      if (response.ok && response.status !== 204) JSON.parse(body);
      return new Response(body || null, { status: response.status, headers: response.headers });
    } catch {
      // The cause is left out, since a parser's error quotes the body.
      throw new IdentityError("NO_ANSWER", "The service is out of reach.");
    } finally {
      clearTimeout(timer);
    }
  };
}
