import { expect, test } from "vitest";
import { outcomeOf, say, wait } from "./test-support/processes.ts";

const fail = `<throw faultName="t:Oops"/>`;
const caught = (body, handler = "<empty/>") =>
  `<scope><faultHandlers><catchAll>${handler}</catchAll></faultHandlers>${body}</scope>`;
const undoable = (text, name = "") =>
  `<scope ${name && `name="${name}"`}><compensationHandler>${say(text)}</compensationHandler><empty/></scope>`;
const from = (link, condition = "true()") =>
  `<sources><source linkName="${link}"><transitionCondition>${condition}</transitionCondition></source></sources>`;
const to = (link) => `<targets><target linkName="${link}"/></targets>`;
const flow = (links, body, suppress = "yes") =>
  `<flow suppressJoinFailure="${suppress}"><links>${[...links].map((name) => `<link name="${name}"/>`).join("")}</links>${body}</flow>`;
const forEach = (parallel, scope, condition = "") => `<forEach counterName="i" parallel="${parallel}">
  <startCounterValue>1</startCounterValue><finalCounterValue>3</finalCounterValue>${condition}${scope}</forEach>`;
const slowFirst = `<wait><for>concat('PT', 4 - $i, 'S')</for></wait>`;

test.each([
  [
    "a link orders the activities of a flow",
    flow("a", say("2", to("a")) + `<sequence>${wait("PT1S")}${say("1", from("a"))}</sequence>`),
    "1 2",
  ],
  [
    "a false link is a join failure",
    flow("a", say("1", from("a", "false()")) + say("2", to("a")), "no"),
    "joinFailure",
  ],
  [
    "a dead path is eliminated to its end",
    flow("ab", say("3", to("b")) + say("2", to("a") + from("b")) + say("1", from("a", "false()"))),
    "1",
  ],
  [
    "a link out of a branch that is not taken is false",
    flow(
      "a",
      say("2", to("a")) + `<if><condition>false()</condition>${say("1", from("a"))}<else>${say("0")}</else></if>`,
    ),
    "0",
  ],
  [
    "a link out of a scope that faults is false",
    flow("a", say("2", to("a")) + caught(`<sequence>${fail}${say("1", from("a"))}</sequence>`, say("0"))),
    "0",
  ],
  ["repeatUntil runs once at least", `<repeatUntil>${say("1")}<condition>true()</condition></repeatUntil>`, "1"],
  [
    "the rounds of a forEach follow each other",
    forEach("no", `<scope><sequence>${slowFirst}${say("$i")}</sequence></scope>`),
    "1 2 3",
  ],
  [
    "parallel rounds have their own counters",
    forEach("yes", `<scope><sequence>${slowFirst}${say("$i")}</sequence></scope>`),
    "3 2 1",
  ],
  [
    "a completion condition terminates the other rounds",
    forEach(
      "yes",
      `<scope><terminationHandler>${say("-$i")}</terminationHandler><sequence>${slowFirst}${say("$i")}</sequence></scope>`,
      "<completionCondition><branches>1</branches></completionCondition>",
    ),
    "3 -1 -2",
  ],
  [
    "rounds are compensated last first, with their own values",
    caught(`<sequence>${forEach("no", undoable("$i"))}${fail}</sequence>`, "<compensate/>"),
    "3 2 1",
  ],
  [
    "one scope is compensated by name",
    caught(`<sequence>${undoable("1", "One")}${undoable("2")}${fail}</sequence>`, `<compensateScope target="One"/>`),
    "1",
  ],
  [
    "a scope with no handler compensates, and the fault goes on",
    caught(`<scope><sequence>${undoable("1")}${fail}</sequence></scope>`, say("2")),
    "1 2",
  ],
  [
    "a handler that rethrows compensates nothing",
    caught(caught(`<sequence>${undoable("1")}${fail}</sequence>`, "<rethrow/>"), say("2")),
    "2",
  ],
  [
    "a scope that is terminated compensates what it has done, and nothing else",
    caught(
      `<sequence>${undoable("0")}<flow><scope><sequence>${undoable("1")}${wait("PT9S")}</sequence></scope><sequence>${wait("PT1S")}${fail}</sequence></flow></sequence>`,
    ),
    "1",
  ],
  [
    "a scope's own fault is no termination",
    caught(
      `<flow><scope><terminationHandler>${say("1")}</terminationHandler><sequence>${wait("PT1S")}${fail}</sequence></scope></flow>`,
      say("2"),
    ),
    "2",
  ],
  [
    "isolated scopes that share a variable take turns",
    `<flow>${["1", "2"].map((n) => `<scope isolated="yes"><sequence>${say(n)}${wait("PT1S")}${say(n)}</sequence></scope>`).join("")}</flow>`,
    "1 1 2 2",
  ],
  [
    "an alarm repeats until its scope ends",
    `<scope><eventHandlers><onAlarm><repeatEvery>'PT2S'</repeatEvery><scope>${say("1")}</scope></onAlarm></eventHandlers>${wait("PT7S")}</scope>`,
    "1 1 1",
  ],
  [
    "the handler that fits a fault's data best takes it",
    `<scope><faultHandlers><catch faultName="t:Oops">${say("1")}</catch>
      <catch faultName="t:Oops" faultVariable="f" faultMessageType="t:Note">${say("2")}</catch>
      <catch faultName="t:Oops" faultVariable="f" faultElement="t:Ask">${say("$f/@id")}</catch>
    </faultHandlers><throw faultName="t:Oops" faultVariable="ask"/></scope>`,
    "A",
  ],
  ["an exit tells the caller", "<exit/>", "exited: The process was terminated by an exit."],
])("%s", async (_, activities, expected) => {
  expect(await outcomeOf(activities)).toBe(expected);
});
