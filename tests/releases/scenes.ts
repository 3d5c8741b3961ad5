import { FOREVER, run } from "../support/scripted-model.ts";

/** What the fixture's sessions really go through, with a scripted model. Gives the session that takes the samples. */
export async function playScenes(opened) {
  const project = await opened.core.projects.create(opened.actor, { kind: "empty", name: "Lighthouse" });
  const begin = async (title) => {
    const session = await opened.session({}, project);
    await opened.core.sessions.rename(opened.actor, session.id, title);
    return session;
  };
  await review(opened, await begin("Review"));
  await converse(opened, await begin("Conversation"));
  const session = await begin("Samples");
  opened.model.children["Write the notes"] = [run("echo one > notes.txt"), { text: "Written." }];
  await session.call("delegate_task", { goal: "Write the notes", workspace: "fork" });
  return session;
}

async function review({ core, actor, model }, session) {
  const { id } = session;
  const { comments, decisions, rewinds, forks } = core;
  await session.sh("echo lantern > lamp.txt; echo oil > fuel.txt; echo built > .gitignore; echo ignored > built");
  await session.decide("accept", "lamp.txt");
  await session.decide("reject", "fuel.txt");
  await decisions.undo(actor, id, (await session.seen("changes.rejected")).seq);
  const lamp = (await session.changes()).files.find(({ path }) => path === "lamp.txt");
  await decisions.markViewed(actor, id, lamp, "session", true);

  const { hash } = session.of("checkpoint.taken")[0].changes.find(({ path }) => path === "lamp.txt").after;
  await comments.add(actor, id, { path: "lamp.txt", hash, side: "new", line: 1, endLine: 1 }, "Brighter");
  const { seq } = await session.seen("comment.added");
  await comments.edit(actor, id, seq, "Much brighter");
  model.play(run("echo beacon >> lamp.txt"), { text: "It is brighter." });
  await comments.send(actor, id, "");
  await session.ended();
  await comments.resolve(actor, id, seq, true);

  await session.sh("echo mistake >> lamp.txt");
  await rewinds.rewind(actor, id, { seq: session.of("message.delivered").at(-1).seq, files: true, conversation: true });
  await forks.fork(actor, id, {});
}

async function converse({ core, actor, model }, session) {
  const { id } = session;
  const { sessions, contextControls } = core;
  await sessions.selectEffort(actor, id, "low");
  await session.turn({ status: 500, headers: { "retry-after": "0" } }, run("echo 'Use tabs.' > AGENTS.md"), {
    reasoning: "That was all.",
    text: "灯塔 is a lighthouse.",
  });
  await session.call("skill_view", { name: "debugging" });
  await session.call("memory", { action: "add", target: "user", content: "Keeps a lighthouse" });

  await sessions.selectMode(actor, id, "ask");
  model.play({ calls: [["clarify", { question: "Which lamp?" }]] }, run("touch wick"), {
    stallUntil: FOREVER,
    text: "So",
  });
  await session.send("Trim the wick, as @AGENTS.md says");
  await sessions.answerQuestion(actor, id, (await session.seen("question.asked")).callId, "The big one");
  const { callId } = await session.seen("approval.requested");
  for (const messageId of ["kept", "dropped"]) await session.send("And then", { messageId });
  await sessions.changeQueued(actor, id, "kept", { action: "edit", text: "And then light it" });
  await sessions.changeQueued(actor, id, "kept", { action: "steer" });
  await sessions.changeQueued(actor, id, "dropped", { action: "withdraw" });
  await sessions.answerApproval(actor, id, callId, "once");
  await session.seen("message.delivered", 5);
  await session.stop();
  await session.ended();
  model.script.length = 0;
  await sessions.selectMode(actor, id, "never");

  await contextControls.choose(actor, id, session.of("message.delivered")[0].seq, "pinned");
  await session.sh("seq 3000");
  for (let turns = 0; turns < 10; turns++) await session.turn({ text: "Nothing more." });
  await contextControls.compact(actor, id);
  await contextControls.undoCompaction(actor, id, (await session.seen("context.compacted")).seq);
  await contextControls.compact(actor, id);
  await session.seen("context.compacted", 2);
  for (const archived of [true, false]) await sessions.archive(actor, id, archived);
}
