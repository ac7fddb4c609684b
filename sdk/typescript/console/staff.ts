import { changeForm, done } from "./actions.js";
import { get, remove, type Page, type Schemas } from "./api.js";
import { card, h, note, tableOf } from "./dom.js";
import { staffFindings } from "./findings.js";
import { timeTag, zoned } from "./time.js";
import { personOf } from "./values.js";

export async function body() {
  const { items } = await get<Page<Schemas["StaffSession"]>>("/staff/sessions");
  const end = (id: string) =>
    changeForm(id, "End", (reason) => remove(`/staff/sessions/${id}`, { reason }).then(() => done("It has ended.")));
  return [h("h1", {}, "Staff"), await staffFindings(), card("Signed in now",
    note("Ending someone’s session declines the requests that they wait for. ",
      "To keep them out, also take away their group at the provider."),
    tableOf(["Who", "Roles", zoned("Since"), zoned("Until"), "End"], items.map((s) => [
      personOf(s.person, s.clientId), (s.roles ?? s.powers).join(", "), timeTag(s.startedAt), timeTag(s.expiresAt), end(s.id),
    ])))];
}
