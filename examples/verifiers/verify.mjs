// Greets the bearer of an access token, by its signature alone. Needs `npm install jose`.
import { createServer } from "node:http";
import { createRemoteJWKSet, jwtVerify } from "jose";

const issuer = process.env.IDENTITY_ISSUER;
const keys = createRemoteJWKSet(new URL(`${issuer}/.well-known/jwks.json`), { cacheMaxAge: 300_000 });

async function verify(token) {
  const { payload } = await jwtVerify(token, keys, {
    algorithms: ["ES256"],
    typ: "at+jwt",
    issuer,
    audience: "pin",
    requiredClaims: ["exp", "sub"],
    clockTolerance: 5,
  });
  if ("cnf" in payload) throw new Error("the token is bound to a key, and this program checks no DPoP proof");
  return payload;
}

createServer((request, response) => {
  verify(request.headers.authorization?.replace(/^Bearer /i, "") ?? "").then(
    ({ sub }) => response.end(`Hello, ${sub}`),
    () => response.writeHead(401, { "WWW-Authenticate": "Bearer" }).end(),
  );
}).listen(process.env.PORT ?? 9000, "127.0.0.1");
