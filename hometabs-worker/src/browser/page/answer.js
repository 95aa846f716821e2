// The one way in. The requests are `Call` in call.rs.

/** @type {Record<string, (request: any) => unknown>} */
const documentCalls = {
  read: (request) => (request.scope === "article" ? readArticle(request) : read(request)),
  changed,
  pick: pickAndSee,
  links,
  muzzle,
  unmuzzle,
  dropped,
  landed,
  savePdfs,
  fileInput: (request) => fileInput(document.documentElement, request),
  scroll: (request) => scrollPage(undefined, request),
  mask: maskSecrets,
  cover,
  allWords,
  inSight,
  window: () => ({ x: innerWidth, y: innerHeight }),
};

/** @type {Record<string, (element: Element, request: any) => unknown>} */
const elementCalls = { aim: aimAndSee, follow, outward, setValue, choose, noteClosed, option, holds, isNow, hide, boxes, fileInput, scroll: scrollPage };

/** @param {{call: string, element?: {document: string, id: number}}} request */
async function outcomeOf(request) {
  labelIndexes.clear();
  try {
    if (!request.element) return { done: (await documentCalls[request.call]?.(request)) ?? null };
    const element = request.element.document === documentId && elementOf(request.element.id);
    return element ? { done: (await elementCalls[request.call]?.(element, request)) ?? null } : "stale";
  } catch (error) {
    if (error instanceof Refusal) return { refused: { reason: error.message, blocks: error.blocks } };
    throw error;
  }
}

const reader = {
  /** @param {string} request */
  async answer(request) {
    const outcome = await outcomeOf(JSON.parse(request));
    // Clipping can part a surrogate pair, which is not valid in the JSON that Rust reads.
    return JSON.stringify({ document: documentId, url: location.href, outcome, opaque: opaque.size > 0 && request.includes('"call":"read"') }, (_, value) =>
      typeof value === "string" ? value.toWellFormed() : value,
    );
  },
  element: elementOf,
  /** Gives a frame a selector, since that is Aside's only way into one. @param {number} id */
  mark(id) {
    const [frame, mark] = [elementOf(id), `${documentId}-${id}`];
    if (frame && frame.getAttribute("data-hometabs") !== mark) frame.setAttribute("data-hometabs", mark);
    return frame && `[data-hometabs="${mark}"]`;
  },
  /** Hands over the elements that may hide a closed shadow root, once each. */
  takeOpaque() {
    const elements = [...opaque];
    for (const element of elements) probed.add(element);
    opaque.clear();
    return elements;
  },
  /** @param {ShadowRoot} root */
  addClosedRoot: (root) => closedRoots.set(root.host, root),
};
