const STOPPED = "The console has stopped, or its answer broke off. If you restarted it, open the new link that it printed.";

// Passing is a failure that may be gone at the next try.
export class Passing extends Error {}

async function call(path, options) {
  const lost = () => { throw new Passing(STOPPED); };
  const response = await fetch("/api" + path, options).catch(lost);
  const body = await response.blob().catch(lost);
  if (response.ok) return body;
  const text = await body.text();
  const problem = text.startsWith("{") ? JSON.parse(text) : { detail: text };
  const fields = Object.entries(problem.errors ?? {}).map(([name, messages]) => `${name}: ${messages.join(", ")}`);
  throw new (response.status >= 429 ? Passing : Error)(fields.join("; ") || problem.detail);
}

const parse = async (body) => JSON.parse(await body.text());

const given = (values) => Object.entries(values).filter(([, value]) => value);

export const queryString = (values) => "?" + new URLSearchParams(given(values));

export const getFile = (path, query = {}) => call(path + queryString(query));

export const get = (path, query) => getFile(path, query).then(parse);

export const post = (path, form) => call(path, { method: "POST", body: JSON.stringify(form) }).then(parse);

export const search = (form) => post("/ledger/search", Object.fromEntries(given(form)));

// everyItem reads all the pages that pageAt gives.
export async function everyItem(pageAt) {
  const items = [];
  let cursor;
  do {
    const page = await pageAt(cursor);
    items.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor);
  return items;
}
