import clsx from "clsx";

/** Each person keeps one colour, which comes from their id. */
export function Avatar({ id, name, className }: { id: string; name: string; className?: string }) {
  const hue = [...id].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  return (
    <span
      aria-hidden
      style={{ background: `light-dark(oklch(0.88 0.06 ${hue}), oklch(0.4 0.06 ${hue}))` }}
      data-initial={[...name][0]?.toUpperCase()}
      className={clsx(
        "grid size-5 shrink-0 place-items-center rounded-full font-semibold text-ink text-xs before:content-[attr(data-initial)]",
        className,
      )}
    />
  );
}
