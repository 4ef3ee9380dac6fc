"use strict";
// Every string from the data reaches the document through el() or textContent, never as markup.

/**
 * The data, as page.go and run.go describe it. A section also remembers its quiz, in revealed and chosen.
 * @typedef {{ sections: Section[], table?: Table }} Page
 * @typedef {{ id?: string, title?: string, text?: string, question?: string, choices?: string[], right: number,
 *   answer?: string, runs?: Run[], revealed?: boolean, chosen?: number }} Section
 * @typedef {{ title: string, columns: string[], rows: Row[] }} Table
 * @typedef {{ name: string, help?: string, cells: Cell[] }} Row
 * @typedef {{ verdict?: string, detail?: string, help?: string, run?: Run }} Cell
 * @typedef {{ id?: string, title: string, caption?: string, ending?: string, openAtEnd?: boolean, readers: string[],
 *   cleanup?: string, marksScratch?: boolean, frames: Frame[] }} Run
 * @typedef {{ number: number, lane?: string, text?: string, outcome?: string, fault?: string, phase?: string,
 *   views: View[], cleaned?: View, broken?: string[], put?: Record<string, StoredFile>, gone?: string[], changed?: boolean }} Frame
 * @typedef {{ class: string, note?: string }} View
 * @typedef {{ label?: string, seen?: number, scratch?: boolean }} StoredFile
 */

/**
 * @typedef {Node | string | false | undefined} Child
 * @typedef {Iterable<[string, StoredFile]>} Files
 * @typedef {{ name: string, children: Map<string, Entry>, before?: StoredFile, after?: StoredFile, touched?: boolean }} Entry
 */

/** @param {string} id */
const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {Page} */
const page = JSON.parse($("data").textContent);
const MAX_LANES = 12; // more are packed into one row
const MAX_ENTRIES = 10; // per directory or list, until it is expanded
/** @type {Record<string, string>} */
const SIGNS = { old: "○", partial: "◐", new: "●", holds: "✓", broken: "✕", unknown: "?", unchecked: "–" };

/** @param {string} tag @param {string} [classes] @param {(Child | Child[])[]} children */
function el(tag, classes, ...children) {
  const node = document.createElement(tag);
  if (classes) node.className = classes;
  node.append(...children.flat().flatMap((child) => child || []));
  return node;
}

/** @param {string} classes @param {Child | Child[]} text @param {() => void} onclick */
function button(classes, text, onclick) {
  return Object.assign(el("button", classes, text), { onclick, disabled: false });
}

function prose(text = "") {
  return text.split(/\n\s*\n/).filter((p) => p.trim()).map((p) => el("p", "", inline(p)));
}

/** @param {string} text */
const inline = (text) => text.split("`").map((part, i) => (i % 2 ? el("code", "", part) : part));
/** @param {string} kind */
const chip = (kind) => el("span", `chip ${kind}`, `${SIGNS[kind] ?? ""} ${kind}`);
/** @param {number} n */
const count = (n) => n.toLocaleString("en");

// Links: #section, #run or #run/step.

/** @type {Map<string, { section: Section, run?: Run }>} */
const targets = new Map();

/** @param {Section | Run} item @param {Section} section @param {Run} [run] */
function register(item, section, run) {
  const name = item.id || item.title || "page";
  item.id = name;
  for (let n = 2; targets.has(item.id); n++) item.id = `${name}-${n}`;
  targets.set(item.id, { section, run });
}

/** @param {Section | Run} item @param {number} [step] */
const linkTo = (item, step) => `#${encodeURIComponent(item.id ?? "")}${step === undefined ? "" : `/${step}`}`;

/** @param {string} hash */
function follow(hash) {
  const [id, step] = hash.slice(1).split("/");
  const known = [...targets].find(([name]) => encodeURIComponent(name) === id);
  const { section, run } = known?.[1] ?? { section: page.sections[0] };
  if (run) section.revealed = true;
  showSection(section);
  if (!run) {
    if (hash) scrollTo(0, 0);
    return;
  }
  show(run, step ? indexAt(run, Number(step)) : opening(run));
  $("explorer").scrollIntoView({ block: "nearest" });
}

// Runs.

/** @type {{ run?: Run, index: number, player: number, linker: number, expanded: Set<string> }} */
const now = { index: 0, player: 0, linker: 0, expanded: new Set() };
/** @type {WeakMap<EventTarget, Run>} The run that a scrubber or a link stands for. */
const runOf = new WeakMap();
/** @param {Run} run */
const extent = (run) => run.frames[run.frames.length - 1].number + 1;
/** @param {Run} run @param {number} number */
const percent = (run, number) => `${(100 * number) / extent(run)}%`;
/** @param {Run} run @param {number} number */
const indexAt = (run, number) => Math.max(run.frames.filter((f) => f.number <= number).length - 1, 0);
/** @param {Frame} frame */
const viewOf = (frame) => frame.views[0].class;
/** @param {string | undefined} view */
const isBad = (view) => view === "partial" || view === "broken";
/** @param {Frame} frame */
const changes = (frame) => Boolean(frame.changed);

/** @param {Run} run */
function opening(run) {
  const bad = run.frames.findIndex((f) => isBad(viewOf(f)));
  return run.openAtEnd || bad < 0 ? run.frames.length - 1 : bad;
}

// stretches splits a run where value changes. Each covers the steps from..to, less to.
/** @param {Run} run @param {(frame: Frame) => string | undefined} value */
function stretches(run, value) {
  /** @type {{ value?: string, from: number, to: number }[]} */
  const all = [];
  for (const frame of run.frames) {
    const last = all.at(-1);
    if (last && last.value === value(frame)) continue;
    if (last) last.to = frame.number;
    all.push({ value: value(frame), from: frame.number, to: extent(run) });
  }
  return all;
}

/** @param {HTMLElement} node @param {Run} run @param {number} from @param {number} to */
function place(node, run, from, to) {
  node.style.left = `min(${percent(run, from)}, 100% - 2px)`;
  node.style.width = percent(run, to - from);
  return node;
}

/** @param {Run} run @param {string} classes @param {(frame: Frame) => string | undefined} value */
function band(run, classes, value) {
  const parts = stretches(run, value).filter((s) => s.value).map((s) => {
    const part = el("span", classes === "phases" ? "" : s.value, el("b", "", s.value));
    part.title = `${s.value}: steps ${s.from} to ${s.to - 1}`;
    return place(part, run, s.from, s.to);
  });
  return el("div", `track ${classes}`, parts);
}

/** @param {Run} run */
const phaseBand = (run) => run.frames[0].phase && band(run, "phases", (f) => f.phase);

// scrubber makes node choose the run's step by pointer and keyboard.
/** @param {HTMLElement} node @param {Run} run */
function scrubber(node, run) {
  Object.assign(node, { tabIndex: 0, role: "slider", ariaLabel: `Step of ${run.title}`, ariaValueMin: 0, ariaValueMax: extent(run) - 1, ariaValueNow: 0 });
  runOf.set(node, run);
  node.classList.add("scrubber");
  node.append(el("i", "cursor"));
  /** @param {PointerEvent} event */
  const scrub = (event) => {
    const box = node.getBoundingClientRect();
    seek(run, indexAt(run, ((event.clientX - box.left) / box.width) * extent(run)));
  };
  node.onpointerdown = (event) => {
    node.setPointerCapture(event.pointerId);
    scrub(event);
  };
  node.onpointermove = (event) => {
    if (node.hasPointerCapture(event.pointerId)) scrub(event);
  };
  return node;
}

/** @param {Run} run @param {string} classes @param {Child | Child[]} content */
function runLink(run, classes, content) {
  const link = Object.assign(el("a", classes, content), { href: linkTo(run) });
  runOf.set(link, run);
  return link;
}

/** @param {Run} run */
function strip(run) {
  const bad = stretches(run, viewOf).filter((s) => isBad(s.value)).reduce((sum, s) => sum + s.to - s.from, 0);
  const word = ["old", "partial", "new"].includes(viewOf(run.frames[0])) ? "partial" : "broken";
  return [
    runLink(run, "name", run.title),
    scrubber(el("div", "", band(run, "views", viewOf), phaseBand(run)), run),
    el("span", "tally", bad ? el("b", "", count(bad)) : "0", ` of ${count(extent(run))} ${word}`),
  ];
}

/** @param {Run} run @param {string[]} lanes */
function laneTrack(run, lanes) {
  const track = el("div", lanes.length > 1 ? "track lane packed" : "track lane");
  const rows = new Map(lanes.map((lane, i) => [lane, i]));
  const frames = run.frames.filter((f) => rows.has(f.lane ?? ""));
  if (lanes.length === 1) track.append(place(el("span", "life"), run, frames[0].number, frames[frames.length - 1].number + 1));
  const crowded = frames.length > 2 && frames.every((f) => f.fault); // labels would cover one another
  for (const frame of frames) {
    const mark = el("span", frame.fault ? "fault" : changes(frame) ? "change" : "look", frame.fault && !crowded && el("b", "", `✕ ${frame.fault}`));
    mark.title = `${frame.number}: ${frame.text}`;
    mark.classList.toggle("late", frame.number > extent(run) * 0.8);
    mark.classList.toggle("dense", extent(run) > 200);
    if (lanes.length > 1) mark.style.top = `${(95 * (rows.get(frame.lane ?? "") ?? 0)) / lanes.length}%`;
    track.append(place(mark, run, frame.number, frame.number + 1));
  }
  return track;
}

/** @param {Run} run */
function drawTimeline(run) {
  const lanes = [...new Set(run.frames.flatMap((f) => f.lane || []))].sort(new Intl.Collator("en", { numeric: true }).compare);
  const groups = lanes.length > MAX_LANES ? [lanes.slice(0, 1), lanes.slice(1)] : lanes.map((lane) => [lane]);
  const labels = el("div", "labels");
  const tracks = el("div");
  /** @param {string} name @param {HTMLElement | "" | undefined} track */
  const row = (name, track) => {
    if (!track) return;
    labels.append(Object.assign(el("div", track.className.replace("track", "label"), name), { title: name }));
    tracks.append(track);
  };
  row("phase", phaseBand(run));
  for (const group of groups) row(group.length > 1 ? `${count(group.length)} others` : group[0], laneTrack(run, group));
  run.readers.forEach((reader, i) => row(reader, band(run, "views", (f) => f.views[i].class)));
  row("cleaned up", run.cleanup && band(run, "views", (f) => f.cleaned?.class));
  $("timeline").replaceChildren(labels, scrubber(tracks, run));
  const thinned = run.frames.length < extent(run);
  $("thinned").textContent = `▮ changes the store  ▪ does not  ✕ a fault${
    thinned ? `\nThinned: ${count(run.frames.length)} of ${count(extent(run))} states are kept. A change shown may be that of several steps, and only the ${run.readers[0]} band is exact.` : ""}`;
}

// Trees.

/** @param {Run} run @param {number} index */
function filesAt(run, index) {
  /** @type {Map<string, StoredFile>} */
  const files = new Map();
  for (const frame of run.frames.slice(0, index + 1)) {
    for (const path of frame.gone ?? []) files.delete(path);
    for (const [path, file] of Object.entries(frame.put ?? {})) files.set(path, file);
  }
  return files;
}

// nest merges two lists of [path, file] into one tree, whose nodes know the sides they are on.
/** @param {Files} before @param {Files} after */
function nest(before, after) {
  /** @type {Entry} */
  const root = { name: "", children: new Map() };
  for (const [side, files] of /** @type {const} */ ([["before", before], ["after", after]])) {
    for (const [path, file] of files) {
      let node = root;
      for (const name of path.match(/\/?[^/]+\/?/g) ?? []) {
        const child = node.children.get(name) ?? { name, children: new Map() };
        node.children.set(name, child);
        node = child;
        node[side] ??= {};
      }
      node[side] = file;
    }
  }
  return root;
}

/** @param {Entry} node */
function stateOf(node) {
  if (!node.before) return "added";
  if (!node.after) return "gone";
  return node.before.label === node.after.label ? "" : "altered";
}

/** @param {Entry} node @returns {boolean} */
function touched(node) {
  node.touched ??= Boolean(stateOf(node)) || [...node.children.values()].some(touched);
  return node.touched;
}

// entries draws a few of the nodes, those that changed first, and a button for the rest.
/** @param {Entry[]} nodes @param {string} key @returns {HTMLElement} */
function entries(nodes, key) {
  nodes.sort((a, b) => (a.name < b.name ? -1 : 1));
  const all = now.expanded.has(key) || nodes.length <= MAX_ENTRIES + 1;
  const shown = new Set(all ? nodes : [...nodes.filter(touched), ...nodes.filter((n) => !touched(n))].slice(0, MAX_ENTRIES));
  const items = nodes.filter((node) => shown.has(node)).map((node) => {
    const label = (node.after ?? node.before)?.label;
    const line = el("div", `entry ${stateOf(node)}`, el("span", "path", node.name), label && el("small", "", label));
    return el("li", "", line, node.children.size > 0 && entries([...node.children.values()], key + node.name));
  });
  const expand = () => {
    now.expanded.add(key);
    drawPanels();
  };
  return el("ul", "", items, !all && el("li", "", button("more", `${count(nodes.length - shown.size)} more`, expand)));
}

/** @param {Entry[]} nodes @param {string} key */
const listing = (nodes, key) => (nodes.length ? el("div", "tree", entries(nodes, key)) : el("p", "note", "nothing"));
/** @param {Files} before @param {Files} after @param {string} key */
const tree = (before, after, key) => listing([...nest(before, after).children.values()], key);
/** @param {View} view */
const verdict = (view) => [chip(view.class), view.note && el("small", "", view.note)];

/** @param {Run} run @param {Frame} frame @param {Map<string, StoredFile>} before @param {Map<string, StoredFile>} after */
function readerPanel(run, frame, before, after) {
  return run.readers.map((reader, i) => {
    /** @param {StoredFile} [file] */
    const sees = (file) => (((file?.seen ?? 0) >> i) & 1 ? file : undefined);
    const nodes = [...new Set([...before.keys(), ...after.keys()])]
      .map((name) => ({ name, before: sees(before.get(name)), after: sees(after.get(name)), children: new Map() }))
      .filter((node) => node.before || node.after);
    for (const node of nodes) node.name = node.name.replace(/^(\/?[^/]+\/[^/]+\/).{20,}(\/[^/]+)$/, "$1…$2");
    return el("div", "reader", el("h4", "", el("span", "", reader), verdict(frame.views[i])), nodes.length > 0 && listing(nodes, `reader ${i}`));
  });
}

function drawPanels() {
  const { run, index } = now;
  if (!run) return;
  const frame = run.frames[index];
  const before = filesAt(run, Math.max(index - 1, 0));
  const after = filesAt(run, index);
  const kept = [...after].filter(([, file]) => !file.scratch);
  /** @param {string} id @param {string} title @param {(Child | Child[])[]} content */
  const panel = (id, title, ...content) => Object.assign(el("div", "panel", el("h3", "", title), ...content), { id });
  $("panels").replaceChildren(panel("store", "On the store", tree(before, after, "store")), panel("readers", "What readers see", readerPanel(run, frame, before, after)));
  if (!run.cleanup) return;
  $("panels").append(panel("cleaned", run.cleanup, frame.cleaned && el("h4", "", verdict(frame.cleaned)), run.marksScratch && tree(kept, kept, "cleaned")));
}

// Stepping.

/** @param {Run} run @param {number} index */
function show(run, index) {
  if (run !== now.run) {
    $("title").textContent = run.title;
    $("caption").textContent = run.caption ?? "";
    drawTimeline(run);
  }
  // Were the page to shrink, it would scroll, and take the buttons from under the pointer.
  $("explorer").style.minHeight = run === now.run ? `${Math.min($("explorer").offsetHeight, innerHeight)}px` : "";
  now.run = run;
  now.index = Math.min(Math.max(index, 0), run.frames.length - 1);
  const frame = run.frames[now.index];
  const last = now.index === run.frames.length - 1;
  $("explorer").hidden = false;
  $("step").replaceChildren(el("p", "",
    frame.phase && el("span", "phase", frame.phase),
    frame.lane && el("b", "who", frame.lane),
    frame.fault && el("span", "chip broken", `✕ ${frame.fault}`),
    el("code", "", frame.text || "Before the first step"),
    frame.outcome && el("small", "", `(${frame.outcome})`),
  ), el("p", "breaks", frame.broken && ["Breaks ", el("b", "", frame.broken.join(", "))]));
  $("ending").textContent = last ? run.ending ?? "" : "";
  drawPanels();
  for (const node of document.querySelectorAll(".scrubber, a.name, td a")) node.classList.toggle("current", runOf.get(node) === run);
  for (const node of document.querySelectorAll(".scrubber.current")) {
    Object.assign(node, { ariaValueNow: frame.number, ariaValueText: `step ${frame.number}, ${viewOf(frame)}` });
    /** @type {HTMLElement} */ (node.lastChild).style.left = percent(run, frame.number + 0.5);
  }
  Object.assign($("link"), { href: linkTo(run, frame.number), textContent: `step ${count(frame.number)} of ${count(extent(run) - 1)}` });
  if (last) pause();
}

// seek is show at the user's wish. The address follows once they rest, since browsers ration changes to it.
/** @param {Run} run @param {number} index */
function seek(run, index) {
  pause();
  show(run, index);
  now.linker = setTimeout(() => history.replaceState(null, "", $("link").getAttribute("href")), 200);
}

/** @param {number} steps */
function stepBy(steps) {
  if (now.run) seek(now.run, now.index + steps);
}

function pause() {
  clearInterval(now.player);
  clearTimeout(now.linker);
  now.player = 0;
  $("play").textContent = "Play";
}

function playOrPause() {
  const { run } = now;
  if (!run) return;
  if (now.player) return seek(run, now.index);
  const frames = run.frames.length;
  if (now.index === frames - 1) show(run, 0);
  now.player = setInterval(() => show(run, now.index + 1), Math.min(Math.max(20000 / frames, 30), 500));
  $("play").textContent = "Pause";
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const run = event.target instanceof Element && event.target.matches(".scrubber") && runOf.get(event.target);
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!now.run || event.altKey || event.ctrlKey || event.metaKey) return;
  if (run && run !== now.run && (by || event.key === " ")) seek(run, opening(run));
  else if (by) {
    let index = now.index + by;
    while (event.shiftKey && now.run.frames[index] && !changes(now.run.frames[index])) index += by;
    seek(now.run, index);
  } else if (run && event.key === "Home") seek(run, 0);
  else if (run && event.key === "End") seek(run, Infinity);
  else if (run && event.key === " ") playOrPause();
  else return;
  event.preventDefault();
}

// Sections and the table.

/** @param {Section} section */
function quiz(section) {
  const choices = (section.choices ?? []).map((choice, i) => {
    const node = button("choice", inline(choice), () => {
      Object.assign(section, { revealed: true, chosen: i });
      showSection(section);
    });
    node.disabled = Boolean(section.revealed);
    node.classList.toggle("right", node.disabled && i === section.right);
    node.classList.toggle("wrong", i === section.chosen && i !== section.right);
    return node;
  });
  return el("div", "quiz", el("h3", "", "Predict"), prose(section.question), choices);
}

/** @param {Section} section */
function showSection(section) {
  pause();
  const open = !section.question || section.revealed;
  const runs = open ? section.runs ?? [] : [];
  const strips = runs.length > (page.table ? 0 : 1) && el("div", "strips", runs.flatMap(strip));
  const next = page.sections[page.sections.indexOf(section) + 1];
  const answer = open && section.answer && el("div", "answer", el("h3", "", "What happens"), prose(section.answer),
    next && Object.assign(el("a", "", `Next: ${next.title}`), { href: linkTo(next) }));
  $("section").replaceChildren(el("div", section.question ? "lesson" : "",
    el("div", "", section.title && el("h2", "", section.title), prose(section.text), section.question && quiz(section)), answer), strips || "");
  $("section").hidden = !$("section").textContent;
  for (const [i, link] of [...$("sections").children].entries()) link.ariaCurrent = page.sections[i] === section ? "page" : null;
  now.run = undefined;
  $("explorer").hidden = true;
  if (runs.length) show(runs[0], opening(runs[0]));
}

/** @param {Table} table */
function drawTable({ title, columns, rows }) {
  /** @param {Cell} cell */
  const cell = ({ verdict: kind, detail, help, run }) => {
    const content = [kind && el("span", "", `${SIGNS[kind] ?? ""} ${kind}`), detail && el("small", "", detail), columns.length === 1 && help && el("small", "", help)];
    const inner = run ? runLink(run, "", content) : el("div", "", content);
    return Object.assign(el("td", kind === "n/a" ? "na" : kind, inner), { title: run ? "Open the counterexample" : help ?? "" });
  };
  /** @param {Row} row */
  const heading = (row) => Object.assign(el("th", "", el("span", "", row.name), columns.length === 1 && el("small", "", row.help)), { title: row.help ?? "", scope: "row" });
  const head = el("tr", "", el("td"), columns.map((name) => el("th", "", name)));
  const body = rows.map((row) => el("tr", "", heading(row), row.cells.map(cell)));
  $("table").append(el("h2", "", title), el("p", "", "A broken cell opens a counterexample, and names any phases in which it breaks."),
    el("div", "scroll", el("table", "", el("thead", "", head), el("tbody", "", body))));
  $("table").classList.toggle("single", columns.length === 1);
  $("table").hidden = false;
}

for (const section of page.sections) {
  register(section, section);
  for (const run of section.runs ?? []) register(run, section, run);
  if (page.sections.length > 1) $("sections").append(Object.assign(el("a", "", section.title), { href: linkTo(section) }));
}
if (page.table) {
  for (const { run } of page.table.rows.flatMap((row) => row.cells)) if (run) register(run, page.sections[0], run);
  drawTable(page.table);
}
$("back").onclick = () => stepBy(-1);
$("forward").onclick = () => stepBy(1);
$("play").onclick = playOrPause;
$("theme").onclick = () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};
addEventListener("keydown", onKey);
addEventListener("hashchange", () => follow(location.hash));
follow(location.hash);
