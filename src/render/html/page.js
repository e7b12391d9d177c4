
const byId = (id) => document.getElementById(id);
const files = Array.from(document.querySelectorAll(".file"), (element) => ({
  element,
  // In a review, the filter also finds a file by its package's name.
  paths: [element.dataset.path, element.dataset.oldPath]
    .filter(Boolean)
    .map((path) => `${element.closest(".package")?.dataset.name ?? ""} ${path}`.toLowerCase()),
  isFolded: element.classList.contains("folded"),
  mark: element.querySelector(".read input"),
  markKey: `truewheel-read:${element.dataset.key}`,
}));
const showsFolded = () => byId("folded")?.checked ?? false;

// The filter.

// A word is a part of the path. With a star, which stands for any text, it is the end of the path.
function matches(path, word) {
  if (!word.includes("*")) return path.includes(word);
  const parts = word.split("*");
  const last = parts.pop();
  let position = 0;
  for (const part of parts) {
    const found = path.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return path.endsWith(last) && path.length - last.length >= position;
}

function applyFilter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  let shown = 0;
  let matching = 0;
  for (const { element, paths, isFolded } of files) {
    const isMatch = paths.some((path) => words.every((word) => matches(path, word)));
    element.hidden = !isMatch || (isFolded && !showsFolded());
    matching += isMatch;
    shown += !element.hidden;
  }
  byId("files").classList.toggle("filtered", words.length > 0);
  for (const section of document.querySelectorAll(".package")) {
    section.hidden = words.length > 0 && !section.querySelector(".file:not([hidden])");
    if (words.length > 0) section.open = true;
  }
  const others = words.length > 0 && matching > shown ? `, and ${matching - shown} with only repeated edits` : "";
  byId("count").textContent = `${shown} of ${files.length} shown${others}`;
  countRead();
}

// Each entry of the history has its own filter, so Back and a reload bring it back.
function saveFilter() {
  history.replaceState({ words: byId("filter").value, showsFolded: showsFolded() }, "");
}

function restoreFilter() {
  if (history.state) {
    byId("filter").value = history.state.words;
    if (byId("folded")) byId("folded").checked = history.state.showsFolded;
  }
  applyFilter();
}

// The read marks. Where the browser keeps no storage, they last as long as the page.

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function countRead() {
  const counted = files.filter(({ isFolded }) => !isFolded || showsFolded());
  byId("read").textContent = `${counted.filter(({ mark }) => mark.checked).length} of ${counted.length} read`;
}

function markChanged({ element, mark, markKey }) {
  withStorage((storage) => (mark.checked ? storage.setItem(markKey, "1") : storage.removeItem(markKey)));
  element.open = !mark.checked;
  keepInView(element);
  countRead();
}

// Addresses.

// A line that both sides have goes by its new number, and is found by its old one too.
function targetOf(hash) {
  const [, file, oldNumber] = /^#(f\d+)L(\d+)$/.exec(hash) ?? [];
  return byId(hash.slice(1)) ?? byId(file)?.querySelector(`[data-o="${oldNumber}"]`);
}

// A link wins over the filter.
function unhide(file) {
  if (file.classList.contains("folded")) byId("folded").checked = true;
  applyFilter();
  if (file.hidden) byId("filter").value = "";
  applyFilter();
}

function reveal(hash, overridesFilter) {
  const target = targetOf(hash);
  const file = target?.closest(".file, .package");
  if (!file) return;
  if (file.hidden && overridesFilter) unhide(file);
  if (file.hidden) return;
  file.open = true;
  file.closest(".package")?.setAttribute("open", "");
  target.scrollIntoView();
  // The rows around it get their true heights only once they are in view.
  requestAnimationFrame(() => requestAnimationFrame(() => target.scrollIntoView()));
}

function clicked(event) {
  const link = event.target.closest("a");
  if (link && link.hash === location.hash) reveal(link.hash, true);
  const line = event.target.closest(".hunks p[id]");
  const isOnNumbers = line && event.clientX - line.getBoundingClientRect().left < parseFloat(getComputedStyle(line).paddingLeft);
  if (isOnNumbers) {
    const { scrollY } = window;
    location.hash = line.id;
    // The line is in view already, and stays where it is.
    saveFilter();
    window.scrollTo(0, scrollY);
  }
}

// The toolbar.

function keepInView(element) {
  const hiddenPart = byId("tools").getBoundingClientRect().bottom - element.getBoundingClientRect().top;
  if (hiddenPart > 0) window.scrollBy(0, -hiddenPart);
}

function setOpen(open) {
  for (const { element } of files) {
    if (!element.hidden) element.open = open;
  }
  if (!open) byId("files").scrollIntoView();
}

function keyPressed(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === byId("filter")) return;
  event.preventDefault();
  byId("filter").select();
  byId("filter").focus();
}

function measureTools() {
  document.documentElement.style.setProperty("--tools", `${byId("tools").offsetHeight}px`);
}

function start() {
  for (const file of files) {
    file.mark.checked = withStorage((storage) => storage.getItem(file.markKey)) !== null;
    if (file.mark.checked) file.element.open = false;
    file.mark.addEventListener("change", () => markChanged(file));
  }
  byId("tools").addEventListener("input", () => {
    applyFilter();
    saveFilter();
    byId("files").scrollIntoView();
  });
  byId("expand").addEventListener("click", () => setOpen(true));
  byId("collapse").addEventListener("click", () => setOpen(false));
  byId("files").addEventListener("focusin", ({ target }) => target.closest(".file") && keepInView(target));
  document.addEventListener("keydown", keyPressed);
  document.addEventListener("click", clicked);
  new ResizeObserver(measureTools).observe(byId("tools"));

  // An entry without a state is a new one. Going back to an old one, the browser scrolls.
  window.addEventListener("popstate", restoreFilter);
  window.addEventListener("hashchange", () => {
    if (!history.state) reveal(location.hash, true);
    saveFilter();
  });
  restoreFilter();
  measureTools();
  reveal(location.hash, !history.state);
  saveFilter();
}

if (files.length > 0) start();
