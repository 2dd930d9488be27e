// One job: that which the place names, or that which stands for its build.
import * as api from "./api.js";
import {barList} from "./charts.js";
import {button, card, chip, el, fill, heading, link, pagedTable, problem, select, stateBadge,
        tiles} from "./dom.js";
import {ago, bytes, count, percent, saved, seconds, shortCommit, totalSeconds} from "./format.js";
import {isLive, outcome, progressBar} from "./jobs.js";
import {treemap} from "./treemap.js";

// Shows the job's progress, and the page anew once it has ended.
function liveCard(job, view) {
  const progress = el("div", null, progressBar(job));
  const follow = async () => {
    for (let now = job; isLive(now) && !view.signal.aborted;) {
      fill(progress, progressBar(now));
      now = await api.json(api.jobPath(job.id), {wait: 0.3});
    }
    if (!view.signal.aborted) view.reload();
  };
  follow().catch((error) => fill(progress, problem(error.message)));
  const cancel = () => api.call(api.jobPath(job.id), {}, {method: "DELETE"});
  return card("Optimizing", progress, view.maySubmit && button("Cancel", cancel));
}

// The files get the names that the command line gives them.
function downloads(job, report) {
  const kind = report.input_kind;
  const stem = job.app ? `${job.app}-${job.build}` : job.id;
  const out = stem.endsWith(`.${kind}`) ? stem : `${stem}.${kind}`;
  const files = [["artifact", `Download ${kind.toUpperCase()}`, out],
                 ["mapping", "Mapping", `${out}.mapping.txt`],
                 ["profile", "Profile", `${out}.baseline-prof.txt`],
                 ["report", "Report", `${out}.report.json`]];
  return files.filter(([result]) => result in job.results).map(([result, label, name]) =>
    button(label, () => api.download(name, `${api.jobPath(job.id)}/${result}`)));
}

function figures(report) {
  const {dex_bytes: dex, package_bytes: whole, methods, cache} = report;
  const size = (label, sizes) =>
    [label, bytes(sizes.after), `${saved(sizes)} saved of ${bytes(sizes.before)}`];
  return tiles(size("DEX", dex), size("Package", whole),
               ["Input methods", count(methods.total), `${count(methods.rewritten)} rewritten`],
               ["Time", seconds(totalSeconds(report)),
                `${percent(cache.hits, cache.hits + cache.misses)} from the cache`]);
}

// Each pass with the sum of its metrics that fit `pattern`, largest first.
function byPass(report, pattern) {
  const sum = (metrics) => Object.entries(metrics).reduce(
    (total, [name, amount]) => total + (pattern.test(name) ? amount : 0), 0);
  return Object.entries(report.passes)
    .map(([pass, metrics]) => [pass, sum(metrics)])
    .filter(([, amount]) => amount !== 0)
    .sort((left, right) => right[1] - left[1]);
}

function savings(report) {
  const estimates = byPass(report, /^bytes_saved$/);
  const total = report.dex_bytes.before - report.dex_bytes.after;
  const rest = estimates.reduce((left, [, amount]) => left - amount, total);
  const instructions = byPass(report, /^instructions_eliminated/);
  return el("div", null,
            barList([...estimates, ["strings, tables, layout", rest]], bytes),
            instructions.length > 0 &&
                [el("h3", null, "Instructions removed"), barList(instructions, count)]);
}

async function contents(job, signal) {
  const load = (parameters) =>
    api.json(`${api.buildPath(job.app, job.build)}/sizes`, {job: job.id, ...parameters});
  const sizes = await load();
  const classesOf = async (name) => (name === "" ? sizes : await load({package: name})).classes;
  const map = treemap(sizes.packages, classesOf, signal);
  const measures = [["bytes", "Estimated bytes"], ["methods", "Methods"]];
  return card("Packages and classes", map.element,
              !sizes.original_names && el("small", null, "Minified names: no mapping was given"),
              select("measure", measures, "bytes", map.measure));
}

function retraceCard(job) {
  const trace = el("textarea", {rows: 4, spellcheck: false, ariaLabel: "stack trace",
                                placeholder: "Paste a stack trace from this build"});
  const result = el("pre", {hidden: true});
  const retrace = async () => {
    fill(result, await api.text(`${api.buildPath(job.app, job.build)}/retrace`, {job: job.id},
                                {method: "POST", body: trace.value}));
    result.hidden = false;
  };
  return card("Stack trace", el("div", null, trace, result), button("Retrace", retrace));
}

async function jobsCard(job) {
  const columns = [
    ["Job", "code", ({id}) => (id === job.id ? id : link({job: id}, id))],
    ["Labels", "", (other) => [other.batch && "nightly", other.branch, other.variant].map(chip)],
    ["State", "", (other) => stateBadge(other.state)],
    ["Outcome", "name", outcome],
    ["Submitted", "number", (other) => ago(other.created_at)],
  ];
  const load = (cursor) => api.json(api.buildPath(job.app, job.build), {limit: 10, cursor});
  return card("Jobs of this build", await pagedTable(columns, "jobs", load));
}

function results(job, report, view) {
  return [
    figures(report),
    report.warnings.map((warning) => el("p.warning", null, warning)),
    job.app && contents(job, view.signal),
    el("div.halves", null,
       card("What each pass saved", savings(report)),
       card("Time of each phase", barList(Object.entries(report.phase_seconds), seconds))),
    job.app && retraceCard(job),
  ].flat();
}

async function jobOf({app, build, job}) {
  if (job) return api.json(api.jobPath(job));
  const found = await api.json(api.buildPath(app, build), {limit: 1});
  return api.json(api.jobPath(found.metrics_job ?? found.latest_job));
}

export async function buildPage(place, view) {
  const job = await jobOf(place);
  const {app, build} = job;
  view.crumbs.push(...app ? [[app, {app}], [build, {app, build}]] : [[job.id, {job: job.id}]]);
  const report = job.results && await api.json(`${api.jobPath(job.id)}/report`);
  const title = [el("span", null, app ? `${app} ${build}` : `Job ${job.id}`),
                 !isLive(job) && stateBadge(job.state),
                 ...[job.batch && "nightly", job.branch, job.variant].map(chip),
                 shortCommit(job.commit),
                 el("small", null, ago(job.created_at))];
  return Promise.all([
    heading(title, ...report ? downloads(job, report) : []),
    isLive(job) && liveCard(job, view),
    job.error && problem(job.error.detail),
    ...report ? results(job, report, view) : [],
    app && jobsCard(job),
  ]);
}
