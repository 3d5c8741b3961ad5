export const verdicts = [];

/** Notes how a figure stands to its target, for the summary. A miss fails nothing, since a busy machine is enough for one. */
export function judge(measure, figure, { atMost, atLeast = 0, unit = "" }) {
  const isMet = figure <= (atMost ?? Number.POSITIVE_INFINITY) && figure >= atLeast;
  const target = atMost === undefined ? `at least ${atLeast}` : `at most ${atMost}`;
  const shown = `${Number(figure.toPrecision(figure < 1000 ? 3 : 4))} ${unit}`;
  verdicts.push(`${(isMet ? "met" : "MISSED").padEnd(8)}${measure.padEnd(64)}${shown.padEnd(12)}${target}`);
}
