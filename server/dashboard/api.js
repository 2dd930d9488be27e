// The REST API. Paths are relative, so the page also works below a proxy's prefix.
import {el, queryOf} from "./dom.js";

// It lasts as long as the tab, and is never in a URL or a cookie.
const TOKEN = "dexmill-token";

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const setToken = (token) => sessionStorage.setItem(TOKEN, token);
export const forgetToken = () => sessionStorage.removeItem(TOKEN);

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const appPath = (app) => `v1/apps/${encodeURIComponent(app)}`;
export const buildPath = (app, build) => `${appPath(app)}/builds/${encodeURIComponent(build)}`;
export const jobPath = (id) => `v1/jobs/${encodeURIComponent(id)}`;

// `options` are those of fetch.
export async function call(path, parameters = {}, options = {}) {
  const headers = hasToken() ? {Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}`} : {};
  const reply = await fetch(`${path}?${queryOf(parameters)}`, {headers, ...options}).catch(() => {
    throw new Refusal(0, "The server does not answer. Check that it is running.");
  });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({}));
  throw new Refusal(reply.status, problem.detail ?? `The server answered ${reply.status}.`);
}

export const json = async (...request) => (await call(...request)).json();
export const text = async (...request) => (await call(...request)).text();

// A plain link could not carry the token.
export async function download(fileName, path, parameters) {
  const href = URL.createObjectURL(await (await call(path, parameters)).blob());
  el("a", {href, download: fileName}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
