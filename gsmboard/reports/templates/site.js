// What every page of the static site can do: sort its tables, search the leaderboard and draw its charts.
// A choice replaces the address, so a view is a link, and only a change of page is a press of Back. It builds on address.js.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const parameter = (name) => new URLSearchParams(location.search).get(name) ?? "";

function addressWith(changes) {
  const url = ownAddress();
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url;
}

function replaceAddress(url) {
  history.replaceState(null, "", url);
  tellView();
}

const choose = (changes) => replaceAddress(addressWith(changes));
const isPlainClick = (event) => !(event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);

// Each data file is a script that calls this function with its value, which `load` then picks up.
function gsmboardData(value) {
  document.currentScript.value = value;
}

const loaded = new Map();
function load(file) {
  if (!loaded.has(file)) {
    loaded.set(file, new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src: file });
      script.onload = () => resolve(script.value);
      script.onerror = () => {
        loaded.delete(file);
        reject(new Error("A file of this site did not load. Reload the page: the site may have been updated."));
      };
      document.head.append(script);
    }));
  }
  return loaded.get(file);
}

// A cell with no value goes last in either order.
function compareValues(first, second, isAscending) {
  if (first === second) return 0;
  if (first === null) return 1;
  if (second === null) return -1;
  const comesFirst = isAscending ? first < second : first > second;
  return comesFirst ? -1 : 1;
}

// Full and partial runs are sorted apart, so that partial runs stay below their heading.
function sortable(table) {
  const headers = all("th[data-sort]", table);
  const rows = all("tbody tr", table);
  const heading = rows.findIndex((row) => row.matches(".block"));
  const blocks = heading < 0 ? [rows] : [rows.slice(0, heading), [rows[heading]], rows.slice(heading + 1)];

  function sort(order) {
    const header = headers.find((each) => [each.dataset.sort, `-${each.dataset.sort}`].includes(order));
    if (!header) return;
    const isAscending = order === header.dataset.sort;
    const value = (row) => JSON.parse(row.cells[header.cellIndex]?.dataset.value ?? "null");
    const compare = (first, second) => compareValues(value(first), value(second), isAscending);
    table.tBodies[0].append(...blocks.flatMap((block) => [...block].sort(compare)));
    headers.forEach((each) => each.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
  }

  for (const header of headers) {
    header.querySelector("a").addEventListener("click", (event) => {
      if (!isPlainClick(event)) return;
      event.preventDefault();
      const { sort: name, first: firstOrder, as: sortParameter } = header.dataset;
      const reversed = { ascending: `-${name}`, descending: name };
      const order = reversed[header.getAttribute("aria-sort")] ?? firstOrder;
      choose({ [sortParameter]: order });
      sort(order);
    });
  }
  if (headers.length) sort(parameter(headers[0].dataset.as));
}

// A link then gives these lines of CSV.
function offerCsv(link, lines) {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
}

// As in reports/tables.py: an apostrophe keeps a spreadsheet from running a cell as a formula.
function csvLine(cells) {
  const isFormula = (text) => /^([\t\r]|\s*[=+\-@])/.test(text) && !/^-?\d+(\.\d+)?$/.test(text);
  const quoted = cells.map((text) => `"${isFormula(text) ? "'" : ""}${text.replaceAll('"', '""')}"`);
  return `${quoted.join(",")}\r\n`;
}

// A table's CSV holds the rows that are shown, in their order. This must run before the table is first sorted.
function followTable(link) {
  const table = all("table").find((each) => each.dataset.table === link.dataset.of);
  const rows = () => all("tbody tr:not(.block)", table);
  const [headers, ...lines] = JSON.parse(link.dataset.lines);
  const lineOf = new Map(rows().map((row, at) => [row, lines[at]]));
  const update = () => offerCsv(link, [headers, ...rows().filter((row) => !row.hidden).map((row) => lineOf.get(row))]);
  new MutationObserver(update).observe(table, { subtree: true, childList: true, attributeFilter: ["hidden"] });
}

// The page's answer, for the rows that a search leaves. A row that can lead has a sentence of its own.
function headlineOf(found, rows) {
  const ranked = found.filter((row) => row.dataset.headline);
  return [
    `The search matches ${found.length} of ${rows.length} models.`,
    ranked[0]?.dataset.headline,
    ranked.length > 1 && "It comes first among them, but that lead is not tested here.",
  ].filter(Boolean).join(" ");
}

// This must run before the table is first sorted, so that `rows` has the best run first.
// As on the live board: case, spaces and hyphens do not count, and words are first tried joined.
function searchable(box, table) {
  const letters = (text) => text.toLowerCase().replace(/[\s_\-–/:]/g, "");
  const rows = all("tbody tr:not(.block)", table);
  const nameOf = (row) => letters(row.querySelector(".name a").textContent);
  const heading = table.querySelector("tr.block");
  const partial = all("tr.block ~ tr", table);
  const nothing = Object.assign(document.createElement("p"), { className: "warning", role: "status" });
  nothing.textContent = "No model matches the search on this benchmark.";
  table.after(nothing);
  const answer = document.querySelector(".answer");
  const withoutSearch = answer?.textContent;

  function search() {
    const joined = letters(box.value);
    const matchesJoined = rows.some((row) => nameOf(row).includes(joined));
    const words = matchesJoined ? [joined] : box.value.split(/\s+/).map(letters);
    for (const row of rows) row.hidden = !words.every((word) => nameOf(row).includes(word));
    if (heading) heading.hidden = partial.every((row) => row.hidden);
    const found = rows.filter((row) => !row.hidden);
    nothing.hidden = found.length > 0;
    if (answer) answer.textContent = found.length === rows.length ? withoutSearch : headlineOf(found, rows);
  }

  box.value = parameter("search");
  box.parentElement.hidden = false;
  box.addEventListener("input", () => {
    choose({ search: box.value.trim() });
    search();
  });
  search();
}

// Plotly is larger than all the rest, so it loads when a chart first comes into view.
const PLOTLY = document.currentScript.dataset.plotly;
async function draw(chart) {
  const [{ data, layout }] = await Promise.all([load(chart.dataset.chart), load(PLOTLY)]);
  const { color, backgroundColor, fontFamily } = getComputedStyle(document.body);
  const axis = { automargin: true, gridcolor: "rgba(128,128,128,0.2)", zerolinecolor: "rgba(128,128,128,0.6)" };
  const theme = {
    font: { color, family: fontFamily }, paper_bgcolor: backgroundColor, plot_bgcolor: backgroundColor,
    xaxis: axis, yaxis: axis,
  };
  await Plotly.newPlot(chart, data, { ...layout, template: { layout: theme } }, {
    responsive: true, displaylogo: false, modeBarButtons: [["toImage"]],
    toImageButtonOptions: { format: "svg", filename: chart.dataset.name },
  });
  chart.on("plotly_click", ({ points }) => {
    const target = points[0]?.customdata;
    if (typeof target === "string" && target.startsWith("./")) location.assign(target);
  });
}

const inView = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    inView.unobserve(target);
    draw(target).catch((error) => (target.textContent = error.message));
  }
}, { rootMargin: "300px" });

all("a[data-lines]").forEach(followTable);
const leaderboard = document.querySelector(".leaderboard");
if (leaderboard) searchable(document.getElementById("search"), leaderboard);
all("table").forEach(sortable);
all("[data-chart]").forEach((chart) => inView.observe(chart));

function closeMenus(except) {
  for (const menu of all("details.menu[open]")) {
    if (menu !== except) menu.open = false;
  }
}

document.addEventListener("click", (event) => closeMenus(event.target.closest("details.menu")));
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.target.closest("details.menu")?.querySelector("summary").focus();
  closeMenus();
});
