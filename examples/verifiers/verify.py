"""Greets the bearer of an access token, by its signature alone. Needs `pip install 'pyjwt[crypto]'`."""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt

ISSUER = os.environ["IDENTITY_ISSUER"]
keys = jwt.PyJWKClient(f"{ISSUER}/.well-known/jwks.json", lifespan=300)


def verify(token: str) -> dict:
    if jwt.get_unverified_header(token).get("typ") != "at+jwt":  # PyJWT does not look at typ
        raise jwt.InvalidTokenError("not an access token")
    key = keys.get_signing_key_from_jwt(token).key
    claims = jwt.decode(token, key, algorithms=["ES256"], issuer=ISSUER, audience="pin", leeway=5, options={"require": ["exp", "sub"]})
    if "cnf" in claims:
        raise jwt.InvalidTokenError("the token is bound to a key, and this program checks no DPoP proof")
    return claims


class Greeter(BaseHTTPRequestHandler):
    def do_GET(self):
        try:
            claims = verify(self.headers.get("Authorization", "").removeprefix("Bearer "))
        except jwt.PyJWTError:
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Bearer")
            self.end_headers()
        else:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"Hello, {claims['sub']}".encode())


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", "9000"))), Greeter).serve_forever()
