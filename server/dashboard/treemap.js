// A build's packages as nested boxes, laid out by d3-hierarchy. A click opens a package.
import {paletteColor} from "./charts.js";
import {el, fill, problem} from "./dom.js";
import {bytes, count, percent} from "./format.js";

const TITLE_HEIGHT = 19;
const SMALLEST_BOX = 3;
const SMALLEST_SPLIT_AREA = 14_000;
const WIDTH_OF_AMOUNT = 62;

const hasTitle = (box) => box.y1 - box.y0 > 2 * TITLE_HEIGHT;

// Each node has `path`, `label`, `parent`, `packages` (those within it), `own` (the totals of its
// own classes, if it has any), `bytes` and `methods`.
function packageTree(packages) {
  const nodeFor = (path, label, parent) =>
    ({path, label, parent, packages: new Map(), bytes: 0, methods: 0});
  const root = nodeFor("", "All packages");
  for (const size of packages) {
    const chain = [root];
    for (const part of size.name === "" ? [] : size.name.split(".")) {
      const parent = chain.at(-1);
      const path = parent === root ? part : `${parent.path}.${part}`;
      if (!parent.packages.has(part)) parent.packages.set(part, nodeFor(path, part, parent));
      chain.push(parent.packages.get(part));
    }
    chain.at(-1).own = size;
    for (const node of chain) {
      node.bytes += size.bytes;
      node.methods += size.methods;
    }
  }
  joinChains(root);
  return root;
}

// Makes one node of `com`, `example` and `shop` if each holds only the next.
function joinChains(node) {
  for (const [key, first] of node.packages) {
    let last = first;
    while (!last.own && last.packages.size === 1) {
      const [next] = last.packages.values();
      last = Object.assign(next, {label: `${last.label}.${next.label}`, parent: node});
    }
    node.packages.set(key, last);
    joinChains(last);
  }
}

// What is within `top`, down to where a box would be too small to read. Only the classes of `top`
// itself are known one by one.
function layOut(top, classes, metric, width, height) {
  const prefix = top.path === "" ? 0 : top.path.length + 1;
  const classBox = (size) => ({...size, path: size.name, label: size.name.slice(prefix)});
  const ownBox = (node) => ({...node.own, path: node.path, label: "(classes)", opens: node});
  const boxesIn = (node) => [...node.packages.values()].map((inner) => {
    const area = (width * height * inner[metric]) / top[metric];
    const isSplit = inner.packages.size > 0 && area >= SMALLEST_SPLIT_AREA;
    const children = isSplit && [...boxesIn(inner), ...inner.own ? [ownBox(inner)] : []];
    return {...inner, opens: inner, children};
  });
  const tree = d3.hierarchy({children: [...boxesIn(top), ...classes.map(classBox)]})
    .sum((box) => (box.children ? 0 : box[metric]))
    .sort((left, right) => right.value - left.value);
  const margin = (box) => (box.depth === 0 ? 0 : 2);
  return d3.treemap()
    .tile(d3.treemapSquarify.ratio(1.2))
    .size([width, height])
    .round(true)
    .paddingInner((box) => (box.children.length < 100 ? 2 : 1))
    .paddingOuter(margin)
    .paddingTop((box) => (box.depth > 0 && hasTitle(box) ? TITLE_HEIGHT : margin(box)))(tree);
}

// `loadClasses` takes a package's name. The result's `measure` takes "bytes" or "methods".
export function treemap(packages, loadClasses, signal) {
  const root = packageTree(packages);
  const shown = {top: root, classes: [], metric: "bytes"};
  const [trail, area, caption] = [el("nav.trail"), el("div.treemap"), el("p.caption")];

  const describe = (box) => fill(
    caption, el("code", null, box.path || box.label),
    ` ${bytes(box.bytes)}, ${count(box.methods)} methods, `,
    `${percent(box[shown.metric], root[shown.metric])} of all`);

  const draw = (box, color) => {
    const {data, x0, x1, y0, y1} = box;
    const [width, height] = [x1 - x0, y1 - y0];
    if (Math.min(width, height) < SMALLEST_BOX) return [];
    const hasLabel = width > 38 && (box.children ? hasTitle(box) : height > 17);
    const hasAmount = width > WIDTH_OF_AMOUNT && height > 36;
    const amount = shown.metric === "bytes" ? bytes(data.bytes) : count(data.methods);
    const element = el(`${data.opens ? "button" : "div"}.box.${box.children ? "group" : "leaf"}`, {
      ariaLabel: data.opens && `${data.path}, ${amount}`,
      onclick: data.opens && (() => open(data.opens)),
      onpointerenter: () => describe(data),
      onfocus: () => describe(data),
      style: {left: `${x0}px`, top: `${y0}px`, width: `${width}px`, height: `${height}px`,
              "--hue": color, "--depth": Math.min(box.depth, 3)},
    }, hasLabel && [el("span", null, data.label), hasAmount && el("small", null, amount)]);
    return [element, ...(box.children ?? []).flatMap((inner) => draw(inner, color))];
  };

  const redraw = () => {
    const {top, classes, metric} = shown;
    const steps = [];
    for (let node = top; node; node = node.parent) steps.unshift(node);
    fill(trail, steps.map(
      (node) => el("button", {disabled: node === top, onclick: () => open(node)}, node.label)));
    const tree = layOut(top, classes, metric, area.clientWidth, area.clientHeight);
    const colorOf = (box, index) => (box.data.opens ? paletteColor(index) : "var(--class-hue)");
    fill(area, (tree.children ?? []).flatMap((box, index) => draw(box, colorOf(box, index))));
    describe(top);
  };

  async function open(top) {
    try {
      Object.assign(shown, {classes: top.own ? await loadClasses(top.path) : [], top});
      redraw();
    } catch (error) {
      fill(caption, problem(error.message));
    }
  }

  const resizes = new ResizeObserver(redraw);
  resizes.observe(area);
  signal.addEventListener("abort", () => resizes.disconnect());
  area.onpointerleave = () => describe(shown.top);
  open(root);
  const measure = (metric) => {
    shown.metric = metric;
    redraw();
  };
  return {element: el("div", null, trail, area, caption), measure};
}
