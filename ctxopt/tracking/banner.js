// Keeps ctxopt's banner at the top of each page of the Optuna dashboard, and up to date.
const POLL_MILLISECONDS = 2000;
const banner = document.createElement("div");
banner.id = "ctxopt-banner";
let shown = "";
let askedFor = null;
let nextPoll = 0;

async function update() {
  // The dashboard changes its pages without loading them, and may drop the banner when it does.
  const main = document.querySelector("main");
  if (main && banner.parentNode !== main) main.firstElementChild?.after(banner);

  const study = location.pathname.match(/\/studies\/(\d+)/)?.[1] ?? "";
  if (study === askedFor && Date.now() < nextPoll) return;
  askedFor = study;
  const response = await fetch(`/ctxopt/banner/${study}`);
  nextPoll = Date.now() + POLL_MILLISECONDS;
  const html = await response.text();
  if (response.ok && html !== shown) banner.innerHTML = shown = html;
}

function keepUpdating() {
  update()
    .catch(() => (nextPoll = Date.now() + POLL_MILLISECONDS)) // the server has stopped
    .finally(() => setTimeout(keepUpdating, 200));
}
keepUpdating();
