// What changed between two builds.
import * as api from "./api.js";
import {bar} from "./charts.js";
import {button, card, chip, el, field, go, heading, note, select, showMore, table, tiles}
  from "./dom.js";
import {bytes, change, count, percent} from "./format.js";

const SHOWN_ROWS = 10;

const METRICS = [["DEX", "dex_bytes.after", bytes], ["Input DEX", "dex_bytes.before", bytes],
                 ["Package", "package_bytes.after", bytes],
                 ["Input methods", "methods.total", count]];

function figures(diff) {
  return tiles(...METRICS.map(([label, name, format]) => {
    const {base, head, change: growth} = diff.metrics[name];
    return [label, change(growth, format),
            `${format(base)} → ${format(head)} (${percent(Math.abs(growth), base)})`];
  }));
}

// The package is muted, so that the eye finds the class.
function className(name) {
  const start = name.lastIndexOf(".") + 1;
  return [el("small", null, name.slice(0, start)), name.slice(start)];
}

function changesCard(title, rows, total, showName, onMore) {
  const largest = Math.abs(rows[0]?.bytes.change);
  const columns = [
    ["Change", "number", (row) => change(row.bytes.change)],
    ["", "", (row) => bar(row.bytes.change, largest, row.bytes.change > 0 ? "grew" : "shrank")],
    ["Name", "long-name", ({name, status}) =>
      [el("span", null, showName(name)), status !== "changed" && chip(status)]],
    ["Methods", "number", (row) => change(row.methods.change, count)],
    ["Size", "number", (row) => bytes(row.bytes.head)],
  ];
  const body = el("div", null,
                  total === 0 ? note("None changed its size.") : table(columns, rows),
                  rows.length < total && showMore(onMore));
  return card(title, body, el("small", null, `${count(total)} changed`));
}

export async function diffPage(place, view) {
  const {app, base, head} = place;
  const path = `${api.appPath(app)}/diff`;
  view.crumbs.push([app, {app}], [`${base} → ${head}`, place]);
  const {builds} = await api.json(`${api.appPath(app)}/builds`);
  const names = new Set([...builds.filter((build) => build.metrics).map(({build}) => build),
                         head, base]);
  const options = [...names].map((name) => [name, name]);
  const picker = (label, key) => field(label, select(
    label, options, place[key], (name) => go({...place, [key]: name})));

  const load = (limit) => api.json(path, {base, head, limit});
  const diff = await load(SHOWN_ROWS);
  const list = (title, key, showName, rows = diff[key]) => {
    const shown = changesCard(title, rows, diff[`${key}_changed`], showName, async () =>
      shown.replaceWith(list(title, key, showName, (await load(4 * rows.length))[key])));
    return shown;
  };
  const markdown = () =>
    api.download(`${app}-${base}-${head}.md`, path, {base, head, format: "markdown"});
  return [
    heading("What changed", picker("Base", "base"), picker("Head", "head"),
            button("Markdown", markdown)),
    figures(diff),
    !diff.original_names && el("p.warning", null, "A build was minified and came without its ",
                               "mapping, so its names may not match the other's."),
    list("Packages", "packages", (name) => name || "(no package)"),
    list("Classes", "classes", className),
  ];
}
