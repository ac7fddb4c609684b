// An app that signs people in with Auth.js, on its default settings. Its arguments are the issuer, its own URL and its secret.
import { randomUUID } from "node:crypto";
import { ExpressAuth, type ExpressAuthConfig, getSession } from "@auth/express";
import express from "express";

const [issuer = "", own = "", clientSecret = ""] = process.argv.slice(2);
const config: ExpressAuthConfig = {
  providers: [{ id: "pin", name: "PIN Identity", type: "oidc", issuer, clientId: "authjs", clientSecret }],
  secret: randomUUID(), // Auth.js cannot run without a key for its cookies
};

express()
  .use("/auth", ExpressAuth(config))
  .get("/", async (request, response) => {
    const user = (await getSession(request, config))?.user;
    response.type("text").send(user ? `Auth.js greets ${user.name ?? "no name"} at ${user.email ?? "no email"}` : "Auth.js has nobody");
  })
  .listen(Number(new URL(own).port), "127.0.0.1");
