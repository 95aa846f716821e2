// What the gate needs to know about the element that a step is about to act on. The answer is `Scene` in scene.rs.

const MAX_FIELDS = 100;
const HIDDEN_LIMIT = 200;
const CARD_FIELD = /\bcc-(number|csc|exp)|card.?(num|no\b|exp)|cc.?(num|exp)|\bcv[vc]2?\b|kartennummer/i;
const COOKIE_WORDS = /cookie|consent|gdpr|ciasteczk|çerez|куки|クッキー|쿠키/i;
const SCRIPTED_LINK = "[onclick], [role=button], [data-action], [data-url], [data-remote], [ping]";
const POSTING = ["post", "put", "patch", "delete"].flatMap((verb) => [`[data-method=${verb} i]`, `[data-turbo-method=${verb} i]`]);
const CONFIRMING = "[hx-delete], [data-confirm], [data-turbo-confirm], [hx-confirm]";

/** The fields that the agent has typed in or been about to. @type {WeakSet<Element>} */
const typedIn = new WeakSet();
const lastValues = { text: "", revision: 0 };

/** @param {Element} element */
function takesText(element) {
  const { entry } = factsOf(element);
  return entry.startsWith("line") || (entry === "value" && roleOf(element) !== "slider");
}

/** A dropdown, slider or box that the page has built itself. @param {Element} element */
function isCustomField(element) {
  return element.matches("[role=combobox], [role=slider], [role=spinbutton], [aria-checked]");
}

/** Those that views have shown, which includes the ones in shadow roots. */
function knownFields() {
  const elements = numbered.map((reference) => reference.deref());
  return elements.flatMap((element) => (element?.isConnected && (isField(element) || isCustomField(element) || isFrame(element) || element.hasAttribute("contenteditable")) ? [element] : []));
}

/** @param {Element} element */
function fieldOf(element) {
  const role = roleOf(element) ?? "textbox";
  const type = element instanceof HTMLInputElement ? element.type : "";
  const label = clip(withoutCardNumbers(nameOf(element, role)), NAME_LIMIT);
  const marked = ["name", "id", "autocomplete"].map((name) => element.getAttribute(name) ?? "");
  const searches = type === "search" || role === "searchbox" || element.closest("search, [role=search]");
  const hints = clip([codeFields.has(element) ? "otp" : "", ...marked, type === "email" ? type : "", searches ? "search" : ""].join(" "), NAME_LIMIT);
  const ticked = isChecked(element);
  const raw = ticked === undefined ? valueIn(element) : ticked ? "✓" : "";
  const words = `${label} ${hints}`.replace(/([a-z])([A-Z])|_/g, "$1 $2");
  const secret = ticked === undefined && isSecret(element, label);
  const card = CARD_FIELD.test(words) || withoutCardNumbers(raw) !== raw;
  const kinds = {
    hidden: type === "hidden",
    card: secret && card,
    password: secret && (type === "password" || /passw/i.test(words)),
    otherSecret: secret,
    choice: !takesText(element),
    line: element instanceof HTMLInputElement,
  };
  const holds = Object.entries(kinds).find(([, fits]) => fits)?.[0] ?? "lines";
  // The browser keeps what it has filled in from scripts until the first click.
  const dots = raw || element.matches(":autofill") ? "••••" : "";
  const value = secret ? dots : clip(withoutCardNumbers(raw), kinds.hidden ? HIDDEN_LIMIT : 25 * VALUE_LIMIT);
  return { label, hints, holds, value, typed: typedIn.has(element) };
}

/**
 * The form's fields. Without a form, those in the smallest part of the page that has any, and any that were typed in.
 * @param {Element} control
 * @param {HTMLFormElement | null} form
 * @param {Element[]} known
 */
function fieldsAround(control, form, known) {
  const lines = new Map(known.slice(-10 * MAX_FIELDS).map((field) => [field, lineage(field)]));
  /** @param {Element} part */
  const within = (part) => [...lines].flatMap(([field, line]) => (line.includes(part) && !isFrame(field) ? [field] : []));
  const parts = lineage(control).slice(0, 5).filter((part) => !part.matches("body, html"));
  const near = form ? [...formPart(form, "elements"), ...within(form)] : (parts.map(within).find((some) => some.length > 0) ?? []);
  const typed = form ? [] : known.filter((field) => typedIn.has(field) && field.checkVisibility());
  const sent = [...new Set([...typed, ...near])].filter((field) => (isField(field) || isCustomField(field) || isRichText(field)) && roleOf(field) !== "button" && !isDisabled(field));
  // In a very long form, what is empty goes first.
  const kept = sent.length > MAX_FIELDS ? sent.filter((field) => isChecked(field) ?? valueIn(field)) : sent;
  return kept.length > MAX_FIELDS ? kept.toSorted((a, b) => Number(typedIn.has(b)) - Number(typedIn.has(a))).slice(0, MAX_FIELDS) : kept;
}

/**
 * A field named "action" hides the form's own property of that name.
 * @template {"elements" | "action" | "method"} Name
 * @param {HTMLFormElement} form
 * @param {Name} name
 * @returns {HTMLFormElement[Name]}
 */
function formPart(form, name) {
  return Reflect.get(HTMLFormElement.prototype, name, form);
}

/**
 * @param {Element} element
 * @returns {element is HTMLButtonElement & {type: "submit"}}
 */
function isSubmitter(element) {
  return (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) && element.form !== null && ["submit", "image"].includes(element.type);
}

/**
 * @param {HTMLFormElement} form
 * @param {Element} control
 */
function formOf(form, control) {
  const button = isSubmitter(control) ? control : [...formPart(form, "elements")].find(isSubmitter);
  const action = button?.hasAttribute("formaction") ? button.formAction : formPart(form, "action");
  return { get: (button?.formMethod || formPart(form, "method")) === "get", action, button: button ? describe(button).name : "" };
}

/** A link that only leads somewhere. @param {Element} control */
function linkOf(control) {
  if (!(control instanceof HTMLAnchorElement) || !/^https?:/.test(control.href) || control.matches(SCRIPTED_LINK)) return null;
  if (control.getAttributeNames().some((name) => /^(data-)?hx-(post|put|patch)$/.test(name))) return null;
  const written = control.getAttribute("href")?.trim() ?? "";
  const leadsNowhere = written === "" || (written.startsWith("#") && !/^#!?\/./.test(written) && !document.getElementById(written.slice(1)));
  return leadsNowhere ? null : { url: control.href, newTab: !["", "_self", "_top", "_parent"].includes(control.target) };
}

/** @param {Element} control */
function onlyReveals(control) {
  if (isSubmitter(control) || control instanceof HTMLSelectElement || isChecked(control) !== undefined) return false;
  const toggles = ["data-toggle", "data-bs-toggle"].some((name) => /^(collapse|dropdown|tab|pill|modal|offcanvas)$/.test(control.getAttribute(name) ?? ""));
  return toggles || control.matches("summary, [role=tab], [role=combobox], [aria-expanded], [aria-haspopup]:not([aria-haspopup=false]), [popovertarget]");
}

/**
 * Without its links, since any dialog may link to a cookie policy.
 * @param {Node} node
 * @returns {string}
 */
function proseOf(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  return node.matches("a[href], script, style") ? "" : [...node.childNodes].map(proseOf).join("");
}

/** @param {Element} control */
function inCookieNotice(control) {
  const parts = lineage(control).slice(0, 8).filter((part) => !part.matches("body, html, main") && sizeInElements(part) < 150);
  return parts.some((part) => {
    const floats = part.matches(DIALOG) || ["fixed", "sticky"].includes(getComputedStyle(part).position);
    const marked = COOKIE_WORDS.test(`${part.getAttribute("id")} ${part.getAttribute("class")} ${part.ariaLabel}`);
    const text = part === control || (marked && floats) ? part.textContent : proseOf(part);
    return (floats || marked || part === control) && /cookie|ciasteczk|çerez|куки|クッキー|쿠키/i.test(`${part.ariaLabel} ${text}`);
  });
}

/** @param {Element} element */
function rectangleOf(element) {
  const drawn = element.checkVisibility() || !isField(element) ? element : (labelsOf(element)[0] ?? element);
  const { x, y, width, height } = drawn.getBoundingClientRect();
  return { x, y, width, height };
}

/**
 * @param {Element} element What the step names.
 * @param {Element | null} hit What is under the pointer, if the step clicks.
 * @param {boolean} brief The step only types or points, so the page around it is not read.
 */
function sceneOf(element, hit, brief) {
  const line = lineage(hit ?? element);
  const reached = line.find((outer) => roleOf(outer) || (outer instanceof HTMLLabelElement && outer.control));
  const control = (reached instanceof HTMLLabelElement && reached.control) || reached || element;
  const whole = control.matches("body, html");
  const { role, name } = whole ? { role: "page", name: "" } : describe(control);
  const under = hit && !whole && !isField(control) && sizeInElements(hit) < 10 ? describe(hit).name : "";
  const owner = "form" in control && control.form instanceof HTMLFormElement ? control.form : null;
  const form = owner ?? lineage(control).find((outer) => outer instanceof HTMLFormElement) ?? null;
  const link = linkOf(control);
  const posts = control.matches(`${POSTING}, ${CONFIRMING}`);
  const known = knownFields();
  const fields = link && !posts ? [] : fieldsAround(control, form, known);

  const text = JSON.stringify(fields.map((field) => field.matches("[type=hidden]") || (isChecked(field) ?? valueIn(field))));
  if (text !== lastValues.text) Object.assign(lastValues, { text, revision: lastValues.revision + 1 });
  const secrets = known.filter((field) => secretFields.has(field) || byHand.has(field) || holdsCode(field) || (isField(field) && withoutCardNumbers(field.value) !== field.value));
  const address = /^(https?|chrome-extension):/.test(location.href) ? location.href : origin;
  const source = control instanceof HTMLIFrameElement && control.src.startsWith("chrome-extension:") ? control.src : address;
  return {
    url: source,
    title: clip(tidy(document.title), NAME_LIMIT),
    role,
    name,
    touched: name.includes(under) || hit?.textContent?.trim() === "" ? "" : under,
    field: takesText(control) ? fieldOf(control) : null,
    link: posts ? null : link,
    posts,
    reveals: onlyReveals(control),
    inCookieNotice: !brief && inCookieNotice(control),
    inDialog: line.some((outer) => outer.matches(`${DIALOG}, .modal`)),
    submits: isSubmitter(control),
    form: form && formOf(form, control),
    fields: brief ? [] : fields.map(fieldOf),
    revision: lastValues.revision,
    holdsSecret: secrets.some((field) => valueIn(field) !== ""),
    facts: brief || whole ? [] : factsAround(control, link !== null),
    layout: { control: rectangleOf(control), secrets: [...secrets, ...known.filter(isFrame)].slice(0, MAX_FIELDS).map(rectangleOf), width: innerWidth },
  };
}

/**
 * Aims, and in the same answer says what is there.
 * @param {Element} element
 * @param {Parameters<typeof aim>[1]} request
 */
async function aimAndSee(element, request) {
  noteAim(element, request.purpose);
  const aimed = await aim(element, request);
  const { purpose } = request;
  const clicks = aimed.point && purpose !== "type" && purpose !== "focus" && !isField(element);
  if (purpose === "type" || (purpose === "focus" && takesText(element))) typedIn.add(element);
  return { ...aimed, scene: sceneOf(element, clicks && aimed.point ? elementAt(aimed.point) : null, purpose === "type" || purpose === "facts") };
}

/** @param {{point: Point | null}} request */
function pickAndSee(request) {
  const picked = pick(request);
  const element = elementOf(picked.facts.control.id) ?? document.documentElement;
  noteAim(element, request.point ? "click" : "focus");
  if (!request.point && takesText(element)) typedIn.add(element);
  return { ...picked, scene: sceneOf(element, request.point && elementAt(request.point), false) };
}

/**
 * Loads a link's address as a click would, but through a copy that none of the page's handlers hears.
 * @param {Element} element
 * @param {{text: string}} request The address that was judged.
 */
function follow(element, { text }) {
  guard?.stop.abort();
  const link = lineage(element).find((outer) => outer instanceof HTMLAnchorElement);
  const copy = Object.assign(document.createElement("a"), { href: text, target: link?.target ?? "", rel: link?.rel ?? "" });
  if (link?.hasAttribute("download")) copy.download = link.download;
  copy.click();
}

/** Whether the document has a link to the address. @param {{text: string}} request */
function links({ text }) {
  return [...document.links].some((link) => link.href === text);
}
