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
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let position = 0; position < bytes.length; position += 1) bytes[position] = binary.charCodeAt(position);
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
  const { deflated } = stored.dataset;
  const inflated = deflated && (await inflate(deflated));
  if (stored.matches(".hunks")) {
    stored.innerHTML = hunksToHtml(inflated ?? stored.innerHTML, stored.closest(".file")?.id);
  } else if (deflated) {
    stored.innerHTML = inflated;
  }
  delete stored.dataset.deflated;
  stored.classList.remove("stored");
}

// Resolves when the content of an element is there.
function unpack(parent) {
  const stored = parent.querySelector(":scope > .stored");
  if (stored && !unpacking.has(stored)) unpacking.set(stored, unpackOnce(stored));
  return stored && unpacking.get(stored);
}

