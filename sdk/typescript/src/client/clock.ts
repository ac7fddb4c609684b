/** More than a token or a pause lasts. */
const aLongTime = 3600_000;

/** Returns a clock that never goes back. The device's may be set back, and performance.now() may stop while the device sleeps. */
export function steady(now: () => number): () => number {
  let [time, wall, ticks] = [0, now(), performance.now()];
  return () => {
    const [lastWall, lastTicks] = [wall, ticks];
    [wall, ticks] = [now(), performance.now()];
    return (time += wall < lastWall - 1000 ? aLongTime : Math.max(wall - lastWall, ticks - lastTicks));
  };
}

/** A timer that does not keep Node from exiting. */
export function later(work: () => void, milliseconds: number): void {
  const timer: number | { unref?: () => void } = setTimeout(work, milliseconds);
  if (typeof timer === "object") timer.unref?.();
}
