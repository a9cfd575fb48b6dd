// Keys press the page's own buttons and links. A page is replaced only once the server has answered.
const find = (selector) => document.querySelector(selector);
let isWaiting = false;
let isSaving = false;
let undoesWhenSaved = false;

async function go(address, options, remember = true) {
  // A key that is pressed meanwhile would decide on a variant that nobody has seen.
  if (isWaiting) return;
  isWaiting = true;
  isSaving = options !== undefined;
  undoesWhenSaved = false;
  try {
    const response = await fetch(address, options);
    const text = await response.text();
    if (!response.ok) return fail(text);
    find("main").replaceWith(new DOMParser().parseFromString(text, "text/html").querySelector("main"));
    if (remember && response.url !== location.href) history.pushState(null, "", response.url);
    find("main").focus();
    scrollTo(0, 0);
  } catch {
    return fail("The review has stopped. Start `gsmboard review` again, and then try again.");
  } finally {
    isWaiting = false;
  }
  if (undoesWhenSaved) find("button[value=undo]")?.click();
}

function fail(reason) {
  const failure = find("#failure");
  failure.textContent = isSaving ? `Not saved. ${reason}` : reason;
  failure.hidden = false;
}

function showEditor(isShown) {
  find("#editor").hidden = !isShown;
  find("#shown").hidden = isShown;
  find("form.actions").inert = isShown;
  find(isShown ? "#editor textarea" : "main").focus();
}

addEventListener("submit", (event) => {
  event.preventDefault();
  const body = new URLSearchParams(new FormData(event.target, event.submitter));
  go(event.target.getAttribute("action"), { method: "POST", body });
});

addEventListener("reset", () => showEditor(false));
addEventListener("popstate", () => go(location.href, undefined, false));

addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (event.target.closest("#edit")) showEditor(true);
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  go(link.href);
});

addEventListener("keydown", (event) => {
  // While the editor is open, only its own shortcuts apply.
  const place = find("#editor:not([hidden])") ?? find(".actions");
  const held = event.ctrlKey || event.metaKey ? "Control+" : "";
  const key = held + (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  // Undo is about the decision that is being saved, so it is the one key that can wait for the answer.
  if (key === "u" && isWaiting && isSaving && !event.repeat) undoesWhenSaved = true;
  const targets = [...place.querySelectorAll("[aria-keyshortcuts]")];
  const target = targets.find((each) => each.getAttribute("aria-keyshortcuts").split(" ").includes(key));
  if (!target || event.altKey) return;
  event.preventDefault();
  if (!event.repeat && !isWaiting) target.click();
});
