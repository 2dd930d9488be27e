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

// `trends` remembers each app's series until the app changes.
async function loadApps(cursor, trends) {
  const page = await api.json("v1/apps", {limit: 50, cursor});
  await Promise.all(page.apps.map(async (app) => {
    const version = JSON.stringify(app);
    if (trends.get(app.app)?.version !== version) {
      const parameters = {name: "dex_bytes.after", limit: 30};
      const {points} = await api.json(`${api.appPath(app.app)}/metrics`, parameters);
      trends.set(app.app, {version, sizes: points.map((point) => point.value).reverse()});
    }
    app.sizes = trends.get(app.app).sizes;
  }));
  return page;
}

function firstSteps() {
  const server = location.origin + location.pathname.replace(/\/$/, "");
  const command = `dexmill submit app.apk -o small.apk --app shop --build 1 --server ${server}`;
  return el("div", null,
            note("No app has a build yet. Drop a file on this page, or send one from CI:"),
            el("pre", null, command));
}

export async function overviewPage(place, view) {
  const apps = el("div");
  const trends = new Map();
  let hasMorePages = false;
  const load = (cursor) => {
    hasMorePages ||= Boolean(cursor);
    return loadApps(cursor, trends);
  };
  // Loading them anew would take away the pages that the reader asked for.
  const showApps = async () =>
    hasMorePages || fill(apps, await pagedTable(COLUMNS, "apps", load, firstSteps()));
  const [feed] = await Promise.all([jobFeed(view.signal, showApps), showApps()]);
  return el("div.with-sidebar", null,
            el("div.stack", null, card("Apps", apps), view.maySubmit && uploadCard()),
            card("Jobs", feed.list, feed.summary));
}
