// The team's apps, beside its latest jobs.
import * as api from "./api.js";
import {sparkline} from "./charts.js";
import {card, el, fill, link, note, pagedTable} from "./dom.js";
import {ago, bytes, count, saved} from "./format.js";
import {jobFeed} from "./jobs.js";
import {uploadCard} from "./upload.js";

const COLUMNS = [
  ["App", "name", ({app}) => link({app}, app)],
  ["Trend", "", (app) => sparkline(app.sizes)],
  ["DEX", "number", (app) => app.dex_bytes && bytes(app.dex_bytes.after)],
  ["Saved", "number", (app) => app.dex_bytes && saved(app.dex_bytes)],
  ["Builds", "number", (app) => count(app.builds)],
  ["Latest", "name", ({app, latest_build: build}) => link({app, build}, build)],
  ["Updated", "number", (app) => ago(app.updated_at)],
];

async function loadApps(cursor) {
  const page = await api.json("v1/apps", {limit: 50, cursor});
  await Promise.all(page.apps.map(async (app) => {
    const parameters = {name: "dex_bytes.after", limit: 30};
    const {points} = await api.json(`${api.appPath(app.app)}/metrics`, parameters);
    app.sizes = points.map((point) => point.value).reverse();
  }));
  return page;
}

function firstSteps() {
  const server = location.href.replace(/\/?(\?[^#]*)?(#.*)?$/, "");
  return el("div", null,
            note("No app has a build yet. Drop a file on this page, or send one from CI:"),
            el("pre", null,
               `dexmill submit app.apk -o small.apk --app shop --build 1 \\\n  --server ${server}`));
}

export async function overviewPage(place, view) {
  const apps = el("div");
  const showApps = async () => fill(apps, await pagedTable(COLUMNS, "apps", loadApps, firstSteps()));
  const [feed] = await Promise.all([jobFeed(view.signal, showApps), showApps()]);
  return el("div.with-sidebar", null,
            el("div.stack", null, card("Apps", apps), view.maySubmit && uploadCard()),
            card("Jobs", feed.list, feed.summary));
}
