// The static site's Questions page, which draws what its address says. It builds on site.js.
// Cards and responses come as HTML from the board's templates. All other text is set as text.
const ITEMS_A_PAGE = 30;
const MOST_RELATIVES = 12;
const LONGEST_OPENING = 110;
const SIGNS = { right: "✓", wrong: "✕", unknown: "?" };
const VERDICT_WORDS = { right: "Right", wrong: "Wrong", unknown: "Unknown" };

const runBox = document.getElementById("run");
const textBox = document.getElementById("text");
const filtersBox = document.getElementById("filters");
const statusLine = document.getElementById("status");
const reportLink = document.getElementById("report");
const beside = document.querySelector(".beside");
const opened = document.querySelector(".opened");
const list = document.querySelector(".items");
const pager = document.querySelector(".pager");
const firstRun = runBox.value;
let drawings = 0; // A drawing whose files arrive after a later drawing has begun is dropped.
let filtersOf = null; // The run whose filters are in the menu.

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const fromTemplate = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content.firstElementChild;
const count = (number) => number.toLocaleString("en");

// The changes that take every chosen sample out of the address.
function noSamples() {
  const names = [...ownQuery().keys()].filter((name) => name.startsWith("sample_"));
  return Object.fromEntries(names.map((name) => [name, ""]));
}

function link(changes, focus, ...children) {
  const anchor = make("a", { href: addressWith(changes) }, ...children);
  anchor.dataset.focus = focus;
  return anchor;
}

function change(changes) {
  choose({ ...noSamples(), item: "", ...changes });
  drawPage();
}

// An item's card or response. `files` are pairs of a first item's place and a file's name, in order.
async function entry(files, place) {
  const [start, file] = files.findLast(([first]) => first <= place);
  return (await load(file))[place - start];
}

function filtersIn(run) {
  return run.filters.map(([name, label, value, words]) => ({ name, label, value, words }));
}

function fillFilterMenu(filters) {
  const boxes = new Map();
  filtersBox.replaceChildren();
  for (const { name, label, value, words } of filters) {
    if (!boxes.has(name)) {
      const box = make("select", { id: `filter-${name}`, name }, new Option("Any", ""));
      filtersBox.append(make("div", {}, make("label", { className: "label", htmlFor: box.id }, label), box));
      boxes.set(name, box);
    }
    boxes.get(name).append(new Option(words, value));
  }
}

// Returns the places, among the run's filters, of the filters that the address names.
function drawFilters(run) {
  const filters = filtersIn(run);
  if (filtersOf !== run) fillFilterMenu(filters);
  filtersOf = run;
  const boxes = all("select", filtersBox);
  for (const box of boxes) {
    const value = parameter(box.name);
    // A value that this run lacks still filters, so the menu must show it.
    if (![...box.options].some((option) => option.value === value)) box.append(new Option(`${value} (not in this run)`, value));
    box.value = value;
  }
  const inUse = boxes.map((box) => box.name).filter((name) => parameter(name));
  document.getElementById("filters-name").textContent = inUse.length ? `Filters (${inUse.length})` : "Filters";
  // A value that this run lacks is -1, which no item passes.
  return inUse.map((name) => filters.findIndex((filter) => filter.name === name && filter.value === parameter(name)));
}

// Of several samples, this shows the sample that the address names, or else the first that fits the filters.
function response(stored, item, wanted) {
  if (typeof stored === "string") return fromTemplate(stored);
  const [tally, ...rest] = stored;
  const samples = rest.map(([html, verdict, answer, unfit]) => ({ html, verdict, answer, unfit }));
  const name = `sample_${item.id}`;
  const named = parameter(name) - 1;
  const fitting = samples.findIndex(({ unfit }) => !unfit.some((filter) => wanted.includes(filter)));
  const at = samples[named] ? named : Math.max(fitting, 0);
  const links = samples.flatMap(({ verdict, answer }, other) => {
    const anchor = link({ [name]: other + 1 }, `${name} ${other}`, `${other + 1}${SIGNS[verdict]}`);
    Object.assign(anchor, { className: verdict, title: `${VERDICT_WORDS[verdict]}: ${answer ?? "no answer"}` });
    if (other === at) anchor.setAttribute("aria-current", "true");
    return [" ", anchor];
  });
  const shown = fromTemplate(samples[at].html);
  shown.firstElementChild.after(make("p", { className: "samples" }, `Sample ${at + 1}. ${tally}`, ...links));
  return shown;
}

async function family(run, questions, items, item, wanted) {
  const relatives = items.filter((each) => each.family === item.family && each !== item);
  const members = [item, ...relatives.slice(0, MOST_RELATIVES)];
  const cards = await Promise.all(members.map(async (member) => {
    const [html, stored] = await Promise.all([entry(questions.cards, member.place), entry(run.responses, member.place)]);
    const card = fromTemplate(html);
    const copy = card.querySelector("[data-copy]");
    card.querySelector(".responses").append(response(stored, member, member === item ? wanted : []));
    if (member === item) copy.href = addressWith({ item: item.id });
    else copy.remove();
    return card;
  }));
  if (cards.length > 1) cards.splice(1, 0, make("h2", {}, "Its seed and the other variants"));
  const more = relatives.length - MOST_RELATIVES;
  if (more > 0) cards.push(make("p", { className: "note" }, `And ${more} more. Choose one from the list to open it.`));
  return cards;
}

function drawList(rows, item) {
  const start = Math.floor(Math.max(rows.indexOf(item), 0) / ITEMS_A_PAGE) * ITEMS_A_PAGE;
  const end = Math.min(start + ITEMS_A_PAGE, rows.length);
  const to = (row, focus, ...children) => link({ ...noSamples(), item: row.id }, focus, ...children);
  list.replaceChildren(...rows.slice(start, end).map((row) => {
    const opening = row.question.length > LONGEST_OPENING ? `${row.question.slice(0, LONGEST_OPENING).trimEnd()}…` : row.question;
    const note = make("span", { className: "note" }, `${row.partTitle} · ${row.summary}`);
    const line = make("li", {}, to(row, `item ${row.id}`, note, make("span", {}, opening)));
    line.style.setProperty("--edge", row.colour);
    if (row === item) line.firstChild.setAttribute("aria-current", "true");
    return line;
  }));
  const cells = [["Perturbation", "Summary", "Question"], ...rows.map((row) => [row.partTitle, row.summary, row.question])];
  offerCsv(document.getElementById("csv"), cells.map(csvLine));
  pager.replaceChildren();
  if (start > 0) pager.append(to(rows[start - ITEMS_A_PAGE], "previous", "← Previous"));
  if (end - start < rows.length) pager.append(make("span", {}, `${count(start + 1)} to ${count(end)} of ${count(rows.length)}`));
  if (end < rows.length) pager.append(to(rows[end], "next", "Next →"));
}

// The files hold numbers in place of repeated values, which are looked up here.
function itemsIn(run, questions) {
  return run.items.map(([place, summary, passes]) => {
    const [id, family, part, question] = questions.items[place];
    const [partTitle, colour] = questions.parts[part];
    return { id, place, family, question, partTitle, colour, summary: run.summaries[summary], passes: run.passes[passes] };
  });
}

async function drawRun(isCurrent) {
  if (!parameter("run")) choose({ run: firstRun });
  const option = [...runBox.options].find((each) => each.value === parameter("run"));
  runBox.value = option?.value ?? "";
  reportLink.hidden = !option;
  if (!option) throw new Error(`There is no run ${parameter("run")} on this site. Choose another.`);
  reportLink.href = option.dataset.report;
  const run = await load(option.dataset.file);
  const questions = await load(run.questions);
  if (!isCurrent()) return;

  const items = itemsIn(run, questions);
  const wanted = drawFilters(run);
  const text = parameter("text").toLowerCase();
  const rows = items.filter((row) => wanted.every((filter) => row.passes.includes(filter)) && row.question.toLowerCase().includes(text));
  const item = parameter("item") ? items.find((each) => each.id === parameter("item")) : rows[0];
  if (!item && parameter("item")) throw new Error(`There is no item ${parameter("item")} here. The run may not have answered it.`);
  if (!item) throw new Error("No item passes these filters. Set one of them back to Any.");
  const cards = await family(run, questions, items, item, wanted);
  if (!isCurrent()) return;

  const inUse = filtersIn(run).filter((_, at) => wanted.includes(at));
  const passing = inUse.map(({ label, words }) => ` ${label}: ${words}.`).join("");
  const outside = rows.includes(item) ? "" : " The open item is not among those that pass the filters.";
  statusLine.textContent = `Responses of ${option.text}: ${count(rows.length)} of ${count(items.length)} items.${passing}${outside}`;
  const focus = document.activeElement.dataset.focus;
  beside.hidden = false;
  opened.replaceChildren(...cards);
  drawList(rows, item);
  for (const found of all(".text mark, .items [aria-current]")) {
    const scroller = found.closest(".text, .items");
    scroller.scrollTop = found.offsetTop - scroller.clientHeight / 2;
  }
  all("[data-focus]").find((each) => each.dataset.focus === focus)?.focus({ preventScroll: true });
}

async function drawPage() {
  const drawing = ++drawings;
  const isCurrent = () => drawing === drawings;
  let problem = null;
  beside.ariaBusy = "true";
  try {
    await drawRun(isCurrent);
  } catch (error) {
    problem = error.message;
  }
  if (!isCurrent()) return;
  if (problem) {
    statusLine.textContent = problem;
    beside.hidden = true;
  }
  statusLine.className = problem ? "warning" : "";
  beside.ariaBusy = "false";
}

beside.addEventListener("click", async (event) => {
  const anchor = event.target.closest("a");
  if (!anchor || anchor.download || !isPlainClick(event)) return;
  event.preventDefault();
  if ("copy" in anchor.dataset) {
    try {
      await navigator.clipboard.writeText(anchor.href);
      anchor.textContent = "Copied";
    } catch {
      prompt("Copy this link:", anchor.href); // A frame, or a page without HTTPS, may not use the clipboard.
    }
    return;
  }
  const isAnotherItem = anchor.closest(".items");
  const isAnotherPage = anchor.closest(".pager");
  replaceAddress(anchor.href);
  choose({ text: textBox.value.trim() }); // The link may be older than the last key.
  await drawPage();
  // On a narrow screen the open item stands above its list, and may be several screens long.
  if (isAnotherItem && opened.getBoundingClientRect().top < 0) opened.scrollIntoView();
  if (isAnotherPage) list.parentElement.scrollIntoView({ block: "nearest" });
});
runBox.addEventListener("change", () => change({ run: runBox.value, facet: "" }));
filtersBox.addEventListener("change", ({ target }) => change({ [target.name]: target.value }));
textBox.addEventListener("input", () => change({ text: textBox.value.trim() }));
textBox.value = parameter("text");
textBox.parentElement.hidden = false;
drawPage();
