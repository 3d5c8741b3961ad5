import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

const WORDS = {
  English:
    "the parser reads each order from its queue and writes a receipt once payment has cleared unless stock runs low".split(
      " ",
    ),
  Chinese:
    "解析器 从 队列 读取 每个 订单 ， 付款 完成 后 写入 收据 。 库存 不足 时 通知 仓库 管理员 并 暂停 发货".split(" "),
};
export const LANGUAGES = Object.keys(WORDS);

/** Text that is the same for the same seed, in lines of a dozen words. */
export function prose(words, seed = 1, language = "English") {
  const [all, space] = [WORDS[language], language === "English" ? " " : ""];
  let state = seed * 7919 + 1;
  return Array.from({ length: words }, (_, at) => {
    state = (state * 48_271) % 2_147_483_647;
    return all[state % all.length] + (at % 12 === 11 ? "\n" : space);
  }).join("");
}

/** What a provider with the o200k tokenizer would make of a request, JSON and all. `counted` is a cache for one session. */
export function tokensOf({ messages, tools = [] }, counted = new Map()) {
  const count = (part) => {
    const key = `${part.tool_call_id ?? part.tool_calls?.[0].id ?? JSON.stringify(part)} ${part.content?.length}`;
    if (!counted.has(key)) counted.set(key, countTokens(JSON.stringify(part)));
    return counted.get(key);
  };
  return messages.reduce((sum, message) => sum + count(message), count(tools));
}
