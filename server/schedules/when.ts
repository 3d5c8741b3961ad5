import { Cron } from "croner";
import { Problem } from "../problem.ts";
import { MINUTE_MS, type Timing } from "./timing.ts";

const NOT_UNDERSTOOD =
  "That is not a time that Stoa understands. Try: every 2h, weekdays at 9am, daily at 18:30, every monday and friday at noon, in 20m, tomorrow at 9, 2030-01-31T09:00, or 0 9 * * 1-5.";

const MINUTES: Record<string, number> = { m: 1, h: 60, d: 1440, w: 10_080 };
const DAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];

/** Reads what a person typed. Times of day are those of `timeZone`. */
export function parseWhen(typed: string, timeZone: string, now: Date): Timing {
  const text = typed.trim().toLowerCase().replace(/\s+/g, " ");
  const timing: Timing | undefined =
    text === "webhook"
      ? { kind: "webhook" }
      : (byDuration(text, now) ?? byDays(text, timeZone, now) ?? byDate(text, timeZone) ?? byExpression(text));
  if (!timing) throw new Problem("invalid", NOT_UNDERSTOOD);
  return timing;
}

function byDuration(text: string, now: Date): Timing | undefined {
  const pattern = /^(every |in )?(\d{1,5})? ?(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)$/;
  const [, lead, count, unit] = pattern.exec(text === "hourly" ? "every hour" : text) ?? [];
  if (!unit || (!count && lead !== "every ")) return undefined;
  const minutes = Number(count ?? 1) * (MINUTES[unit.charAt(0)] as number);
  if (lead === "every ") return { kind: "interval", minutes };
  return { kind: "once", at: new Date(now.getTime() + minutes * MINUTE_MS) };
}

function byDays(text: string, timeZone: string, now: Date): Timing | undefined {
  const [, days = "", clock = ""] = /^(?:every |on )?(.+) at (.+)$/.exec(text) ?? [];
  const time = timeOfDay(clock);
  if (!time) return undefined;
  if (/^(today|tomorrow) at /.test(text)) {
    const day = new Date(new Intl.DateTimeFormat("sv", { timeZone }).format(now));
    day.setUTCDate(day.getUTCDate() + (days === "today" ? 0 : 1));
    day.setUTCHours(time.hour, time.minute);
    return byDate(day.toISOString().slice(0, 16).toLowerCase(), timeZone);
  }
  const fields = days.split(/,? and |, ?/).map(dayField);
  if (fields.includes(undefined)) return undefined;
  const expression = `${time.minute} ${time.hour} * * ${fields.includes("*") ? "*" : fields.join()}`;
  const isOneDay = text.startsWith("on ") && /^\d$/.test(fields.join()) && !days.endsWith("days");
  const at = isOneDay && new Cron(expression, { timezone: timeZone }).nextRun(now);
  return at ? { kind: "once", at } : { kind: "cron", expression };
}

function dayField(word: string) {
  if (word === "day" || word === "daily") return "*";
  if (/^weekdays?$/.test(word)) return "1-5";
  if (/^weekends?$/.test(word)) return "0,6";
  const day = DAYS.findIndex((name) => word.length >= 3 && `${name}s`.startsWith(word));
  return day < 0 ? undefined : String(day);
}

function timeOfDay(text: string) {
  if (text === "noon" || text === "midnight") return { hour: text === "noon" ? 12 : 0, minute: 0 };
  const [, hours, minutes = "0", half] = /^(\d{1,2})(?::([0-5]\d))? ?(am|pm)?$/.exec(text) ?? [];
  const hour = Number(hours);
  if (!(half ? hour >= 1 && hour <= 12 : hour <= 23)) return undefined;
  return { hour: half ? (hour % 12) + (half === "pm" ? 12 : 0) : hour, minute: Number(minutes) };
}

function byDate(text: string, timezone: string): Timing | undefined {
  const [, day, clock, seconds = ":00", offset] =
    /^([2-9]\d{3}-\d\d-\d\d)[t ](\d\d:\d\d)(?:(:\d\d)(?:\.\d+)?)?(z|[+-]\d\d:?\d\d)?$/.exec(text) ?? [];
  const local = `${day}T${clock}${seconds}`;
  // Date would take 30 February for a day in March.
  if (!new Date(`${local}Z`).toJSON()?.startsWith(local)) return undefined;
  const at = offset ? new Date(local + offset.toUpperCase()) : new Cron(local, { timezone }).getOnce();
  // It is stored in UTC and read again here, and an offset can carry it out of the years that are read.
  return at && /^[2-9]/.test(at.toJSON() ?? "") ? { kind: "once", at } : undefined;
}

function byExpression(text: string): Timing | undefined {
  if (!/^(@[a-z]+|[\d*][\d*/,-]*( [\w*/,#?-]+){4})$/.test(text)) return undefined;
  const expression = text.startsWith("@") ? text : text.toUpperCase();
  try {
    new Cron(expression).nextRun();
    return { kind: "cron", expression };
  } catch {
    return undefined;
  }
}
