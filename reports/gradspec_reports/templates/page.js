// The address after # is the page's whole state, so every view can be linked to.
// Text from cases and engines enters the page through element() alone, as text nodes.

const { backends, pool, marks, rules, leftOut, rows: packed } =
  JSON.parse(document.getElementById("data").textContent);
const PAGE_ROWS = 100;
const NO_ITEM = { item: "", kind: "", on: "" };
const $ = (selector) => document.querySelector(selector);
const form = $("#filters");
const dialog = $("#case");

const rows = packed.map(({ kind, key, cells }) => {
  const outcomes = cells.map((cell, column) => {
    if (!cell) return null;
    const [source, features, outcome, command, item, cause, change] = cell.map((place) => pool[place]);
    return { ...outcome, source, features, cause, change, backend: backends[column], rerun: command + item };
  });
  const present = outcomes.filter(Boolean);
  return { kind, key, outcomes, present, source: present[0].source };
});

const passed = (outcome) => outcome.status === "passed";
const SHOWN = {
  silent: (o) => o.silent,
  failing: (o) => !passed(o) && o.status !== "unsupported",
  unpassed: (o) => !passed(o),
  differs: (o, others) => others.some((other) => other.status !== o.status),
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

function oldRunOf(backend, kind) {
  return leftOut.find(([label, itsKind]) => label === backend && itsKind === kind)?.[2];
}

function address({ hash } = location) {
  const [view, query] = hash.slice(1).split("?");
  return { view: view || "overview", state: Object.fromEntries(new URLSearchParams(query)) };
}

function link(changes) {
  const { view, state } = address();
  const kept = Object.entries({ ...state, ...changes }).filter(([, value]) => value);
  return `#${view}${kept.length ? "?" : ""}${new URLSearchParams(kept)}`;
}

// The matrix

function searchable(o, row) {
  const { about, program, rules } = o.source;
  const said = [o.status, o.message, o.known && `known ${o.known}`, o.cause];
  return (o.text ??= [row.key, about, program, ...rules, ...o.features, ...said].join("\n").toLowerCase());
}

function columns({ backend, against }) {
  return backend && against ? [...new Set([backend, against])] : backends;
}

// The outcomes in a row that meet the filters. The row is listed if there is one.
function hits(row, state) {
  const { text = "", show, backend, against, area, level, rule, cause } = state;
  const { source } = row;
  if ((area && source.area !== area) || (level && source.level !== level)) return [];
  if (rule && !source.rules.includes(rule)) return [];
  const others = row.present.filter((o) => !against || o.backend === against);
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  return row.present.filter((o) =>
    (!backend || o.backend === backend) &&
    (!cause || o.cause === cause) &&
    (!show || SHOWN[show](o, others)) &&
    words.every((word) => searchable(o, row).includes(word)));
}

function mark(outcome, tag = "b", properties = {}) {
  const helped = passed(outcome) && (outcome.emulations || outcome.tolerance);
  const className = `mark ${outcome.status} ${outcome.unexpected ? "alarming" : ""}`;
  return element(tag, { className, ...properties }, marks[outcome.status], helped && "*");
}

function matrixRow(row, state) {
  const to = (on) => link({ item: row.key, kind: row.kind, on });
  const cell = (o) => {
    const title = `${o.backend}: ${o.status}${o.unexpected ? ", unexpected" : ""}`;
    return mark(o, "a", { href: to(o.backend), title, ariaLabel: title, tabIndex: -1 });
  };
  const found = hits(row, state);
  const telling = found.find(SHOWN.failing) ?? found[0];
  const words = row.key.split(/(?<=_)|(?=\[)/).map((word) => [word, element("wbr")]);
  const name = element("a", { href: to(telling.backend) }, element("code", {}, words));
  const outcomes = columns(state).map((backend) => row.outcomes[backends.indexOf(backend)]);
  return element("tr", {},
    element("th", { scope: "row" }, name, element("small", {}, row.source.about)),
    outcomes.map((o) => element("td", {}, o && cell(o))));
}

function columnHead(backend) {
  const old = oldRunOf(backend, "conformance");
  return element("th", { scope: "col" },
    element("span", {}, backend, old && element("b", { className: "old", title: `Last run ${old}` }, " (old)")));
}

let listing = { rows: [], filters: null };

function showMore() {
  const body = $("#matrix tbody");
  const next = listing.rows.slice(body.rows.length, body.rows.length + PAGE_ROWS);
  const added = next.map((row) => matrixRow(row, listing.filters));
  body.append(...added);
  $("#more").hidden = body.rows.length === listing.rows.length;
  return added;
}

function showMatrix(state) {
  const fields = [...form.elements];
  const filters = Object.fromEntries(fields.map(({ name }) => [name, state[name] ?? ""]));
  if (JSON.stringify(listing.filters) === JSON.stringify(filters)) return; // Opening a case keeps one's place.
  for (const field of fields) {
    if (field.value !== filters[field.name]) field.value = filters[field.name];
  }
  listing = { rows: rows.filter((row) => hits(row, filters).length), filters };
  const { cause, rule } = filters;
  const meanings = [cause && `Cause: ${cause}`, Object.hasOwn(rules, rule) && `${rule}: ${rules[rule]}`];
  say("#meaning", meanings);
  $("#count").textContent = `${listing.rows.length} of ${rows.length} items`;
  $("#clear").hidden = !Object.values(filters).some(Boolean);
  $("#empty").hidden = listing.rows.length > 0;
  $("#matrix thead").replaceChildren(
    element("tr", {}, element("th", { scope: "col" }, "Item"), columns(filters).map(columnHead)));
  $("#matrix tbody").replaceChildren();
  showMore();
}

function say(selector, sentences) {
  $(selector).textContent = sentences.filter(Boolean).join(" ");
  $(selector).hidden = !$(selector).textContent;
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
  const old = oldRunOf(o.backend, row.kind);
  return element("details", { open }, summary, element("div", { className: "outcome" },
    old && remark("Not run this time", `this is its result of ${old}`),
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

function showCase({ item, kind = "conformance", on, backend }) {
  const row = rows.find((each) => each.key === item && each.kind === kind);
  if (!row) return dialog.close();
  const { about, origin, program } = row.source;
  const ruleLine = (rule) => element("p", { className: "muted" },
    element("a", { className: "chip plain", href: `#cases?${new URLSearchParams({ rule })}` }, rule),
    Object.hasOwn(rules, rule) && ` ${rules[rule]}`);
  const chosen = row.present.find((o) => o.backend === (on ?? backend)) ?? row.present.find(SHOWN.failing) ?? row.present[0];
  const ordered = [chosen, ...row.present.filter((o) => o !== chosen)];
  dialog.replaceChildren(element("div", { className: "sheet" },
    element("div", { className: "heading" },
      element("h2", { id: "case-title" }, element("code", {}, row.key)),
      element("button", { type: "button", onclick: () => dialog.close() }, "Close")),
    element("p", {}, about),
    row.source.rules.map(ruleLine),
    remark("Origin", /^https?:\/\//.test(origin) ? element("a", { href: origin, rel: "noreferrer" }, origin) : origin),
    block("Program", program),
    ordered.map((o) => outcomeView(o, row, o === chosen))));
  if (!dialog.open) dialog.showModal();
}

// Routing

const distinct = (values) => [...new Set(values.filter(Boolean))].sort();
const choices = {
  backend: backends,
  against: backends,
  area: distinct(rows.map((row) => row.source.area)),
  level: distinct(rows.map((row) => row.source.level)),
  rule: distinct(rows.flatMap((row) => row.source.rules)),
};
// What each part of an address may name, and what a reader calls it.
const NAMED = {
  backend: ["backend", backends],
  against: ["backend", backends],
  on: ["backend", backends],
  area: ["area", choices.area],
  level: ["level", choices.level],
  rule: ["rule", choices.rule],
  show: ["filter", Object.keys(SHOWN)],
  cause: ["cause", distinct(rows.flatMap((row) => row.present.map((o) => o.cause)))],
  item: ["item", rows.map((row) => row.key)],
};

// A link from another night may name what this one lacks. That part is dropped, with a notice.
function withoutStaleParts(state) {
  const stale = Object.keys(NAMED).filter((part) => state[part] && !NAMED[part][1].includes(state[part]));
  say("#notice", stale.map((part) =>
    `This report has no ${NAMED[part][0]} “${state[part]}”, so that part of the link was ignored.`));
  return Object.fromEntries(Object.entries(state).filter(([part]) => !stale.includes(part)));
}

function showCauses({ backend }) {
  for (const card of document.querySelectorAll(".causes")) {
    if (backend) card.open = card.dataset.backend === backend;
  }
}

function showTerm({ term }) {
  for (const entry of document.querySelectorAll("[data-term]")) {
    entry.ariaCurrent = entry.dataset.term === term ? "true" : null;
    if (entry.ariaCurrent) entry.scrollIntoView({ block: "center" });
  }
}

const VIEWS = { cases: showMatrix, causes: showCauses, about: showTerm };

function route() {
  const { view, state: asked } = address();
  const state = withoutStaleParts(asked);
  const sections = [...document.querySelectorAll("[data-view]")];
  const current = sections.find((section) => section.dataset.view === view) ?? sections[0];
  if (current.hidden) scrollTo(0, 0);
  for (const section of sections) section.hidden = section !== current;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#${current.dataset.view}` ? "page" : null;
  }
  VIEWS[current.dataset.view]?.(state);
  showCase(state);
}

// Each change of a filter is one step for Back, and so is a whole run of typing.
function filter({ target }) {
  const typing = target.name === "text";
  const record = typing && history.state?.typing ? "replaceState" : "pushState";
  history[record]({ typing }, "", link({ ...Object.fromEntries(new FormData(form)), ...NO_ITEM }));
  route();
}

// An item that was opened on this page is closed by going back, which leaves no entry behind.
function follow({ oldURL }) {
  const isNewEntry = history.state === null;
  const isSameView = address(new URL(oldURL)).view === address().view;
  if (isNewEntry) history.replaceState({ openedHere: isSameView && !dialog.open }, "");
  route();
}

function closeCase() {
  if (dialog.open || !address().state.item) return;
  if (history.state?.openedHere) return history.back();
  history.replaceState(history.state, "", link(NO_ITEM));
  route();
}

for (const [name, values] of Object.entries(choices)) {
  form.elements[name].append(...values.map((value) => element("option", { value }, value)));
}
// The table's header sticks to the top, and a row that takes the focus must stop below it.
new ResizeObserver(([{ contentRect }]) => {
  $("#matrix tbody").style.setProperty("--header-height", `${contentRect.height}px`);
}).observe($("#matrix thead"));

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
dialog.addEventListener("close", closeCase);
$("#more").addEventListener("click", () => showMore()[0].querySelector("a").focus());
addEventListener("hashchange", follow);
history.replaceState(history.state ?? {}, "");
route();
