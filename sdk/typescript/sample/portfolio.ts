import { field, find, on, row, when } from "./dom.js";
import { identity } from "./identity.js";

interface Portfolio {
  cash: number;
  withdrawals: { amount: number; at: string }[];
}

const money = (dollars: number) => dollars.toLocaleString("en", { style: "currency", currency: "USD" });

/** The sample's own back end is behind the gateway, so this is also how the page learns of a revocation. */
export async function loadPortfolio(): Promise<Portfolio> {
  const answer = await identity.fetch("/sample/portfolio");
  if (!answer.ok) throw new Error(`The portfolio is out of reach (HTTP ${answer.status}).`);
  return (await answer.json()) as Portfolio;
}

export function showPortfolio({ cash, withdrawals }: Portfolio): void {
  find("#cash").textContent = money(cash);
  find("#withdrawals").replaceChildren(...withdrawals.map(({ amount, at }) => row("Withdrawal", when(at), money(-amount))).reverse());
}

on(find("#withdraw"), async () => {
  const body = JSON.stringify({ amount: field("#amount").valueAsNumber });
  // If the gateway wants a fresh proof, fetch asks for one through onStepUp and then sends this again.
  const answer = await identity.fetch("/sample/withdrawals", { method: "POST", body });
  if (answer.status === 422) throw new Error(await answer.text());
  if (answer.status === 403) throw new Error("This device is new, so it cannot withdraw yet.");
  if (!answer.ok) throw new Error("Nothing was withdrawn.");
  showPortfolio(await loadPortfolio());
});
