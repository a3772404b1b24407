// What has to happen next to a task, and the command for it.

/** Why a tracker would not hand an item out. */
const WITHHELD = new Map([
  ["custom_status", "Its tracker does not take its status, or its parent's, as ready."],
  ["other_tag", "It is not in the tag that is in use."],
  ["finished_parent", "It is a subtask of a finished task."],
  ["not_approved", "Its plan is not approved."],
  ["for_person", "It is for a person to do."],
  ["set_aside", "Its author has set it aside."],
  ["pinned", "It is pinned, as a standing note."],
]);

/** As a shell takes it for one word. @param {string} word */
function shellWord(word) {
  return /^[\p{L}\p{N}_.,:/=+@%-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** @param {Item} item @param {string} agent */
function commandToClaim({ uri, task }, agent) {
  return commandLine(
    `project-state claim create ${task ? "--task-id" : "--uri"} ${shellWord(uri)} --agent ${shellWord(agent)}`,
  );
}

/** For an item that needs no person by the stand-up. @param {Item} item @returns {Child[]} */
function stepByState(item) {
  const say = (/** @type {string} */ text) => html("p", "", text);
  const [claim, stuck, entity] = [claimsOn(item)[0], stuckBecause(item), item.entity];
  const withheld = entity?.withheld && (WITHHELD.get(entity.withheld) ?? inWords(entity.withheld));
  switch (item.state) {
    case "open":
      return [
        say("It is free for the next agent that asks. To give it to one yourself:"),
        commandToClaim(item, "NAME"),
      ];
    case "assigned":
      return [say(`It is free for ${entity?.assignee} alone.`), commandToClaim(item, entity?.assignee ?? "NAME")];
    case "claimed":
      return [
        say(
          claim
            ? `${claim.agent} finishes it, or the claim lapses at ${moment(claim.expires_at)}.`
            : "An agent holds it from another store.",
        ),
      ];
    case "in_progress":
      return [
        say("Its tracker has it as begun, and nobody holds it. To have an agent go on:"),
        commandToClaim(item, "NAME"),
      ];
    case "done":
      return [say(liveRun ? `The run tests it, and lands it on ${trunk}.` : `It has to land on ${trunk}.`)];
    case "landed":
      return [say(`${trunk} has its work. What is left is to close it, and any open parts, in the plan.`)];
    case "behind":
      return [say(`This checkout is behind. Merge or rebase onto ${trunk}.`)];
    case "waiting":
    case "in_doubt":
      return [say(`${sentence(details.get(item.uri) ?? "waits")}.`)];
    case "blocked":
      if (stuck) return [say(`${sentence(stuck)}. Change that in ${entity?.source}.`)];
      if (entity?.modifier === "SKIPPED") return [say("Its plan has deferred it.")];
      return [say("What it waits for has to land first.")];
    default:
      return [withheld && say(withheld)];
  }
}

/** @param {Item} item */
function nextStep(item) {
  // What holds a group holds its parts.
  const holders = lineOf(item).filter((it) => it === item || (it.state === item.state && item.state !== "blocked"));
  const own = needs.filter(({ task }) => holders.some(({ uri }) => uri === task));
  const words = present(own.length > 0 ? own.flatMap(needWords) : stepByState(item));
  if (words.length === 0) return null;
  const section = html("section", own.length > 0 ? "step urgent" : "step", html("h3", "", "Next step"), ...words);
  section.id = "step";
  return section;
}
