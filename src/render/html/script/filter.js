// The filter, which hides alerts, packages and files.

// The filter opens only so many packages and files, since laying out more would delay typing.
const MOST_OPENED_PACKAGES = 2;
const MOST_OPENED_FILES = 100;
const LARGE_PACKAGE = 200;
const knownTags = new Set(["risk", "breaking", "info", ...all("[data-tags]").flatMap((it) => searchable(it).tags)]);
// The lists of a review about what was accepted or not examined.
const otherLists = all("#files > section:has(li)");
let openedByFilter = new Set();
let lastFilter = "";

// A word is a part of the text. With a star, which stands for anything, it is the end of the text.
function hasWord(text, word) {
  if (!word.includes("*")) return text.includes(word);
  const parts = word.split("*");
  const last = parts.pop();
  let position = 0;
  for (const part of parts) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.endsWith(last) && text.length - last.length >= position;
}

function readQuery() {
  const typed = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const isTag = (word) => packages.length > 0 && knownTags.has(word);
  return { words: typed.filter((it) => !isTag(it)), tags: typed.filter(isTag), isEmpty: typed.length === 0 };
}

function matches(item, query) {
  const hasAllWords = (text) => query.words.every((word) => hasWord(text, word));
  return query.tags.every((tag) => item.tags.includes(tag)) && item.texts.some(hasAllWords);
}

// Setting the attribute again would make the browser redo its layout.
function show(element, isShown) {
  if (element.hidden === isShown) element.hidden = !isShown;
}

function filterFiles(query) {
  const [showsFolded, hidesRead] = [isChecked("folded"), isChecked("unread")];
  let [shown, folded] = [0, 0];
  for (const file of files) {
    const isWanted = matches(file, query) && !(hidesRead && file.isMarked);
    file.isShown = isWanted && (showsFolded || !file.isFolded);
    shown += file.isShown;
    folded += isWanted && !file.isShown;
  }
  const others = !query.isEmpty && folded > 0 ? `, and ${grouped(folded)} with only repeated edits` : "";
  setText(byId("count"), query.isEmpty ? "" : `${grouped(shown)} of ${grouped(files.length)} files${others}`);
}

// The rows of a closed package are brought up to date only when it opens.
function showRows(someFiles) {
  for (const file of someFiles) {
    file.element ??= byId(file.id);
    if (!file.element) return;
    show(file.element, file.isShown);
    if (file.isShown) addControls(file);
  }
}

function filterAlerts(query) {
  const showsMinor = isChecked("minor") || !query.isEmpty;
  for (const alert of alerts) {
    const isLeftOut = (alert.isMinor && !showsMinor) || (alert.isMarked && isChecked("unread"));
    alert.isShown = matches(alert, query) && !isLeftOut;
    show(alert.element, alert.isShown);
  }
  for (const list of otherLists) {
    const entries = all("li", list);
    for (const entry of entries) show(entry, matches(searchable(entry), query));
    show(list, entries.some((entry) => !entry.hidden));
  }
}

function filterPackages(query) {
  for (const item of packages) {
    const shownFiles = item.files.filter((file) => file.isShown).length;
    const isNamed = matches(item, query);
    item.isShown = shownFiles > 0 || (isNamed && (item.files.length === 0 || !isChecked("unread")));
    item.matchCount = query.isEmpty ? null : shownFiles;
    show(item.element, item.isShown);
    show(item.row, item.isShown);
    item.element.classList.toggle("only-files", !isNamed);
  }
}

// A large package is opened only if no other matches, and only for a few of its files.
function packagesToOpen() {
  const matching = packages.filter((item) => item.isShown && item.matchCount !== null);
  const toOpen = new Set();
  let room = MOST_OPENED_FILES;
  for (const { element, files, matchCount } of matching) {
    const isWorthIt = matching.length === 1 || files.length <= LARGE_PACKAGE;
    if (isWorthIt && matchCount <= room && toOpen.size < MOST_OPENED_PACKAGES) {
      toOpen.add(element);
      room -= matchCount;
    }
  }
  return toOpen;
}

// This leaves alone the packages that the reader has opened.
function openOnly(toOpen) {
  for (const element of openedByFilter) {
    if (!toOpen.has(element)) element.open = false;
  }
  openedByFilter = new Set([...toOpen].filter((element) => !element.open || openedByFilter.has(element)));
  for (const element of openedByFilter) openDetails(element);
}

function applyFilter() {
  const query = readQuery();
  filterFiles(query);
  filterAlerts(query);
  filterPackages(query);
  // Only new words open and close packages, so that a checkbox does not undo what the reader has done.
  if (byId("filter").value !== lastFilter) openOnly(packagesToOpen());
  lastFilter = byId("filter").value;
  showRows(packages.length > 0 ? packages.flatMap((it) => (it.element.open ? it.files : [])) : files);
  showProgress();
}

// A link wins over the filter, which gives way step by step until the item shows.
function unhide(item) {
  const steps = [
    () => item.isFolded && (byId("folded").checked = true),
    () => (byId("unread").checked = false),
    () => (byId("filter").value = ""),
    () => item.isMinor && (byId("minor").checked = true),
  ];
  for (const step of steps) {
    if (item.isShown) return;
    step();
    applyFilter();
  }
}

