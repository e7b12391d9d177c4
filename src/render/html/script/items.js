// The page's packages, files and alerts, and the marks that the reader sets on them.

const byId = (id) => document.getElementById(id);
const all = (selector, parent = document) => Array.from(parent.querySelectorAll(selector));
const isChecked = (id) => byId(id)?.checked ?? false;
const grouped = new Intl.NumberFormat("en-US").format;

// Where the browser keeps no storage, marks last as long as the page.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function markable(label, digest) {
  const key = `truewheel-${label.toLowerCase()}:${digest}`;
  return { label, key, isMarked: withStorage((storage) => storage.getItem(key)) !== null };
}

// What the filter finds an entry of a list by.
function searchable({ dataset }) {
  return { texts: [(dataset.words ?? "").toLowerCase()], tags: dataset.tags?.split(" ") ?? [] };
}

// A file has no element until its package is unpacked, so it is read from the index that files.rs writes.
function filesIn(parent, packageName) {
  const lines = parent?.querySelector(":scope > .index")?.textContent.split("\n").slice(0, -1) ?? [];
  return lines.map((line) => {
    const [id, digest, isFolded, ...paths] = line.split("\t");
    return {
      id,
      parent,
      ...markable("Read", digest),
      texts: paths.map((path) => `${packageName} ${path}`.toLowerCase()),
      // These are the ids and groups of the alerts that link to the file.
      tags: [],
      isFolded: isFolded === "1",
    };
  });
}

const tableRows = all(".packages tr").slice(1);
const packages = all(".package").map((element, position) => ({
  id: element.id,
  element,
  texts: [element.dataset.name],
  tags: [],
  row: tableRows[position],
  files: filesIn(element, element.dataset.name),
}));
const files = packages.length > 0 ? packages.flatMap((it) => it.files) : filesIn(byId("files"), "");
const alerts = all("#worklist > li").map((element) => ({
  id: element.id,
  element,
  ...markable("Done", element.dataset.key),
  ...searchable(element),
  isMinor: element.classList.contains("minor"),
}));
const itemsById = new Map([...packages, ...files, ...alerts].map((item) => [item.id, item]));

// An address such as `#f3R12` gives the id of its file.
const idOf = (hash) => hash.slice(1).replace(/^(f\d+)[LR]\d+$/, "$1");

function shareTags(alert) {
  for (const link of all("a", alert.element)) itemsById.get(idOf(link.hash))?.tags.push(...alert.tags);
}

// A file that was never shown has no checkbox yet.
function setMarked(item, isMarked) {
  item.isMarked = isMarked;
  if (!item.checkbox) return;
  item.checkbox.checked = isMarked;
  item.element.classList.toggle("marked", isMarked);
}

// The script makes the checkboxes, so none can be ticked before its mark is known.
function addCheckbox(item, parent, onChange) {
  item.checkbox = Object.assign(document.createElement("input"), { type: "checkbox" });
  item.checkbox.addEventListener("change", () => {
    setMarked(item, item.checkbox.checked);
    withStorage((storage) => (item.isMarked ? storage.setItem(item.key, "1") : storage.removeItem(item.key)));
    onChange(item);
  });
  const label = Object.assign(document.createElement("label"), { className: "read" });
  label.append(item.checkbox, ` ${item.label}`);
  parent.append(label);
  setMarked(item, item.isMarked);
}

// A file gets its controls when it is first shown, since a page may have very many.
function addControls(file) {
  if (file.checkbox) return;
  if (file.isMarked) file.element.removeAttribute("open");
  const head = file.element.firstElementChild;
  const link = { href: `#${file.id}`, ariaLabel: "Link to this file", textContent: "#" };
  head.append(Object.assign(document.createElement("a"), link));
  addCheckbox(file, head, readChanged);
}

function progressOf(someFiles) {
  const counted = isChecked("folded") ? someFiles : someFiles.filter((file) => !file.isFolded);
  const read = counted.filter((file) => file.isMarked);
  return counted.length > 0 ? `${grouped(read.length)} of ${grouped(counted.length)} read` : "";
}

function setText(element, text) {
  if (element && element.textContent !== text) element.textContent = text;
}

function showProgress() {
  setText(byId("read"), progressOf(files));
  for (const { element, row, files, matchCount } of packages) {
    const progress = progressOf(files);
    const matching = matchCount && matchCount < files.length ? `, ${grouped(matchCount)} matching` : "";
    setText(element.firstElementChild.querySelector("output"), progress + matching);
    setText(row.querySelector("output"), progress);
  }
  const counted = alerts.filter((alert) => !alert.isMinor || isChecked("minor"));
  const left = counted.filter((alert) => !alert.isMarked);
  setText(byId("left"), counted.length > 0 ? `${grouped(left.length)} of ${grouped(counted.length)} left` : "");
}

