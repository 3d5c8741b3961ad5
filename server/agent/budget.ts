/** Given to the model when a turn's steps are spent. Its answer is the turn's last step. */
export function summingUpRequest(budget: number): string {
  return (
    `You have used all ${budget} steps of this turn, and cannot call more tools in it. ` +
    "Tell the user what is done, what you checked, and what is left, so that they can ask you to continue."
  );
}
