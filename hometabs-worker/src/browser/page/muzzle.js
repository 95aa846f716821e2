// Aside shows no requests. So while a control that should only reveal is pressed there, the page's own ways of sending
// are wrapped, and all but reading is dropped. A worker, another frame or a copy of `fetch` taken earlier gets round it.

/** Counted from the press, and again from when the page has come to rest. */
const MUZZLE_MS = 3000;
const MAX_DROPPED = 30;

/** @type {{until: number, untilTyping: number, clicksField: boolean, wrapped: boolean, dropped: {method: string, url: string}[]}} */
const muzzled = { until: 0, untilTyping: 0, clicksField: false, wrapped: false, dropped: [] };

const isMuzzled = () => performance.now() <= Math.max(muzzled.until, muzzled.untilTyping);

/**
 * @param {unknown} method
 * @param {unknown} address
 */
function drops(method, address) {
  if (!isMuzzled() || /^(get|head|options|dialog)$/i.test(String(method))) return false;
  const url = URL.parse(String(address), document.baseURI);
  const place = url && url.origin + url.pathname;
  const isNew = muzzled.dropped.every((known) => known.url !== place);
  if (place && isNew && muzzled.dropped.length < MAX_DROPPED) muzzled.dropped.push({ method: String(method).toUpperCase(), url: place });
  return true;
}

/**
 * @param {any} owner
 * @param {string} name
 * @param {(self: any, given: any[], proceed: () => unknown) => unknown} instead
 */
function wrap(owner, name, instead) {
  owner[name] = new Proxy(owner[name], { apply: (real, self, given) => instead(self, given, () => Reflect.apply(real, self, given)) });
}

function wrapSending() {
  /** @type {WeakMap<XMLHttpRequest, any[]>} */
  const opened = new WeakMap();
  /** @type {(form: HTMLFormElement, button?: any) => boolean} */
  const dropsForm = (form, button) => drops(button?.formMethod || formPart(form, "method"), formPart(form, "action"));
  wrap(globalThis, "fetch", (_, [resource, options], proceed) =>
    drops(options?.method ?? resource?.method ?? "GET", resource?.url ?? resource) ? Promise.reject(new TypeError("Failed to fetch")) : proceed(),
  );
  wrap(XMLHttpRequest.prototype, "open", (request, given, proceed) => opened.set(request, given) && proceed());
  wrap(XMLHttpRequest.prototype, "send", (request, _, proceed) => {
    const [method, address] = opened.get(request) ?? ["POST", ""];
    if (!drops(method, address)) return proceed();
    return setTimeout(() => ["error", "loadend"].map((type) => request.dispatchEvent(new ProgressEvent(type))));
  });
  wrap(Navigator.prototype, "sendBeacon", (_, __, proceed) => isMuzzled() || proceed());
  wrap(WebSocket.prototype, "send", (socket, _, proceed) => drops("socket frame", socket.url.replace(/^ws/, "http")) || proceed());
  wrap(HTMLFormElement.prototype, "submit", (form, _, proceed) => dropsForm(form) || proceed());
  addEventListener("submit", (event) => event.target instanceof HTMLFormElement && dropsForm(event.target, event.submitter) && event.preventDefault(), true);
}

/** Starts or prolongs the dropping. Returns a `Notice` for what the page has tried to send. */
function muzzle() {
  if (!muzzled.wrapped) wrapSending();
  Object.assign(muzzled, { wrapped: true, [muzzled.clicksField ? "untilTyping" : "until"]: performance.now() + MUZZLE_MS });
  return dropped();
}

function dropped() {
  return muzzled.dropped.splice(0).map((Dropped) => ({ Dropped }));
}

/**
 * Typing ends the dropping that a click in a field began, or a list that searches by POST could not be used.
 * @param {Element} element
 * @param {string} purpose
 */
function noteAim(element, purpose) {
  muzzled.clicksField = takesText(element) && ["click", "choose"].includes(purpose);
  if (purpose === "type") muzzled.untilTyping = 0;
}

/** For a step that has leave to send. */
function unmuzzle() {
  Object.assign(muzzled, { until: 0, untilTyping: 0, dropped: [] });
}
