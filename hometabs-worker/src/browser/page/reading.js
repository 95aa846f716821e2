// Chooses which blocks leave the page: one page of all of them, of those that changed or of those that match. Doing
// that here keeps the answer small however long the document is.

const PAGE_CHARS = 10_000;
const GONE_SHOWN = 3;

/** @type {Block} */
const GAP = { kind: "gap", nodes: [] };

/** The document as the model last saw it. @type {Block[] | undefined} */
let baseline;

/** @param {Block} block */
function wordsOfBlock(block) {
  return block.nodes.map((node) => (typeof node === "string" ? node : `${node.name} ${node.value ?? ""}`.trim())).join(" ");
}

/** A frame's content is read apart, so its block is kept whatever is asked for. @param {Block} block */
function holdsFrame({ nodes: [node] }) {
  return typeof node === "object" && node.role === "frame";
}

/** A row changes as a whole, and anything else line by line. @param {Block} block */
function linesOf(block) {
  return block.kind === "text" && block.nodes.length > 1 ? block.nodes.map((node) => ({ ...block, nodes: [node] })) : [block];
}

/**
 * @param {Block[]} before
 * @param {Block[]} after
 */
function difference(before, after) {
  /** @type {Map<string, Block[]>} */
  const unmatched = Map.groupBy(before.flatMap(linesOf), (block) => JSON.stringify(block.nodes));
  const lines = after.flatMap(linesOf);
  const changed = lines.filter((block) => !unmatched.get(JSON.stringify(block.nodes))?.pop() || holdsFrame(block));
  /** @param {Block} block */
  const controls = (block) => block.nodes.flatMap((node) => (typeof node === "string" ? [] : [node.id]));
  const restated = new Set(changed.flatMap(controls));
  const gone = [...unmatched.values()].flat().filter((block) => !controls(block).some((id) => restated.has(id)));
  // When most is new the page has been replaced, and listing what went says nothing.
  return gone.length > 10 && changed.length > lines.length / 2 ? undefined : { changed, gone };
}

/**
 * The blocks that match, with a table's first row or the text next to them, which is often the answer.
 * @param {Block[]} blocks
 * @param {string} query Alternatives are parted by `|`.
 */
function search(blocks, query) {
  const texts = blocks.map((block) => wordsOfBlock(block).toLowerCase());
  const hits = new Set();
  for (const phrase of query.toLowerCase().split("|").map(tidy).filter(Boolean)) {
    const words = texts.some((text) => text.includes(phrase)) ? [phrase] : phrase.split(" ");
    for (const [index, text] of texts.entries()) if (words.every((word) => text.includes(word))) hits.add(index);
  }
  const kept = new Set();
  let tableStart = 0;
  blocks.forEach((block, index) => {
    if (block.tableStart) tableStart = index;
    if (holdsFrame(block)) kept.add(index);
    if (!hits.has(index)) return;
    for (const near of block.kind === "row" ? [tableStart, index] : [index - 1, index, index + 1, index + 2]) kept.add(near);
  });
  const found = blocks.flatMap((block, index) => (!kept.has(index) ? [] : kept.has(index + 1) ? [block] : [block, GAP]));
  return found.at(-1) === GAP ? found.slice(0, -1) : found;
}

/**
 * The controls with exactly this name. Failing that, the innermost elements with exactly this text, as nothing in the
 * page shows that a script listens to them.
 * @param {Block[]} blocks
 * @param {string} name
 * @returns {Block[]}
 */
function named(blocks, name) {
  /** @param {string} text */
  const plain = (text) => tidy(text).toLowerCase().replace(/[\s:*]+$/, "");
  const wanted = plain(name);
  const all = blocks.flatMap((block) => block.nodes).filter((node) => typeof node !== "string");
  const alike = all.filter((control) => control.role !== "frame" && plain(control.name) === wanted);
  const exact = alike.filter((control) => control.name === name);
  /** Links to one page are as good as each other. @param {Control} control */
  const destination = ({ id, role }) => {
    const href = role === "link" && elementOf(id)?.getAttribute("href");
    return href && !/^(#|javascript:)/i.test(href) ? href : id;
  };
  let controls = [...Map.groupBy(exact.length > 0 ? exact : alike, destination).values()].flatMap((same) => same.slice(0, 1));
  if (controls.length === 0) {
    const texts = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
    controls = [];
    while (texts.nextNode()) {
      const { parentElement, nodeValue } = texts.currentNode;
      if (plain(nodeValue ?? "") === wanted && parentElement?.checkVisibility({ visibilityProperty: true })) {
        controls.push({ id: idOf(parentElement), role: "text", name });
      }
    }
  }
  return [...controls.map((control) => /** @type {Block} */ ({ kind: "text", nodes: [control] })), ...blocks.filter(holdsFrame)];
}

/** @param {Block[]} blocks */
function paginate(blocks, limit = PAGE_CHARS) {
  /** @type {Block[][]} */
  const pages = [];
  let size = Infinity;
  for (const block of blocks) {
    const blockSize = block.nodes.reduce((sum, node) => sum + sizeOf(node), 0);
    if (size + blockSize > limit) {
      pages.push([]);
      size = 0;
    }
    pages.at(-1)?.push(block);
    size += blockSize;
  }
  return pages;
}

/** @param {{scope: "all" | "changes" | "find" | "shows" | "named", text: string, page: number}} request */
function read({ scope, text, page }) {
  const all = outline();
  const changes = scope === "changes" && baseline ? difference(baseline, all) : undefined;
  const blocks = scope === "find" || scope === "shows" ? search(all, text) : scope === "named" ? named(all, text) : (changes?.changed ?? all);
  const [whole, gone] = [blocks === all, changes?.gone ?? []];
  if (whole || changes) baseline = all;
  if (scope !== "shows" && scope !== "named") justUsed = undefined;
  let pages = paginate(blocks);
  // Dialogs and banners are usually last in the document, and first in the way.
  if (pages.length > 1 && whole) pages = paginate(blocks.toSorted((a, b) => Number(!a.floating) - Number(!b.floating)));
  return readingOf(pages, page, whole, gone);
}

/**
 * `Reading` in call.rs.
 * @param {Block[][]} pages
 * @param {number} page
 * @param {boolean} whole
 * @param {Block[]} gone
 */
function readingOf(pages, page, whole, gone) {
  return {
    title: clip(tidy(document.title), NAME_LIMIT),
    whole,
    showsPdf: newPdfs().length > 0,
    asksPasskey: takePasskeyRequest(),
    status: /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"))[0]?.responseStatus ?? 0,
    requestFailed: /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource")).some(
      ({ initiatorType, responseStatus }) => /fetch|xmlhttp/.test(initiatorType) && (responseStatus >= 500 || responseStatus === 429),
    ),
    blocks: pages[page - 1] ?? [],
    pages: pages.length,
    gone: gone.length,
    goneSample: gone.slice(0, GONE_SHOWN).map((block) => clip(wordsOfBlock(block), 40)),
  };
}

/**
 * Resolves when the document next changes, or after `limit` ms.
 * @param {{limit: number, sinceView: boolean}} request With `sinceView`, a change since the last view counts too.
 */
function changed({ limit, sinceView }) {
  if (sinceView && JSON.stringify(baseline) !== JSON.stringify(outline())) return;
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => nextFrame().then(finish));
    const finish = () => resolve(observer.disconnect());
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    setTimeout(finish, limit);
  });
}
