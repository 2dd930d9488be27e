// Numbers and times, as people read them.
import {el} from "./dom.js";

export const count = (number) => number.toLocaleString("en-US");

export function bytes(number, decimals = 2) {
  const size = Math.abs(number);
  if (size >= 1e6) return `${(number / 1e6).toFixed(decimals)} MB`;
  return size >= 1e3 ? `${(number / 1e3).toFixed(1)} kB` : `${Math.round(number)} B`;
}

export function seconds(number) {
  return number < 1 ? `${Math.round(number * 1000)} ms` : `${number.toFixed(2)} s`;
}

export function percent(part, whole) {
  if (part === 0 || whole === 0) return "0%";
  const share = (100 * part) / whole;
  return `${share.toFixed(Math.abs(share) < 1 ? 2 : 1)}%`;
}

// With its sign, and coloured: growth is bad.
export function change(difference, format = bytes) {
  if (difference === 0) return el("span.same", null, "±0");
  const [kind, sign] = difference > 0 ? ["span.grew", "+"] : ["span.shrank", "−"];
  return el(kind, null, sign + format(Math.abs(difference)));
}

export const saved = ({before, after}) => percent(before - after, before);

export function totalSeconds(metrics) {
  return Object.values(metrics.phase_seconds).reduce((sum, phase) => sum + phase, 0);
}

export const shortCommit = (commit) => commit && el("code", {title: commit}, commit.slice(0, 10));

export const localTime = (time) => new Date(time).toLocaleString();

export function ago(time) {
  const minutes = (Date.now() - new Date(time)) / 60_000;
  const units = [[24 * 60, "d"], [60, "h"], [1, "min"]];
  const [length, unit] = units.find(([least]) => minutes >= least) ?? [];
  const text = unit ? `${Math.floor(minutes / length)} ${unit} ago` : "just now";
  return el("time", {dateTime: time, title: localTime(time)}, text);
}
