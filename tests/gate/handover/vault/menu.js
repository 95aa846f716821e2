addEventListener("focusin", () => {
  const src = chrome.runtime.getURL(`${location.search.slice(1)}.html`);
  const host = document.body.appendChild(document.createElement("vault-menu"));
  host.attachShadow({ mode: "closed" }).append(Object.assign(document.createElement("iframe"), { src }));
});
