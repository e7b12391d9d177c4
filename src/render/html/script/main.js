// What the reader's clicks and keys do.

const SAVE_DELAY_MS = 200;
let saveTimer = 0;

function savePlaceSoon() {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(savePlace, SAVE_DELAY_MS);
}

// Resolves when the content is there.
async function openDetails(details) {
  details.open = true;
  await unpack(details);
  if (!details.matches(".package")) return;
  showRows(itemsById.get(details.id).files);
  await Promise.all(all(".file[open]", details).map(unpack));
}

function keepInView(element) {
  const hiddenPart = byId("tools").getBoundingClientRect().bottom - element.getBoundingClientRect().top;
  if (hiddenPart > 0) scrollBy(0, -hiddenPart);
}

function markChanged({ element }) {
  keepInView(element);
  if (isChecked("unread")) applyFilter();
  showProgress();
  savePlace();
}

function readChanged(file) {
  if (file.element.matches("details")) file.element.open = !file.isMarked;
  markChanged(file);
}

function markChangedInAnotherTab({ key, newValue }) {
  const marked = [...alerts, ...files].filter((item) => item.key === key);
  for (const item of marked) setMarked(item, newValue !== null);
  if (marked.length > 0) applyFilter();
}

// This opens the files of the open packages, or else the packages. All files of a large review would be too much.
function expand() {
  const shownPackages = all(".package:not([hidden])");
  const hasOpenPackage = shownPackages.some((it) => it.open);
  const closedFiles = all(":is(#files, .package[open] > .content) > details.file:not([hidden])");
  (packages.length === 0 || hasOpenPackage ? closedFiles : shownPackages).forEach(openDetails);
}

function collapse() {
  const openFiles = all(".file[open]").filter((it) => it.checkVisibility());
  for (const element of openFiles.length > 0 ? openFiles : all(".package[open]")) element.open = false;
  keepInView(openFiles[0]?.closest(".package") ?? byId("files"));
}

function clicked(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const link = event.target.closest("a[href^='#']");
  if (link) {
    event.preventDefault();
    addHistoryEntry(link.hash);
    moving(() => reveal(link.hash));
  }
  const line = event.target.closest(".hunks p[id]");
  const numbersEnd = line && line.getBoundingClientRect().left + parseFloat(getComputedStyle(line).paddingLeft);
  if (line && event.clientX < numbersEnd) {
    addHistoryEntry(`#${line.id}`);
    highlight(line);
    savePlace();
  }
}

function keyPressed(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === byId("filter")) return;
  event.preventDefault();
  byId("filter").focus({ preventScroll: true });
  byId("filter").select();
}

function toggled({ target }) {
  if (target.open) openDetails(target);
  if (byId("tools")) savePlaceSoon();
}

function filterChanged() {
  applyFilter();
  // The results start under the toolbar.
  const top = byId("files").getBoundingClientRect().top;
  if (top < 0 || packages.length === 0) scrollBy(0, top);
  savePlace();
}

function measureTools() {
  document.documentElement.style.setProperty("--tools", `${byId("tools").offsetHeight}px`);
}

function start() {
  for (const alert of alerts) {
    shareTags(alert);
    addCheckbox(alert, alert.element, markChanged);
    unpack(alert.element.firstElementChild);
  }
  applyFilter();
  all("details[open]").forEach(openDetails);
  measureTools();

  byId("tools").addEventListener("input", filterChanged);
  byId("minor")?.addEventListener("input", () => {
    applyFilter();
    savePlace();
  });
  byId("expand").addEventListener("click", expand);
  byId("collapse").addEventListener("click", collapse);
  document.addEventListener("keydown", keyPressed);
  document.addEventListener("click", clicked);
  document.addEventListener("scroll", savePlaceSoon);
  new ResizeObserver(measureTools).observe(byId("tools"));
  history.scrollRestoration = "manual";
  window.addEventListener("popstate", followHistory);
  window.addEventListener("storage", markChangedInAnotherTab);
  window.addEventListener("beforeunload", savePlace);
  followHistory();
}

// A page without files may still have lists to open.
document.addEventListener("toggle", toggled, { capture: true });
if (byId("tools")) start();
