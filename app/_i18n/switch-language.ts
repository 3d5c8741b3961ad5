import { LANGUAGE_COOKIE, type Language } from "./languages.ts";

/** The longest that browsers keep a cookie. */
const COOKIE_SECONDS = 400 * 24 * 60 * 60;

/** Reloads the page, since text that is already drawn or kept in state would stay in the old language. */
export function switchLanguage(language: Language) {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS, which a private server may lack.
  document.cookie = `${LANGUAGE_COOKIE}=${language}; path=/; max-age=${COOKIE_SECONDS}; samesite=lax`;
  location.reload();
}
