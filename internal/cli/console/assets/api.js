async function call(path, options) {
  const response = await fetch("/api" + path, options);
  const text = await response.text();
  if (response.ok) return JSON.parse(text.trim().split("\n").at(-1)); // verify ends a run of lines with its report
  const problem = text.startsWith("{") ? JSON.parse(text) : { detail: text };
  const fields = Object.entries(problem.errors ?? {}).map(([name, messages]) => `${name}: ${messages.join(", ")}`);
  throw new Error(fields.join("; ") || problem.detail);
}

export const queryString = (values) => "?" + new URLSearchParams(Object.entries(values).filter(([, value]) => value));

export const get = (path, query = {}) => call(path + queryString(query));

export async function findUser(who) {
  if (/^\{?[0-9a-f-]{32,36}\}?$/i.test(who)) return who.replace(/[{}]/g, "");
  const found = await call("/users/search", { method: "POST", body: JSON.stringify({ phoneNumber: who }) });
  if (!found.items.length) throw new Error("No user has that number.");
  return found.items[0].id;
}

// reporting shows a failure of an action on the page.
export const reporting = (action) => async (event) => {
  const banner = document.getElementById("error");
  event?.preventDefault();
  try {
    await action(event);
    banner.hidden = true;
  } catch (error) {
    banner.textContent = error.message;
    banner.hidden = false;
  }
};
