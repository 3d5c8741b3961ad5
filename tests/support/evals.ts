const filesOf = (texts) =>
  Object.entries(texts).map(([path, text]) => ({ path, bytes: Buffer.from(text), isExecutable: false }));

/** Passed by writing "yes" into answer.txt. */
export const taskWith = (more = {}) => ({
  ...{ name: "say-yes", tags: [], prompts: ["Say yes"], seconds: 60, memory: { user: [], notes: [], project: [] } },
  workspace: filesOf({ "answer.txt": "no\n" }),
  verifier: { command: 'cmp answer.txt "$FILES/wanted.txt"', files: filesOf({ "wanted.txt": "yes\n" }), seconds: 30 },
  ...more,
});
