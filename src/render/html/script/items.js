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

function markable(element, label) {
  const key = `truewheel-${label.toLowerCase()}:${element.dataset.key}`;
  return { element, label, key, isMarked: withStorage((storage) => storage.getItem(key)) !== null };
}

// What the filter finds an entry of a list by.
function searchable({ dataset }) {
  return { texts: [(dataset.words ?? "").toLowerCase()], tags: dataset.tags?.split(" ") ?? [] };
}

function fileOf(element, packageName) {
  const paths = [element.dataset.path, element.dataset.oldPath].filter(Boolean);
  return {
    ...markable(element, "Read"),
    texts: paths.map((path) => `${packageName} ${path}`.toLowerCase()),
    // These are the ids and groups of the alerts that link to the file.
    tags: [],
    isFolded: element.classList.contains("folded"),
  };
}

const tableRows = all(".packages tr").slice(1);
const packages = all(".package").map((element, position) => ({
  element,
  texts: [element.dataset.name],
  tags: [],
  row: tableRows[position],
  files: all(".file", element).map((file) => fileOf(file, element.dataset.name)),
}));
const files = packages.length > 0 ? packages.flatMap((it) => it.files) : all(".file").map((it) => fileOf(it, ""));
const alerts = all("#worklist > li").map((element) => ({
  ...markable(element, "Done"),
  ...searchable(element),
  isMinor: element.classList.contains("minor"),
}));
const itemsByElement = new Map([...packages, ...files, ...alerts].map((item) => [item.element, item]));

// The file of an address such as `#f3R12`, or else the element with that id.
const elementOf = (hash) => byId(hash.slice(1).replace(/^(f\d+)[LR]\d+$/, "$1"));

function shareTags(alert) {
  for (const link of all("a", alert.element)) {
    itemsByElement.get(elementOf(link.hash))?.tags.push(...alert.tags);
  }
}

// The script makes the checkboxes, so none can be ticked before its mark is known.
function addCheckbox(item, parent, onChange) {
  const checkbox = Object.assign(document.createElement("input"), { type: "checkbox", checked: item.isMarked });
  checkbox.addEventListener("change", () => {
    item.isMarked = checkbox.checked;
    withStorage((storage) => (item.isMarked ? storage.setItem(item.key, "1") : storage.removeItem(item.key)));
    onChange(item);
  });
  const label = Object.assign(document.createElement("label"), { className: "read" });
  label.append(checkbox, ` ${item.label}`);
  parent.append(label);
}

// A package's files get their controls when it is first opened, since a page may have very many.
function addControls(file, onChange) {
  if (file.hasControls) return;
  file.hasControls = true;
  const head = file.element.firstElementChild;
  const link = { href: `#${file.element.id}`, ariaLabel: "Link to this file", textContent: "#" };
  head.append(Object.assign(document.createElement("a"), link));
  addCheckbox(file, head, onChange);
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
  const counted = alerts.filter((alert) => !alert.isMinor || isChecked("minor") || !alert.element.hidden);
  const left = counted.filter((alert) => !alert.isMarked);
  setText(byId("left"), counted.length > 0 ? `${grouped(left.length)} of ${grouped(counted.length)} left` : "");
}

