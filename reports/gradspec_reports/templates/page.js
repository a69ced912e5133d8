// The address after # is the page's whole state, so every view can be linked to.
// Text from cases and engines enters the page through element() alone, as text nodes.

const { backends, pool, marks, rows: packed } = JSON.parse(document.getElementById("data").textContent);
const PAGE_ROWS = 100;
const $ = (selector) => document.querySelector(selector);
const form = $("#filters");
const dialog = $("#case");

const rows = packed.map(({ kind, key, cells }) => {
  const outcomes = cells.map((cell, column) => {
    if (!cell) return null;
    const [source, outcome, command, item, change] = cell.map((place) => pool[place]);
    return { ...outcome, source, change, backend: backends[column], rerun: command + item };
  });
  const present = outcomes.filter(Boolean);
  return { kind, key, outcomes, present, source: present[0].source };
});

const passed = (outcome) => outcome.status === "passed";
const SHOWN = {
  silent: (o) => o.silent,
  failing: (o) => !passed(o) && o.status !== "unsupported",
  unpassed: (o) => !passed(o),
  differs: (o, row) => row.present.some((other) => other.status !== o.status),
  unexpected: (o) => o.unexpected,
  changed: (o) => o.change,
  emulated: (o) => passed(o) && o.emulations && !("autodiff" in o.emulations),
  autodiff: (o) => passed(o) && o.emulations && "autodiff" in o.emulations,
  loosened: (o) => passed(o) && o.tolerance,
};

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

function address() {
  const [view, query] = location.hash.slice(1).split("?");
  return { view, state: Object.fromEntries(new URLSearchParams(query)) };
}

function link(changes) {
  const { view, state } = address();
  const kept = Object.entries({ ...state, ...changes }).filter(([, value]) => value);
  return `#${view || "overview"}${kept.length ? "?" : ""}${new URLSearchParams(kept)}`;
}

// The matrix

function searchable(row) {
  const { about, program, rules } = row.source;
  const said = row.present.flatMap((o) => [o.message, o.known]);
  return (row.text ??= [row.key, about, program, ...rules, ...said].join("\n").toLowerCase());
}

function matches(row, { text = "", show, backend, area, level, rule }) {
  const shown = Object.hasOwn(SHOWN, show) ? SHOWN[show] : () => true;
  return (
    (!area || row.source.area === area) &&
    (!level || row.source.level === level) &&
    (!rule || row.source.rules.includes(rule)) &&
    row.present.some((o) => (!backend || o.backend === backend) && shown(o, row)) &&
    text.toLowerCase().split(/\s+/).every((word) => !word || searchable(row).includes(word))
  );
}

function mark(outcome, tag = "b", properties = {}) {
  const helped = passed(outcome) && (outcome.emulations || outcome.tolerance);
  const className = `mark ${outcome.status} ${outcome.unexpected ? "alarming" : ""}`;
  return element(tag, { className, ...properties }, marks[outcome.status], helped && "*");
}

function matrixRow(row) {
  const to = (on) => link({ item: row.key, kind: row.kind, on });
  const cell = (o) => {
    const title = `${o.backend}: ${o.status}${o.unexpected ? ", unexpected" : ""}`;
    return mark(o, "a", { href: to(o.backend), title, ariaLabel: title, tabIndex: -1 });
  };
  const words = row.key.split(/(?<=_)|(?=\[)/).map((word) => [word, element("wbr")]);
  const name = element("a", { href: to("") }, element("code", {}, words));
  return element("tr", {},
    element("th", { scope: "row" }, name, element("small", {}, row.source.about)),
    row.outcomes.map((o) => element("td", {}, o && cell(o))));
}

let listed = [];
let listedFor = null;

function showMore() {
  const body = $("#matrix tbody");
  body.append(...listed.slice(body.rows.length, body.rows.length + PAGE_ROWS).map(matrixRow));
  $("#more").hidden = body.rows.length === listed.length;
}

function showMatrix(state) {
  const fields = [...form.elements];
  const filters = fields.map(({ name }) => state[name] ?? "");
  if (listedFor === JSON.stringify(filters)) return; // Opening a case keeps one's place.
  listedFor = JSON.stringify(filters);
  fields.forEach((field, index) => {
    if (field.value !== filters[index]) field.value = filters[index];
  });
  listed = rows.filter((row) => matches(row, state));
  $("#count").textContent = `${listed.length} of ${rows.length} items`;
  $("#clear").hidden = !filters.some(Boolean);
  $("#matrix tbody").replaceChildren();
  showMore();
}

// The case view

function block(title, text) {
  return text && element("figure", {}, element("figcaption", {}, title), element("pre", {}, text));
}

function remark(title, text) {
  return text && element("p", {}, element("b", {}, `${title}: `), text);
}

function rerun(command) {
  const figure = block("Rerun", command);
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(figure.lastChild); // For where the clipboard is closed to us.
    await navigator.clipboard?.writeText(command).then(() => (target.textContent = "Copied"), () => {});
  };
  if (figure) figure.firstChild.append(element("button", { type: "button", onclick: copy }, "Copy"));
  return figure;
}

function outcomeView(o, row, open) {
  const entries = (object, join) => Object.entries(object ?? {}).map((pair) => pair.join(join));
  const summary = element("summary", {},
    mark(o), element("b", {}, o.backend),
    element("span", { className: "muted" }, o.status, o.phase && ` in ${o.phase}`, o.known && ", known"),
    o.change && element("span", { className: `chip ${o.change[1]}` }, o.change[0]));
  const mismatch = (m) => element("div", { className: "mismatch" },
    remark(`${m.phase}, ${m.subject}`, m.summary), block("Expected", m.expected), block("Actual", m.actual));
  const { tolerance, first_attempt: first } = o;
  return element("details", { open }, summary, element("div", { className: "outcome" },
    remark("Unexpected", o.unexpected),
    remark("Known", o.known),
    o.new && remark("New", "the case is newer than the expectations file"),
    entries(o.emulations, ": ").map((text) => remark("Emulated", text)),
    tolerance && remark(`Loosened to rtol ${tolerance.rtol}, atol ${tolerance.atol}`, tolerance.reason),
    o.alone && remark("Alone, in a fresh worker", o.alone.status === "passed" ? "it passes" : `${o.alone.status}: ${o.alone.symptom ?? ""}`),
    first && remark("Before a rerun in a fresh worker", first.status),
    o.source.program !== row.source.program && block("The program in this run", o.source.program),
    !o.mismatches?.some((m) => o.message === `${m.subject}: ${m.summary}`) && block("Message", o.message),
    block(`Feed of ${o.phase}`, entries(o.feed, " = ").join("\n")),
    o.mismatches?.map(mismatch),
    block("Raised at", o.frames?.join("\n")),
    block("End of its output", o.output),
    rerun(o.rerun)));
}

function showCase({ item, kind = "conformance", on }) {
  const row = rows.find((each) => each.key === item && each.kind === kind);
  if (!row) return dialog.close();
  const { about, rules, origin, program } = row.source;
  const ruleLink = (rule) => element("a", { className: "chip plain", href: `#cases?${new URLSearchParams({ rule })}` }, rule);
  const chosen = row.present.find((o) => o.backend === on) ?? row.present.find(SHOWN.failing) ?? row.present[0];
  const ordered = [chosen, ...row.present.filter((o) => o !== chosen)];
  dialog.replaceChildren(element("div", { className: "sheet" },
    element("div", { className: "heading" },
      element("h2", { id: "case-title" }, element("code", {}, row.key)),
      element("button", { type: "button", onclick: () => dialog.close() }, "Close")),
    element("p", {}, about),
    element("p", { className: "chips" }, rules.map(ruleLink)),
    remark("Origin", /^https?:\/\//.test(origin) ? element("a", { href: origin, rel: "noreferrer" }, origin) : origin),
    block("Program", program),
    ordered.map((o) => outcomeView(o, row, o === chosen))));
  if (!dialog.open) dialog.showModal();
}

// Routing

function route() {
  const { view, state } = address();
  const sections = [...document.querySelectorAll("[data-view]")];
  const current = sections.find((section) => section.dataset.view === view) ?? sections[0];
  if (current.hidden) scrollTo(0, 0);
  for (const section of sections) section.hidden = section !== current;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#${current.dataset.view}` ? "page" : null;
  }
  if (view === "cases") showMatrix(state);
  showCase(state);
}

function replaceAddress(changes) {
  history.replaceState(null, "", link(changes));
  route();
}

const distinct = (values) => [...new Set(values)].sort();
const choices = {
  backend: backends,
  area: distinct(rows.map((row) => row.source.area)),
  level: distinct(rows.map((row) => row.source.level).filter(Boolean)),
  rule: distinct(rows.flatMap((row) => row.source.rules)),
};
for (const [name, values] of Object.entries(choices)) {
  form.elements[name].append(...values.map((value) => element("option", { value }, value)));
}
$("#matrix thead").append(element("tr", {},
  ["Item", ...backends].map((title) => element("th", { scope: "col" }, element("span", {}, title)))));

form.addEventListener("input", () => replaceAddress(Object.fromEntries(new FormData(form))));
form.addEventListener("submit", (event) => event.preventDefault());
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
dialog.addEventListener("close", () => dialog.open || replaceAddress({ item: "", kind: "", on: "" }));
$("#more").addEventListener("click", showMore);
addEventListener("hashchange", route);
route();
