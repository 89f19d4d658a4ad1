"use strict";

const FIRST_ROWS = 25;
const MORE_ROWS = 500;
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** A table that sorts and filters. Only some rows are shown at a time, which keeps thousands of them quick. */
class Listing {
  constructor(section) {
    this.section = section;
    this.body = section.querySelector("tbody");
    this.rows = [...this.body.rows];
    this.search = section.querySelector("input[type=search]");
    this.more = section.querySelector(".more");
    this.search?.addEventListener("input", () => this.filter());
    this.more.addEventListener("click", () => this.show(this.limit + MORE_ROWS));
    for (const button of section.querySelectorAll("th button")) {
      button.parentElement.addEventListener("click", () => this.sort(button.parentElement));
    }
    this.filter();
  }

  sort(header) {
    const numeric = header.classList.contains("number");
    const ascending = header.ariaSort ? header.ariaSort === "descending" : !numeric || header.textContent === "Rank";
    for (const other of header.parentElement.cells) other.ariaSort = null;
    header.ariaSort = ascending ? "ascending" : "descending";
    const values = new Map(this.rows.map((row) => [row, row.cells[header.cellIndex].textContent]));
    const compare = numeric ? (a, b) => a - b : byName;
    this.rows.sort((a, b) => compare(values.get(a), values.get(b)) * (ascending ? 1 : -1));
    this.filter();
  }

  /** Reasons name other sites, so they are not searched. */
  filter() {
    const words = folded(this.search?.value ?? "").split(/\s+/).filter(Boolean);
    const text = (row) => [...row.querySelectorAll("td:not(.reason, .number)")].map((cell) => cell.textContent).join(" ");
    this.matches = this.rows.filter((row) => words.every((word) => (row.words ??= folded(text(row))).includes(word)));
    this.show(FIRST_ROWS);
  }

  show(limit) {
    this.limit = limit;
    const shown = this.matches.slice(0, limit);
    for (const row of shown) row.hidden = false;
    this.body.replaceChildren(...shown);
    const rest = this.matches.length - shown.length;
    this.more.hidden = rest === 0;
    this.more.textContent = rest > MORE_ROWS ? `Show ${MORE_ROWS} more of ${rest.toLocaleString()}` : `Show ${rest} more`;
    const count = this.matches.length === this.rows.length ? [this.rows] : [this.matches, this.rows];
    this.section.querySelector("h2 span").textContent = count.map((rows) => rows.length.toLocaleString()).join(" of ");
  }

  reveal(name) {
    if (!this.rows.some((row) => row.dataset.node === name)) return;
    this.search.value = name;
    this.filter();
    this.section.scrollIntoView();
  }
}

const listings = [...document.querySelectorAll(".listing:has(tbody)")].map((section) => new Listing(section));

document.querySelector("#map svg").addEventListener("click", ({ target }) => {
  if (target.tagName === "circle") listings.forEach((listing) => listing.reveal(target.textContent));
});

const curation = document.querySelector("#curation");
const changes = new Map(); // each name, and include or exclude

document.addEventListener("change", ({ target }) => {
  if (target.type !== "checkbox") return;
  const row = target.closest("tr");
  const changed = row.classList.toggle("changed", target.checked !== target.defaultChecked);
  if (changed) changes.set(row.dataset.node, target.checked ? "include" : "exclude");
  else changes.delete(row.dataset.node);
  curation.hidden = changes.size === 0;
  document.querySelector("#changes").textContent = `${changes.size} ${changes.size === 1 ? "change" : "changes"}`;
});

/** The ticks, after the rows of the curation that this cut was made with. */
function curationRows() {
  const { include, exclude, merge, split } = JSON.parse(curation.dataset.earlier);
  const ticks = new Map([...include.map((name) => [name, "include"]), ...exclude.map((name) => [name, "exclude"]), ...changes]);
  return [
    ["site", "action", "into"],
    ...Object.entries(merge).map(([name, into]) => [name, "merge", into]),
    ...split.map((name) => [name, "split", ""]),
    ...[...ticks].map(([name, action]) => [name, action, ""]),
  ];
}

document.querySelector("#save")?.addEventListener("click", () => {
  // As a URL, a name that starts like a formula is text to a spreadsheet and still the same site to webcomm.
  const cell = (text) => `"${text.replace(/^(?=[=+\-@])/, "http://").replaceAll('"', '""')}"`;
  const lines = curationRows().map((row) => `${row.map(cell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "curation.csv" }).click();
});
