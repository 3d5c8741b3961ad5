import { createHash } from "node:crypto";

/** Random choices that are the same whenever the keys are the same. */
export function randomFor(...keys) {
  let count = 0;
  const fraction = () => createHash("sha256").update(`${keys} ${count++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (limit) => Math.floor(fraction() * limit);
  return {
    below,
    chance: (probability) => fraction() < probability,
    pick: (items) => items[below(items.length)],
    /** Picks one of the object's keys, each as often as its value says. */
    weighted(weights) {
      let left = fraction() * Object.values(weights).reduce((sum, weight) => sum + weight);
      return Object.keys(weights).find((key) => {
        left -= weights[key];
        return left < 0;
      });
    },
  };
}
