import type { IncomingMessage } from "node:http";
import { tokenOf } from "./request.js";
import type { Service } from "./service.js";

/** This bounds what a flood of copied tokens can queue. The rest go unreported. */
const mostWaiting = 64;

/** Shows each copied token to forward-auth, as a proxy would. The service refuses it too, and puts that on record. */
export class Copies {
  private waiting = 0;
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly service: Service) {}

  /** Returns at once. The reports go one at a time. */
  note(request: IncomingMessage): void {
    if (this.waiting >= mostWaiting) return;
    const sent = request.headersDistinct;
    const headers = {
      Authorization: `Bearer ${tokenOf(request)}`,
      "User-Agent": sent["user-agent"]?.[0] ?? "",
      "X-Device-Id": sent["x-device-id"]?.[0] ?? "",
      "X-Forwarded-For": [...(sent["x-forwarded-for"] ?? []), request.socket.remoteAddress ?? ""].join(", "),
    };
    this.waiting++;
    this.last = this.last.then(() => {
      this.waiting--;
      return this.service.call("/api/internal/v1/forward-auth", { headers }).catch(() => undefined);
    });
  }
}
