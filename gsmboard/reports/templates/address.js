// The address of a view, for the live board and the static site. A host may add parameters of its own, as a private
// Space adds its token. Only the board's parameters are ever written, copied or told to a framing page.
const OWN_PARAMETER = new RegExp({{ own_parameter | tojson }}, "s");
const PAGE_NAME = /^[a-z][a-z0-9_.~-]*$/; // Such a name cannot lead to another folder or host.

function ownQuery() {
  return new URLSearchParams([...new URLSearchParams(location.search)].filter(([name]) => OWN_PARAMETER.test(name)));
}

function ownAddress(path = location.pathname) {
  const url = new URL(location.href);
  url.pathname = path;
  url.search = ownQuery();
  url.hash = "";
  return url;
}

// The Hub shows a Space in a frame, and hands only its query to the Space's first page. So the query names the page.
function addressFromFrame(ending) {
  const page = new URLSearchParams(location.search).get("page") ?? "";
  if (!PAGE_NAME.test(page)) return null;
  return ownAddress(location.pathname.replace(/[^/]*$/, page + ending));
}

// Tells the Hub which view its frame shows, for the Hub's own address bar. The first page has no name.
function tellFrame(page) {
  if (window.parent === window) return;
  const query = new URLSearchParams(page ? [["page", page], ...ownQuery()] : ownQuery());
  window.parent.postMessage({ queryString: `?${query}`, hash: "" }, "https://huggingface.co");
}
