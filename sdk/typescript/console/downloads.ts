import { handle, reasonInput } from "./actions.js";
import { getFile, Refusal } from "./api.js";
import { preview } from "./ask.js";
import { field, fill, h, note, type Child } from "./dom.js";
import { recall, remember } from "./draft.js";

interface File {
  id: string;
  label: string;
  name: string;
  path: string;
}

/** A download needs a reason, and past a daily number of people an approval. */
export function downloadForm(userId: string, ...files: [File, ...File[]]): Child {
  const reason = reasonInput(files[0].id), instead = h("div");
  async function save({ name, path }: File) {
    const href = URL.createObjectURL(await getFile(path, reason.value));
    h("a", { href, download: name }).click();
    URL.revokeObjectURL(href);
  }
  async function offerToAsk(error: unknown) {
    if (!(error instanceof Refusal && error.code === "IDENTITY_APPROVAL_REQUIRED")) throw error;
    if (!recall("download/reason")) remember("download/reason", reason.value);
    fill(instead, note("Nothing was downloaded: you have reached your number of people for a day."),
      await preview("download", { action: "download", accounts: [{ userId }] }));
  }
  const submit = (event: UIEvent) => {
    const pressed = (event as Event as SubmitEvent).submitter?.id;
    handle(() => save(files.find(({ id }) => id === pressed) ?? files[0]).catch(offerToAsk))(event);
  };
  return [
    h("form", { class: "change", onsubmit: submit }, field("Reason, for the ledger", reason),
      files.map(({ id, label }) => h("button", { id }, label))),
    instead,
  ];
}
