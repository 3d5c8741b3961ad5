type Person = { id: string; name: string; email: string };

/** The options of a list of people, by id. Namesakes are told apart by their addresses. */
export function optionsFor(people: Person[]): Record<string, string> {
  const labelOf = ({ name, email }: Person) =>
    people.filter((one) => one.name === name).length > 1 ? `${name} (${email})` : name;
  return Object.fromEntries(people.map((person) => [person.id, labelOf(person)]));
}
