export function Logo({ size = 20 }: { size?: number }) {
  // biome-ignore lint/performance/noImgElement: an SVG needs no optimising
  return <img src="/icon.svg" alt="" width={size} height={size} />;
}
