// Keeps the page live by fetching it again. The server has escaped all text from nodes.
"use strict";

const PAUSE_MILLIS = 2000;
const PATIENCE_MILLIS = 45000;

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MILLIS) });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  const shown = document.querySelector("main");
  const parts = [...fresh.children];
  // Only what changed is replaced, so that the rest keeps its selection and its scroll position.
  parts.forEach((part, i) => {
    const old = shown.children[i];
    if (!old) {
      shown.append(part);
    } else if (!old.isEqualNode(part)) {
      const scrolled = old.scrollLeft;
      old.replaceWith(part);
      part.scrollLeft = scrolled;
    }
  });
  [...shown.children].slice(parts.length).forEach((extra) => extra.remove());
}

async function keepLive() {
  if (!document.hidden) {
    document.getElementById("offline").hidden = await refresh().then(() => true, () => false);
  }
  setTimeout(keepLive, PAUSE_MILLIS);
}

setTimeout(keepLive, PAUSE_MILLIS);
