// Addresses, and the reader's place. Each entry of the history has its own, so Back and a reload restore it.

const CHECKBOXES = ["unread", "folded", "minor"];
const missingLineNote = Object.assign(document.createElement("p"), { className: "note" });
// While this is above zero the script is moving the reader, and the place is not worth saving.
let moves = 0;

const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));

async function moving(move) {
  moves += 1;
  try {
    await move();
  } finally {
    moves -= 1;
  }
  savePlace();
}

// Files get their true heights only once they are in view, so one scroll does not land exactly.
async function settle(element, scroll) {
  element.closest(".file, #worklist > li")?.classList.add("laid-out");
  for (let frame = 0; frame < 3; frame += 1) {
    scroll();
    await nextFrame();
  }
  scroll();
}

// What is out of view has only an estimated height, so the place is kept from the last element that starts above it.
function topmostElement() {
  const top = Math.min(byId("tools").getBoundingClientRect().bottom + 5, innerHeight - 1);
  const file = document.elementFromPoint(innerWidth / 2, top)?.closest(".file");
  const startsAbove = (element) => !element.hidden && element.getBoundingClientRect().top <= top;
  return file ?? all("#worklist > li, #packages, .package").findLast(startsAbove);
}

// The collapsed lists and repeated edits have no ids, so they go by their position in their package or page.
const listsIn = (parent) => all("details.more, details.edit", parent ?? document);

function nameOfDetails(element) {
  const parent = element.closest(".package");
  return element.id || [parent?.id, listsIn(parent).indexOf(element)];
}

function detailsNamed(name) {
  return Array.isArray(name) ? listsIn(byId(name[0]))[name[1]] : byId(name);
}

function savePlace() {
  if (moves > 0) return;
  const anchor = topmostElement() ?? byId("top");
  const state = {
    words: byId("filter").value,
    checked: CHECKBOXES.filter(isChecked),
    opened: all("details[open]").map(nameOfDetails),
    openedByFilter: Array.from(openedByFilter, (element) => element.id),
    anchor: anchor.id,
    top: anchor.getBoundingClientRect().top,
  };
  history.replaceState(state, "");
}

async function restorePlace(state) {
  byId("filter").value = state.words;
  for (const id of CHECKBOXES.filter(byId)) byId(id).checked = state.checked.includes(id);
  applyFilter();
  openedByFilter = new Set(state.openedByFilter.map(byId).filter(Boolean));
  const named = () => state.opened.map(detailsNamed).filter(Boolean);
  // What is inside a package exists only once that is open, so this takes two rounds.
  await Promise.all(named().map(openDetails));
  const opened = new Set(named());
  for (const element of all("details[open]")) element.open = opened.has(element);
  await Promise.all(Array.from(opened, openDetails));
  // A closed file may not have its lines yet.
  const isClosed = byId(idOf(location.hash))?.matches(".file:not([open])");
  highlight(isClosed ? null : targetOf(location.hash));
  const anchor = byId(state.anchor) ?? byId("top");
  await settle(anchor, () => scrollBy(0, anchor.getBoundingClientRect().top - state.top));
}

// A line that the diff lacks is stood in for by a note at the place where it would be.
function targetOf(hash) {
  missingLineNote.remove();
  const element = byId(idOf(hash));
  const [, side, number] = /^#f\d+([LR])(\d+)$/.exec(hash) ?? [];
  if (!element || !side) return element;
  const key = side === "L" ? "o" : "n";
  const lines = all(`[data-${key}]`, element);
  const line = lines.find((it) => it.dataset[key] === number);
  if (line) return line;

  missingLineNote.textContent = `Line ${number} of the ${side === "L" ? "old" : "new"} file is not in this diff.`;
  const lineBefore = lines.findLast((it) => Number(it.dataset[key]) < Number(number));
  (lineBefore ?? element.firstElementChild).after(missingLineNote);
  return missingLineNote;
}

function highlight(target) {
  if (target !== missingLineNote) missingLineNote.remove();
  document.querySelector(".target")?.classList.remove("target");
  target?.classList.add("target");
}

async function reveal(hash) {
  const item = itemsById.get(idOf(hash));
  if (item) unhide(item);
  const section = item?.parent ?? item?.element;
  if (section?.matches(".package")) {
    // The reader has now chosen this package, so clearing the filter leaves it open.
    openedByFilter.delete(section);
    await openDetails(section);
  }
  const element = byId(idOf(hash));
  if (!element) return;
  if (element.matches("details")) await openDetails(element);
  const target = targetOf(hash);
  highlight(target);
  // The next Tab goes on from here.
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  await settle(target, () => target.scrollIntoView());
}

function addHistoryEntry(hash) {
  savePlace();
  if (hash !== location.hash) history.pushState(null, "", hash);
}

// An entry of the history that has no state is a new one.
function followHistory() {
  return moving(() => (history.state ? restorePlace(history.state) : reveal(location.hash)));
}

