// Keeps ctxopt's banner at the top of each page of the Optuna dashboard, and up to date.
const POLL_MILLISECONDS = 2500;
const PATIENCE_MILLISECONDS = 7000; // with a server that neither answers nor refuses
const banner = document.createElement("div");
banner.id = "ctxopt-banner";
let shown = []; // the HTML that each of the banner's sections came as
let askedFor = null;
let nextPoll = 0;

// Sections that have not changed stay, so that a selection or an opened part is not lost.
function show(html) {
  const fresh = document.createElement("template");
  fresh.innerHTML = html;
  const sections = [...fresh.content.children];
  const sources = sections.map((section) => section.outerHTML);
  if (sections.length !== shown.length) banner.replaceChildren(...sections);
  else
    sections.forEach((section, place) => {
      if (sources[place] === shown[place]) return;
      const old = banner.children[place];
      const part = old.querySelector("details");
      if (part) section.querySelector("details")?.toggleAttribute("open", part.open);
      old.replaceWith(section);
    });
  shown = sources;
}

function showSilence() {
  if (banner.querySelector(".stopped")) return;
  banner.querySelectorAll(".live").forEach((element) => element.remove());
  banner.insertAdjacentHTML(
    "afterbegin",
    `<section class="status stopped"><p><code>ctxopt ui</code> has stopped, or does not answer.
    This page is no longer kept up to date. That does not stop a study.</p></section>`,
  );
  shown = [];
}

async function update() {
  // The dashboard changes its pages without loading them, and may drop the banner when it does.
  const main = document.querySelector("main");
  if (main && banner.parentNode !== main) main.firstElementChild?.after(banner);

  const study = location.pathname.match(/\/studies\/(\d+)/)?.[1] ?? "";
  if (study === askedFor && Date.now() < nextPoll) return;
  // The first answer for a study can take long, and until then the banner claims nothing.
  const patience = study === askedFor ? setTimeout(showSilence, PATIENCE_MILLISECONDS) : null;
  if (study !== askedFor) clear();
  askedFor = study;
  nextPoll = Date.now() + POLL_MILLISECONDS;
  try {
    const response = await fetch(`/ctxopt/banner/${study}`);
    if (!response.ok) throw new Error(response.statusText);
    const html = await response.text();
    if (shown.length === 0) clear();
    show(html);
  } catch {
    showSilence();
  }
  clearTimeout(patience);
}

function clear() {
  banner.replaceChildren();
  shown = [];
}

function keepUpdating() {
  update().finally(() => setTimeout(keepUpdating, 100));
}
keepUpdating();
