const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function formatCount(count: number) {
  return compact.format(count).toLowerCase();
}

export function formatDuration(ms: number) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}

export function formatBytes(bytes: number) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KB` : `${Number((bytes / 2 ** 20).toFixed(1))} MB`;
}

export function formatAge(time: string) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}

export function plural(count: number, noun: string) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatCost(dollars: number) {
  if (dollars > 0 && dollars < 0.001) return "<$0.001";
  return `$${dollars.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: dollars < 0.1 ? 3 : 2 })}`;
}

export function formatDay(time: string) {
  return new Date(time).toLocaleDateString("en", { dateStyle: "medium" });
}

export function formatMoment(time: string) {
  return new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
}
