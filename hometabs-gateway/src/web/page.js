// The local page. Everything that it is sent becomes text, never markup.
{
  /**
   * @typedef {{key: string, place: string, html: string, buttons: [string, string][], picture?: string, file?: string}} PageCard
   * @typedef {{place: string, state: string, doing: string}} PageWorker
   * @typedef {{id: number, approved_at: string, action: string, outcome: string, detail: string, code: string | null,
   *   facts: [string, string][], values: [string, string][]}} PageReceipt
   * @typedef {{cards: PageCard[], workers: PageWorker[], receipts: PageReceipt[]}} PageView
   */

  const RETRY_MS = 2000;
  /** A card that has just appeared or moved may be under a click that was meant for another. */
  const ARMING_MS = 600;
  const TAGS = ["b", "i", "code", "blockquote"];

  const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

  /**
   * @param {string} tag
   * @param {string} className
   * @param {(Node | string)[]} children
   */
  const make = (tag, className, ...children) => {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...children);
    return element;
  };

  /**
   * @param {string} path
   * @param {object} [body]
   */
  const call = (path, body) =>
    fetch(path, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${sessionStorage.getItem("token")}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });

  const listing = (/** @type {string} */ text) => {
    const isDiff = /^@@ -\d/m.test(text);
    const kind = (/** @type {string} */ line) => (isDiff && { "+": "added", "-": "removed" }[line.charAt(0)]) || "";
    const lines = document.createElement("pre");
    for (const line of text.split(/(?<=\n)/)) lines.append(make("span", kind(line), line));
    return lines;
  };

  /**
   * A card comes in Telegram's HTML, of which a few tags are built anew.
   * @param {Node} node
   * @returns {Node | string}
   */
  const rebuilt = (node) => {
    const [tag, text] = [node.nodeName.toLowerCase(), node.textContent ?? ""];
    if (tag === "pre") return listing(text);
    return TAGS.includes(tag) ? make(tag, "", text) : text;
  };

  const cardElement = (/** @type {PageCard} */ card) => {
    const words = new DOMParser().parseFromString(card.html, "text/html").body.childNodes;
    const footer = make("footer", "");
    const article = make("article", "", make("small", "state", card.place), make("div", "words", ...[...words].map(rebuilt)), footer);
    for (const [label, data] of card.buttons) {
      const onclick = () => call("press", { card: card.key, data });
      footer.append(Object.assign(make("button", "", label), { value: data, onclick }));
    }
    if (card.picture) {
      const image = Object.assign(new Image(), { alt: "The page now", onload: () => URL.revokeObjectURL(image.src) });
      article.children[0]?.after(image);
      call(`parts/${card.picture}`).then(async (answer) => {
        image.src = URL.createObjectURL(await answer.blob());
      });
    }
    if (card.file) call(`parts/${card.file}`).then(async (answer) => article.prepend(listing(await answer.text())));
    return article;
  };

  const workerElement = (/** @type {PageWorker} */ { place, state, doing }) =>
    make("li", "", make("span", `state ${state}`, state), place, make("small", "", doing));

  const receiptElement = (/** @type {PageReceipt} */ receipt) => {
    const when = new Date(receipt.approved_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const outcome = make("span", `state ${receipt.outcome}`, receipt.outcome.replace("_", " "));
    const summary = make("summary", "", outcome, receipt.action, make("small", "", [when, receipt.detail].filter(Boolean).join(" · ")));
    const fields = [...receipt.facts, ...receipt.values].map(([name, value]) => `${name}: ${value}`);
    const text = [...fields, receipt.code ?? ""].join("\n").trim();
    return make("li", "", make("details", "", summary, text && listing(text)));
  };

  /**
   * Leaves the elements of unchanged items alone, with their focus and what is unfolded in them.
   * @template Item
   * @param {string} id
   * @param {Item[]} items
   * @param {(item: Item) => HTMLElement} build
   * @returns {boolean} whether anything changed
   */
  const show = (id, items, build) => {
    const list = byId(id);
    const shown = new Map([...list.children].map((element) => [element.getAttribute("data-item"), element]));
    const wanted = items.map((item) => {
      const element = shown.get(JSON.stringify(item)) ?? build(item);
      element.setAttribute("data-item", JSON.stringify(item));
      return element;
    });
    const changed = wanted.length !== shown.size || wanted.some((element, index) => element !== list.children[index]);
    if (changed) list.replaceChildren(...wanted);
    return changed;
  };

  let arming = 0;
  const disableButtons = (/** @type {boolean} */ disabled) => {
    for (const button of document.querySelectorAll("button")) button.disabled = disabled;
  };

  const draw = (/** @type {PageView} */ view) => {
    if (show("cards", view.cards, cardElement)) {
      disableButtons(true);
      clearTimeout(arming);
      arming = setTimeout(() => disableButtons(false), ARMING_MS);
    }
    show("workers", view.workers, workerElement);
    show("receipts", view.receipts, receiptElement);
    document.title = view.cards.length > 0 ? `(${view.cards.length}) Hometabs` : "Hometabs";
  };

  const tell = (/** @type {boolean} */ live, /** @type {string} */ textContent) => {
    Object.assign(byId("connection"), { textContent, className: live ? "live" : "lost" });
    document.querySelector("main")?.toggleAttribute("hidden", !live);
  };

  /** @returns {Promise<boolean>} whether trying again could help */
  const follow = async () => {
    const answer = await call("views");
    if (!answer.ok || !answer.body) return false;
    const reader = answer.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", read = await reader.read(); !read.done; read = await reader.read()) {
      const lines = (rest + read.value).split("\n");
      rest = lines.pop() ?? "";
      const newest = lines.pop();
      if (!newest) continue;
      draw(JSON.parse(newest));
      tell(true, "● Live");
    }
    return true;
  };

  const start = async () => {
    if (location.hash) sessionStorage.setItem("token", location.hash.slice(1));
    history.replaceState(null, "", location.pathname);
    // A broken stream is tried again. A port that refuses has closed for good, since the next one will be another.
    while (await follow().catch(() => call("page.css").then(() => true, () => false))) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    tell(false, "Not connected. Run “hometabs web” and open the link that it prints.");
  };

  addEventListener("hashchange", () => location.reload());
  start();
}
