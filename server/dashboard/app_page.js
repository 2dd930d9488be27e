// One app over time.
import * as api from "./api.js";
import {sizeChart, timeChart} from "./charts.js";
import {button, card, chip, el, fill, go, heading, link, note, pagedTable, select, stateBadge,
        tiles} from "./dom.js";
import {ago, bytes, change, count, saved, seconds, shortCommit, totalSeconds} from "./format.js";

const CHART_POINTS = 200;
const SIZES = [["dex_bytes.after", "Optimized DEX"], ["dex_bytes.before", "Input DEX"],
               ["package_bytes.after", "Package"]];

// A build is compared with the row below it.
function buildColumns(app) {
  const measured = (cell) => (build) => build.metrics && cell(build.metrics);
  const growth = (head, base) => head.metrics && base?.metrics &&
      link({app, base: base.build, head: head.build},
           change(head.metrics.dex_bytes.after - base.metrics.dex_bytes.after));
  return [
    ["Build", "name", ({build}) => link({app, build}, build)],
    ["Labels", "", (build) => [build.nightly && "nightly", build.branch, build.variant].map(chip)],
    ["Commit", "", (build) => shortCommit(build.commit)],
    ["State", "", (build) => stateBadge(build.state)],
    ["DEX", "number", measured((metrics) => bytes(metrics.dex_bytes.after))],
    ["Diff", "number", growth],
    ["Saved", "number", measured((metrics) => saved(metrics.dex_bytes))],
    ["Input methods", "number", measured((metrics) => count(metrics.methods.total))],
    ["Time", "number", measured((metrics) => seconds(totalSeconds(metrics)))],
    ["Submitted", "number", (build) => ago(build.created_at)],
  ];
}

function filters(place, points) {
  const choice = (key, label, options) =>
    select(label, options, place[key] ?? "", (value) => go({...place, [key]: value}));
  const byLabel = (key, any) => {
    const seen = new Set([place[key], ...points.map((point) => point[key])].filter(Boolean));
    const options = [...seen].sort().map((name) => [name, name]);
    return seen.size > 0 && choice(key, key, [["", any], ...options]);
  };
  return [choice("nightly", "series", [["", "Builds"], ["true", "Nightly runs"]]),
          byLabel("branch", "All branches"), byLabel("variant", "All variants")];
}

function latestFigures([latest, previous]) {
  const value = (name) => latest.values[name];
  const trend = (name, format) => previous
    ? [change(value(name) - previous.values[name], format), ` since ${previous.build}`]
    : `in ${latest.build}`;
  const dex = {before: value("dex_bytes.before"), after: value("dex_bytes.after")};
  return tiles(["DEX", bytes(dex.after), trend("dex_bytes.after")],
               ["Saved", saved(dex), `${bytes(dex.before - dex.after)} of ${bytes(dex.before)}`],
               ["Package", bytes(value("package_bytes.after")), trend("package_bytes.after")],
               ["Input methods", count(value("methods.total")), trend("methods.total", count)]);
}

function sizeCard(points, onPick, signal) {
  const holder = el("div");
  const draw = (name) =>
    fill(holder, sizeChart(points, SIZES.find(([own]) => own === name), onPick, signal));
  const [[first]] = SIZES;
  draw(first);
  return card("Size", holder, select("metric", SIZES, first, draw));
}

// An app that only batches have run has no other series to open on.
async function withSeries(place, path) {
  const hasPoints = async (nightly) =>
    (await api.json(path, {nightly, limit: 1})).points.length > 0;
  const onlyNightly = !place.nightly && !await hasPoints("false") && await hasPoints("true");
  return onlyNightly ? {...place, nightly: "true"} : place;
}

export async function appPage(asked, view) {
  const path = `${api.appPath(asked.app)}/metrics`;
  const place = await withSeries(asked, path);
  const {app, branch, variant, nightly} = place;
  const filter = {branch, variant, nightly, limit: CHART_POINTS};
  view.crumbs.push([app, {app}]);

  const charts = async (points) => {
    const {metrics} = await api.json(api.jobPath(points[0].job));
    const phases = Object.keys(metrics.phase_seconds);
    const name = [...phases, "total"].map((phase) => `phase_seconds.${phase}`).join();
    const times = (await api.json(path, {...filter, name})).points;
    const open = (point) => go({job: point.job});
    return el("div.halves", null,
              sizeCard([...points].reverse(), open, view.signal),
              card("Time", timeChart(times.reverse(), phases, open, view.signal)));
  };
  const loadBuilds = (cursor) =>
    api.json(`${api.appPath(app)}/builds`, {branch, limit: 25, cursor});
  const [{points}, unfiltered, builds] = await Promise.all([
    api.json(path, filter),
    api.json(path, {name: "dex_bytes.after", nightly}),
    pagedTable(buildColumns(app), "builds", loadBuilds, note("This branch has no build.")),
  ]);
  const csv = () => api.download(`${app}.csv`, path, {...filter, limit: 1000, format: "csv"});
  return [
    heading(app, ...filters(place, unfiltered.points), button("CSV", csv)),
    ...points.length > 0 ? [latestFigures(points), await charts(points)]
                         : [el("section.card", null, note("No job of this series has succeeded."))],
    card("Builds", builds),
  ];
}
