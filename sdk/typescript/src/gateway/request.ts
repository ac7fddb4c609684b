import type { IncomingMessage } from "node:http";

/** Returns the token of the Authorization header, if its scheme is Bearer or DPoP. */
export const tokenOf = ({ headers }: IncomingMessage): string => /^(?:Bearer|DPoP) +(\S+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";

/** Returns the scheme in which a refusal of this request should speak. */
export const schemeOf = ({ headers }: IncomingMessage) => (/^DPoP( |$)/i.test(headers.authorization ?? "") ? "DPoP" : "Bearer");

/** Says whether a URL is the request's. Without a public URL either scheme counts, since TLS may have ended at a proxy. */
export function isURLOf(request: IncomingMessage & { originalUrl?: string }, url: string, publicUrl?: string): boolean {
  // Express takes a mounted router's prefix off `url`. A request may also spell out its origin.
  const path = (request.originalUrl ?? request.url ?? "").replace(/^https?:\/\/[^/?#]*/i, "");
  const { host = "" } = request.headers;
  if (!publicUrl && /[/?#@]/.test(host)) return false; // Node lets such a Host through, and it would stand in for the path
  const bases = publicUrl ? [publicUrl.replace(/\/$/, "")] : [`https://${host}`, `http://${host}`];
  const named = normalised(url);
  return named !== undefined && bases.some((base) => normalised(base + path) === named);
}

/** Is the same for two spellings of one URL, whatever their queries. `URL` would resolve "..", which a router does not. */
function normalised(url: string): string | undefined {
  const [, origin, path = ""] = /^(https?:\/\/[^/?#]+)([^?#]*)/i.exec(url) ?? [];
  if (!origin || /%(?![0-9a-f]{2})/i.test(path)) return undefined;
  const bytes = Buffer.from(path || "/").toString("latin1").replace(/%(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return `${origin.toLowerCase().replace(/^(http:.*):80$|^(https:.*):443$/, "$1$2")} ${bytes}`;
}
