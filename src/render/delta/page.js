
const byId = (id) => document.getElementById(id);
const files = Array.from(document.querySelectorAll(".file"), (element) => ({
  element,
  path: element.querySelector(".path").textContent.toLowerCase(),
}));

function applyFilter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  // Someone who asks for a path wants it even if it is wholly folded.
  const showFolded = words.length > 0 || byId("folded")?.checked;
  for (const { element, path } of files) {
    element.hidden = !words.every((word) => path.includes(word)) || (!showFolded && element.classList.contains("folded"));
  }
  byId("count").textContent = `${files.filter(({ element }) => !element.hidden).length} of ${files.length}`;
}

function setOpen(open) {
  for (const { element } of files) {
    if (!element.hidden) element.open = open;
  }
}

if (files.length > 0) {
  byId("tools").addEventListener("input", applyFilter);
  byId("expand").addEventListener("click", () => setOpen(true));
  byId("collapse").addEventListener("click", () => setOpen(false));
  applyFilter();
}
