/** The bill with a tip added, to the nearest cent. */
export function withTip(cents, percent) {
  return cents + Math.round((cents * percent) / 100);
}

/** Each person's share of a bill, in cents. */
export function split(cents, people) {
  if (!Number.isInteger(people) || people < 1) {
    throw new RangeError("A bill needs at least one person");
  }
  const share = Math.round(cents / people);
  return Array.from({ length: people }, () => share);
}
