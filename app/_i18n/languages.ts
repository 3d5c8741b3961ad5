/** Each language under its own name, which is never translated. */
export const LANGUAGES = { en: "English", "zh-Hans": "简体中文", "zh-Hant": "繁體中文" };

export type Language = keyof typeof LANGUAGES;

export const LANGUAGE_COOKIE = "stoa.language";

function isLanguage(value: string | undefined): value is Language {
  return value !== undefined && Object.hasOwn(LANGUAGES, value);
}

/** A script outranks a region: zh-Hans-HK is Simplified. */
function languageOf(tag: string): Language | undefined {
  const [base, ...rest] = tag.toLowerCase().split("-");
  if (base === "en") return "en";
  if (base !== "zh") return undefined;
  const isTraditional = !rest.includes("hans") && rest.some((part) => ["hant", "tw", "hk", "mo"].includes(part));
  return isTraditional ? "zh-Hant" : "zh-Hans";
}

/** The cookie's language, else the one that the browser likes best, else English. */
export function chooseLanguage(cookie: string | undefined, acceptLanguage: string | null): Language {
  if (isLanguage(cookie)) return cookie;
  const wishes = (acceptLanguage ?? "").split(",").map((wish) => {
    const [tag = "", weight = "1"] = wish.split(/;\s*q=/i);
    return { language: languageOf(tag.trim()), weight: Number(weight) };
  });
  const [best] = wishes.filter(({ language, weight }) => language && weight > 0).sort((a, b) => b.weight - a.weight);
  return best?.language ?? "en";
}
