// The address is the whole view, and only this script writes it. The server draws what the address says.
// A change of page pushes one entry of history, and any other change replaces the current one. It builds on address.js.
(() => {
  if (window.gsmboardNavigation) return;
  window.gsmboardNavigation = true;

  const TYPING_PAUSE_MS = 350;
  const root = document.documentElement;
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const main = () => document.querySelector("[data-testid=stMain]");
  const folder = (url) => url.pathname.replace(/[^/]*$/, "");
  const pageName = () => location.pathname.slice(folder(location).length);
  const isStreamlits = ([name]) => name === "embed" || name === "embed_options";
  const sameValues = (first, second) => JSON.stringify(first) === JSON.stringify(second);
  let afterDrawing = null, typing = null, focused = null, openMenu = null, hasMoved = false;
  let undrawnChoices = []; // For each parameter that a control has changed since the last drawing: its old and new values.

  // A late answer for a page that the visitor has left makes Streamlit push that page again, under the wrong query.
  // Until the visitor moves, Streamlit may still correct the address of a page that does not exist.
  const pushState = history.pushState.bind(history);
  history.pushState = (...given) => {
    if (!hasMoved) pushState(...given);
  };

  // Streamlit reads the address only on popstate.
  const redraw = () => dispatchEvent(new PopStateEvent("popstate"));

  function go(url, { keepScroll = false } = {}) {
    hasMoved = true;
    if (url.pathname !== location.pathname) {
      history.replaceState({ scroll: main()?.scrollTop }, "");
      pushState(null, "", url);
      [afterDrawing, focused, openMenu] = [null, null, null];
      main()?.scrollTo(0, 0);
    } else if (url.search !== location.search) {
      history.replaceState(keepScroll ? history.state : null, "", url);
    } else return;
    redraw();
  }

  addEventListener("popstate", (event) => {
    delete root.dataset.drawn;
    clearTimeout(typing);
    if (!event.isTrusted) return;
    const scroll = history.state?.scroll;
    afterDrawing = scroll === undefined ? null : () => main()?.scrollTo(0, scroll);
    [focused, openMenu, undrawnChoices, hasMoved] = [null, null, [], true];
    all(".gsm form").forEach((form) => form.reset());
    fillTexts(true);
  });

  function setValues(url, name, values) {
    url.searchParams.delete(name);
    values.forEach((value) => url.searchParams.append(name, value));
  }

  // Returns the address that holds the control's state, and notes what differs for `withUndrawnChoices`.
  function choose(control) {
    const { parameter, default: usual, clears = "" } = control.dataset;
    const inputs = all("select, input", control);
    let values = inputs.filter((input) => input.checked || !/radio|checkbox/.test(input.type)).map((input) => input.value);
    if (control.dataset.switch) values = [inputs[0].checked ? "yes" : "no"];
    if (sameValues([...values].sort(), JSON.parse(usual)?.sort())) values = [];
    else if (!values.length) values = [""];
    const url = new URL(location.href);
    const isStale = (name) => clears.split(" ").includes(name) || /^(from$|from_|sample_)/.test(name);
    const cleared = [...url.searchParams.keys()].filter(isStale).map((name) => [name, []]);
    for (const [name, after] of [...cleared, [parameter, values]]) {
      undrawnChoices.push({ name, before: url.searchParams.getAll(name), after });
      setValues(url, name, after);
    }
    return url;
  }

  // Until the next drawing, links still hold the view from before the visitor's latest choices.
  function withUndrawnChoices(address) {
    const url = new URL(address);
    const sticky = document.querySelector("[data-sticky]").dataset.sticky.split(" ");
    for (const { name, before, after } of undrawnChoices) {
      const applies = url.pathname === location.pathname || sticky.includes(name);
      if (applies && sameValues(url.searchParams.getAll(name), before)) setValues(url, name, after);
    }
    return url;
  }

  // A text box is filled here and not by the server, which would replace it while the visitor types.
  function fillTexts(evenFocused) {
    for (const input of all("[data-parameter] input[type=search]")) {
      const value = new URLSearchParams(location.search).get(input.closest("[data-parameter]").dataset.parameter) ?? "";
      if (input.value !== value && (evenFocused || input !== document.activeElement)) input.value = value;
    }
  }

  // Each key goes into the address at once, so that leaving loses nothing. Only the drawing waits for a pause.
  function onTyping(control) {
    history.replaceState(null, "", choose(control));
    delete root.dataset.drawn;
    clearTimeout(typing);
    typing = setTimeout(redraw, TYPING_PAUSE_MS);
  }

  function onControl(event) {
    const control = event.target.closest?.("[data-parameter]");
    if (!control) return;
    const isText = control.querySelector("input[type=search]");
    if (event.type === "submit") {
      event.preventDefault();
      redraw();
    } else if (event.type === "input" && isText) onTyping(control);
    else if (event.type === "change" && !isText) go(choose(control));
  }
  for (const type of ["input", "change", "submit"]) document.addEventListener(type, onControl);

  // On a narrow screen the open item stands above its list, and may be several screens long.
  function showOpened() {
    const opened = document.querySelector(".opened");
    if (opened?.getBoundingClientRect().top < 0) opened.scrollIntoView();
  }
  const showList = () => document.querySelector(".beside > nav")?.scrollIntoView({ block: "nearest" });

  function closeMenus(except) {
    all(".gsm details.menu[open]").filter((menu) => menu !== except).forEach((menu) => (menu.open = false));
    if (!except) openMenu = null;
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest?.(".gsm a[href]"), menu = event.target.closest?.("details.menu");
    closeMenus(link ? null : menu);
    if (menu && !link && event.target.closest("summary")) openMenu = menu.open ? null : menu.dataset.menu;
    if (!link || event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    const url = new URL(link.href);
    if (url.origin !== location.origin || folder(url) !== folder(location)) return;
    event.preventDefault();
    if ("copy" in link.dataset) return copy(link);
    go(link.matches(".brand") ? url : withUndrawnChoices(url));
    if (link.closest(".items")) {
      showOpened();
      afterDrawing = root.dataset.drawn ? null : showOpened;
    } else if (link.closest(".beside .pager")) afterDrawing = showList;
  });

  async function copy(link) {
    const text = link.dataset.copy === "text" ? link.previousElementSibling.textContent : link.href;
    try {
      await navigator.clipboard.writeText(text);
      link.textContent = "Copied";
    } catch {
      prompt("Copy this:", text); // A frame, or a page without HTTPS, may not use the clipboard.
    }
  }

  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.target.closest?.("details.menu")?.querySelector("summary").focus();
    closeMenus();
  });

  // A chart's marks carry the address that they lead to.
  const followMark = ({ points }) => {
    const target = points[0]?.customdata;
    if (typeof target === "string" && target.startsWith("./")) go(withUndrawnChoices(new URL(target, location.href)));
  };
  document.addEventListener("pointerdown", (event) => {
    const plot = event.target.closest?.(".js-plotly-plot");
    plot?.removeListener?.("plotly_click", followMark);
    plot?.on?.("plotly_click", followMark);
  }, true);

  document.addEventListener("focusin", (event) => (focused = event.target.dataset?.focus ?? null));

  // The server ends each drawing with a marker, which names the address that it drew.
  function whenDrawn() {
    const marker = document.querySelector("[data-drawing]");
    if (!marker || root.dataset.drawn === marker.dataset.drawing) return;
    const url = new URL(location.href), drawn = new URL(marker.dataset.address, url);
    const sorted = ({ searchParams }) => JSON.stringify([...searchParams].filter((each) => !isStreamlits(each)).sort());
    if (drawn.pathname !== url.pathname || sorted(drawn) !== sorted(url)) return;
    const pinned = new URL(marker.dataset.pinned, url);
    if (sorted(pinned) !== sorted(url)) return go(pinned, { keepScroll: true });
    root.dataset.drawn = marker.dataset.drawing;
    tellFrame(pageName());
    afterDrawing?.();
    [afterDrawing, undrawnChoices] = [null, []];
  }

  // Streamlit replaces HTML whole, which loses the focus, an open menu and a list's place.
  const seen = new WeakSet();
  function restore() {
    for (const block of all(".gsm").filter((block) => !seen.has(block))) {
      seen.add(block);
      all("details.menu", block).forEach((menu) => (menu.open = menu.dataset.menu === openMenu));
      for (const [box, target] of [[".text", "mark"], [".items", "[aria-current]"]]) {
        for (const found of all(`${box} ${target}`, block)) {
          const scroller = found.closest(box);
          scroller.scrollTop = found.offsetTop - scroller.clientHeight / 2;
        }
      }
      if (focused && document.activeElement === document.body) {
        all("[data-focus]", block).find((each) => each.dataset.focus === focused)?.focus({ preventScroll: true });
      }
      fillTexts(false);
    }
    whenDrawn();
  }

  // This comes before any popstate, on which Streamlit tells the whole query to whichever page frames it.
  function start() {
    const url = (!pageName() && addressFromFrame("")) || ownAddress();
    const given = [...new URLSearchParams(location.search)];
    given.filter(isStreamlits).forEach(([name, value]) => url.searchParams.append(name, value));
    if (url.pathname === location.pathname && [...url.searchParams].length === given.length) return;
    history.replaceState(null, "", url);
    redraw();
  }

  start();
  new MutationObserver(restore).observe(document.body, { childList: true, subtree: true });
  restore();
})();
