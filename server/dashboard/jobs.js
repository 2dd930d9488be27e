// Jobs as they wait, run and end.
import * as api from "./api.js";
import {el, fill, link, note, problem, stateBadge} from "./dom.js";
import {ago, bytes, saved} from "./format.js";

const SHOWN_JOBS = 8;

export const isLive = (job) => job.state === "queued" || job.state === "running";

export function progressBar(job) {
  const {phase, fraction} = job.progress ?? {phase: "waiting", fraction: 0};
  return el("div.progress", null, el("progress", {value: fraction}), el("span", null, phase));
}

export function outcome(job) {
  if (isLive(job)) return progressBar(job);
  if (job.error) return el("span", {title: job.error.detail}, job.error.detail);
  if (!job.metrics) return null;
  return `${bytes(job.metrics.dex_bytes.after)}, ${saved(job.metrics.dex_bytes)} saved`;
}

function entry(job) {
  const name = job.app ? [job.app, " ", el("small", null, job.build)] : [job.id];
  return el("li", null,
            link({job: job.id}, ...name), stateBadge(job.state),
            el("small", null, outcome(job)), el("small", null, ago(job.created_at)));
}

// Those that run, then those that wait, then the latest others.
async function latestJobs() {
  const [live, recent] = await Promise.all([api.json("v1/jobs", {live: true, limit: 1000}),
                                            api.json("v1/jobs", {limit: SHOWN_JOBS})]);
  const finished = recent.jobs.filter((job) => !isLive(job));
  const having = (state) => live.jobs.filter(
    (job) => job.state === state && !finished.some((other) => other.id === job.id));
  return {running: having("running"), queued: having("queued").reverse(), finished};
}

// Keeps itself up to date until `signal`, and calls `onFinish` when jobs have ended.
export async function jobFeed(signal, onFinish) {
  const feed = {list: el("ul.jobs"), summary: el("small")};
  let known;
  const update = async () => {
    const {running, queued, finished} = await latestJobs();
    const jobs = [...running, ...queued, ...finished].slice(0, SHOWN_JOBS);
    fill(feed.summary, `${running.length} running, ${queued.length} queued`);
    const entries = jobs.length > 0 ? jobs.map(entry) : [note("No job has been submitted.")];
    // Replacing a link takes the keyboard's focus from it.
    if (!feed.list.isEqualNode(el("ul.jobs", null, entries))) fill(feed.list, entries);
    const ended = finished.map((job) => job.id).join();
    if (known !== undefined && known !== ended) await onFinish();
    known = ended;
    return running.length + queued.length > 0;
  };
  const poll = async () => {
    if (signal.aborted) return;
    const busy = !document.hidden &&
        await update().catch((error) => fill(feed.list, problem(error.message)));
    setTimeout(poll, busy ? 700 : 2000);
  };
  await update();
  setTimeout(poll, 700);
  return feed;
}
