// For the user's own hand: the controls to number, a code's boxes, and keeping what was typed from the model.

const MAX_IN_SIGHT = 200;
const MAX_BOX_WIDTH = 90;
const MAX_WORDS_CHARS = 1_000_000;

/** Fields that the user has typed in. They see the value, and the model does not. @type {WeakSet<Element>} */
const byHand = new WeakSet();
/** Fields that have been given a one-time code, whatever they are called. @type {WeakSet<Element>} */
const codeFields = new WeakSet();
/** Elements that draw a code a character at a time, where no search of the text would find it. @type {WeakSet<Element>} */
const veiled = new WeakSet();

/**
 * @param {Element} element
 * @param {{code: boolean}} request
 */
function hide(element, { code }) {
  for (const set of code ? [secretFields, codeFields] : [byHand]) set.add(element);
}

/**
 * The row of boxes that the field is one of, each with the number of characters that it takes. Empty if it is none.
 * @param {Element} field
 * @returns {[number, number][]}
 */
function boxes(field) {
  /** @param {HTMLInputElement} box */
  const sizeOfBox = (box) => (box.maxLength > 0 && box.maxLength <= 4 ? box.maxLength : 1);
  /** @param {HTMLInputElement} box */
  const isBox = (box) => (box.maxLength > 0 && box.maxLength <= 4) || box.offsetWidth <= MAX_BOX_WIDTH;
  /** @type {HTMLInputElement[]} */
  let row = [];
  for (const part of lineage(field).slice(1, 6)) {
    const all = [...(shadowOf(part) ?? part).querySelectorAll("input")].filter((input) => takesText(input) && input.checkVisibility());
    const alike = all.filter(isBox);
    if (alike.some((box) => box === field)) row = alike;
    if (alike.length < all.length || part.matches("form, fieldset, [role=group]")) break;
  }
  const sizes = row.map(sizeOfBox);
  const even = sizes.every((size) => size === sizes[0]);
  return row.length > 1 && even && row.length * (sizes[0] ?? 0) >= 4 ? row.map((box) => [idOf(box), sizeOfBox(box)]) : [];
}

/**
 * The body, and each shadow root in it, whose text is no part of the body's.
 * @param {Element | ShadowRoot | null} root
 * @returns {(Element | ShadowRoot)[]}
 */
function rootsIn(root) {
  return root ? [root, ...[...root.querySelectorAll("*")].flatMap((element) => rootsIn(shadowOf(element) ?? null))] : [];
}

/** @param {(Element | ShadowRoot)[]} roots */
function filledIn(roots) {
  return roots.flatMap((root) => [...root.querySelectorAll("input, textarea")]).filter(isField).filter((field) => field.value && field.type !== "hidden");
}

/** All in which the document could show a code. */
function allWords() {
  const roots = rootsIn(document.body);
  /** @type {(node: Node) => string[]} */
  const textsIn = (node) => (node instanceof Text ? [node.data] : /^(script|style)$/i.test(node.nodeName) ? [] : [...node.childNodes].flatMap(textsIn));
  const texts = roots.map((root) => textsIn(root).join(" "));
  const values = filledIn(roots).map((field) => field.value);
  return [location.href, document.title, values.join(" "), ...texts].join("; ").replace(/\s+/g, " ").slice(0, MAX_WORDS_CHARS);
}

/**
 * Finds where the document shows a text that the user had typed, and says whether it does.
 * @param {{text: string, blank: boolean}} request With `blank`, for the screenshot being taken.
 */
function cover({ text, blank }) {
  /** @param {string | null} words */
  const bare = (words) => (words ?? "").replace(/[\s-]/g, "").toLowerCase();
  const secret = bare(text);
  /** @param {Node} node */
  const shows = (node) => bare(node.textContent).includes(secret);
  /** @type {(part: Element | ShadowRoot) => Element[]} */
  const innermost = (part) => {
    const inside = [...part.childNodes].filter(shows);
    const deeper = inside.flatMap((node) => (node instanceof Element ? innermost(node) : []));
    const itself = part instanceof ShadowRoot ? part.host : part;
    return inside.length === 0 || inside.some((node) => node instanceof Text) ? [itself, ...deeper] : deeper;
  };
  const roots = rootsIn(document.body);
  const echoes = roots.filter(shows).flatMap(innermost);
  for (const echo of echoes) if (echo.childElementCount > 1 && bare(echo.textContent).length <= secret.length + 2) veiled.add(echo);
  // A page that refuses a code may bring it back in new boxes.
  const fields = filledIn(roots);
  const rows = fields.map(({ value }, index) => fields.slice(index, index + Math.ceil(secret.length / value.length)));
  const refilled = rows.filter((row) => row.length > 1 && bare(row.map((box) => box.value).join("")) === secret).flat();
  for (const box of refilled) secretFields.add(box);
  const found = [...echoes, ...refilled, ...fields.filter((field) => bare(field.value).includes(secret))];
  if (blank) found.forEach(blankOut);
  return found.length > 0;
}

/** The controls that a person can see and reach now, and where each frame's content begins. */
function inSight() {
  const controls = outline().flatMap((block) => block.nodes.filter((node) => typeof node !== "string"));
  const found = [];
  for (const { id, role, mark } of controls) {
    const element = elementOf(id);
    if (!element || isDisabled(element) || found.length >= MAX_IN_SIGHT) continue;
    const reachable = pointsOn(element).some((point) => {
      const hit = elementAt(point);
      return hit && reaches(hit, element);
    });
    if (reachable) found.push({ id, mark, place: rectangleOf(element), origin: role === "frame" ? frameOrigin(element) : null });
  }
  return found;
}
