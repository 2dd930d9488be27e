// Shows the page that the URL's fragment names.
import * as api from "./api.js";
import {appPage} from "./app_page.js";
import {buildPage} from "./build_page.js";
import {diffPage} from "./diff_page.js";
import {el, fill, link, problem} from "./dom.js";
import {overviewPage} from "./overview_page.js";
import {account, tokenForm} from "./sign_in.js";
import {takeDroppedFiles} from "./upload.js";

// A page takes its place and its view, and gives its elements.
function pageFor(place) {
  if (place.job || (place.app && place.build)) return buildPage;
  if (place.app) return place.base && place.head ? diffPage : appPage;
  return overviewPage;
}

// Each crumb is [label, place].
function showCrumbs(crumbs) {
  fill(document.querySelector("#crumbs"), crumbs.map(([label, place]) => link(place, label)));
  document.title = [...crumbs.map(([label]) => label).reverse(), "dexmill"].join(" · ");
}

let shown = new AbortController();

async function show() {
  shown.abort();
  shown = new AbortController();
  const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  // `signal` tells a page that it was left.
  const view = {signal: shown.signal, crumbs: [], reload: show};
  let content;
  try {
    view.caller = await api.json("v1/whoami");
    view.maySubmit = view.caller.role !== "read";
    content = await pageFor(place)(place, view);
  } catch (error) {
    content = error.status === 401
      ? tokenForm(show)
      : el("section.card", null, problem(error.message), link({}, "Back to the apps"));
  }
  if (view.signal.aborted) return;
  showCrumbs(view.crumbs);
  fill(document.querySelector("#account"), account(view.caller, show));
  fill(document.querySelector("main"), content);
}

addEventListener("hashchange", () => show().then(() => scrollTo(0, 0)));
takeDroppedFiles();
show();
