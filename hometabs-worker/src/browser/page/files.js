// PDFs that a page shows, and the inputs that take its files.

const PDF = "application/pdf";
const FILE_INPUT = "input[type=file]";
const MAX_SHOWN_PDFS = 5;

/** @type {Set<string>} */
const toldPdfs = new Set();

/** @param {Element} viewer */
function pdfIn(viewer) {
  const inner = viewer instanceof HTMLIFrameElement || viewer instanceof HTMLObjectElement ? viewer.contentDocument : null;
  if (inner?.contentType === PDF) return inner.URL;
  const address = URL.parse(viewer.getAttribute("src") || viewer.getAttribute("data") || "about:blank", document.baseURI);
  const isPdf = viewer.getAttribute("type") === PDF || /\.pdf$/i.test(address?.pathname ?? "") || address?.href.startsWith(`data:${PDF}`);
  // A frame from another site is read on its own, and may be a viewer that only has the PDF in its address.
  return isPdf && (!isFrame(viewer) || address?.protocol === "data:") ? address?.href : undefined;
}

/** The addresses of those that have not been dealt with yet. */
function newPdfs() {
  const shown = document.contentType === PDF ? [location.href] : [...document.querySelectorAll("embed, object, iframe")].map(pdfIn);
  const addresses = shown.flatMap((address) => (address && /^(https?|blob|data):/.test(address) ? [address.replace(/#.*/s, "")] : []));
  return addresses.filter((address) => !toldPdfs.has(address)).slice(0, MAX_SHOWN_PDFS);
}

/**
 * Has the browser download each, as a link would. Returns how many, and the addresses that are left to be opened.
 * @param {{which: "none" | "made" | "itself" | "all"}} request `Pdfs` in call.rs.
 */
function savePdfs({ which }) {
  /** @type {{begun: number, elsewhere: string[]}} */
  const saved = { begun: 0, elsewhere: [] };
  for (const href of new Set(newPdfs())) {
    toldPdfs.add(href);
    const made = !href.startsWith("http");
    if (which === "none" || (which === "made" && !made)) continue;
    if (made || document.contentType === PDF || (which === "all" && new URL(href).origin === location.origin)) {
      const download = made ? `${document.contentType === PDF ? "document" : tidy(document.title) || "document"}.pdf` : "";
      Object.assign(document.createElement("a"), { href, download }).click();
      saved.begun += 1;
    } else {
      saved.elsewhere.push(href);
    }
  }
  return saved;
}

/**
 * The file input that an element is or labels. With `near`, the only one in the least part of the page around it.
 * @param {Element} element
 * @param {{near: boolean}} request
 */
function fileInput(element, { near }) {
  const own = element instanceof HTMLLabelElement ? element.control : element;
  const around = near ? lineage(element).map((outer) => [...outer.querySelectorAll(FILE_INPUT)]).find((found) => found.length > 0) : [];
  const [input, ...others] = own?.matches(FILE_INPUT) ? [own] : (around ?? []);
  if (!(input instanceof HTMLInputElement) || others.length > 0) return null;
  if (isDisabled(input)) throw new Refusal("is disabled. Fill in or choose what it depends on first");
  return { id: idOf(input), multiple: input.multiple };
}
