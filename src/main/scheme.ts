import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { net, protocol } from "electron";
import { packageFile } from "../core/support/files.ts";

/** A scheme of our own gives the page an origin, so that `'self'` in its CSP does not mean every file. */
export const APP_URL = "moorage://app/";

export const isAppPage = (url: string | undefined): boolean => url?.startsWith(APP_URL) ?? false;

export function registerAppScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: "moorage", privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

export function serveAppScheme(): void {
  const root = packageFile("out/renderer");
  protocol.handle("moorage", ({ url }) => {
    // The URL parser has already removed every `..`, and nothing is decoded after it.
    const { pathname } = new URL(url);
    return net.fetch(pathToFileURL(join(root, pathname === "/" ? "index.html" : pathname)).href);
  });
}
