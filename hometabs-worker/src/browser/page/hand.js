// For the user's own hand: the controls to number, a code's boxes, and keeping what was typed from the model.

const MAX_IN_SIGHT = 200;
const MAX_BOX_WIDTH = 90;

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
 * Finds where the document shows a text that the user had typed. With `blank`, for the screenshot being taken.
 * @param {{text: string, blank: boolean}} request
 */
function cover({ text, blank }) {
  /** @param {string | null} words */
  const bare = (words) => (words ?? "").replace(/[\s-]/g, "").toLowerCase();
  const secret = bare(text);
  /** @param {Node} node */
  const shows = (node) => bare(node.textContent).includes(secret);
  /** @type {(element: Element) => Element[]} */
  const innermost = (element) => {
    const inside = [...element.childNodes].filter(shows);
    const deeper = inside.flatMap((node) => (node instanceof Element ? innermost(node) : []));
    return inside.length === 0 || inside.some((node) => node instanceof Text) ? [element, ...deeper] : deeper;
  };
  const echoes = document.body && shows(document.body) ? innermost(document.body) : [];
  for (const echo of echoes) if (echo.childElementCount > 1 && bare(echo.textContent).length <= secret.length + 2) veiled.add(echo);
  const copies = knownFields().filter((field) => isField(field) && bare(field.value).includes(secret));
  if (blank) [...echoes, ...copies].forEach(blankOut);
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
