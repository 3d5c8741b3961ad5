/** Saves what a route answers, without leaving the page. */
export function download(url: string) {
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
}

export function downloadText(name: string, text: string) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
