// Stored content is unpacked when it is first shown. hunks.rs describes the short form of hunks.

const LINE_KINDS = {
  "|": { className: "", hasOld: true, hasNew: true },
  "*": { className: "highlighted", hasOld: true, hasNew: true },
  "-": { className: "d", hasOld: true, hasNew: false },
  "+": { className: "a", hasOld: false, hasNew: true },
  "~": { className: "f", hasOld: false, hasNew: true },
};
const unpacking = new WeakMap();

function inflate(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Response(stream).text();
}

// The text of each line is escaped already. Lines get ids only in a file.
function hunksToHtml(text, fileId) {
  const parts = [];
  const usedIds = new Set();
  let [oldNumber, newNumber] = [0, 0];
  for (const line of text.split("\n")) {
    const [marker, rest] = [line[0], line.slice(1)];
    const kind = LINE_KINDS[marker];
    if (marker === "@") parts.push(`<h3>${rest}</h3>`);
    if (marker === "=") [oldNumber, newNumber] = rest.split(",").map(Number);
    if (marker === "\\") parts.push(`<p class=dim>${line}</p>`);
    if (marker === "!") parts.push(`<p class=note>${rest}</p>`);
    if (!kind) continue;

    const id = kind.hasNew ? `${fileId}R${newNumber}` : `${fileId}L${oldNumber}`;
    let attributes = kind.className && ` class=${kind.className}`;
    // The sample of a repeated edit may show lines that a hunk has too.
    if (fileId && !usedIds.has(id)) attributes += ` id=${id}`;
    usedIds.add(id);
    if (kind.hasOld) attributes += ` data-o=${oldNumber++}`;
    if (kind.hasNew) attributes += ` data-n=${newNumber++}`;
    parts.push(`<p${attributes}>${rest}</p>`);
  }
  return parts.join("");
}

async function unpackOnce(stored) {
  const text = stored.dataset.deflated ? await inflate(stored.dataset.deflated) : stored.innerHTML;
  stored.innerHTML = stored.matches(".hunks") ? hunksToHtml(text, stored.closest(".file")?.id) : text;
  delete stored.dataset.deflated;
  stored.classList.remove("stored");
}

// Resolves when the content of an element is there.
function unpack(parent) {
  const stored = parent.querySelector(":scope > .stored");
  if (stored && !unpacking.has(stored)) unpacking.set(stored, unpackOnce(stored));
  return stored && unpacking.get(stored);
}

