/** Saves what a route answers, without leaving the page. */
export function download(url: string) {
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
}
