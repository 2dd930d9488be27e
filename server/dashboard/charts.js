// Charts over builds, drawn by Chart.js, and plain bars.
import {el} from "./dom.js";
import {bytes, count, localTime, seconds} from "./format.js";

const PALETTE_SIZE = 10;
const MAX_LABEL_LENGTH = 14;
const MAX_SEPARATE_POINTS = 60;

const styleValue = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
export const paletteColor = (index) => styleValue(`--series-${index % PALETTE_SIZE}`);

// `points` are oldest first. `onPick` gets the one that is clicked.
function chart({type, title, points, datasets, format, formatTick, range, onPick, signal}) {
  const stacked = type === "bar";
  const canvas = el("canvas", {role: "img", ariaLabel: title});
  const holder = el("div.chart", null, canvas);
  const shorten = (name) =>
    name.length > MAX_LABEL_LENGTH ? `${name.slice(0, MAX_LABEL_LENGTH - 1)}…` : name;
  const describe = ([{dataIndex}]) => [points[dataIndex].build, localTime(points[dataIndex].time)];
  Chart.defaults.color = styleValue("--muted");
  Chart.defaults.font.family = styleValue("--font");
  const drawn = new Chart(canvas, {
    type,
    data: {labels: points.map((point) => shorten(point.build)), datasets},
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: {mode: "index", intersect: false},
      onClick: (event, [item]) => item && onPick(points[item.index]),
      scales: {
        x: {stacked, grid: {display: false}, ticks: {maxRotation: 0, autoSkipPadding: 16}},
        y: {
          stacked,
          ...range,
          grid: {color: styleValue("--line"), drawBorder: false},
          ticks: {maxTicksLimit: 6, precision: stacked ? undefined : 0, callback: formatTick},
        },
      },
      plugins: {
        legend: {
          display: datasets.length > 1,
          position: "right",
          reverse: true,
          labels: {boxWidth: 9, boxHeight: 9},
        },
        tooltip: {
          callbacks: {
            title: describe,
            label: (item) => ` ${item.dataset.label}: ${format(item.raw)}`,
          },
        },
      },
    },
  });
  signal.addEventListener("abort", () => drawn.destroy());
  return holder;
}

// With as many digits as tell one tick from the next.
function byteTick(value, index, ticks) {
  const step = ticks.length > 1 ? ticks[1].value - ticks[0].value : value;
  if (value < 1e6 && step < 100) return `${count(value)} B`;
  return bytes(value, Math.min(6, Math.max(1, -Math.floor(Math.log10(step / 1e6)))));
}

// One metric at a time: on the scale of several, the growth of one would not show.
export function sizeChart(points, [name, label], onPick, signal) {
  const datasets = [{
    label,
    data: points.map((point) => point.values[name]),
    borderColor: paletteColor(0),
    pointBackgroundColor: paletteColor(0),
    backgroundColor: `${paletteColor(0)}1c`,
    fill: "start",
    borderWidth: 2,
    pointRadius: points.length > MAX_SEPARATE_POINTS ? 0 : 3,
  }];
  // A few bytes should not look like a leap.
  const latest = datasets[0].data.at(-1);
  const range = {grace: "8%", suggestedMin: 0.999 * latest, suggestedMax: 1.001 * latest};
  return chart({type: "line", title: "Size over builds", points, datasets, format: bytes,
                formatTick: byteTick, range, onPick, signal});
}

// Each point has the time of these phases, and the total.
export function timeChart(points, phases, onPick, signal) {
  const time = (point, phase) => point.values[`phase_seconds.${phase}`] ?? 0;
  const layers = phases.map((phase) => [phase, points.map((point) => time(point, phase))]);
  const others = points.map(
    (point) => phases.reduce((rest, phase) => rest - time(point, phase), time(point, "total")));
  if (others.some((rest) => rest > 0.001)) layers.push(["other", others]);
  const datasets = layers.map(([label, data], index) => ({
    label,
    data,
    backgroundColor: paletteColor(index),
    maxBarThickness: 36,
    ...points.length > MAX_SEPARATE_POINTS && {barPercentage: 1, categoryPercentage: 1},
  }));
  return chart({type: "bar", title: "Time over builds", points, datasets, format: seconds,
                formatTick: (value) => `${Number(value.toPrecision(6))} s`, onPick, signal});
}

export function sparkline(values) {
  if (values.length < 2) return null;
  const [width, height, margin] = [96, 22, 2];
  const least = Math.min(...values);
  const range = Math.max(...values) - least;
  const at = (value, index) => [
    margin + (index * (width - 2 * margin)) / (values.length - 1),
    range === 0 ? height / 2 : height - margin - ((value - least) * (height - 2 * margin)) / range,
  ];
  const [svg, line] = ["svg", "polyline"].map(
    (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("class", "sparkline");
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  line.setAttribute("points", values.map(at).join(" "));
  svg.append(line);
  return svg;
}

// `kind` is a class that colours it.
export function bar(value, largest, kind = "plain") {
  const width = `${largest === 0 ? 0 : (100 * Math.abs(value)) / largest}%`;
  return el("span.bar", null, el(`span.${kind}`, {style: {width}}));
}

// Each entry is [label, value].
export function barList(entries, format) {
  const largest = Math.max(...entries.map(([, value]) => Math.abs(value)));
  return el("div.bar-list", null, entries.flatMap(([label, value]) => [
    el("span", null, label),
    bar(value, largest, value < 0 ? "grew" : "plain"),
    el("span.number", null, format(value)),
  ]));
}
