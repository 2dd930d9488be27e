// Builds the page's elements. A string only ever becomes a text node, so no name can be markup.

// `tag` may carry classes, as in "td.number". Children that are null or false are left out.
export function el(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  const {style, ...rest} = properties ?? {};
  Object.assign(element, rest);
  for (const [key, value] of Object.entries(style ?? {})) element.style.setProperty(key, value);
  fill(element, ...children);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => child != null && child !== false));
}

// Leaves out the parameters that are empty.
export function queryOf(parameters) {
  return new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
}

// A place is the parameters that main.js picks a page by.
export const hrefOf = (place) => "#" + queryOf(place);
export const link = (place, ...children) => el("a", {href: hrefOf(place)}, ...children);

export function go(place) {
  location.hash = hrefOf(place);
}

export const note = (...children) => el("p.note", null, ...children);
export const problem = (message) => el("p.problem", {role: "alert"}, message);
export const chip = (text) => text && el("span.chip", {title: text}, text);
export const stateBadge = (state) => el(`span.state.${state}`, null, state);
export const field = (label, control) => el("label.field", null, el("span", null, label), control);

export function card(title, body, ...tools) {
  const head = el("div.card-head", null, el("h2", null, title), el("div.tools", null, ...tools));
  return el("section.card", null, head, body);
}

export function heading(title, ...tools) {
  return el("div.heading", null, el("h1", null, title), el("div.tools", null, ...tools));
}

// Each tile is [label, value, detail].
export function tiles(...list) {
  const tile = ([label, value, detail]) =>
    el("div.tile", null,
       el("span", null, label), el("strong", null, value), el("small", null, detail));
  return el("div.tiles", null, list.map(tile));
}

// `options` are [value, label].
export function select(ariaLabel, options, value, onChange) {
  const option = ([own, label]) => el("option", {value: own, selected: own === value}, label);
  const onchange = (event) => onChange(event.target.value);
  return el("select", {ariaLabel, onchange}, options.map(option));
}

// A button that waits for `action`, and shows why it failed.
export function button(label, action) {
  const failure = el("span.failure", {role: "alert"});
  const control = el("button", {type: "button"}, label);
  control.onclick = async () => {
    control.disabled = true;
    fill(failure);
    try {
      await action();
    } catch (error) {
      fill(failure, error.message);
    }
    control.disabled = false;
  };
  return el("span.action", null, control, failure);
}

export const showMore = (action) => el("div.more", null, button("Show more", action));

// Each column is [title, class, cell]. `cell` takes an item and the one after it.
export function table(columns, items) {
  const cell = (tag, kind, content) => el(kind ? `${tag}.${kind}` : tag, null, content);
  const row = (item, index) =>
    el("tr", null, columns.map(([, kind, make]) => cell("td", kind, make(item, items[index + 1]))));
  const titles = el("tr", null, columns.map(([title, kind]) => cell("th", kind, title)));
  const whole = el("table", null, el("thead", null, titles), el("tbody", null, items.map(row)));
  return el("div.scroll", null, whole);
}

// A table of the list `key` in the replies of `loadPage(cursor)`, with a button for the next page.
export async function pagedTable(columns, key, loadPage, whenEmpty) {
  const holder = el("div");
  const items = [];
  const add = async (cursor) => {
    const page = await loadPage(cursor);
    items.push(...page[key]);
    fill(holder,
         items.length > 0 ? table(columns, items) : whenEmpty,
         page.next_cursor && showMore(() => add(page.next_cursor)));
  };
  await add();
  return holder;
}
