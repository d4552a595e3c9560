// What keeps the cluster's data from other web sites, and from other users of this machine.
import { timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";

export const LOOPBACK = "127.0.0.1";

const [SELF, NONE] = [["'self'"], ["'none'"]];

/** The page may load its own script and style, and talk to its own server. It cannot make markup from text. */
export const strictHeaders: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    ...{ defaultSrc: NONE, baseUri: NONE, formAction: NONE, frameAncestors: NONE },
    ...{ scriptSrc: SELF, styleSrc: SELF, imgSrc: SELF, connectSrc: SELF },
    ...{ requireTrustedTypesFor: ["'script'"], trustedTypes: NONE },
  },
  // The token is in the page's URL, and must not go to a git host.
  referrerPolicy: "no-referrer",
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

export const noStore: MiddlewareHandler = async (c, next) => {
  await next();
  c.header("Cache-Control", "no-store");
};

/** A foreign Host is a site that has pointed its own name at loopback. A foreign Origin is a script of another site. */
export function ownOriginOnly(port: number): MiddlewareHandler {
  const hosts = [LOOPBACK, "localhost"].map((name) => new URL(`http://${name}:${port}`).host);
  return async (c, next) => {
    const [host = "", origin] = [c.req.header("host"), c.req.header("origin")];
    if (!hosts.includes(host)) return c.text(`This page is served only as http://${hosts[0]}.\n`, 403);
    if (origin !== undefined && origin !== `http://${host}`) return c.text("Other sites may not read this.\n", 403);
    return next();
  };
}

export function tokenOnly(token: string): MiddlewareHandler {
  const wanted = Buffer.from(token);
  return async (c, next) => {
    const given = Buffer.from(c.req.query("token") ?? "");
    if (given.length === wanted.length && timingSafeEqual(given, wanted)) return next();
    return c.text("The token is missing or wrong. Open the URL that `stabilizer ui` printed.\n", 401);
  };
}

export const readOnly: MiddlewareHandler = async (c, next) =>
  c.req.method === "GET" ? next() : c.text("This server only reads.\n", 405, { Allow: "GET" });
