// Optimizes a file that is dropped on the page, or picked.
import * as api from "./api.js";
import {card, el, field, go, problem, select} from "./dom.js";

// An app of their own keeps experiments out of the real apps' charts.
const settings = {app: "uploads", preset: "default"};

async function optimize(file) {
  if (!file) return;
  const banner = el("p.banner", {role: "status"}, `Uploading ${file.name}…`);
  document.querySelector("main > .problem")?.remove();
  document.querySelector("main").prepend(banner);
  try {
    const parameters = {...settings, build: settings.app && file.name};
    go({job: (await api.json("v1/jobs", parameters, {method: "POST", body: file})).id});
  } catch (error) {
    banner.replaceWith(problem(`${file.name}: ${error.message}`));
  }
}

export function uploadCard() {
  const picker = el("input.unseen", {type: "file", onchange: () => optimize(picker.files[0])});
  const app = el("input", {value: settings.app, oninput: () => (settings.app = app.value)});
  const presets = ["default", "shrink", "none"].map((name) => [name, name]);
  const preset = select("Preset", presets, settings.preset, (name) => (settings.preset = name));
  const zone = el("label.drop-zone", null, picker,
                  el("strong", null, "Drop a file anywhere on the page, or pick one"),
                  el("span", null, "An APK, an AAB, a DEX file or a zip of DEX files"));
  return card("Optimize a file", zone, field("App", app), field("Preset", preset));
}

export function takeDroppedFiles() {
  const veil = document.querySelector("#drop-veil");
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    veil.hidden = false;
  });
  veil.addEventListener("dragleave", () => (veil.hidden = true));
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    veil.hidden = true;
    optimize(event.dataTransfer.files[0]);
  });
}
