// Reads a page for its main text: an article without what surrounds it, or a video's transcript.

/** Prose has no refs, and each page of it costs the model a call. */
const ARTICLE_PAGE_CHARS = 30_000;
const SHORTEST_PARAGRAPH = 40;
/** How much of the page's prose the article has, if the page marks it as such and if it does not. */
const MARKED_SHARE = 0.8;
const UNMARKED_SHARE = 0.97;
const NOT_PROSE = `${FURNITURE}, ${DIALOG}, aside, footer, [role=complementary], [role=search], button, input, select, textarea, label, iframe, svg`;
const CLUTTER_NAME =
  /(^|[\s_-])(comments?|related|recommended|share|sharing|social|promo|newsletter|sidebar|breadcrumbs?|cookies?|consent|ads?|advert\w*|sponsored)($|[\s_-])/i;
/** Names that tell of the layout around an element or of an article's subject, as `has-sidebar` or `tag-cookies`. */
const DESCRIBING_NAME = /(^|\s)(has|with|without|no|tag|category)[_-]\S+/gi;

/** @param {Element} element */
function linkShare(element) {
  const linked = [...element.querySelectorAll("a[href]")].reduce((sum, link) => sum + tidy(link.textContent).length, 0);
  return linked / (tidy(element.textContent).length || 1);
}

/**
 * A wrapper of the whole article may be called `sidebar-layout`, so a name does not count against what holds the title.
 * @param {Element} element
 */
function isClutter(element) {
  if (element.matches(NOT_PROSE)) return true;
  const named = CLUTTER_NAME.test(`${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`.replace(DESCRIBING_NAME, ""));
  // In a code sample, `comment` is a colour.
  return named && !element.matches("html, body, main, pre *, code *") && !element.querySelector("h1, main");
}

/** The element that holds the article. */
function mainElement() {
  /** @type {Map<Element, number>} */
  const prose = new Map();
  /** @param {Element} element */
  function weigh(element) {
    if (UNREAD_TAGS.has(element.localName) || element.localName === "a" || isClutter(element)) return 0;
    if (getComputedStyle(element).display === "none") return 0;
    let [own, inner] = [0, 0];
    for (const child of drawnChildren(element)) {
      if (child instanceof Element) inner += weigh(child);
      else if (child instanceof Text) own += tidy(child.data).length;
    }
    const weight = inner + (own >= SHORTEST_PARAGRAPH ? own : 0);
    if (weight > 0) prose.set(element, weight);
    return weight;
  }
  const total = weigh(document.documentElement);
  /** Children come before their parents. @param {number} share */
  const innermost = (share) => [...prose].find(([element, weight]) => weight >= total * share && !element.matches("p, p *, pre, pre *"))?.[0];
  return innermost(MARKED_SHARE)?.closest("article, main, [role=main]") ?? innermost(UNMARKED_SHARE);
}

/** @returns {Block[]} */
function articleBlocks() {
  const main = mainElement();
  if (!main) return [];
  /** @param {Element} element */
  const isMenu = (element) => element.matches("ul, ol, div") && element.childElementCount > 1 && linkShare(element) > 0.9;
  /** @param {Element} root */
  const textOf = (root) => outline(root, (element) => element !== root && (isClutter(element) || isMenu(element)));
  const title = main.querySelector("h1") ? undefined : [...document.querySelectorAll("h1")].find((it) => !it.closest(NOT_PROSE));
  return [...(title ? textOf(title) : []), ...textOf(main)];
}

/** A page with no prose gives its usual view. @param {{text: string, page: number}} request */
async function readArticle({ text, page }) {
  const all = (await transcriptBlocks()) ?? articleBlocks();
  if (all.length === 0) return read({ scope: text ? "find" : "all", text, page });
  return readingOf(paginate(text ? search(all, text) : all, ARTICLE_PAGE_CHARS), page, false, []);
}
